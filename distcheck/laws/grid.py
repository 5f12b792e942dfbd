"""Evaluation points placed by tail probability. Only a cdf is needed, never its inverse.

A `Spacing` gives each point a height, which rises with its cdf. `grid` splits every gap between two points
until their heights differ by at most 1.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from distcheck.laws.bulk import Bulk
from distcheck.model.precision import Array

MOST_POINTS = 400
MOST_ROUNDS = 80
NEAR_AN_ATOM = 1e-3
"""No gap around an atom is split once it is this share of the law's width."""
DEPTH_RATIO = 2.3
"""The usual `Spacing.ratio`. A smaller one puts more points in the far tails."""

LogTails = Callable[[list[float]], Sequence[Sequence[float]]]
"""logcdf and logsf at some points, as two rows."""


@dataclass(frozen=True)
class Spacing:
    """How close the points are. Depth is minus the log of a tail probability."""

    cells: int
    """How many cells of equal probability the bulk is divided into."""
    halving: float
    """Down to this depth, a tail shrinks by at most e from point to point."""
    ratio: float
    """Everywhere, depth grows by at most this factor."""
    deepest: float
    """Beyond this depth, no more points are needed."""

    def height(self, logcdf: float, logsf: float) -> float:
        """A coordinate that rises with x, and by at most 1 between neighbouring points."""
        # Each rule above adds a term. The median has a depth of log(2) and a height of 0.
        depth = min(max(-min(logcdf, logsf), math.log(2)), self.deepest)
        steps = self.cells * (0.5 - math.exp(-depth)) + math.log(depth / math.log(2), self.ratio)
        steps += max(min(depth, self.halving) - 3, 0)
        return math.copysign(steps, logcdf - logsf)


FOR_VALUES = Spacing(cells=0, halving=0, ratio=DEPTH_RATIO, deepest=1e4)
"""For comparing values with the reference: few points, which reach far into the tails."""


def for_draws(count: int) -> Spacing:
    """Cuts that are as fine as `count` draws can use."""
    cells = 8 if count < 2**17 else 32
    deepest = 24 if count <= 2**20 else 60  # The last cell must be all but empty, for a few strays to show.
    return Spacing(cells=cells, halving=math.log(count) - 3, ratio=DEPTH_RATIO, deepest=deepest)


def grid(bulk: Bulk, log_tails: LogTails, spacing: Spacing) -> Array:
    """Sorted points inside the support. Those at which `log_tails` gave NaN are among them."""
    low, high = bulk.support.low, bulk.support.high
    if bulk.support.discrete:  # The cdf is 0 only below the least count.
        low -= 1
    top = spacing.height(0, -math.inf)
    heights = {low: -top, high: top}
    middle = bulk.snap(bulk.centre)
    fresh = {
        middle,
        bulk.snap(bulk.centre - bulk.width),
        bulk.snap(bulk.centre + bulk.width),
    }
    if not any(low < x < high for x in fresh):
        fresh = {bulk.snap(low / 2 + high / 2)}
    for _ in range(MOST_ROUNDS):
        points = sorted(x for x in fresh if low < x < high and x not in heights)
        if not points or len(heights) > MOST_POINTS:
            break
        for x, logcdf, logsf in zip(points, *log_tails(points), strict=True):
            known = not (math.isnan(logcdf) or math.isnan(logsf))
            # NaN lies a step beyond the deepest point, so that the search closes in on where it begins.
            heights[x] = spacing.height(logcdf, logsf) if known else math.copysign(top + 1, x - middle)
        fresh = set()
        for a, b in itertools.pairwise(sorted(heights)):
            # The cdf jumps at an atom, however near the points on either side of it are.
            is_at_an_atom = b - a < bulk.width * NEAR_AN_ATOM and any(a <= x <= b for x in bulk.support.atoms)
            if heights[b] - heights[a] > 1 and not is_at_an_atom:
                x = bulk.snap(bulk.rounded(bulk.between(a, b, low, high), a, b))
                fresh.add(x if a < x < b or not bulk.support.discrete else bulk.snap(a + 1))
    return np.array(sorted(heights)[1:-1], dtype=float)
