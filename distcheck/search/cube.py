"""Maps the unit cube onto a family's parameters, and spreads random cases evenly over it.

Each side of the cube is one parameter, on the log scale of `space.to_scale`, so that each decade has the same
length. When a report speaks of a share of the range, it means a volume in this cube.
"""

import functools
import math
from fractions import Fraction

import numpy as np

from distcheck.domains import Count, Params, Probability, Scalar
from distcheck.search.space import Number, Point, Space, from_scale, number, to_scale

Box = list[tuple[float, float]]
"""A part of the cube, as the two ends of each side."""

Position = tuple[float, ...]
"""A place in the cube, with a number from 0 to 1 for each side."""
PATTERNS = 100
"""How many patterns a random case chooses from. A pattern decides how the entries of a vector compare."""
DIGITS = 4
"""The significant digits to which a random parameter is rounded."""


def sides(space: Space) -> int:
    """How many sides the cube has: one for each parameter, and two for the length and pattern of vectors."""
    return len(space.axes) + (2 if space.dimensions else 0)


def _readable(axis: Scalar, value: float, span: float) -> Number:
    """Round a value to few digits, but to enough that it is seldom whole and fills a narrow `span`."""
    if isinstance(axis, Count):
        return Fraction(round(value))
    size = min(abs(value) or span, span, 1 - value if isinstance(axis, Probability) else span)
    decimals = DIGITS - 1 - math.floor(math.log10(size))
    return number(round(value, max(decimals, 2) if size < 1e9 else decimals))


def along(axis: Scalar, low: float, high: float, part: float) -> Number:
    """The value that lies the share `part` of the way from `low` to `high`, on the axis's scale."""
    if low == high:
        return number(low)
    margin = 0.499 if isinstance(axis, Count) else 0  # so that the two end counts get their full share
    start, end = to_scale(axis, low - margin, low), to_scale(axis, high + margin, low)
    value = min(max(from_scale(axis, start + part * (end - start), low), low), high)
    return min(max(_readable(axis, value, high - low), number(low)), number(high))


def _widened(space: Space, axis: Scalar, reach: float) -> tuple[float, float]:
    """The ends of an axis when its magnitudes run from 1 / `reach` to `reach`, as far as its kind allows."""
    if isinstance(axis, Probability):
        return 1 / reach, 1 - space.precision.eps
    if isinstance(axis, Count):
        return 1, 2.0**62
    return (-reach if axis.admits(-reach) else 1 / reach), reach


def _stretched(space: Space, name: str, part: float) -> Number:
    """The value at a share of a side that is stretched to extreme values.

    A third of the side is the ordinary range, a third runs to a little beyond where 1 + x rounds to 1, and a
    third runs to the dtype's limits.
    """
    axis, precision = space.axes[name], space.precision
    third, part = divmod(3 * part, 1)
    if third == 0:
        return along(axis, *space.typical(name), part)
    reach = 1e4 / precision.eps if third == 1 else precision.largest / 10
    return along(axis, *_widened(space, axis, reach), part)


@functools.lru_cache(maxsize=4096)
def point_at(space: Space, position: tuple[float, ...], extreme: bool = False) -> Point:
    """The parameters at a position. They are ordinary or, with `extreme`, each may lie far out."""
    point: Point = {}
    for (name, axis), part in zip(space.axes.items(), position, strict=False):
        point[name] = _stretched(space, name, part) if extreme else along(axis, *space.typical(name), part)
    if space.dimensions:
        point["dim"] = space.dimensions[int(position[-2] * len(space.dimensions))]
        point["pattern"] = int(position[-1] * PATTERNS)
    return point


def position_of(space: Space, params: Params) -> Position:
    """Where parameters lie along their own sides of the cube. A vector goes by its first entry.

    A value beyond its range, such as an infinite bound, lies at the nearer end.
    """
    coordinates, position = space.locate(params).coordinates, []
    for name, axis in space.axes.items():
        low, high = space.typical(name)
        value = min(max(coordinates[name][0], low), high)
        start, end, scaled = (to_scale(axis, each, low) for each in (low, high, value))
        position.append((scaled - start) / (end - start) if start < end else 0.0)
    return tuple(position)


def cells(box: Box, count: int) -> list[Box]:
    """Divide a box into `count` boxes of equal volume, by cutting its longest side again and again."""
    if count == 1:
        return [box]
    longest = max(range(len(box)), key=lambda side: box[side][1] - box[side][0])
    (low, high), first = box[longest], count // 2
    cut = low + (high - low) * first / count
    below, above = ([*box[:longest], side, *box[longest + 1 :]] for side in ((low, cut), (cut, high)))
    return cells(below, first) + cells(above, count - first)


def _in_turns(boxes: list[Box], rng: np.random.Generator) -> list[Box]:
    """The boxes in a random order, in which the two halves of the list take turns, as do their own halves."""
    if len(boxes) % 2:
        return [boxes[index] for index in rng.permutation(len(boxes))]
    middle = len(boxes) // 2
    pairs = zip(_in_turns(boxes[:middle], rng), _in_turns(boxes[middle:], rng), strict=True)
    return [pair[index] for pair in pairs for index in rng.permutation(2)]


@functools.lru_cache(maxsize=32)
def cover(sides: int, count: int, seed: int) -> list[Position]:
    """Positions that fill the cube evenly: one in each of `count` equal cells, and uniform within it.

    What a pass says of the range rests on that. Any beginning of the list is spread evenly too, and is as
    likely to hold one cell as any other. A slow method gets only such a beginning.
    """
    if not (sides and count):
        return []
    rng = np.random.default_rng(abs(seed))
    low, high = np.transpose(_in_turns(cells([(0, 1)] * sides, count), rng), (2, 0, 1))
    return [tuple(position) for position in (low + (high - low) * rng.random(low.shape)).tolist()]
