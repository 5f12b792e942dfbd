"""Places the nodes of a sum or an integral over a density that is known only by its values."""

import itertools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from distcheck.domains import Support
from distcheck.laws.bulk import Bulk
from distcheck.laws.quadrature import DISCREPANCY, FAR, NODES, WEIGHTS, Mesh
from distcheck.model.precision import Array, Precision

MOST_CELLS = 640
MOST_ROUNDS = 32
HALVINGS = 2
"""A cell that is still too coarse after so many rounds has a jump or a pole, and is then split in four."""
FEW_CELLS = 8
"""More cells than this that stay too coarse are a sign of noise, which no splitting mends."""
QUARTERS = [0, 8, 12, 16, 24]
"""The nodes of a cell that lie at its ends and at its quarters."""
END_RATIO = 4.0
NODES_PER_BLOCK = 256
"""Of a sum, where it no longer takes every term."""
DIED_AWAY = 40
"""In a log density, more than any power that leaves a fourth moment in doubt falls over one block."""
UNNOTICED = 1e-25
"""A cell is not refined for an error that adds less than this to a standardized fourth moment."""
ROUGH = 1e-3
"""The relative error to which a far tail is integrated, where a fault is only a warning."""
LogDensity = Callable[[Array], Array]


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
        stop = abs(end) * precision.sqrt_eps if end else abs(centre) * precision.tiny**0.6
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
        if not wide.any():
            continue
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


class _Cells(NamedTuple):
    """Cells in rising order, each with a row of nodes and with what decides whether to split it."""

    x: Array
    logs: Array
    jacobian: Array
    mass: Array
    error: Array
    rounding: Array
    """The mass that rounding the nodes can move."""
    refinable: Array
    """Whether its error could be noticed in a fourth moment."""
    divisible: Array
    missing: Array
    """By how much its mass differs from what a cdf gives it."""

    @staticmethod
    def between(
        a: Array, b: Array, log_density: LogDensity, bulk: Bulk, cdf: LogDensity | None = None
    ) -> "_Cells":
        precision, (x, jacobian) = bulk.precision, _nodes(a, b, bulk)
        x = precision.snapped(x)
        logs = log_density(x.ravel()).reshape(x.shape)
        density = np.exp(logs)
        terms = density * jacobian
        mass, error = terms @ WEIGHTS, np.abs(terms @ DISCREPANCY)
        steps = np.fmax(np.abs(density[:, 1:] - density[:, :-1]), 0)
        rounding = np.einsum("ij,ij->i", steps, precision.ulp(x[:, 1:]))
        leverage = 1 + (np.maximum(np.abs(a - bulk.centre), np.abs(b - bulk.centre)) / bulk.width) ** 4
        missing = np.zeros(len(a))
        if cdf:
            below = cdf(precision.snapped(np.append(a, b)))
            missing = np.nan_to_num(np.abs(below[len(a) :] - below[: len(a)] - mass))
        divisible = b - a > 100 * precision.ulp(a)
        return _Cells(
            x, logs, jacobian, mass, error, rounding, error * leverage > UNNOTICED, divisible, missing
        )

    def to_split(self, precision: Precision, least_tail: float) -> Array:
        mass, error = np.fmax(self.mass, 0), self.error
        tail = np.minimum(mass.cumsum(), mass[::-1].cumsum()[::-1])
        split = (error > precision.sqrt_eps / 30 * np.maximum(mass, tail / 100)) & self.refinable
        split |= (error > ROUGH * tail) & (tail > least_tail)
        split &= error > self.rounding
        if self.missing.any():  # Following every difference would never end if the cdf is simply wrong.
            worst = np.argsort(self.missing)[-4:]
            split[worst] |= self.missing[worst] > precision.sqrt_eps / 10
        return np.asarray(split & self.divisible)

    def replaced(self, gone: Array, others: "_Cells") -> "_Cells":
        kept = np.flatnonzero(np.append(~gone, np.ones(len(others.x), dtype=bool)))
        rows = kept[np.argsort(np.append(self.x[:, 0], others.x[:, 0])[kept], kind="stable")]
        return _Cells(*(np.concatenate(pair)[rows] for pair in zip(self, others, strict=True)))


def split_at(mesh: Mesh, points: Array, log_density: LogDensity, bulk: Bulk) -> Mesh:
    """The same integral, with a cut at each of the points that lies inside a cell. It serves for tails."""
    ends = np.append(mesh.x[0, 0], mesh.x[:, -1])
    points = np.setdiff1d(points[(ends[0] < points) & (points < ends[-1])], ends)
    if not len(points):
        return mesh
    cuts = np.union1d(ends, points)
    fresh = np.isin(cuts[:-1], points) | np.isin(cuts[1:], points)
    cells = _Cells.between(cuts[:-1][fresh], cuts[1:][fresh], log_density, bulk)
    origin = np.searchsorted(ends, cuts[:-1], side="right") - 1

    def merged(before: Array, now: Array) -> Array:
        rows = before[origin]
        rows[fresh] = now
        return np.asarray(rows)

    return Mesh(
        merged(mesh.x, cells.x),
        merged(mesh.log_density, cells.logs),
        merged(mesh.weights, cells.jacobian * WEIGHTS),
        merged(mesh.errors, cells.jacobian * DISCREPANCY),
        merged(mesh.rounding, cells.rounding),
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
    low, high = (_approach(points, end, bulk) for end in (bulk.support.low, bulk.support.high))
    cuts = np.unique([*low, *high])
    cells = _Cells.between(cuts[:-1], cuts[1:], log_density, bulk, cdf)
    for done in range(MOST_ROUNDS - 1):
        split = cells.to_split(bulk.precision, least_tail)
        count = np.count_nonzero(split)
        if not count or len(split) + count > MOST_CELLS:
            break
        edges = cells.x[split][:, QUARTERS if done >= HALVINGS and count <= FEW_CELLS else QUARTERS[::2]]
        parts = _Cells.between(edges[:, :-1].ravel(), edges[:, 1:].ravel(), log_density, bulk, cdf)
        cells = cells.replaced(split, parts)
    spans = ([(min(pair), max(pair)) for pair in itertools.pairwise(side[-4:])] for side in (low, high))
    x, logs, jacobian, last = cells.x, cells.logs, cells.jacobian, _last_stretch(cells.x, cells.logs, bulk)
    weights, errors = jacobian * WEIGHTS, jacobian * DISCREPANCY
    return Mesh(x, logs, weights, errors, cells.rounding, (next(spans), next(spans)), last_stretch=last)
