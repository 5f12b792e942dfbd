"""Each value is the exact reference's, up to what rounding the inputs excuses."""

from collections.abc import Iterator

from distcheck.checks.registry import check, in_catalog, univariate_in_catalog
from distcheck.compare import quantiles, statistics, values
from distcheck.compare.case import Case
from distcheck.model.ledger import Evidence
from distcheck.model.methods import DENSITIES, QUANTILES, STATISTICS, TAILS


@check(
    "accuracy.points",
    needs=[DENSITIES + TAILS],
    when=in_catalog,
    cases=90,
    extremes=64,
    thorough=3,
    decisive=True,
    screens=1,
    calls=values.planned,
)
def densities_and_tails_are_exact(case: Case) -> Iterator[Evidence]:
    """The density, both tails and their logs match the exact values, from the centre to the far tails."""
    groups = values.groups(case)
    for method in case.offered(*DENSITIES, *TAILS):
        for points in groups:
            yield from values.compare(case, method, points)


@check(
    "accuracy.quantiles",
    needs=[QUANTILES],
    when=univariate_in_catalog,
    cases=44,
    extremes=44,
    thorough=1,
    decisive=True,
    screens=1,
    calls=quantiles.planned,
)
def quantiles_invert_the_exact_cdf(case: Case) -> Iterator[Evidence]:
    """The exact tail probability at a quantile is the one that was asked for."""
    groups = values.merged(case, quantiles.levels(case))
    for method in case.offered(*QUANTILES):
        for points in groups:
            yield from quantiles.compare(case, method, points)


@check(
    "accuracy.statistics",
    needs=[(*STATISTICS, "moment")],
    when=in_catalog,
    cases=90,
    extremes=64,
    decisive=True,
    screens=1,
    calls=statistics.planned,
)
def statistics_are_exact(case: Case) -> Iterator[Evidence]:
    """Moments, entropy, median and mode match the exact values, and no moment that diverges is finite."""
    for method in case.offered(*STATISTICS, "moment"):
        yield from statistics.compare(case, method)
