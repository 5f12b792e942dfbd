"""Integrals and sums of a density that is known only by its values, each with an estimate of its error."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from distcheck.domains import Support
from distcheck.laws.bulk import Bulk
from distcheck.model.precision import Array, Precision

MOST_CELLS = 640
MOST_ROUNDS = 60
SAFETY = 10
"""Error estimates are multiplied by this."""
END_RATIO = 4.0
NEGLIGIBLE = 1e-17
UNBOUNDED = 1e9
"""A factor that leaves a remainder harmless only if it is mere rounding."""
BLOCKS_LEFT = 1000
"""More than lie between the last node and the end of the floats."""
NODES_PER_BLOCK = 256
"""Of a sum, where it no longer takes every term."""

FAR = 1000
"""Widths from the centre. A density that ends nearer than this has a light tail, or an edge."""
DIED_AWAY = 40
"""In a log density, more than any power that leaves a fourth moment in doubt falls over one block."""
PLAIN_FALL = 3
"""In a log density, more than the noise of one that is about to lose its last digit."""

BRINK = 1e-6
"""Blocks whose ratio is this near to 1 cannot show whether their sum converges."""
UNNOTICED = 1e-25
"""A cell is not refined for an error that adds less than this to a standardized fourth moment."""
ROUGH = 1e-3
"""The relative error to which a far tail is integrated, where a fault is only a warning."""
LogDensity = Callable[[Array], Array]


def _clenshaw_curtis(order: int) -> tuple[Array, Array]:
    """Nodes and weights on [0, 1]. They include the ends, so a jump near one cannot hide."""
    nodes = -np.cos(np.pi * np.arange(order + 1) / order)
    moments = [0.0 if k % 2 else 1 / (1 - k * k) for k in range(order + 1)]
    return (nodes + 1) / 2, np.linalg.solve(np.polynomial.chebyshev.chebvander(nodes, order).T, moments)


NODES, WEIGHTS = _clenshaw_curtis(24)
DISCREPANCY = WEIGHTS.copy()
DISCREPANCY[::2] -= _clenshaw_curtis(12)[1]


def thinning(order: int) -> Array:
    """Factors that turn a cell's weights into those of a rule of lower order, on some of the same nodes."""
    factors, step = np.zeros(len(NODES)), (len(NODES) - 1) // order
    factors[::step] = _clenshaw_curtis(order)[1] / WEIGHTS[::step]
    return factors


@dataclass(frozen=True)
class Estimate:
    value: float
    """Infinite if the integral diverges, and NaN if it does so both ways."""
    uncertainty: float
    at_least: float = math.inf
    """The least size of an integral that is on the brink of diverging, and may only be very large."""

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
    """A remainder by a power law, which would be 1 / (1 - growth) times as large if the power drifts on."""
    return Estimate(value, abs(value) * (SAFETY * abs(growth) if growth < 0.5 else UNBOUNDED))


