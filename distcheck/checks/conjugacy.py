"""Conjugate updates obey Bayes' rule: in a library's own densities, and in a user's own update function."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from distcheck.calling.subject import Subject
from distcheck.catalog import PAIRS, Pair
from distcheck.checks.registry import Variant, check, whole_family
from distcheck.compare import posteriors, ranks, sides
from distcheck.compare.case import Case
from distcheck.compare.scenario import Scenario
from distcheck.compare.sides import term
from distcheck.compare.updates import Experiment, Update, draws_of
from distcheck.model.ledger import Details, Evidence, Invalid, Judged, NoVerdict, Shown
from distcheck.model.methods import DENSITIES
from distcheck.model.words import apart

SIZES = (1, 2, 7, 60, 1000)


def _pairs(subject: Subject) -> list[Variant]:
    involved = [pair for pair in PAIRS.values() if subject.family in (pair.prior, pair.likelihood)]
    return [
        Variant(p.name.lower().replace("-", "_"), f"{p.name}: {{law}}", p.parameters, p) for p in involved
    ]


def _is_update(subject: Subject) -> bool:
    return subject.pair is not None


@check("conjugacy.densities", needs=[DENSITIES], when=whole_family, cases=3, variants=_pairs)
def posterior_is_prior_times_likelihood(scenario: Scenario[Pair]) -> Iterator[Evidence]:
    """In the target's densities, log prior + log likelihood - log posterior is constant in the parameter."""
    precision = scenario.trial.subject.precision
    experiment = Experiment.simulated(scenario.variant, scenario.params, scenario.rng, 5, precision)
    yield Shown(experiment.picture)
    for theta in precision.snapped(draws_of(experiment.posterior, scenario.rng, 3)):
        terms = {
            "prior": term(scenario, experiment.prior, "logpdf", theta[None]),
            "data": term(scenario, experiment.likelihood(theta), "logpdf", experiment.data),
            "posterior": term(scenario, experiment.posterior, "logpdf", theta[None]),
        }
        prior, data, posterior = terms.values()
        got = prior.got[0] + data.got.sum() - posterior.got[0]
        evidence = prior.exact[0] + data.exact.sum() - posterior.exact[0]
        if not math.isfinite(evidence):
            raise NoVerdict("inconclusive", "a simulated value fell on an edge")
        yield from sides.judged(terms.values())
        reach = precision.wrong * max(1, abs(evidence))
        wrong = next((side for side in terms.values() if side.off.any()), None)
        if wrong and not abs(got - evidence) <= reach:
            measure = "{prior}[0] + np.sum({data}) - {posterior}[0]"
            claim = sides.claim(terms, measure, evidence - reach, evidence + reach)
            seen, right = apart(got, evidence)
            law = f"{scenario.variant.name}: log prior + log likelihood - log posterior is the log evidence."
            yield wrong.fault(law, Details(f"it is {seen}, not {right}.", claim, got=got, expected=evidence))


@check("conjugacy.no_data", needs="update", when=_is_update, cases=12)
def no_data_gives_the_prior(case: Case) -> Iterator[Evidence]:
    """With no observations, the posterior is the prior."""
    yield from Update.simulated(case, 0).faults("With no data, the posterior must be the prior")


@check("conjugacy.bayes", needs="update", when=_is_update, cases=40, decisive=True, screens=1)
def update_obeys_bayes(case: Case) -> Iterator[Evidence]:
    """Log prior + log likelihood - log posterior is constant in the parameter, for one datum and for many."""
    for size in [int(case.rng.choice(SIZES))] if case.brief else SIZES:
        update = Update.simulated(case, size)
        obeys = update.obeys_bayes()  # which ends the case if the update gives no answer to show
        if size > 2:
            yield Shown(update.picture)
        if obeys:
            yield Judged("update")
        else:
            yield from update.faults("The posterior must be proportional to prior times likelihood")


@check("conjugacy.sequential", needs="update", when=_is_update, cases=12)
def sequential_equals_batch(case: Case) -> Iterator[Evidence]:
    """Updating on two parts of the data in turn gives what updating on all of it gives."""
    batch = Update.simulated(case, 9)
    whole = batch.experiment
    first = Update(case, replace(whole, data=whole.data[:4]))
    try:
        middle = Case.of(case.trial, case.subject, first.answer)
    except Invalid:
        yield from first.faults("The posterior must be a law of the prior's family")
        return
    second = Update(middle, replace(whole, params=middle.params, data=whole.data[4:]))
    yield Judged("update")
    if not all(
        np.allclose(v, second.answer[name], case.precision.wrong, 0) for name, v in batch.answer.items()
    ):
        for update in (batch, first, second):
            yield from update.faults("Updating in two steps must equal updating at once")


@check("conjugacy.ranks", needs="update", when=_is_update, cases=1, draws=True)
def true_parameter_has_a_uniform_rank(case: Case) -> Iterator[Evidence]:
    """When the parameter is drawn from the prior and data from it, its rank in the posterior is uniform."""
    yield from ranks.compare(case)


def _is_posterior(subject: Subject) -> bool:
    return subject.is_posterior


@check("conjugacy.posterior", needs="update", when=_is_posterior, cases=14, decisive=True, screens=1)
def posterior_obeys_bayes(case: Case) -> Iterator[Evidence]:
    """On simulated data, log prior + log likelihood - log posterior is constant in the parameter."""
    yield from posteriors.compare_density(case)


@check("conjugacy.calibration", needs="sample", when=_is_posterior, cases=1, draws=True, decisive=True)
def draws_are_like_the_true_parameter(case: Case) -> Iterator[Evidence]:
    """Over simulated data sets, no statistic tells the true parameter from the posterior's draws."""
    yield from posteriors.compare_draws(case)
