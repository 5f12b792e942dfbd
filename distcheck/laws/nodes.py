"""Places the nodes of a sum or an integral over a density that is known only by its values.

`integrated` builds a `Mesh` for a continuous law: it cuts the support into cells, and splits those whose
error is too large. `summed` builds one for a discrete law, and `extended` carries that on into heavy tails.
No mesh reaches an open end of the support. Each marks three "blocks" there, each a fixed factor further out
than the last, from whose masses `Mesh` extrapolates what lies beyond.
"""

import itertools
import math
from collections.abc import Callable, Iterable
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
HALVES = QUARTERS[::2]
END_RATIO = 4.0
"""The factor between the distances of one block and the next."""
NODES_PER_BLOCK = 256
"""How many terms of a block an extended sum takes."""
DIED_AWAY = 40
"""A log density that falls by this much within one block is no heavy tail.

Any power law that leaves a fourth moment in doubt falls by less.
"""
UNNOTICED = 1e-25
"""A cell is not refined for an error that adds less than this to a standardized fourth moment."""
ROUGH = 1e-3
"""The relative error to which a far tail is integrated, where a fault is only a warning."""
NO_FAR_TAILS = 1.0
"""A `least_tail` that asks for no tail to be refined for its own sake."""
LogDensity = Callable[[Array], Array]


def summed(log_mass: LogDensity, first: float, last: float, support: Support) -> Mesh:
    """A sum over the whole numbers from first to last, each as a cell."""
    x = np.arange(first, last + 1)
    # Blocks double in size, counted from the closed end if there is one, or else from the middle.
    if first == support.low:
        origin = first
    elif last == support.high:
        origin = last + 1
    else:
        origin = (first + last + 1) / 2
    shares = list(itertools.pairwise((1 / 8, 1 / 4, 1 / 2, 1)))
    below, above = origin - first, last + 1 - origin
    low = [(origin - b * below, origin - a * below) for a, b in shares] if first > support.low else []
    high = [(origin + a * above, origin + b * above) for a, b in shares] if last < support.high else []
    ones = np.ones((len(x), 1))
    return Mesh(
        x=x[:, None],
        log_density=log_mass(x)[:, None],
        weights=ones,
        errors=0 * ones,
        rounding=0 * x,
        ends=(low, high),
        stops_early=True,
    )


def _spans(cuts: Iterable[float]) -> list[tuple[float, float]]:
    """The interval between each two neighbouring cuts, which may be in falling order."""
    return [(min(pair), max(pair)) for pair in itertools.pairwise(cuts)]


def extended(mesh: Mesh, log_mass: LogDensity, support: Support, farthest: float) -> Mesh:
    """A sum carried on to `farthest` from its middle, on ever fewer terms, with straight lines between."""
    near = mesh.x[:, 0]
    middle, sides, ends = math.floor(near.mean()), [], []
    for sign, edge, end in ((-1, near[0], support.low), (1, near[-1], support.high)):
        start, room = max(abs(edge - middle), 1), abs(end - middle)
        blocks = max(math.ceil(math.log(farthest / start, END_RATIO)), 4)
        steps = np.round(start * END_RATIO ** (np.arange(1, blocks * NODES_PER_BLOCK + 1) / NODES_PER_BLOCK))
        sides.append(np.setdiff1d(middle + sign * np.minimum(steps, room), near))
        # The last three blocks are cut between two counts. A side that reaches its end needs none.
        cuts = middle + sign * (steps[-3 * NODES_PER_BLOCK - 2 :: NODES_PER_BLOCK] + 0.5)
        ends.append(_spans(cuts) if room > steps[-1] else [])
    below, above = sides
    x = np.concatenate([below, near, above])
    far = log_mass(np.concatenate(sides))
    logs = np.concatenate([far[: len(below)], mesh.log_density[:, 0], far[len(below) :]])
    # Each term stands for the counts up to halfway to its neighbours.
    gaps = np.diff(x, prepend=x[0] - 1, append=x[-1] + 1)
    weights, mass = (gaps[:-1] + gaps[1:]) / 2, np.nan_to_num(np.exp(logs))
    # How far a term is from the line between its neighbours bounds what the skipped ones may add.
    line = mass.copy()
    line[1:-1] = (mass[:-2] * gaps[2:-1] + mass[2:] * gaps[1:-2]) / (2 * weights[1:-1])
    bend = np.abs(mass - line) + mass * (weights / np.maximum(np.abs(x - middle), 1)) ** 2
    skipped = np.where(weights > 1, weights * bend, 0)
    return Mesh(
        x=x[:, None],
        log_density=logs[:, None],
        weights=weights[:, None],
        errors=0 * x[:, None],
        rounding=skipped,
        ends=(ends[0], ends[1]),
    )


def _cuts_toward(points: Array, end: float, bulk: Bulk) -> list[float]:
    """Cuts from the centre toward one end: the given points, then ever larger steps, then three blocks.

    Distances are measured from an anchor, which is the end if that is finite, and otherwise the centre.
    """
    centre, width, precision = bulk.centre, bulk.width, bulk.precision
    sign = math.copysign(1, end - centre)
    if math.isinf(end):
        anchor, direction, stop = centre, sign, max(width, abs(centre)) * precision.largest**0.15
        blocks = [stop / END_RATIO**k for k in (3, 2, 1, 0)]
    else:
        # Nearer a nonzero end than this, floats are too coarse for a singular density.
        stop = abs(end) * precision.sqrt_eps if end else abs(centre) * precision.tiny**0.6
        stop = max(min(stop, abs(end - centre) / END_RATIO**4), precision.tiny)
        anchor, direction, blocks = end, -sign, [stop * END_RATIO**k for k in (3, 2, 1, 0)]
    limit = anchor + direction * blocks[0]
    before_blocks = points[((points - centre) * sign > 0) & ((limit - points) * sign > 0)]
    cuts = [centre, *sorted(before_blocks, key=lambda point: point * sign)]
    # Steps in the log of the distance start at the size of the last gap, and double up to the first block.
    gap = abs(cuts[-1] - cuts[-2]) if len(cuts) > 1 else width
    distance = abs(cuts[-1] - anchor) or width
    step = math.copysign(min(max(gap / distance, precision.eps), 0.5), blocks[0] - distance)
    while abs(step) < abs(math.log(blocks[0] / distance)):
        distance, step = distance * math.exp(step), 2 * step
        cuts.append(anchor + direction * distance)
    return [*cuts, *(anchor + direction * block for block in blocks)]


