"""A density on a mesh of nodes, and its integrals, each with an estimate of its error.

`nodes.py` builds a `Mesh`. Each of its cells has a Clenshaw-Curtis rule, or is one term of a sum. The nodes
stop short of an open end of the support, and the remainder is extrapolated from the last three "blocks": runs
of cells that each lie a fixed factor further out. Under a power law, their integrals form a geometric series,
whose ratio also shows whether the whole integral diverges.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from distcheck.laws.bulk import Bulk
from distcheck.model.precision import Array

SAFETY = 10
"""Error estimates are multiplied by this."""
NEGLIGIBLE = 1e-17
"""Nothing lies beyond a block that is this small beside the one before it."""
UNBOUNDED = 1e9
"""Stands for an unknown factor in an error. It leaves a remainder harmless only if that is mere rounding."""
BLOCKS_LEFT = 1000
"""Fewer blocks than this lie between the last node and the end of the floats."""

FAR = 1000
"""A density that ends within this many widths of the centre has a light tail, or an edge."""
CLEAR_FALL = 3
"""A log density that falls by this much has really fallen, even if it is about to lose its last digit."""

BRINK = 1e-6
"""Blocks whose ratio is this near to 1 cannot show whether their sum converges."""


def clenshaw_curtis(order: int) -> tuple[Array, Array]:
    """Nodes and weights on [0, 1]. They include the ends, so a jump near one cannot hide."""
    nodes = -np.cos(np.pi * np.arange(order + 1) / order)
    moments = [0.0 if k % 2 else 1 / (1 - k * k) for k in range(order + 1)]
    return (nodes + 1) / 2, np.linalg.solve(np.polynomial.chebyshev.chebvander(nodes, order).T, moments)


NODES, WEIGHTS = clenshaw_curtis(24)
DISCREPANCY = WEIGHTS.copy()
"""Weights for the difference from the rule on every second node, which estimates the error."""
DISCREPANCY[::2] -= clenshaw_curtis(12)[1]


def thinning(order: int) -> Array:
    """Factors that turn a cell's weights into those of a rule of lower order, on some of the same nodes."""
    factors, step = np.zeros(len(NODES)), (len(NODES) - 1) // order
    factors[::step] = clenshaw_curtis(order)[1] / WEIGHTS[::step]
    return factors


class Estimate(NamedTuple):
    """The value of an integral, and how far the true value may lie from it."""

    value: float
    """Infinite if the integral diverges, and NaN if it does so both ways."""
    uncertainty: float
    at_least: float = math.inf
    """The least size of an integral that seems to diverge, but may only be very large."""

    def widened(self, by: float) -> "Estimate":
        return Estimate(self.value, self.uncertainty + by, self.at_least)

    @property
    def is_known(self) -> bool:
        return math.isfinite(self.value + self.uncertainty)

    @property
    def diverges(self) -> bool:
        return not math.isfinite(self.value) and self.uncertainty < math.inf


UNKNOWN = Estimate(0.0, math.inf)


def sum_of(parts: Sequence[Estimate]) -> Estimate:
    sizes = [part.at_least for part in parts if part.diverges]
    at_least = max(sizes, default=math.inf)
    return Estimate(sum(part.value for part in parts), sum(part.uncertainty for part in parts), at_least)


def extrapolated(value: float, growth: float) -> Estimate:
    """A remainder that assumes a power law. If the power drifts on, it grows by 1 / (1 - growth)."""
    return Estimate(value, abs(value) * (SAFETY * abs(growth) if growth < 0.5 else UNBOUNDED))


def _remainder(blocks: list[float]) -> Estimate:
    """What lies beyond three blocks that are each the same factor nearer an end, if a power law goes on."""
    first, second, last = blocks
    if abs(last) <= NEGLIGIBLE * abs(second):
        return Estimate(0.0, 0.0)
    before, ratio = (b / a if a else math.inf for a, b in ((first, second), (second, last)))
    drift = abs(ratio - before)
    least_ratio = ratio - BLOCKS_LEFT * drift
    if least_ratio > 1 - BRINK:  # The blocks will never shrink, so their sum diverges.
        at_least = math.inf if least_ratio > 1 + BRINK else abs(last) / (SAFETY * BRINK)
        return Estimate(math.copysign(math.inf, last), 0.0, at_least)
    if not (0 <= ratio < 1 and 0 <= before < 1):
        return UNKNOWN
    # The ratio may go on drifting, as under a factor of log x, over the 1 / (1 - ratio) blocks that matter.
    value = last * ratio / (1 - ratio)
    remainder = extrapolated(value, (ratio - before) / (1 - ratio) / (1 - before))
    return remainder.widened(SAFETY * abs(value - last * before / (1 - before)))