def _remainder(blocks: list[float]) -> Estimate:
    """What lies beyond three blocks that are each the same factor nearer an end, if a power law goes on."""
    first, second, last = blocks
    if abs(last) <= NEGLIGIBLE * abs(second):
        return Estimate(0.0, 0.0)
    before, ratio = (b / a if a else math.inf for a, b in ((first, second), (second, last)))
    drift = abs(ratio - before)
    if (least_ratio := ratio - BLOCKS_LEFT * drift) > 1 - BRINK:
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

    @cached_property
    def _density(self) -> Array:
        """It is 0 where the density has no value."""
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
        """Where the density has no value, the cells next door are all that hints at what is missing."""
        return SAFETY**3 * (np.convolve(self.gaps, [1, 1, 1])[1:-1] > 0)

    def _cells(self, g: Array | float) -> tuple[Array, Array]:
        """The integral of g times the density over each cell, and its uncertainty."""
        values = np.where(self._has_mass, g, 0.0)
        cells, errors = (np.einsum("ij,ij->i", masses, values) for masses in self._masses)
        unknown = np.where(self._doubt, self._doubt * np.abs(cells), 0) if self.gaps.any() else 0
        return cells, SAFETY * np.abs(errors) + self.rounding * np.abs(values).max(axis=1) + unknown

    @cached_property
    def _blocks(self) -> list[list[Array]]:
        """For each end, the cells of each of its last blocks."""
        middle = self.x[:, self.x.shape[1] // 2]
        return [[np.flatnonzero((a <= middle) & (middle < b)) for a, b in end] for end in self.ends]

    def _remainders(self, cells: Array) -> list[Estimate]:
        blocks = ([float(cells[block].sum()) for block in end] for end in self._blocks)
        remainders = [_remainder(last or [0, 0, 0]) for last in blocks]
        if not self.stops_early:
            return remainders
        return [
            Estimate(np.nan_to_num(r.value, posinf=0) / 2, abs(r.value) / 2 + r.uncertainty)
            for r in remainders
        ]

    def inside(self, g: Array | float = 1.0) -> Estimate:
        """The integral of g times the density over the cells alone."""
        cells, uncertainties = self._cells(g)
        return Estimate(float(cells.sum()), float(uncertainties.sum()))

    def integral(self, g: Array | float = 1.0) -> Estimate:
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
        """Whether what a moment gets from each decade falls toward each infinite end, in the log density."""
        x, logs = self.x.ravel(), self.log_density.ravel()
        for end in filter(math.isinf, (bulk.support.low, bulk.support.high)):
            distances = (x - bulk.centre) * math.copysign(1, end) / bulk.width
            known = np.isfinite(logs) & (distances > 1)
            if known.any() and distances[known].max() > FAR:
                steps, rising = np.log(distances[known]), np.argsort(distances[known])
                terms = (logs[known] + (order + 1) * steps)[rising]
                if terms[-1] > np.interp(steps.max() / 2, steps[rising], terms) - PLAIN_FALL:
                    return False
        return True

    @cached_property
    def tails(self) -> tuple[Array, Array, Array, Array]:
        """The mass up to and beyond the top of each cell, then the uncertainty of each."""
        cells, errors = self._cells(1.0)
        low, high = self._remainders(cells)

        def beyond(values: Array) -> Array:
            return np.append(np.cumsum(values[:0:-1])[::-1], 0)

        below, above = np.cumsum(cells) + low.value, beyond(cells) + high.value
        # A term that stands for its neighbours too has some of them on either side.
        straddling = cells * (self.weights[:, 0] > 1) if self.x.shape[1] == 1 else 0
        below_error, above_error = np.cumsum(errors) + low.uncertainty, beyond(errors) + high.uncertainty
        return below, above, below_error + straddling, above_error + straddling


def with_atoms(mesh: Mesh, atoms: Array, masses: Array) -> Mesh:
    """A row more for each atom, with every node on it. It serves for integrals, and no longer for tails."""
    across = np.ones((len(atoms), len(NODES)))
    return Mesh(
        np.vstack([mesh.x, atoms[:, None] * across]),
        np.vstack([mesh.log_density, np.log(masses)[:, None] * across]),
        np.vstack([mesh.weights, WEIGHTS * across]),
        np.vstack([mesh.errors, 0 * across]),
        np.append(mesh.rounding, 0 * atoms),
        mesh.ends,
        last_stretch=np.append(np.broadcast_to(mesh.last_stretch, len(mesh.x)), [False] * len(atoms)),
    )


def summed(log_mass: LogDensity, first: float, last: float, support: Support) -> Mesh:
    """The whole numbers from first to last, each as a cell."""
    x = np.arange(first, last + 1)
    # Blocks double in size, counted from the closed end if there is one, or else from the middle.
    origin = first if first == support.low else last + 1 if last == support.high else (first + last + 1) / 2
    shares = list(itertools.pairwise((1 / 8, 1 / 4, 1 / 2, 1)))
    below, above = origin - first, last + 1 - origin
    low = [(origin - b * below, origin - a * below) for a, b in shares] if first > support.low else []
    high = [(origin + a * above, origin + b * above) for a, b in shares] if last < support.high else []
    ones = np.ones((len(x), 1))
    return Mesh(x[:, None], log_mass(x)[:, None], ones, 0 * ones, 0 * x, (low, high), stops_early=True)


def extended(mesh: Mesh, log_mass: LogDensity, support: Support, farthest: float) -> Mesh:
    """A sum carried on to `farthest` from its middle, on ever fewer terms, with straight lines between."""
    near = mesh.x[:, 0]
    middle, sides, ends = math.floor(near.mean()), [], []
    for sign, edge, end in ((-1, near[0], support.low), (1, near[-1], support.high)):
        start, room = max(abs(edge - middle), 1), abs(end - middle)
        blocks = max(math.ceil(math.log(farthest / start, END_RATIO)), 4)
        steps = np.round(start * END_RATIO ** (np.arange(1, blocks * NODES_PER_BLOCK + 1) / NODES_PER_BLOCK))
        sides.append(np.setdiff1d(middle + sign * np.minimum(steps, room), near))
        cuts = middle + sign * (steps[-3 * NODES_PER_BLOCK - 2 :: NODES_PER_BLOCK] + 0.5)
        ends.append([(min(pair), max(pair)) for pair in itertools.pairwise(cuts)] if room > steps[-1] else [])
    x = np.concatenate([sides[0], near, sides[1]])
    far = log_mass(np.concatenate(sides))
    logs = np.concatenate([far[: len(sides[0])], mesh.log_density[:, 0], far[len(sides[0]) :]])
    gaps = np.diff(x, prepend=x[0] - 1, append=x[-1] + 1)
    weights, mass = (gaps[:-1] + gaps[1:]) / 2, np.nan_to_num(np.exp(logs))
    # How far a term is from the line between its neighbours bounds what the skipped ones may add.
    line = mass.copy()
    line[1:-1] = (mass[:-2] * gaps[2:-1] + mass[2:] * gaps[1:-2]) / (2 * weights[1:-1])
    bend = np.abs(mass - line) + mass * (weights / np.maximum(np.abs(x - middle), 1)) ** 2
    skipped = np.where(weights > 1, weights * bend, 0)
    return Mesh(x[:, None], logs[:, None], weights[:, None], 0 * x[:, None], skipped, (ends[0], ends[1]))


def _approach(points: Array, end: float, bulk: Bulk) -> list[float]:
    """Cuts from the centre toward one end. The last four bound the blocks for extrapolation."""
    centre, width, precision = bulk.centre, bulk.width, bulk.precision
    sign = math.copysign(1, end - centre)
    if math.isinf(end):
        anchor, way, stop = centre, sign, max(width, abs(centre)) * precision.largest**0.15
        blocks = [stop / END_RATIO**k for k in (3, 2, 1, 0)]
    else:
        # Nearer a nonzero end than this, floats are too coarse for a singular density.
        stop = abs(end) * precision.imprecise if end else abs(centre) * precision.tiny**0.6
        stop = max(min(stop, abs(end - centre) / END_RATIO**4), precision.tiny)
        anchor, way, blocks = end, -sign, [stop * END_RATIO**k for k in (3, 2, 1, 0)]
    limit = anchor + way * blocks[0]
    cuts = [
        centre,
        *sorted(
            points[((points - centre) * sign > 0) & ((limit - points) * sign > 0)], key=lambda r: r * sign
        ),
    ]
    gap = abs(cuts[-1] - cuts[-2]) if len(cuts) > 1 else width
    distance = abs(cuts[-1] - anchor) or width
    step = math.copysign(min(max(gap / distance, precision.eps), 0.5), blocks[0] - distance)
    while abs(step) < abs(math.log(blocks[0] / distance)):
        distance, step = distance * math.exp(step), 2 * step
        cuts.append(anchor + way * distance)
    return [*cuts, *(anchor + way * block for block in blocks)]


def _nodes(a: Array, b: Array, bulk: Bulk) -> tuple[Array, Array]:
    """Nodes and Jacobians, in the log of the distance from an anchor where a cell spans a factor of it."""
    x, jacobian = a[:, None] + (b - a)[:, None] * NODES, np.repeat((b - a)[:, None], len(NODES), axis=1)
    for anchor in filter(math.isfinite, (bulk.centre, bulk.support.low, bulk.support.high)):
        growth = np.log((b - anchor) / (a - anchor))
        wide = np.isfinite(growth) & (np.abs(growth) > 1)
        offsets = (a[wide] - anchor)[:, None] * np.exp(growth[wide, None] * NODES)
        x[wide], jacobian[wide] = anchor + offsets, offsets * growth[wide, None]
    x[:, 0], x[:, -1] = a, b
    return x, jacobian


def _last_stretch(x: Array, logs: Array, bulk: Bulk) -> Array:
    cells = np.zeros(len(x), dtype=bool)
    for end in filter(math.isinf, (bulk.support.low, bulk.support.high)):
        distances = (x - bulk.centre) * math.copysign(1, end) / bulk.width
        last = distances[logs > -np.inf].max(initial=0)
        if FAR < last < distances.max():
            stretch = (distances > last / END_RATIO) & (logs > -np.inf)
            # A far peak has died away by itself before the drop.
            if logs[stretch].min() > logs[stretch].max() - DIED_AWAY:
                cells |= distances.max(axis=1) > last / END_RATIO
    return cells


def _rounding(x: Array, logs: Array, precision: Precision) -> Array:
    return np.asarray(np.nansum(np.abs(np.diff(np.exp(logs))) * precision.ulp(x[:, 1:]), axis=1))


def split_at(mesh: Mesh, points: Array, log_density: LogDensity, bulk: Bulk) -> Mesh:
    """The same integral, with a cut at each of the points that lies inside a cell. It serves for tails."""
    ends = np.append(mesh.x[0, 0], mesh.x[:, -1])
    points = np.setdiff1d(points[(ends[0] < points) & (points < ends[-1])], ends)
    if not len(points):
        return mesh
    cuts = np.union1d(ends, points)
    fresh = np.isin(cuts[:-1], points) | np.isin(cuts[1:], points)
    x, jacobian = _nodes(cuts[:-1][fresh], cuts[1:][fresh], bulk)
    x = bulk.precision.snapped(x)
    logs = log_density(x.ravel()).reshape(x.shape)
    origin = np.searchsorted(ends, cuts[:-1], side="right") - 1

    def merged(before: Array, now: Array) -> Array:
        rows = before[origin]
        rows[fresh] = now
        return np.asarray(rows)

    return Mesh(
        merged(mesh.x, x),
        merged(mesh.log_density, logs),
        merged(mesh.weights, jacobian * WEIGHTS),
        merged(mesh.errors, jacobian * DISCREPANCY),
        merged(mesh.rounding, _rounding(x, logs, bulk.precision)),
        mesh.ends,
    )


def integrated(
    log_density: LogDensity,
    points: Array,
    bulk: Bulk,
    cdf: Callable[[Array], Array] | None = None,
    least_tail: float = 1.0,
) -> Mesh:
    """Split at `points`, then adaptively. A `cdf` points out narrow peaks and gaps that no node has met.

    Tails down to `least_tail` keep a few digits, even where they add nothing to any moment.
    """
    support, centre, width, precision = bulk.support, bulk.centre, bulk.width, bulk.precision
    low, high = (_approach(points, end, bulk) for end in (support.low, support.high))
    cuts = np.unique([*low, *high])
    a, b = cuts[:-1], cuts[1:]
    x = jacobian = logs = np.empty((0, len(NODES)))
    stated = np.empty(0)
    for turn in range(MOST_ROUNDS):
        new_x, new_jacobian = _nodes(a, b, bulk)
        x, jacobian = np.vstack([x, new_x]), np.vstack([jacobian, new_jacobian])
        logs = np.vstack([logs, log_density(precision.snapped(new_x.ravel())).reshape(new_x.shape)])
        stated = np.append(
            stated, np.diff(cdf(precision.snapped([*a, *b])).reshape(2, -1), axis=0) if cdf else 0 * a
        )
        order = np.argsort(x[:, 0])
        x, jacobian, logs, stated = x[order], jacobian[order], logs[order], stated[order]
        terms = np.exp(logs) * jacobian
        mass, error = terms @ WEIGHTS, np.abs(terms @ DISCREPANCY)
        tail = np.minimum(np.nancumsum(mass), np.nancumsum(mass[::-1])[::-1])
        leverage = 1 + (np.abs(x - centre).max(axis=1) / width) ** 4
        split = (error > precision.imprecise / 30 * np.maximum(mass, tail / 100)) & (
            error * leverage > UNNOTICED
        )
        split |= (error > ROUGH * tail) & (tail > least_tail)
        rounding = _rounding(x, logs, precision)
        split &= error > rounding
        missing = np.nan_to_num(np.abs(stated - mass)) * bool(cdf)
        worst = np.argsort(missing)[-4:]
        split[worst] |= missing[worst] > precision.imprecise / 10
        split &= x[:, -1] - x[:, 0] > 100 * precision.ulp(x[:, 0])
        if not split.any() or len(x) + split.sum() > MOST_CELLS or turn == MOST_ROUNDS - 1:
            break
        middle = x[split, len(NODES) // 2]
        a, b = np.append(x[split, 0], middle), np.append(middle, x[split, -1])
        x, jacobian, logs, stated = x[~split], jacobian[~split], logs[~split], stated[~split]
    spans = ([(min(pair), max(pair)) for pair in itertools.pairwise(side[-4:])] for side in (low, high))
    ends = next(spans), next(spans)
    weights, errors, last = jacobian * WEIGHTS, jacobian * DISCREPANCY, _last_stretch(x, logs, bulk)
    return Mesh(precision.snapped(x), logs, weights, errors, rounding, ends, last_stretch=last)
