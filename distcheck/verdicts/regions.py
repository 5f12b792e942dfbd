"""Decides whether a wrong value is reported in the "ordinary" region or in the "tail".

A fault in the ordinary region is an error, and one in the tail is only a warning. The region starts as that
of the point. A slight fault then moves to the tail, and a gross or impossible value to the ordinary region.
"""

import math

import numpy as np

from distcheck.laws.bulk import Bulk
from distcheck.laws.law import Points
from distcheck.model.methods import Method
from distcheck.model.precision import INPUT_ULPS, Array
from distcheck.results import Region
from distcheck.table.instance import Instance


def regions_of_values(
    case: Instance, row: Method, points: Points, got: Array, expected: Array
) -> list[Region]:
    """The region of a fault at each point, for a density or a tail function whose table row is `row`."""
    precision, is_tail = case.precision, row.role == "tail"
    zero = -math.inf if row.log else 0
    # The depth of a point is minus the log of the probability beyond it.
    unlikely = (points.depth > -math.log(precision.sqrt_eps)) | (expected == zero)
    got, expected = (np.exp(got), np.exp(expected)) if row.log else (got, expected)
    # A probability that is off by next to nothing is a matter of the tail, wherever it is.
    slight = (np.abs(got - expected) < precision.sqrt_eps) & (is_tail | unlikely)
    regions = np.where(slight, "tail", points.region)
    if points.region == "tail":
        # A value that is impossible or grossly off is an error however far out it is.
        if is_tail or case.discrete:
            at_infinity = np.isinf(points.x).reshape(len(got), -1).any(axis=1)
            tolerance = np.where(at_infinity, precision.error_tolerance, precision.gross_error)
            gross = np.abs(got - expected) > tolerance
            gross |= (got < -precision.sqrt_eps) | (got > 1 + precision.sqrt_eps)
        else:
            # A density counts as a probability once it is multiplied by the width of the law.
            mass, right = got * case.width, expected * case.width
            gross = (right < precision.gross_error / 2) & (precision.gross_error < mass) & (mass < math.inf)
            gross |= mass < -precision.sqrt_eps
        near_float_limits = precision.is_near_float_limits(points.x).reshape(len(got), -1).any(axis=1)
        regions = np.where(gross & ~near_float_limits, "ordinary", regions)
    found: list[Region] = regions.tolist()
    return found


def region_of_quantile(
    bulk: Bulk, x: float, level: float, of_level: Region, tails: tuple[float, float]
) -> Region:
    """The region of a fault in the quantile x, which was asked for at a level in the region `of_level`.

    `tails` bounds the probability beyond x, on the side on which the level is small.
    """
    precision, support, small = bulk.precision, bulk.support, min(level, 1 - level)
    if math.isnan(x) or precision.is_near_float_limits(level):
        return of_level
    margin = precision.sqrt_eps * bulk.width + 2 * INPUT_ULPS * precision.ulp(np.nan_to_num(x))
    if x < support.low - margin or x > support.high + margin:
        return "ordinary"  # An impossible quantile is an error at any level.
    gap = max(tails[0] - small, small - tails[1])
    if not support.discrete:
        if gap < precision.sqrt_eps:  # The probability is off by next to nothing.
            return "tail"
        if precision.cannot_be_squared(x) and 0 < tails[0] < 1:  # The law has mass beyond so remote an x.
            return "tail"
    return "ordinary" if gap > precision.gross_error else of_level
