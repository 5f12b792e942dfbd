"""Checks each method against the exact values that distcheck's catalog has for the same family.

A value may be off by as much as it would change if its inputs moved by a few units in the last place, since
no floating-point code can be asked to do better. `judge_by_law` chooses the points and compares.
"""

from collections.abc import Iterator

from distcheck.checks.registry import check, in_catalog, univariate_in_catalog
from distcheck.model.ledger import Evidence
from distcheck.model.methods import DENSITIES, QUANTILES, STATISTICS, TAILS
from distcheck.verdicts.case import Case
from distcheck.verdicts.judging import judge_by_law


@check(
    "accuracy.points",
    needs=[DENSITIES + TAILS],
    when=in_catalog,
    cases=90,
    extremes=64,
    thorough=3,
    decisive=True,
    screens=1,
)
def densities_and_tails_are_exact(case: Case) -> Iterator[Evidence]:
    """The density, both tails and their logs match the exact values, from the centre to the far tails."""
    for method in case.offered(*DENSITIES, *TAILS):
        yield from judge_by_law(case, method, case.exact)


@check(
    "accuracy.quantiles",
    needs=[QUANTILES],
    when=univariate_in_catalog,
    cases=44,
    extremes=44,
    thorough=1,
    decisive=True,
    screens=1,
)
def quantiles_invert_the_exact_cdf(case: Case) -> Iterator[Evidence]:
    """The exact tail probability at a quantile is the one that was asked for."""
    for method in case.offered(*QUANTILES):
        yield from judge_by_law(case, method, case.exact)


@check(
    "accuracy.statistics",
    needs=[(*STATISTICS, "moment")],
    when=in_catalog,
    cases=90,
    extremes=64,
    decisive=True,
    screens=1,
)
def statistics_are_exact(case: Case) -> Iterator[Evidence]:
    """Moments, entropy, median and mode match the exact values, and no moment that diverges is finite."""
    for method in case.offered(*STATISTICS, "moment"):
        yield from judge_by_law(case, method, case.exact)


@check("accuracy.generic", when=lambda subject: bool(subject.implementation.generic), cases=8, decisive=True)
def inherited_methods_are_exact(case: Case) -> Iterator[Evidence]:
    """The methods that a family inherits from its library's numerical code match the exact values too."""
    for method in case.subject.implementation.generic:
        if case.trial.focus in (None, method):
            yield from judge_by_law(case, method, case.exact)
