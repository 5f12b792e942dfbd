"""Each value is the exact reference's, up to what rounding the inputs excuses."""

from collections.abc import Iterator

from distcheck.cases import quantiles, statistics, values
from distcheck.cases.case import Case
from distcheck.cases.fault import Fault
from distcheck.catalog.reference import DENSITIES, TAILS
from distcheck.checks.registry import DENSITY, check, in_catalog, univariate_in_catalog
from distcheck.model.calls import STATISTICS
from distcheck.model.words import short


def _rules_out(case: Case) -> str:
    return f"any relative error above {short(case.precision.wrong, 1)} at the ordinary values tried"


@check(
    "accuracy.points", needs=" ".join((DENSITY, *TAILS)), when=in_catalog, cases=90, extremes=64, thorough=3
)
def densities_and_tails_are_exact(case: Case) -> Iterator[Fault]:
    """The density, both tails and their logs match the exact values, from the centre to the far tails."""
    groups = values.merged(case, values.placed(case) + [values.remote(case)] * case.trial.thorough)
    case.trial.rules_out = _rules_out(case)
    for method in case.offered(*DENSITIES, *(TAILS if case.oracle.univariate else ())):
        for points in groups:
            yield from values.compare(case, method, points)


@check("accuracy.quantiles", needs="ppf isf", when=univariate_in_catalog, cases=44, extremes=44)
def quantiles_invert_the_exact_cdf(case: Case) -> Iterator[Fault]:
    """The exact tail probability at a quantile is the one that was asked for."""
    case.trial.rules_out = _rules_out(case)
    groups = values.merged(case, quantiles.levels(case))
    for method in case.offered("ppf", "isf"):
        for points in groups:
            yield from quantiles.compare(case, method, points)


@check("accuracy.statistics", needs=" ".join(STATISTICS), when=in_catalog, cases=90, extremes=64)
def statistics_are_exact(case: Case) -> Iterator[Fault]:
    """Moments, entropy, median and mode match the exact values, and no moment that diverges is finite."""
    case.trial.rules_out = _rules_out(case)
    for method in case.offered(*STATISTICS):
        yield from statistics.compare(case, method)
