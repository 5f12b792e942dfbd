"""The corners of a family's ranges, and the values just beside its special ones. No seed changes them.

A series is cut too early where several parameters are at their ends at once, and a formula cancels where a
parameter is almost 0 or 1, or almost equal to another. Those places have next to no volume, so random cases
meet them only by luck. The list is short enough for every profile to run all of it at brief effort.
"""

import functools
import itertools
import math
from collections.abc import Iterator

from distcheck.domains import Count, Relative, Scale
from distcheck.search.cube import along
from distcheck.search.space import Point, Space, number

SPECIAL = (0, 1, 0.5, 2, -1, 3, 4, -0.5)
"""The values at which an exponent vanishes, a closed form applies or a moment begins to exist."""
MOST_CORNERS = 16
MASKS = (1, 2, 4, 8, 7, 11, 13, 14, 3, 5, 6, 9, 10, 12, 15)
"""At corner number c, a parameter is at its upper end if c has an odd number of bits in common with its mask.

That gives all corners of up to four parameters. Of up to eight parameters, any three take all combinations
of their ends, and of up to fifteen any two do.
"""
DISTANCES = {"float64": (1e-13, 1e-9, 1e-6), "float32": (1e-6, 1e-4, 1e-3)}
"""Relative distances from a special value. At the first, a difference keeps so few digits that any formula
which cancels is wrong. The others lie beyond the thresholds below which code commonly takes the limit, and
still spoil a formula that divides by the square of the distance."""
BOUND_PARTS = 12
"""While one bound is infinite, the other is tried at the cuts between this many equal parts of its range."""
TIE_PLACE = 0.37
"""Two parameters are tied at this share of the range that they have in common. It is not a round number."""


def special_values(space: Space, name: str) -> list[float]:
    axis, (low, high) = space.axes[name], space.typical(name)
    return [value for value in SPECIAL if low <= value <= high and axis.admits(value)]


def _at_ends(space: Space) -> Iterator[Point]:
    """Every parameter at one end of its range."""
    for corner in range(MOST_CORNERS):
        masks = zip(space.axes, itertools.cycle(MASKS), strict=False)
        yield {name: number(space.typical(name)[(corner & mask).bit_count() % 2]) for name, mask in masks}


def _along_boundaries(space: Space) -> Iterator[Point]:
    """One parameter on a boundary, such as an infinite bound, and another at an end or on a boundary too."""
    for first, second in itertools.permutations(space.axes, 2):
        axis, ends = space.axes[second], space.typical(second)
        for boundary in space.axes[first].boundary:
            others = [*map(number, (*ends, *axis.boundary))]
            if math.isinf(boundary) and isinstance(space.domains[second], Relative):
                # A law with only one bound is in everyday use, and the cover has no such case.
                others += [along(axis, *ends, part / BOUND_PARTS) for part in range(1, BOUND_PARTS)]
            yield from ({first: number(boundary), second: other} for other in others)


def _beside(space: Space, name: str, anchor: float, distance: float) -> list[Point]:
    """The values at a relative distance above and below the anchor, as far as they are in range."""
    low, high = space.typical(name)
    values = (float(f"{anchor + side * distance * (abs(anchor) or 1):.15g}") for side in (1, -1))
    return [{name: number(value)} for value in values if low <= value <= high]


def _near_special_values(space: Space, name: str) -> Iterator[Point]:
    """One parameter at and around its most special value, and just beside each of the others."""
    tiny, small, slight = DISTANCES[space.precision.dtype]
    for rank, value in enumerate(special_values(space, name)):
        if rank == 0:
            yield {name: number(value)}
            yield from _beside(space, name, value, tiny) + _beside(space, name, value, small)
            yield from _beside(space, name, value, slight)[:1]
            # The value often has a branch of its own, in which the other parameters have their corners too.
            for end in (0, 1):
                ends = {other: number(space.typical(other)[end]) for other in space.axes}
                yield ends | {name: number(value)}
        else:  # A formula that cancels does so on both sides, so one side will do.
            yield from _beside(space, name, value, tiny)[:1]


def _near_ties(space: Space, names: list[str]) -> Iterator[Point]:
    """Two parameters that are all but equal. One that is given by its distance from another is left out."""
    tiny = DISTANCES[space.precision.dtype][0]
    absolute = [name for name in names if not isinstance(space.domains[name], Relative)]
    for first, second in itertools.combinations(absolute, 2):
        lows, highs = zip(space.typical(first), space.typical(second), strict=True)
        if max(lows) < min(highs):
            tie = along(space.axes[first], max(lows), min(highs), TIE_PLACE)
            yield from ({first: tie} | near for near in _beside(space, second, float(tie), tiny)[:1])


@functools.cache
def corners(space: Space) -> list[Point]:
    """All of these points. A parameter that one of them does not concern has its example value."""
    # A count has no values just beside another, and no value of a scale is special.
    shapes = [name for name, axis in space.axes.items() if not isinstance(axis, Count | Scale)]
    changes = itertools.chain(
        *(_near_special_values(space, name) for name in shapes),
        _near_ties(space, shapes),
        _along_boundaries(space),
        _at_ends(space),
    )
    points = (space.start() | change for change in changes)
    return list({repr(point): point for point in points}.values())