def _nodes(a: Array, b: Array, bulk: Bulk) -> tuple[Array, Array]:
    """The nodes and Jacobians of the cells from a to b, with one row for each cell.

    A cell that spans more than a factor of e in its distance from the centre or from an end is integrated in
    the log of that distance.
    """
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
    """Which cells lie in or beyond the last block before a heavy tail suddenly drops to 0.

    Such a drop is usually a term that overflowed, so the law may well go on beyond it.
    """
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
    """Whether it is wide enough for floats to tell the nodes of its parts apart."""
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
        refinable = error * leverage > UNNOTICED
        return _Cells(x, logs, jacobian, mass, error, rounding, refinable, divisible, missing)

    def to_split(self, precision: Precision, least_tail: float) -> Array:
        """Which cells have an error that matters to a moment or to a tail, or disagree with the cdf."""
        mass, error = np.fmax(self.mass, 0), self.error
        tail = np.minimum(mass.cumsum(), mass[::-1].cumsum()[::-1])
        # The aim is well below sqrt(eps), which is the least error that is ever reported.
        spoils_moment = (error > precision.sqrt_eps / 30 * np.maximum(mass, tail / 100)) & self.refinable
        spoils_tail = (error > ROUGH * tail) & (tail > least_tail)
        split = (spoils_moment | spoils_tail) & (error > self.rounding)
        if self.missing.any():  # Following every difference would never end if the cdf is simply wrong.
            worst = np.argsort(self.missing)[-4:]
            split[worst] |= self.missing[worst] > precision.sqrt_eps / 10
        return np.asarray(split & self.divisible)

    def replaced(self, gone: Array, others: "_Cells") -> "_Cells":
        kept = np.flatnonzero(np.append(~gone, np.ones(len(others.x), dtype=bool)))
        rows = kept[np.argsort(np.append(self.x[:, 0], others.x[:, 0])[kept], kind="stable")]
        return _Cells(*(np.concatenate(pair)[rows] for pair in zip(self, others, strict=True)))


def split_at(mesh: Mesh, points: Array, log_density: LogDensity, bulk: Bulk) -> Mesh:
    """The same integral with a further cut at each point, so that it gives the tails at those points."""
    ends = np.append(mesh.x[0, 0], mesh.x[:, -1])
    points = np.setdiff1d(points[(ends[0] < points) & (points < ends[-1])], ends)
    if not len(points):
        return mesh
    cuts = np.union1d(ends, points)
    fresh = np.isin(cuts[:-1], points) | np.isin(cuts[1:], points)
    cells = _Cells.between(cuts[:-1][fresh], cuts[1:][fresh], log_density, bulk)
    parents = np.searchsorted(ends, cuts[:-1], side="right") - 1

    def merged(old: Array, new: Array) -> Array:
        rows = old[parents]
        rows[fresh] = new
        return np.asarray(rows)

    return Mesh(
        x=merged(mesh.x, cells.x),
        log_density=merged(mesh.log_density, cells.logs),
        weights=merged(mesh.weights, cells.jacobian * WEIGHTS),
        errors=merged(mesh.errors, cells.jacobian * DISCREPANCY),
        rounding=merged(mesh.rounding, cells.rounding),
        ends=mesh.ends,
    )


def integrated(
    log_density: LogDensity,
    points: Array,
    bulk: Bulk,
    cdf: Callable[[Array], Array] | None = None,
    least_tail: float = NO_FAR_TAILS,
) -> Mesh:
    """A mesh of a continuous density, which is cut at `points` and then refined adaptively.

    A `cdf` points out narrow peaks and gaps that no node has met. Tails down to `least_tail` keep a few
    digits, even where they add nothing to any moment.
    """
    low, high = (_cuts_toward(points, end, bulk) for end in (bulk.support.low, bulk.support.high))
    cuts = np.unique([*low, *high])
    cells = _Cells.between(cuts[:-1], cuts[1:], log_density, bulk, cdf)
    for done in range(MOST_ROUNDS - 1):
        split = cells.to_split(bulk.precision, least_tail)
        count = np.count_nonzero(split)
        if not count or len(split) + count > MOST_CELLS:
            break
        has_a_jump = done >= HALVINGS and count <= FEW_CELLS
        edges = cells.x[split][:, QUARTERS if has_a_jump else HALVES]
        parts = _Cells.between(edges[:, :-1].ravel(), edges[:, 1:].ravel(), log_density, bulk, cdf)
        cells = cells.replaced(split, parts)
    return Mesh(
        x=cells.x,
        log_density=cells.logs,
        weights=cells.jacobian * WEIGHTS,
        errors=cells.jacobian * DISCREPANCY,
        rounding=cells.rounding,
        ends=(_spans(low[-4:]), _spans(high[-4:])),
        last_stretch=_last_stretch(cells.x, cells.logs, bulk),
    )
