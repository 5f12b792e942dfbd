"""The cases that Hypothesis chooses: corners, special values, ties, and tiny distances from all of those.

An even cover of the range all but never meets these, and they are where formulas divide by zero or cancel.
Hypothesis also climbs from the case that came nearest to a fault.
"""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from hypothesis import strategies as st

from distcheck.domains import Count
from distcheck.search.cube import Position, along, point_at, sides
from distcheck.search.running import positions, run
from distcheck.search.space import Number, Point, Space, number
from distcheck.search.sweep import ordinary_sweep

SPECIAL = (0, 1, 0.5, 2, -1, 3, 4, -0.5)
"""The values at which an exponent vanishes, a closed form applies or a moment begins to exist."""
BATCH = 32
"""Examples in one run of Hypothesis. Runs are kept, and serve all implementations."""
CHOICES = 6
"""An example has this many choices. They make one case of a large space, or several of a small one."""
ROOM = 64
"""A climb has this many positions to choose from for each of its steps, since Hypothesis repeats none."""
PLACE_BITS, AWAY_BITS = 10, 6
FLIP = st.booleans()


class Choice(NamedTuple):
    """What one parameter is to be, in terms that suit any range."""

    anchor: Literal["end", "special", "tie", "anywhere"]
    which: int = 0
    """Which end, which special value, or where in the range."""
    away: int | None = None
    """If it is only near the anchor: on which side, and how far."""


@st.composite
def _example(draw: st.DrawFn) -> list[Choice]:
    def number(bits: int) -> int:
        return sum(draw(FLIP) << place for place in reversed(range(bits)))

    def choice() -> Choice:
        match number(2):
            case 0:
                return Choice("special", number(3), number(AWAY_BITS) if number(2) else None)
            case 1:
                return Choice("end", number(1))
            case 2:
                return Choice("tie", 0, number(AWAY_BITS) if number(1) else None)
        return Choice("anywhere", number(PLACE_BITS))

    return [choice() for _ in range(CHOICES)]


@functools.lru_cache(maxsize=256)
def _batch(seed: int, number: int) -> list[Choice]:
    choices: list[Choice] = []
    run(_example(), BATCH, seed * 2**16 + number, choices.extend)
    return choices


def _part(choice: Choice) -> float:
    return (choice.which + 0.5) / 2**PLACE_BITS if choice.anchor == "anywhere" else choice.which / 8


def _nudged(space: Space, name: str, anchor: float, away: int) -> float:
    """A value a little to one side of the anchor, or to the other side if that one is out of range."""
    low, high = space.typical(name)
    if isinstance(space.axes[name], Count):
        step: float = 1 + away // 2 % 4
    else:  # The distance keeps a few digits in the dtype, or it would mostly be rounding.
        decade = 1 + away // 4 % (space.precision.digits - 4)
        step = (3 if away & 2 else 1) * 10.0**-decade * (abs(anchor) or 1)
    first, second = (float(f"{anchor + way * step:.15g}") for way in ((1, -1) if away & 1 else (-1, 1)))
    return first if low <= first <= high else second


def _value(space: Space, name: str, choice: Choice, previous: Number | None) -> Number:
    axis, (low, high) = space.axes[name], space.typical(name)
    specials = [value for value in SPECIAL if low <= value <= high and axis.admits(value)] or [low, high]
    if choice.anchor == "anywhere":
        return along(axis, low, high, _part(choice))
    if choice.anchor == "end":
        anchor = (low, high)[choice.which]
    elif choice.anchor == "tie" and previous is not None and low <= previous <= high:
        anchor = float(previous)
    else:
        anchor = specials[choice.which % len(specials)]
    value = anchor if choice.away is None else _nudged(space, name, anchor, choice.away)
    return number(min(max(round(value) if isinstance(axis, Count) else value, low), high))


def _point(space: Space, choices: Sequence[Choice]) -> Point:
    point, previous = dict(point_at(space, tuple(map(_part, choices)))) if space.dimensions else {}, None
    for name, choice in zip(space.axes, choices, strict=False):
        point[name] = previous = _value(space, name, choice, previous)
    return point


@functools.lru_cache(maxsize=64)
def chosen(space: Space, count: int, seed: int) -> list[Point]:
    """So many distinct points that the sweep does not have, or fewer in a space that has no more."""
    seen, points = {repr(point) for point in ordinary_sweep(space)}, list[Point]()
    for batch in itertools.count():
        if len(points) >= count or not space.axes:
            break
        before = len(points)
        choices, size = _batch(seed, batch), sides(space)
        for start in range(0, len(choices) - size + 1, size):
            point = _point(space, choices[start : start + size])
            if repr(point) not in seen:
                seen.add(repr(point))
                points.append(point)
        if len(points) == before:
            break
    return points[:count]


def climb(start: Position, reach: float, steps: int, seed: int, score: Callable[[Position], float]) -> None:
    """Look for the highest score within `reach` of a position."""
    box = [(max(part - reach, 0), min(part + reach, 1)) for part in start]
    count = math.ceil(math.log2(ROOM * steps) / len(start))

    def within(position: Position) -> Position:
        return tuple(low + part * (high - low) for (low, high), part in zip(box, position, strict=True))

    run(positions(len(start), count).map(within), steps, seed, score)
