"""Draws follow the law."""

import math
from collections.abc import Iterator

from distcheck.cases.case import Case
from distcheck.cases.draws import DRAWS, Sampler
from distcheck.cases.fault import Fault
from distcheck.cases.fit import Gauge, interval_test, view_gauges
from distcheck.cases.rulers import ExactRuler, own_ruler
from distcheck.checks.registry import (
    EVERY,
    check,
)
from distcheck.evidence.bounds import SUSPICIOUS

POWER = math.sqrt(SUSPICIOUS / 2) + math.sqrt(math.log(1000) / 2)
"""A cdf error of POWER / sqrt(n) at a cut escapes a screen of n draws less than once in 1,000 times."""


def gauges(case: Case) -> list[Gauge]:
    if case.subject.is_vector:
        return view_gauges(list(case.oracle.reference.spec().views(case.rng)), case.precision.dtype)
    if case.has_reference:
        return [Gauge("", DRAWS, ExactRuler(case.oracle))]
    return [Gauge("", DRAWS, own_ruler(case.survey))]


@check("sampling.fit", needs="sample", cases=EVERY, extremes=EVERY, thorough=4, draws=True)
def draws_fit_the_law(case: Case) -> Iterator[Fault]:
    """Every interval gets its share of the draws. For vectors that holds of marginals and joint statistics alike."""
    sampler = Sampler(case)
    count = sampler.screen
    yield from interval_test(sampler, gauges(case), count)
    if case.trial.thorough and not case.trial.rules_out:
        usual = min(count, case.trial.profile.screen * case.subject.implementation.effort)
        case.trial.rules_out = (
            f"any cdf error above {POWER / math.sqrt(count):.1g} at the cuts, from {count:,} draws {case.where}; "
            f"about {POWER / math.sqrt(usual):.1g} at the other ordinary parameters tried"
        )
