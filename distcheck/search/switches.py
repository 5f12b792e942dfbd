"""Both sides of the numbers in a target's source, since code changes its method at such numbers."""

import itertools
import math
from collections.abc import Iterable, Sequence

from distcheck.domains import Count
from distcheck.search.space import Point, Space, number

MOST_NUMBERS = 24
STEP_DIGITS = 5
"""A side lies this many digits from its number, which float32 can still tell."""


def _digits(value: float) -> int:
    return len(f"{abs(value):.15e}".partition("e")[0].rstrip("0"))


def likeliest(numbers: Iterable[float]) -> list[float]:
    """Thresholds are round numbers, and the coefficients of an approximation are not."""
    return sorted(dict.fromkeys(numbers), key=_digits)[:MOST_NUMBERS]


def around(value: float, whole: bool = False) -> tuple[float, float, float]:
    """Just below a number, the number itself and just above it."""
    if whole:
        return math.ceil(value) - 1, round(value), math.floor(value) + 1
    step = 10.0 ** (math.floor(math.log10(abs(value) or 1)) - STEP_DIGITS)
    return float(f"{value - step:.15g}"), value, float(f"{value + step:.15g}")


def _sides(space: Space, name: str, numbers: Sequence[float], ordinary: bool) -> list[tuple[float, ...]]:
    axis, (low, high) = space.axes[name], space.typical(name)
    usable = (n for n in numbers if axis.admits(around(n, isinstance(axis, Count))[1]))
    chosen = likeliest(n for n in usable if (low <= n <= high) == ordinary)
    return [around(value, isinstance(axis, Count)) for value in chosen]


def one_at_a_time(space: Space, numbers: Sequence[float], ordinary: bool) -> list[Point]:
    """Each parameter around each number, for those in its ordinary range or else for those beyond it."""
    lines = [
        [
            space.start() | {name: number(value)}
            for sides in _sides(space, name, numbers, ordinary)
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
        above = [sides[-1] for sides in _sides(space, name, numbers, ordinary=True)]
        corners[name] = [low, *(value for value in above if value <= high)]
    while math.prod(map(len, corners.values())) > most:
        max(corners.values(), key=len).pop()
    return [
        space.start() | dict(zip(corners, map(number, values), strict=True))
        for values in itertools.product(*corners.values())
    ]