@dataclass(frozen=True)
class Mesh:
    """A density on cells in rising order, one row of nodes for each."""

    x: Array
    log_density: Array
    weights: Array
    errors: Array
    """Weights whose sum over a row estimates that cell's error."""
    rounding: Array
    """For each cell, the mass that rounding its nodes, or skipping terms of a sum, can move."""
    ends: tuple[list[tuple[float, float]], list[tuple[float, float]]]
    """For each open end, the spans of the last three blocks, from the inside out."""
    stops_early: bool = False
    """Whether the nodes end so near the bulk that the law may well end anywhere beyond them."""
    last_stretch: Array | bool = False
    """The cells before a place far out where the density drops to 0, as it does when a term overflows."""
    atoms: int = 0
    """How many rows at the end stand for atoms."""

    @cached_property
    def _density(self) -> Array:
        """The density at each node, with 0 where it is NaN."""
        return np.asarray(np.fmax(np.exp(self.log_density), 0))

    @cached_property
    def _has_mass(self) -> Array:
        return self._density > 0

    @cached_property
    def _masses(self) -> tuple[Array, Array]:
        """The density at each node, times its weight and times its weight in the estimate of the error."""
        return self.weights * self._density, self.errors * self._density

    @cached_property
    def gaps(self) -> Array:
        """The cells in which the density has no value somewhere."""
        return np.asarray(np.isnan(self.log_density).any(axis=1))

    @cached_property
    def _doubt(self) -> Array:
        """For each cell, the factor by which its integral is uncertain because of NaN in or beside it.

        Where the density has no value, the neighbouring cells are all that hints at what is missing.
        """
        is_near_gap = np.convolve(self.gaps, [1, 1, 1])[1:-1] > 0
        return np.where(is_near_gap, SAFETY**3, 0)

    def _cells(self, g: Array | float) -> tuple[Array, Array]:
        """The integral of g times the density over each cell, and its uncertainty."""
        values = np.where(self._has_mass, g, 0.0)
        cells, errors = (np.einsum("ij,ij->i", masses, values) for masses in self._masses)
        unknown = np.where(self._doubt, self._doubt * np.abs(cells), 0) if self.gaps.any() else 0
        return cells, SAFETY * np.abs(errors) + self.rounding * np.abs(values).max(axis=1) + unknown

    @cached_property
    def _blocks(self) -> list[list[list[int]]]:
        """For each end, where each of its last blocks starts and stops among the cells."""
        middles = self.x[: len(self.x) - self.atoms, self.x.shape[1] // 2]
        return [middles.searchsorted(end).tolist() for end in self.ends]

    def _remainders(self, cells: Array) -> list[Estimate]:
        """What lies beyond the lower and the upper end, given the integral over each cell."""
        blocks = ([sum(cells[start:stop].tolist()) for start, stop in end] for end in self._blocks)
        remainders = [_remainder(last or [0, 0, 0]) for last in blocks]
        if not self.stops_early:
            return remainders
        # The law may end anywhere out there, so the truth lies between 0 and the extrapolation.
        return [
            Estimate(np.nan_to_num(r.value, posinf=0) / 2, abs(r.value) / 2 + r.uncertainty)
            for r in remainders
        ]

    def inside(self, g: Array | float = 1.0) -> Estimate:
        """The integral of g times the density over the cells alone."""
        cells, uncertainties = self._cells(g)
        return Estimate(float(cells.sum()), float(uncertainties.sum()))

    def integral(self, g: Array | float = 1.0) -> Estimate:
        """The integral of g times the density over the whole support. `g` holds a value for each node."""
        cells, uncertainties = self._cells(g)
        lost = UNBOUNDED * float(np.abs(cells[self.last_stretch]).sum())
        parts = [Estimate(float(cells.sum()), float(uncertainties.sum()) + lost), *self._remainders(cells)]
        return sum_of(parts)

    @cached_property
    def total(self) -> Estimate:
        return self.integral()

    def shares_of_mass(self, shares: Array) -> Array:
        """About where the mass reaches each of these shares of its total."""
        mass = np.cumsum(np.nan_to_num(self._masses[0], posinf=0))
        return np.asarray(np.interp(shares * mass[-1], mass, self.x.ravel()))

    def dies_away(self, order: int, bulk: Bulk) -> bool:
        """Whether the moment of this order gets less and less from each decade toward an infinite end.

        This is read from the log density, which still has values where the density itself underflows.
        """
        x, logs = self.x.ravel(), self.log_density.ravel()
        for end in filter(math.isinf, (bulk.support.low, bulk.support.high)):
            distances = (x - bulk.centre) * math.copysign(1, end) / bulk.width
            known = np.isfinite(logs) & (distances > 1)
            if known.any() and distances[known].max() > FAR:
                steps, rising = np.log(distances[known]), np.argsort(distances[known])
                terms = (logs[known] + (order + 1) * steps)[rising]
                halfway_out = np.interp(steps.max() / 2, steps[rising], terms)
                if terms[-1] > halfway_out - CLEAR_FALL:
                    return False
        return True

    @cached_property
    def _tails(self) -> tuple[Array, Array]:
        """Bounds on the lower tail and on the upper tail, each as a row of lows and a row of highs.

        There is a column for the top of each cell, between one for minus infinity and one for infinity.
        """
        cells, errors = self._cells(1.0)
        low, high = self._remainders(cells)
        # A term of a sum that also stands for skipped terms has some of that mass on either side of it.
        doubt = cells * (self.weights[:, 0] > 1) if self.x.shape[1] == 1 else np.zeros(len(cells))
        doubt[self.gaps | np.append(self.gaps[1:], False)] = math.inf
        both = np.array([cells, errors])
        below = both.cumsum(axis=1) + np.array([[low.value], [low.uncertainty]])
        above = np.zeros_like(both) + np.array([[high.value], [high.uncertainty]])
        above[:, :-1] += both[:, :0:-1].cumsum(axis=1)[:, ::-1]  # Each cell gets the sum of those after it.

        def bounds(mass: Array, error: Array, first: float) -> Array:
            rows = np.full((2, len(mass) + 2), first)
            rows[:, 1:-1], rows[:, -1] = (mass - error - doubt, mass + error + doubt), 1 - first
            return rows

        return bounds(below[0], below[1], first=0.0), bounds(above[0], above[1], first=1.0)

    def tail_bounds(self, x: Array, upper: bool) -> tuple[Array, Array]:
        """Bounds on a tail. They are tight at the top of a cell, and span the whole cell elsewhere."""
        (below, above), cuts = self._tails, self.x[:, -1]
        low, high = above if upper else below
        before, after = cuts.searchsorted(x, side="right"), cuts.searchsorted(x, side="left") + 1
        return np.minimum(low[before], low[after]), np.maximum(high[before], high[after])


def with_atoms(mesh: Mesh, atoms: Array, masses: Array) -> Mesh:
    """The mesh with a further row for each point mass, all of whose nodes lie on that point.

    The rows are then out of order, so the result gives integrals but not tails.
    """
    across = np.ones((len(atoms), len(NODES)))
    return Mesh(
        x=np.vstack([mesh.x, atoms[:, None] * across]),
        log_density=np.vstack([mesh.log_density, np.log(masses)[:, None] * across]),
        weights=np.vstack([mesh.weights, WEIGHTS * across]),
        errors=np.vstack([mesh.errors, 0 * across]),
        rounding=np.append(mesh.rounding, 0 * atoms),
        ends=mesh.ends,
        last_stretch=np.append(np.broadcast_to(mesh.last_stretch, len(mesh.x)), [False] * len(atoms)),
        atoms=len(atoms),
    )
