"""A space as the unit cube: each axis evenly by its decades. Shares of "the range" are volumes here."""

import functools
import math
from fractions import Fraction

import numpy as np

from distcheck.domains import Count, Probability, Scalar
from distcheck.search.space import Number, Point, Space, from_scale, number, to_scale

Box = list[tuple[float, float]]
"""The ends of each side."""

Position = tuple[float, ...]
PATTERNS = 100
DIGITS = 4


def sides(space: Space) -> int:
    """One for each parameter and, where there are vectors, for their length and their pattern."""
    return len(space.axes) + (2 if space.dimensions else 0)


def _readable(axis: Scalar, value: float, span: float) -> Number:
    """With few digits, but enough that it is seldom whole, and can be anywhere in a narrow range."""
    if isinstance(axis, Count):
        return Fraction(round(value))
    size = min(abs(value) or span, span, 1 - value if isinstance(axis, Probability) else span)
    decimals = DIGITS - 1 - math.floor(math.log10(size))
    return number(round(value, max(decimals, 2) if size < 1e9 else decimals))


def along(axis: Scalar, low: float, high: float, part: float) -> Number:
    if low == high:
        return number(low)
    margin = 0.499 if isinstance(axis, Count) else 0  # so that the two end counts get their full share
    start, end = to_scale(axis, low - margin, low), to_scale(axis, high + margin, low)
    value = min(max(from_scale(axis, start + part * (end - start), low), low), high)
    return min(max(_readable(axis, value, high - low), number(low)), number(high))


def _widened(space: Space, axis: Scalar, reach: float) -> tuple[float, float]:
    if isinstance(axis, Probability):
        return 1 / reach, 1 - space.precision.eps
    if isinstance(axis, Count):
        return 1, 2.0**62
    return (-reach if axis.admits(-reach) else 1 / reach), reach


def _far(space: Space, name: str, part: float) -> Number:
    """A third each: ordinary, out to a little beyond where 1 + x rounds to 1, and to the dtype's limits."""
    axis, precision, (third, part) = space.axes[name], space.precision, divmod(3 * part, 1)
    if not third:
        return along(axis, *space.typical(name), part)
    reach = 1e4 / precision.eps if third == 1 else precision.largest / 10
    return along(axis, *_widened(space, axis, reach), part)


@functools.lru_cache(maxsize=4096)
def point_at(space: Space, position: tuple[float, ...], extreme: bool = False) -> Point:
    """An ordinary point or, with `extreme`, one whose every axis may lie far out."""
    point: Point = {}
    for (name, axis), part in zip(space.axes.items(), position, strict=False):
        point[name] = _far(space, name, part) if extreme else along(axis, *space.typical(name), part)
    if space.dimensions:
        point["dim"] = space.dimensions[int(position[-2] * len(space.dimensions))]
        point["pattern"] = int(position[-1] * PATTERNS)
    return point


def cells(box: Box, count: int) -> list[Box]:
    """`count` boxes of equal volume that fill one, each as near to a cube as halving makes it."""
    if count == 1:
        return [box]
    longest = max(range(len(box)), key=lambda side: box[side][1] - box[side][0])
    (low, high), first = box[longest], count // 2
    cut = low + (high - low) * first / count
    below, above = ([*box[:longest], side, *box[longest + 1 :]] for side in ((low, cut), (cut, high)))
    return cells(below, first) + cells(above, count - first)


@functools.lru_cache(maxsize=32)
def cover(sides: int, count: int, seed: int) -> list[Position]:
    """Positions that fill the cube evenly: one in each of `count` equal cells, and uniform within it.

    What a pass says of the range rests on that. The cells come in random order, so any beginning of the list
    is spread out too.
    """
    if not (sides and count):
        return []
    rng = np.random.default_rng(abs(seed))
    low, high = np.transpose(rng.permutation(cells([(0, 1)] * sides, count)), (2, 0, 1))
    return [tuple(position) for position in (low + (high - low) * rng.random(low.shape)).tolist()]
