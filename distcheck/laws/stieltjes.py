"""Expectations from a table of a cdf. Between two entries the mass is known and its place is bounded."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from distcheck.laws.bulk import Bulk
from distcheck.laws.quadrature import FAR, SAFETY, UNKNOWN, Estimate, extrapolated, sum_of
from distcheck.model.precision import Array, Precision

MOST_ROUNDS = 48
FINEST = 1000
"""A cell of fewer ulps would show more of the rounding than of the law."""
LARGEST_CELL = 64
"""Splitting leaves no cell with this many times the mean mass, unless the mass lies almost at one point."""
STEADY = 0.02
"""A tail whose exponent changes by more than this from one stretch to the next is no power law."""
BORDERLINE = 1e-4
"""The noise in that exponent, from probabilities that are 1 less a number near 1."""


def least_tail(precision: Precision) -> float:
    """The smallest tail probability that keeps some digits when it is worked out as 1 - cdf."""
    return float(precision.eps**0.7)


@dataclass(frozen=True)
class CdfTable:
    """Points at which P(X <= x) and P(X > x) are stated, in rising order of both x and the first.

    From a quantile function, several rows may share a count, and only the last of them is exact.
    """

    x: Array
    below: Array
    above: Array
    bulk: Bulk
    inverted: bool
    """Whether the probabilities were given and the points came back."""

    @cached_property
    def mass(self) -> Array:
        """Of each cell between two rows, from the tail that has the digits."""
        return np.maximum(np.where(self.below[1:] < 0.5, np.diff(self.below), -np.diff(self.above)), 0)

    @cached_property
    def spans(self) -> tuple[Array, Array]:
        """The least and the greatest value in each cell."""
        skips_first = self.bulk.support.discrete and not self.inverted
        return self.x[:-1] + skips_first, self.x[1:]

    @cached_property
    def middles(self) -> Array:
        return self.spans[0] / 2 + self.spans[1] / 2

    @property
    def leaves_mass_out(self) -> bool:
        """Whether the law goes on beyond the last row, as where it reaches past the floats."""
        return bool(max(self.below[0], self.above[-1]) > 1e3 * least_tail(self.bulk.precision))

    @property
    def is_monotone(self) -> bool:
        slack = self.bulk.precision.error_tolerance
        backwards = np.diff(self.x) < -slack * (self.bulk.width + np.abs(self.x[1:]))
        return not (backwards.any() or np.any(np.diff(self.below) < -slack))

    def integral(self, g: Callable[[Array], Array]) -> Estimate:
        """E g(X), for a polynomial g that is monotone or convex on each cell."""
        low, middle, high = g(self.spans[0]), g(self.middles), g(self.spans[1])
        spread = np.maximum(np.abs(low - middle), np.abs(high - middle))
        held = self.mass > 0
        parts = [Estimate(float(self.mass[held] @ middle[held]), float(self.mass[held] @ spread[held]))]
        parts += [self._beyond(g, upper) for upper in (False, True)]
        total = sum_of(parts)
        return UNKNOWN if math.isnan(total.uncertainty) else total

    def _beyond(self, g: Callable[[Array], Array], upper: bool) -> Estimate:
        """What the mass beyond the last row adds: bounded by the support's end, or else by a power law."""
        x, tail = (self.x, self.above) if upper else (self.x[::-1], self.below[::-1])
        end = self.bulk.support.high if upper else self.bulk.support.low
        left, least = max(float(tail[-1]), 0), least_tail(self.bulk.precision)
        if not left:  # far out, a drop to 0 is a term that overflowed, and the law goes on
            is_far = math.isinf(end) and abs(x[-1] - self.bulk.centre) > FAR * self.bulk.width
            return Estimate(0.0, math.inf if is_far else 0.0)
        if math.isfinite(end):
            near, far = g(np.array([x[-1], end]))
            return Estimate(left * (near + far) / 2, left * abs(far - near) / 2)
        outer = (tail > 0) & (tail < 0.25) & (x != self.bulk.centre)
        if left > 1e3 * least or outer.sum() < 2:
            return Estimate(0.0, math.inf if left > 1e3 * least else SAFETY * left * abs(g(x[-1:])[0]))
        levels = max(left, least) ** np.array([0.64, 0.82, 1])
        depths = np.maximum.accumulate(-np.log(tail[outer]))
        distances = np.exp(np.interp(-np.log(levels), depths, np.log(np.abs(x[outer] - self.bulk.centre))))
        terms = g(self.bulk.centre + np.copysign(distances, end)) * levels
        # Under a power law, g times the tail goes as this power of the tail.
        before, power = np.diff(np.log(np.abs(terms))) / np.diff(np.log(levels))
        drift = abs(power - before)
        if drift < STEADY and power + SAFETY * drift < -BORDERLINE:
            return Estimate(math.copysign(math.inf, terms[-1]), 0.0)
        if not min(before, power) > BORDERLINE:
            return UNKNOWN
        value = float(g(x[-1:])[0]) * left / power
        # The power may go on drifting over all the stretches that matter.
        stretches = max(1 / (power * math.log(levels[1] / levels[2])), 1)
        return extrapolated(value, (before - power) * stretches / power).widened(abs(value) * STEADY / power)

    def cdf_bounds(self, x: Array) -> tuple[Array, Array]:
        rising = np.maximum.accumulate(self.x)
        padded = np.concatenate([[0], self.below, [1]])
        index = np.searchsorted(rising, x, side="right")
        return padded[index], padded[index + 1]

    def histogram(self, step: int = 1) -> tuple[Array, Array]:
        """Edges, and the mass between each two, of cells that join `step` of the table's."""
        total = np.append(0, np.cumsum(self.mass))
        rising = np.maximum.accumulate(self.x)
        last = np.flatnonzero(np.diff(rising, append=math.inf) > 0)
        edges, total = rising[last], total[last]
        if total[0] and self.bulk.support.discrete:
            edges, total = np.append(edges[0] - 1, edges), np.append(0, total)
        kept = np.zeros(len(edges), dtype=bool)
        kept[::step] = kept[-1] = True
        if self.bulk.support.discrete:  # a cell of one count is exact, and joining it could only lose that
            single = np.diff(edges) == 1
            kept[:-1] |= single
            kept[1:] |= single
        return edges[kept], np.diff(total[kept])

    def is_resolved(self, edges: Array, mass: Array) -> Array:
        """Which cells of a histogram were split far enough that no pole of the density can lie in them."""
        support, widths = self.bulk.support, np.diff(edges)
        small = mass < LARGEST_CELL / len(self.x)
        if support.discrete:
            return np.asarray(small | (widths == 1))
        inner = (edges[:-1] > support.low) & (edges[1:] < support.high)
        return np.asarray(small & inner & (widths > 4 * FINEST * self.bulk.precision.ulp(edges[1:])))


def worth_splitting(table: CdfTable, most: int) -> Array:
    """The cells that add most to the uncertainty of low or high moments, or that span much of a tail."""
    bulk, (low, high) = table.bulk, table.spans
    distance = 1 + np.maximum(np.abs(low - bulk.centre), np.abs(high - bulk.centre)) / bulk.width
    cost = table.mass * (high - low)
    room = (high - low > FINEST * bulk.precision.ulp(high)) | (bulk.support.discrete & (high > low))
    tails = np.minimum(table.below, table.above)
    steep = table.mass > 0.3 * np.minimum(tails[:-1], tails[1:])
    room &= (table.mass > FINEST * bulk.precision.eps) | (steep & (table.mass > 0))
    chosen = steep & room
    for measure in (cost, np.minimum(cost * distance**3, 1e300), table.mass):
        chosen[np.argsort(np.where(room, -measure, 0))[: len(cost) // 4]] = True
    indices = np.flatnonzero(chosen & room)
    return np.asarray(indices[np.argsort(-cost[indices])[:most]])
