"""An implementation's methods describe one and the same law."""

import functools
from collections.abc import Iterator

import numpy as np

from distcheck.calling.subject import Subject
from distcheck.checks.registry import COSTLY, check, outside_catalog, univariate, univariate_outside_catalog
from distcheck.compare import doubled, mode, objects, order, own_law, stretches
from distcheck.compare.case import Case
from distcheck.compare.identities import agree
from distcheck.model.ledger import Evidence, NoVerdict
from distcheck.model.methods import DENSITIES, METHODS, POINTWISE, QUANTILES, TAILS
from distcheck.model.source import compiled

IDENTITIES = (
    ("std * np.abs(std)", "variance"),
    ("first", "mean"),
    ("second", "variance + mean ** 2"),
    ("second", "std ** 2 + mean ** 2"),
)
"""Among formulas. `first` and `second` are raw moments."""


def _partner(case: Case, method: str) -> str | None:
    """An earlier form of the same function, for choice one of the same tail."""
    forms = case.subject.offered(*(DENSITIES if method in DENSITIES else TAILS))
    earlier = forms[: forms.index(method)]
    return min(earlier, key=lambda other: METHODS[other].upper != METHODS[method].upper, default=None)


def _forms(case: Case, method: str) -> Iterator[Evidence]:
    partner, row = _partner(case, method), METHODS[method]
    if not partner:
        return
    other = METHODS[partner]
    for points in order.arguments(case, method):
        terms = {name: case.values(name, points.x, points.region, thin=True) for name in (method, partner)}
        if method in DENSITIES:
            if points.region == "ordinary":
                yield from agree(case, method, other.plain(partner), terms, floor=0)
        elif points.region == "ordinary" and row.log and row.upper == other.upper:
            yield from agree(case, method, f"np.log({partner})", terms, floor=1)
        else:
            tolerance = None if points.region == "ordinary" else case.precision.gross
            yield from agree(case, row.plain(method), other.tail(partner, row.upper), terms, 1, tolerance)


@check("consistency.forms", needs=[DENSITIES + TAILS], cases=20, decisive=True, overlaps=True, screens=COSTLY)
def forms_agree(case: Case) -> Iterator[Evidence]:
    """Each log form is the log of its plain form, and the two tails total 1."""
    for method in case.subject.offered(*DENSITIES, *TAILS):
        yield from _forms(case, method)


@check("consistency.possible", needs=[POINTWISE], when=outside_catalog, cases=20)
def values_are_possible(case: Case) -> Iterator[Evidence]:
    """However far out, probabilities lie in [0, 1], no density is negative, and quantiles are inside."""
    yield from case.each(POINTWISE, functools.partial(order.compare_range, case))


@check("consistency.monotone", needs=[TAILS + QUANTILES], when=univariate, cases=10, overlaps=True)
def tails_are_monotone(case: Case) -> Iterator[Evidence]:
    """The cdf and the quantile function never fall, and their upper counterparts never rise."""
    # With a reference, the accuracy checks pin down the other forms.
    methods = ("cdf", "sf") if case.reference else TAILS + QUANTILES
    yield from case.each(methods, functools.partial(order.compare_order, case))


@check(
    "consistency.integral",
    needs=[TAILS, DENSITIES],
    when=univariate,
    cases=14,
    decisive=True,
    overlaps=True,
    screens=COSTLY,
)
def tails_integrate_the_density(case: Case) -> Iterator[Evidence]:
    """The cdf and the survival function are the integrals, or sums, of the density."""
    for method in case.subject.offered(*TAILS):
        yield from (stretches.compare if case.stated.is_slow else own_law.compare_tail)(case, method)


@check(
    "consistency.quantiles",
    needs=[(*QUANTILES, "median"), POINTWISE],
    when=univariate,
    cases=14,
    decisive=True,
    overlaps=True,
    screens=COSTLY,
)
def quantiles_invert_the_cdf(case: Case) -> Iterator[Evidence]:
    """The implementation's own probability of being at most a quantile is that quantile's level."""
    for method in case.subject.offered(*QUANTILES, "median"):
        try:
            yield from own_law.compare_quantiles(case, method)
        except NoVerdict as why:
            yield why.of(method)


@check(
    "consistency.mode",
    needs=["mode", POINTWISE],
    when=univariate_outside_catalog,
    cases=24,
    decisive=True,
    screens=COSTLY,
)
def mode_has_the_highest_density(case: Case) -> Iterator[Evidence]:
    """No point has a higher density than the mode."""
    yield from mode.compare(case)


@check(
    "consistency.formulas",
    needs=["std moment", "mean variance"],
    when=univariate_outside_catalog,
    cases=14,
    screens=COSTLY,
)
def formulas_agree(case: Case) -> Iterator[Evidence]:
    """The standard deviation is the root of the variance, and raw moments follow from it and the mean."""
    terms = {
        method: case.statistic(method, True) for method in case.subject.offered("std", "variance", "mean")
    }
    if case.subject.offered("moment"):
        terms = {
            "first": case.statistic("moment", True, 1),
            "second": case.statistic("moment", True, 2),
        } | terms
    mean = float(np.nan_to_num(terms["mean"].got)) if "mean" in terms else 0.0
    for left, right in IDENTITIES:
        names = [name for name in compiled(f"{left}, {right}").co_names if name not in ("np", "abs")]
        if all(name in terms and np.isfinite(terms[name].got) for name in names):
            floor = case.precision.imprecise * (1 if right == "mean" else 1 + mean * mean)
            yield from agree(
                case, left, right, {name: terms[name] for name in names}, floor, 4 * case.precision.wrong
            )


ROUNDED = (*POINTWISE, "mean", "variance", "std", "entropy")


def _has_two_dtypes(subject: Subject) -> bool:
    scalars = univariate_outside_catalog(subject) and not subject.space.dimensions
    return scalars and subject.implementation.runs_in_double


@check("consistency.dtypes", needs=[ROUNDED], when=_has_two_dtypes, cases=24)
def float32_agrees_with_float64(case: Case) -> Iterator[Evidence]:
    """In float32 it gives what it gives in float64, up to what rounding the inputs excuses."""
    yield from case.each(ROUNDED, functools.partial(doubled.compare, case))


def _has_objects(subject: Subject) -> bool:
    return subject.is_distribution and subject.implementation.has_objects


@check("consistency.objects", needs=[objects.USED], when=_has_objects, cases=2)
def use_changes_no_object(case: Case) -> Iterator[Evidence]:
    """An object answers as a new one does: a second time, after its other methods, and beside another."""
    uses, beside = objects.first_uses(case), objects.second_object(case)
    own = [call for call, _ in uses.values()]
    yield from case.each(uses, lambda method: objects.compare(case, *uses[method], own, beside))
