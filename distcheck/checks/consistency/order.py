"""Checks that a method gives only possible values, and that a cdf or a quantile function is monotone.

A fault's region sets its severity. One in the "ordinary" region is an error, and one in the "tail" region is
only a warning.
"""

import functools
import math
from collections.abc import Iterator

import numpy as np

from distcheck.checks.registry import COSTLY, check, outside_catalog, univariate
from distcheck.laws.law import Points
from distcheck.model.calls import Claim
from distcheck.model.ledger import Details, Evidence, Judged
from distcheck.model.methods import METHODS, POINTWISE, QUANTILES, TAILS
from distcheck.model.precision import Array
from distcheck.model.words import short
from distcheck.results import Region
from distcheck.verdicts.arguments import among_methods
from distcheck.verdicts.blame import by_reference
from distcheck.verdicts.case import Case
from distcheck.verdicts.possible import NOT_POSSIBLE, possible_range


def _point_groups(case: Case, method: str) -> list[Points]:
    return [points for points in among_methods(case, method) if points]


@check("consistency.possible", needs=[POINTWISE], when=outside_catalog, cases=20, thorough=1, screens=COSTLY)
def values_are_possible(case: Case) -> Iterator[Evidence]:
    """However far out, probabilities lie in [0, 1], no density is negative, and quantiles are inside."""
    for method in case.offered(*POINTWISE):
        low, high, rule = possible_range(case, method)
        for points in _point_groups(case, method):
            reading = case.values(method, points.x, points.region, thin=True)
            if low <= reading.got.min() and reading.got.max() <= high:
                yield Judged(method, len(points.x))
                continue
            # An impossible value is an error however far out it lies. But NaN, as from inf * 0, and a value
            # at a point near the limits of the dtype keep their points' region, so in a tail they only warn.
            marginal = case.precision.is_near_float_limits(points.x).reshape(len(points.x), -1).any(axis=1)
            may_only_warn = np.isnan(reading.got) | marginal
            # `expect` skips a value whose bound is NaN, so each value is judged by just one of these calls.
            yield from case.expect(reading, np.where(may_only_warn, math.nan, low), high, rule)
            yield from case.expect(
                reading, np.where(may_only_warn, low, math.nan), high, NOT_POSSIBLE, points.region
            )


def _reversals(case: Case, method: str, at: Array, got: Array) -> Array:
    """A matrix whose entry (i, j), for i < j, is positive if the values at those arguments go the wrong way.

    The arguments `at` are in rising order. The size of a reversal is always a probability: for a tail it is
    the gap between the two values, and for a quantile function the gap between the two levels.
    """
    row = METHODS[method]
    rising = -1 if row.upper else 1
    if method not in QUANTILES:
        got = np.exp(got) if row.log else got
        return np.asarray(np.triu(np.nan_to_num(rising * (got[:, None] - got)), 1))
    slack = case.subject.precision_of(method, method).error_tolerance * (
        case.law.bulk.width + np.minimum(np.abs(got[:, None]), np.abs(got))
    )
    return np.triu(np.where(rising * (got[:, None] - got) > slack, at - at[:, None], 0), 1)


def _reversal_details(case: Case, method: str, at: Array, got: Array) -> Details:
    """The message and the reproducer for two arguments, in rising order, whose values go the wrong way."""
    first, second = (f"{case.label(method, at[k])} is {short(got[k])}" for k in (0, 1))
    call = case.call(method, at if method in QUANTILES else case.typed(at))
    rise = "got[0] - got[1]" if METHODS[method].upper else "got[1] - got[0]"
    # Mended code may still dip by rounding, so the reproducer allows the tolerance of each of the two values.
    # It never allows more than half of the drop that was seen, so that it fails on the code as it stands.
    scale = abs(np.nan_to_num(got[0], posinf=0, neginf=0)) + (case.width if method in QUANTILES else 1)
    tolerance = case.subject.precision_of(method, method).error_tolerance
    allowed_drop = min(abs(got[1] - got[0]) / 2, 2 * tolerance * scale)
    claim = Claim({"got": call}, rise, low=-allowed_drop, high=math.inf)
    return Details(f"{first} but {second}, {case.where}: it goes the wrong way.", claim, x=at[1])


def _judge_monotonicity(case: Case, method: str) -> Iterator[Evidence]:
    """Compare every two values of a method, and report the worst pair that goes the wrong way."""
    groups = _point_groups(case, method)
    precision = case.subject.precision_of(method, method)  # Each of two values may have its stated error.
    readings = [case.values(method, points.x, points.region, thin=True) for points in groups]
    if not readings:
        return
    at, got = np.concatenate([r.x for r in readings]), np.concatenate([r.got for r in readings])
    in_body = np.concatenate([np.full(len(points.x), points.region == "ordinary") for points in groups])
    order = np.argsort(at)
    at, got, in_body = at[order], got[order], in_body[order]
    yield Judged(method, max(int(np.count_nonzero(~np.isnan(got))) - 1, 0))
    sizes = _reversals(case, method, at, got)

    # A reversal is an error if it passes the tolerance between two points of the body, or is gross anywhere.
    # Other reversals, and all that involve a point near the limits of the dtype, are only warnings.
    is_error = sizes > np.where(in_body[:, None] & in_body, precision.error_tolerance, precision.gross_error)
    marginal = precision.is_near_float_limits(at)
    is_error &= ~(marginal[:, None] | marginal)
    region: Region
    if is_error.any():
        found, region = is_error, "ordinary"
    else:  # For quantiles, `_reversals` has already allowed for the tolerance.
        found, region = sizes > (0 if method in QUANTILES else precision.error_tolerance), "tail"
    if not found.any():
        return
    i, j = np.unravel_index(np.argmax(np.where(found, sizes, 0)), sizes.shape)
    details = _reversal_details(case, method, at[[i, j]], got[[i, j]])
    fault = case.fault(method, "inconsistent", details, sizes[i, j], region)
    yield by_reference(case, [method], fault) if case.reference else fault


@check("consistency.monotone", needs=[TAILS + QUANTILES], when=univariate, cases=10, overlaps=True)
def tails_are_monotone(case: Case) -> Iterator[Evidence]:
    """The cdf and the quantile function never fall, and their upper counterparts never rise."""
    # With a reference, the accuracy checks pin down the other forms.
    methods = ("cdf", "sf") if case.reference else TAILS + QUANTILES
    yield from case.each(methods, functools.partial(_judge_monotonicity, case))
