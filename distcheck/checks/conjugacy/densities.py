"""Checks Bayes' rule among a library's own densities, for each conjugate pair that a family is part of.

Log prior + log likelihood - log posterior must equal the log evidence, whatever the unknown parameter theta.
Each of the three is a `Term`, which comes from the library or, if it lacks that family, from the catalog.
"""

import math
from collections.abc import Iterator

from distcheck.catalog import PAIRS, Pair
from distcheck.checks.conjugacy.experiments import Experiment, draws_of
from distcheck.checks.registry import Variant, check, whole_family
from distcheck.checks.relations.sides import claim_of, judged_terms, term
from distcheck.model.ledger import Details, Evidence, NoVerdict, Shown
from distcheck.model.methods import DENSITIES
from distcheck.model.words import apart
from distcheck.table.subject import Subject
from distcheck.verdicts.case import Scenario


def _pairs(subject: Subject) -> list[Variant]:
    involved = [pair for pair in PAIRS.values() if subject.family in (pair.prior, pair.likelihood)]
    return [
        Variant(p.name.lower().replace("-", "_"), f"{p.name}: {{law}}", p.parameters, p) for p in involved
    ]


@check("conjugacy.densities", needs=[DENSITIES], when=whole_family, cases=3, variants=_pairs)
def posterior_is_prior_times_likelihood(scenario: Scenario[Pair]) -> Iterator[Evidence]:
    """In the target's densities, log prior + log likelihood - log posterior is constant in the parameter."""
    precision = scenario.trial.subject.precision
    experiment = Experiment.simulated(
        scenario.variant, scenario.params, scenario.rng, size=5, precision=precision
    )
    yield Shown(experiment.picture)
    for theta in precision.snapped(draws_of(experiment.posterior, scenario.rng, count=3)):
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
        yield from judged_terms(terms.values())
        tolerance = precision.error_tolerance * max(1, abs(evidence))
        # A broken rule is reported only if the exact values also show which of the terms is wrong.
        wrong = next((side for side in terms.values() if side.off.any()), None)
        if wrong and not abs(got - evidence) <= tolerance:
            measure = "{prior}[0] + np.sum({data}) - {posterior}[0]"
            claim = claim_of(terms, measure, evidence - tolerance, evidence + tolerance)
            seen, right = apart(got, evidence)
            law = f"{scenario.variant.name}: log prior + log likelihood - log posterior is the log evidence."
            yield wrong.fault(law, Details(f"it is {seen}, not {right}.", claim, got=got, expected=evidence))
