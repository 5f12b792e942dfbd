"""Draws follow the law."""

import math
from collections.abc import Iterator

from distcheck.cases.case import Case
from distcheck.cases.draws import Sampler
from distcheck.cases.fault import Fault
from distcheck.cases.fit import gauges_of, interval_test
from distcheck.checks.registry import check
from distcheck.evidence.bounds import SUSPICIOUS

POWER = math.sqrt(SUSPICIOUS / 2) + math.sqrt(math.log(1000) / 2)
"""A cdf error of POWER / sqrt(n) at a cut escapes a screen of n draws less than once in 1,000 times."""


@check("sampling.fit", needs="sample", cases=70, extremes=56, thorough=4, draws=True)
def draws_fit_the_law(case: Case) -> Iterator[Fault]:
    """Every interval gets its share of the draws; for vectors, of each marginal and joint statistic."""
    sampler = Sampler(case)
    count = sampler.screen
    yield from interval_test(sampler, gauges_of(case), count)
    if case.trial.thorough and not case.trial.rules_out:
        usual = min(count, case.trial.profile.screen * case.subject.implementation.effort)
        case.trial.rules_out = (
            f"any cdf error above {POWER / math.sqrt(count):.1g} at the cuts, from {count:,} draws "
            f"{case.where}, and above about {POWER / math.sqrt(usual):.1g} at other ordinary parameters"
        )
