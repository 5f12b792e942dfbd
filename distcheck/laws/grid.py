"""Evaluation points placed by tail probability. Only a cdf is needed, never its inverse."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from distcheck.laws.bulk import Bulk
from distcheck.model.precision import Array

MOST_POINTS = 400
MOST_ROUNDS = 80

LogTails = Callable[[list[float]], Sequence[Sequence[float]]]
"""logcdf and logsf at some points, as two rows."""


@dataclass(frozen=True)
class Spacing:
    """How close the points are. Depth is minus the log of a tail probability."""

    cells: int
    """Cells of equal probability in the bulk."""
    halving: float
    """Down to this depth, a tail shrinks by at most e from point to point."""
    ratio: float
    """Everywhere, depth grows by at most this factor."""
    deepest: float

    def height(self, logcdf: float, logsf: float) -> float:
        """A coordinate that rises with x, and by at most 1 between neighbouring points."""
        depth = min(max(-min(logcdf, logsf), math.log(2)), self.deepest)
        steps = self.cells * (0.5 - math.exp(-depth)) + math.log(depth / math.log(2), self.ratio)
        steps += max(min(depth, self.halving) - 3, 0)
        return math.copysign(steps, logcdf - logsf)


FOR_VALUES = Spacing(cells=0, halving=0, ratio=2.3, deepest=1e4)


def for_draws(count: int) -> Spacing:
    """Cuts that are as fine as `count` draws can use."""
    deepest = 24 if count <= 2**20 else 60  # the last cell must be all but empty, for a few strays to show
    return Spacing(8 if count < 2**17 else 32, halving=math.log(count) - 3, ratio=2.3, deepest=deepest)


def grid(bulk: Bulk, log_tails: LogTails, spacing: Spacing) -> Array:
    """Sorted points inside the support. Those at which `log_tails` gave NaN are among them."""
    low, high = bulk.support.low - bulk.support.discrete, bulk.support.high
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
            known = logcdf == logcdf and logsf == logsf
            # NaN lies a step beyond the deepest point, so that the search closes in on where it begins.
            heights[x] = spacing.height(logcdf, logsf) if known else math.copysign(top + 1, x - middle)
        fresh = set()
        for a, b in itertools.pairwise(sorted(heights)):
            if heights[b] - heights[a] > 1:
                x = bulk.snap(bulk.rounded(bulk.between(a, b, low, high), a, b))
                fresh.add(x if a < x < b or not bulk.support.discrete else bulk.snap(a + 1))
    return np.array(sorted(heights)[1:-1], dtype=float)
