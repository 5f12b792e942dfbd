"""Cases on both sides of each number in a target's source, since code switches method at such numbers.

For `if shape < 50:`, the search thus tries a shape just below 50, at 50 and just above it.
"""

import itertools
import math
from collections.abc import Iterable, Sequence

from distcheck.domains import Count
from distcheck.search.space import Point, Space, number

MOST_NUMBERS = 24
"""How many of the source's numbers are tried for one parameter or argument."""
STEP_DIGITS = 5
"""A value beside a number differs from it this many digits after the first, which float32 can tell."""


def _digits(value: float) -> int:
    return len(f"{abs(value):.15e}".partition("e")[0].rstrip("0"))


def likeliest(numbers: Iterable[float]) -> list[float]:
    """The numbers with the fewest digits, since thresholds are round and fitted coefficients are not."""
    return sorted(dict.fromkeys(numbers), key=_digits)[:MOST_NUMBERS]


def around(value: float, whole: bool = False) -> tuple[float, float, float]:
    """Just below a number, the number itself and just above it."""
    if whole:
        return math.ceil(value) - 1, round(value), math.floor(value) + 1
    step = 10.0 ** (math.floor(math.log10(abs(value) or 1)) - STEP_DIGITS)
    return float(f"{value - step:.15g}"), value, float(f"{value + step:.15g}")


def _values_around(
    space: Space, name: str, numbers: Sequence[float], ordinary: bool
) -> list[tuple[float, ...]]:
    axis, (low, high) = space.axes[name], space.typical(name)
    usable = (n for n in numbers if axis.admits(around(n, isinstance(axis, Count))[1]))
    chosen = likeliest(n for n in usable if (low <= n <= high) == ordinary)
    return [around(value, isinstance(axis, Count)) for value in chosen]


def one_at_a_time(space: Space, numbers: Sequence[float], ordinary: bool) -> list[Point]:
    """Points with one parameter around one of the numbers, and the others at their example values.

    `ordinary` selects the numbers within a parameter's ordinary range, or else those beyond it. The
    parameters take turns, so that a list that is cut short has some points of each.
    """
    lines = [
        [
            space.start() | {name: number(value)}
            for sides in _values_around(space, name, numbers, ordinary)
            for value in sides
            if axis.admits(value)
        ]
        for name, axis in space.axes.items()
    ]
    return [point for row in itertools.zip_longest(*lines) for point in row if point]


def combined(space: Space, numbers: Sequence[float], most: int) -> list[Point]:
    """A point in each box into which the numbers cut the range, for conditions on several parameters."""
    if len(space.axes) < 2:
        return []
    corners = {}
    for name in space.axes:
        low, high = space.typical(name)
        above = [sides[-1] for sides in _values_around(space, name, numbers, ordinary=True)]
        corners[name] = [low, *(value for value in above if value <= high)]
    while math.prod(map(len, corners.values())) > most:
        max(corners.values(), key=len).pop()
    return [
        space.start() | dict(zip(corners, map(number, values), strict=True))
        for values in itertools.product(*corners.values())
    ]
