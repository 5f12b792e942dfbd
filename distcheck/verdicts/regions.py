"""Whether a wrong value is an error, or only a matter of the tail, by where and how it is wrong."""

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
    """For a density or a tail, at each point."""
    precision, is_tail = case.precision, row.role == "tail"
    unlikely = (points.depth > -math.log(precision.sqrt_eps)) | (expected == (-math.inf if row.log else 0))
    got, expected = (np.exp(got), np.exp(expected)) if row.log else (got, expected)
    # A probability that is off by next to nothing is a matter of the tail, wherever it is.
    slight = (np.abs(got - expected) < precision.sqrt_eps) & (is_tail | unlikely)
    regions = np.where(slight, "tail", points.region)
    if points.region == "tail":
        # A value that is impossible or grossly off is an error however far out it is.
        if is_tail or case.discrete:
            at_infinity = np.isinf(points.x).reshape(len(got), -1).any(axis=1)
            gross = np.abs(got - expected) > np.where(
                at_infinity, precision.error_tolerance, precision.gross_error
            )
            gross |= (got < -precision.sqrt_eps) | (got > 1 + precision.sqrt_eps)
        else:
            # A density counts as a probability once it is multiplied by the width of the law.
            mass, right = got * case.width, expected * case.width
            gross = (right < precision.gross_error / 2) & (precision.gross_error < mass) & (mass < math.inf)
            gross |= mass < -precision.sqrt_eps
        marginal = precision.is_near_float_limits(points.x).reshape(len(got), -1).any(axis=1)
        regions = np.where(gross & ~marginal, "ordinary", regions)
    found: list[Region] = regions.tolist()
    return found


def region_of_quantile(
    bulk: Bulk, x: float, level: float, of_level: Region, tails: tuple[float, float]
) -> Region:
    """`tails` bounds the probability beyond the quantile x, on the side on which the level is small."""
    precision, support, small = bulk.precision, bulk.support, min(level, 1 - level)
    if math.isnan(x) or precision.is_near_float_limits(level):
        return of_level
    margin = precision.sqrt_eps * bulk.width + 2 * INPUT_ULPS * precision.ulp(np.nan_to_num(x))
    if x < support.low - margin or x > support.high + margin:
        return "ordinary"  # An impossible quantile is an error at any level.
    gap = max(tails[0] - small, small - tails[1])
    if not support.discrete and (
        gap < precision.sqrt_eps or (precision.cannot_be_squared(x) and 0 < tails[0] < 1)
    ):
        return "tail"
    return "ordinary" if gap > precision.gross_error else of_level
