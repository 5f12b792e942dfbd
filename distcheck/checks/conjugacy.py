"""Conjugate updates obey Bayes' rule: in a library's own densities, and in a user's own update function."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from distcheck.cases import sides
from distcheck.cases.case import Case
from distcheck.cases.draws import FEWEST, Sampler
from distcheck.cases.fault import Details, Fault, LeftOut
from distcheck.cases.fit import gauges_of, interval_test
from distcheck.cases.oracle import Oracle
from distcheck.cases.scenario import Scenario
from distcheck.cases.sides import term
from distcheck.cases.subject import Subject
from distcheck.cases.updates import Experiment, Update, draws_of
from distcheck.catalog import PAIRS, Law, Pair
from distcheck.checks.registry import DENSITY, Variant, check, in_catalog
from distcheck.domains import Params
from distcheck.evidence.bounds import SUSPICIOUS, ShareTest, confirm, worst_run
from distcheck.evidence.precision import Array
from distcheck.model.words import apart

SIZES = (1, 2, 7, 60, 1000)
SIMULATIONS = 128
RANKS = np.linspace(0, 1, 9)


def _pairs(*roles: str) -> Callable[[Subject], list[Variant]]:
    def variants(subject: Subject) -> list[Variant]:
        if subject.pair:
            return [Variant("", "{law}", subject.space.domains, subject.pair)]
        involved = [p for p in PAIRS.values() if any(getattr(p, role) is subject.family for role in roles)]
        return [
            Variant(p.name.lower().replace("-", "_"), f"{p.name}: {{law}}", p.parameters, p) for p in involved
        ]

    return variants


def _is_update(subject: Subject) -> bool:
    return subject.pair is not None


@check("conjugacy.densities", needs=DENSITY, when=in_catalog, cases=3, variants=_pairs("prior", "likelihood"))
def posterior_is_prior_times_likelihood(scenario: Scenario[Pair]) -> Iterator[Fault]:
    """In the target's densities, log prior + log likelihood - log posterior is constant in the parameter."""
    trial, precision = scenario.trial, scenario.trial.subject.precision
    experiment = Experiment.simulated(scenario.variant, scenario.params, scenario.rng, 5, precision)
    experiment.picture(trial)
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
            raise LeftOut("a simulated value fell on an edge")
        trial.points += 1
        reach = precision.wrong * max(1, abs(evidence))
        wrong = next((side for side in terms.values() if side.off.any()), None)
        if wrong and not abs(got - evidence) <= reach:
            measure = "{prior}[0] + np.sum({data}) - {posterior}[0]"
            claim = sides.claim(terms, measure, evidence - reach, evidence + reach)
            seen, right = apart(got, evidence)
            law = f"{scenario.variant.name}: log prior + log likelihood - log posterior is the log evidence."
            yield wrong.fault(law, Details(f"it is {seen}, not {right}.", claim, got=got, expected=evidence))


@check("conjugacy.no_data", when=_is_update, cases=12)
def no_data_gives_the_prior(case: Case) -> Iterator[Fault]:
    """With no observations, the posterior is the prior."""
    yield from Update.simulated(case, 0).faults("With no data, the posterior must be the prior")


@check("conjugacy.bayes", when=_is_update, cases=40)
def update_obeys_bayes(case: Case) -> Iterator[Fault]:
    """Log prior + log likelihood - log posterior is constant in the parameter, for one datum and for many."""
    for size in SIZES:
        update = Update.simulated(case, size)
        if size > 2:
            update.experiment.picture(case.trial)
        if not update.obeys_bayes():
            yield from update.faults("The posterior must be proportional to prior times likelihood")


@check("conjugacy.sequential", when=_is_update, cases=12)
def sequential_equals_batch(case: Case) -> Iterator[Fault]:
    """Updating on two parts of the data in turn gives what updating on all of it gives."""
    batch = Update.simulated(case, 9)
    whole = batch.experiment
    first = Update(case, replace(whole, data=whole.data[:4]))
    middle = Case.of(case.trial, case.subject, first.answer)
    second = Update(middle, replace(whole, params=middle.params, data=whole.data[4:]))
    case.trial.points += 1
    if not all(
        np.allclose(v, second.answer[name], case.precision.wrong, 0) for name, v in batch.answer.items()
    ):
        for update in (batch, first, second):
            yield from update.faults("Updating in two steps must equal updating at once")


def _rank(pair: Pair, posterior: Params, theta: Any) -> float:
    """The posterior's cdf at the parameter, or at its first entry."""
    oracle = Oracle.of(Law(pair.prior, posterior), "float64")
    if not oracle.valid:
        return math.nan
    if not oracle.univariate:
        view = next(oracle.reference.spec().views(np.random.default_rng(0)))
        oracle, theta = Oracle.of(view.law, "float64"), np.ravel(theta)[view.component]
    return float(oracle.reference.tails([theta])[0, 0])


@check(
    "conjugacy.ranks",
    needs="sample update",
    when=lambda subject: subject.family is not None,
    cases=1,
    draws=True,
    variants=_pairs("prior"),
)
def true_parameter_has_a_uniform_rank(scenario: Scenario[Pair]) -> Iterator[Fault]:
    """When the parameter is drawn from the prior and data from it, its rank in the posterior is uniform."""
    pair, rng, prior = scenario.variant, scenario.rng, Law(scenario.variant.prior, scenario.params)
    case, constants = scenario.case(prior), pair.constants(rng, scenario.constants)
    sampler = None if case.subject.pair else Sampler(case)  # under test is the prior's sampler, or the update
    latest: deque[Update] = deque(maxlen=16)

    def ranks(count: int) -> Array:
        thetas = next(sampler.chunks(max(count, FEWEST)))[:count] if sampler else draws_of(prior, rng, count)
        found = []
        for theta in thetas:
            experiment = Experiment(pair, case.params, constants, pair.simulate(rng, theta, constants, 3))
            latest.append(Update(case, experiment))
            found.append(_rank(pair, experiment.posterior.params if sampler else latest[-1].answer, theta))
        return np.array(found)

    slack = 10 * case.precision.imprecise
    below = np.append(0, np.searchsorted(np.sort(ranks(SIMULATIONS)), RANKS[1:], side="right"))
    i, j, strength = worst_run(below, SIMULATIONS, RANKS, RANKS, slack)
    scenario.trial.points += 1
    if strength < SUSPICIOUS:
        return

    def look(count: int) -> ShareTest:
        test, values = ShareTest(RANKS[j] - RANKS[i] - slack, RANKS[j] - RANKS[i] + slack), ranks(count)
        test.add(((values > RANKS[i]) | (i == 0)) & (values <= RANKS[j]))
        return test

    scenario.trial.take_verdict()
    # The ranks show that something is wrong. The counterexample comes from the step that caused it.
    if (test := confirm(look, SIMULATIONS, 32 * SIMULATIONS)) and sampler:
        yield from interval_test(sampler, gauges_of(case), sampler.screen)
    elif test:
        share = f"{100 * test.count / test.total:.0f}% lie in ({RANKS[i]}, {RANKS[j]}]"
        for update in latest:
            yield from update.faults(f"The true parameter's posterior ranks must be uniform, but {share}")
