"""Expectations from a table of a cdf, for a law that has no usable density.

A cell is the gap between two rows of the table. Its mass is known and its place is bounded, which bounds what
it adds to an expectation. `tabulation.py` builds the table, and refines it by `worth_splitting`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from distcheck.laws.bulk import Bulk
from distcheck.laws.quadrature import FAR, SAFETY, UNKNOWN, Estimate, extrapolated, sum_of
from distcheck.model.precision import Array, Precision

FINEST = 1000
"""A cell is not split below this many ulps, where it would show more of the rounding than of the law."""
LARGEST_CELL = 64
"""Splitting leaves no cell with this many times the mean mass, unless the mass lies almost at one point."""
STEADY = 0.02
"""A tail whose exponent changes by more than this from one stretch to the next is no power law."""
BORDERLINE = 1e-4
"""An exponent this near to 0 may be noise, from probabilities that are 1 less a number near 1."""
LEFT_OUT = 1e3
"""A table has not reached the end of a tail if it stops at this many times the least tail."""


def least_tail(precision: Precision) -> float:
    """The smallest tail probability that keeps some digits when it is worked out as 1 - cdf."""
    return float(precision.eps**0.7)


@dataclass(frozen=True)
class CdfTable:
    """Points x with P(X <= x) as `below` and P(X > x) as `above`, in rising order of x and of `below`.

    From a quantile function, several rows may share a count, and only the last of them is exact.
    """

    x: Array
    below: Array
    above: Array
    bulk: Bulk
    inverted: bool
    """Whether it comes from a quantile function, so that probabilities went in and points came back."""

    @cached_property
    def mass(self) -> Array:
        """The mass of each cell, from whichever tail is smaller there and so has more digits."""
        return np.maximum(np.where(self.below[1:] < 0.5, np.diff(self.below), -np.diff(self.above)), 0)

    @cached_property
    def spans(self) -> tuple[Array, Array]:
        """The least and the greatest value in each cell."""
        # The counts in (a, b] start at a + 1. A quantile function may have left some of a's mass there too.
        skipped = 1 if self.bulk.support.discrete and not self.inverted else 0
        return self.x[:-1] + skipped, self.x[1:]

    @cached_property
    def middles(self) -> Array:
        return self.spans[0] / 2 + self.spans[1] / 2

    @property
    def leaves_mass_out(self) -> bool:
        """Whether the law goes on beyond the last row, as where it reaches past the floats."""
        return bool(max(self.below[0], self.above[-1]) > LEFT_OUT * least_tail(self.bulk.precision))

    @property
    def is_monotone(self) -> bool:
        slack = self.bulk.precision.error_tolerance
        backwards = np.diff(self.x) < -slack * (self.bulk.width + np.abs(self.x[1:]))
        return not (backwards.any() or np.any(np.diff(self.below) < -slack))

    def inside(self, g: Callable[[Array], Array]) -> Estimate:
        """What the cells add to E g(X), for a polynomial g that is monotone or convex on each of them."""
        low, middle, high = g(self.spans[0]), g(self.middles), g(self.spans[1])
        spread = np.maximum(np.abs(low - middle), np.abs(high - middle))
        held = self.mass > 0
        return Estimate(float(self.mass[held] @ middle[held]), float(self.mass[held] @ spread[held]))

    def integral(self, g: Callable[[Array], Array]) -> Estimate:
        total = sum_of([self.inside(g), self.beyond(g, upper=False), self.beyond(g, upper=True)])
        return UNKNOWN if math.isnan(total.uncertainty) else total

    def beyond(self, g: Callable[[Array], Array], upper: bool) -> Estimate:
        """What the mass beyond the last row adds: bounded by the support's end, or else by a power law."""
        x, tail = (self.x, self.above) if upper else (self.x[::-1], self.below[::-1])
        end = self.bulk.support.high if upper else self.bulk.support.low
        remaining, least = max(float(tail[-1]), 0), least_tail(self.bulk.precision)
        if remaining == 0:  # Far out, a drop to 0 is a term that overflowed, and the law goes on.
            is_far = math.isinf(end) and abs(x[-1] - self.bulk.centre) > FAR * self.bulk.width
            return Estimate(0.0, math.inf if is_far else 0.0)
        if math.isfinite(end):
            near, far = g(np.array([x[-1], end]))
            return Estimate(remaining * (near + far) / 2, remaining * abs(far - near) / 2)
        if remaining > LEFT_OUT * least:
            return UNKNOWN
        return self._by_power_law(g, x, tail, end)

    def _by_power_law(self, g: Callable[[Array], Array], x: Array, tail: Array, end: float) -> Estimate:
        """What lies beyond rows that run toward an infinite `end`, if their tail goes on as a power law."""
        remaining, least = float(tail[-1]), least_tail(self.bulk.precision)
        outer = (tail > 0) & (tail < 0.25) & (x != self.bulk.centre)
        if outer.sum() < 2:
            return Estimate(0.0, SAFETY * remaining * abs(g(x[-1:])[0]))
        # Three tail probabilities, evenly spaced in their logs, give two stretches to measure the power on.
        levels = max(remaining, least) ** np.array([0.64, 0.82, 1])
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
        value = float(g(x[-1:])[0]) * remaining / power
        # The power may go on drifting over all the stretches that matter.
        stretches = max(1 / (power * math.log(levels[1] / levels[2])), 1)
        return extrapolated(value, (before - power) * stretches / power).widened(abs(value) * STEADY / power)

    def cdf_bounds(self, x: Array) -> tuple[Array, Array]:
        """The cdf at the rows on either side of each point."""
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
        if self.bulk.support.discrete:  # A cell of one count is exact, and joining it could only lose that.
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
    """The indices of at most `most` cells that add most to the error of a moment, or span much of a tail."""
    bulk, (low, high) = table.bulk, table.spans
    distance = 1 + np.maximum(np.abs(low - bulk.centre), np.abs(high - bulk.centre)) / bulk.width
    mean_error = table.mass * (high - low)
    fourth_moment_error = np.minimum(mean_error * distance**3, 1e300)
    tails = np.minimum(table.below, table.above)
    steep = table.mass > 0.3 * np.minimum(tails[:-1], tails[1:])
    is_wide = (high - low > FINEST * bulk.precision.ulp(high)) | (bulk.support.discrete & (high > low))
    has_mass = (table.mass > FINEST * bulk.precision.eps) | (steep & (table.mass > 0))
    divisible = is_wide & has_mass
    chosen = steep & divisible
    for measure in (mean_error, fourth_moment_error, table.mass):  # Each chooses its worst quarter.
        chosen[np.argsort(np.where(divisible, -measure, 0))[: len(mean_error) // 4]] = True
    indices = np.flatnonzero(chosen & divisible)
    return np.asarray(indices[np.argsort(-mean_error[indices])[:most]])
