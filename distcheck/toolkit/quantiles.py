"""The quantiles of an exact law, rounded to the nearest float.

Many floats can share one rounded tail probability, as all those near 0 do under a standard normal law. So the
search compares the tail with the level in ball arithmetic, before any rounding. Audits have no need of this,
since they judge a quantile by its tail probability.
"""

import math
import sys

import numpy as np
from flint import arb

from distcheck.catalog import Unanswerable
from distcheck.catalog.special.accuracy import exactly
from distcheck.laws.exact import Exact
from distcheck.laws.law import first_float
from distcheck.model.methods import tail_method

LARGEST = sys.float_info.max


def nearest_quantile(law: Exact, level: float, upper: bool) -> float:
    """The point at which the cdf, or the `upper` tail, has this level. NaN if it cannot be worked out."""
    if not 0 <= level <= 1:
        return math.nan
    # The smaller tail has more digits, and the complement of a level above 1/2 is exact.
    small, side = (1 - level, not upper) if level > 0.5 else (level, upper)
    rough = law.quantile(small, side)
    if small == 0:
        return rough
    try:
        x = _refined(law, small, side, min(max(rough, -LARGEST), LARGEST))
    except Unanswerable:
        return math.nan
    if law.family.discrete and _stands_for(law, x - 1, level, upper):
        x -= 1
    return x + 0.0  # Adding 0 turns -0.0 into 0.0.


def _refined(law: Exact, level: float, upper: bool, rough: float) -> float:
    def overshoot(point: arb) -> float:
        """1 at a point above the quantile, -1 at one below it, and 0 where the tail equals the level."""
        sign = law.reference.tail_excess(point, level, upper)
        if math.isnan(sign):
            raise Unanswerable
        return -sign if upper else sign

    def rounds_to_at_most(x: float) -> bool:
        """Whether the quantile lies no higher than halfway from x to the next float."""
        gap = math.nextafter(x, math.inf) - x
        with exactly():
            halfway = arb(x) + arb(gap if math.isfinite(gap) else math.ulp(x)) / 2
            point = halfway.floor() if law.family.discrete else halfway
        return overshoot(point) >= 0

    if not law.family.discrete:
        # Floats are so dense around 0 that a series may not tell the tails at neighbouring ones apart. The
        # median of a symmetric law is therefore recognized, and not searched for.
        for exact in (law.bulk.centre, 0.0):
            if abs(rough - exact) < law.bulk.width * law.precision.sqrt_eps and overshoot(arb(exact)) == 0:
                return exact
    x = first_float(rounds_to_at_most, rough)
    return -math.inf if x == -LARGEST and overshoot(arb(x)) > 0 else x


def _stands_for(law: Exact, count: float, level: float, upper: bool) -> bool:
    """Whether the level is the rounded tail at this count and not at the one before.

    Such a level is taken to mean that tail itself, so that the quantile of 0.1 for a fair die of ten sides is
    its first face, although the float 0.1 is a little more than a tenth.
    """
    before, at = law.reference.at(tail_method(upper), np.array([count - 1, count]))
    return bool(at == level != before)
