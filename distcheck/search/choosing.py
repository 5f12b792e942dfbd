"""The cases that Hypothesis chooses: corners, special values, ties, and tiny distances from all of those.

Cases that are spread evenly over the range all but never meet these, and they are where formulas divide by
zero or cancel. `corners.py` lists the plainest of them, and Hypothesis varies and combines them.
It draws a `Choice` for each parameter, and `chosen` turns those into points. In `climb`, it also searches
around the case that came nearest to a fault.
"""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from hypothesis import strategies as st

from distcheck.domains import Count
from distcheck.search.corners import SPECIAL, corners, special_values
from distcheck.search.cube import Position, along, point_at, sides
from distcheck.search.running import positions, run
from distcheck.search.space import Number, Point, Space, number
from distcheck.search.sweep import ordinary_sweep

EXAMPLES_IN_A_RUN = 32
"""How many examples one run of Hypothesis gives. Runs are cached, and serve all implementations."""
CHOICES = 6
"""An example has this many choices. They make one case of a large space, or several of a small one."""
POSITIONS_PER_STEP = 64
"""A climb has this many positions to choose from for each of its steps, since Hypothesis repeats none."""
PLACE_BITS, AWAY_BITS = 10, 6
"""The coin flips that decide a place anywhere in a range, and a `Choice.away`."""
FLIP = st.booleans()


class Choice(NamedTuple):
    """What one parameter is to be, in terms that suit any range."""

    anchor: Literal["end", "special", "tie", "anywhere"]
    """An end of the range, a value of SPECIAL, the value of the previous parameter, or any place."""
    which: int = 0
    """Which end, which special value, or where in the range."""
    away: int | None = None
    """None for the anchor itself. For a value near it, the bits that say on which side and how far."""


@st.composite
def _example(draw: st.DrawFn) -> list[Choice]:
    def flips(count: int) -> int:
        """The number whose bits are so many coin flips."""
        return sum(draw(FLIP) << place for place in reversed(range(count)))

    def choice() -> Choice:
        match flips(2):
            case 0:  # Three in four of these lie only near their special value.
                return Choice("special", which=flips(3), away=flips(AWAY_BITS) if flips(2) else None)
            case 1:
                return Choice("end", which=flips(1))
            case 2:  # Half of these lie only near the tie.
                return Choice("tie", away=flips(AWAY_BITS) if flips(1) else None)
        return Choice("anywhere", which=flips(PLACE_BITS))

    return [choice() for _ in range(CHOICES)]


@functools.lru_cache(maxsize=256)
def _choices_of_run(seed: int, run_number: int) -> list[Choice]:
    choices: list[Choice] = []
    run(_example(), EXAMPLES_IN_A_RUN, seed * 2**16 + run_number, choices.extend)
    return choices


def _share_of_range(choice: Choice) -> float:
    if choice.anchor == "anywhere":
        places: int = 2**PLACE_BITS
        return (choice.which + 0.5) / places
    return choice.which / len(SPECIAL)


def _nudged(space: Space, name: str, anchor: float, away: int) -> float:
    """A value a little to one side of the anchor, or to the other side if that one is out of range."""
    low, high = space.typical(name)
    # The lowest bit of `away` gives the side, and the others give the distance.
    if isinstance(space.axes[name], Count):
        step: float = 1 + away // 2 % 4
    else:  # The distance keeps a few digits in the dtype, or it would mostly be rounding.
        decade = 1 + away // 4 % (space.precision.digits - 4)
        leading_digit = 3 if away & 2 else 1
        step = leading_digit * 10.0**-decade * (abs(anchor) or 1)
    directions = (1, -1) if away & 1 else (-1, 1)
    first, second = (float(f"{anchor + direction * step:.15g}") for direction in directions)
    return first if low <= first <= high else second


def _value(space: Space, name: str, choice: Choice, previous: Number | None) -> Number:
    """The value that a choice stands for in the range of one parameter."""
    axis, (low, high) = space.axes[name], space.typical(name)
    specials = special_values(space, name) or [low, high]
    if choice.anchor == "anywhere":
        return along(axis, low, high, _share_of_range(choice))
    if choice.anchor == "end":
        anchor = (low, high)[choice.which]
    elif choice.anchor == "tie" and previous is not None and low <= previous <= high:
        anchor = float(previous)
    else:
        anchor = specials[choice.which % len(specials)]
    value = anchor if choice.away is None else _nudged(space, name, anchor, choice.away)
    return number(min(max(round(value) if isinstance(axis, Count) else value, low), high))


def _point(space: Space, choices: Sequence[Choice]) -> Point:
    point: Point = {}
    if space.dimensions:  # The last two choices give the length and the pattern of the vectors.
        point = dict(point_at(space, tuple(map(_share_of_range, choices))))
    previous = None
    for name, choice in zip(space.axes, choices, strict=False):
        point[name] = previous = _value(space, name, choice, previous)
    return point


@functools.lru_cache(maxsize=64)
def chosen(space: Space, count: int, seed: int) -> list[Point]:
    """`count` distinct points that the fixed lists do not have, or fewer in a space that has no more."""
    seen, points = {repr(point) for point in ordinary_sweep(space) + corners(space)}, list[Point]()
    for run_number in itertools.count():
        if len(points) >= count or not space.axes:
            break
        before = len(points)
        choices, size = _choices_of_run(seed, run_number), sides(space)
        for start in range(0, len(choices) - size + 1, size):
            point = _point(space, choices[start : start + size])
            if repr(point) not in seen:
                seen.add(repr(point))
                points.append(point)
        if len(points) == before:
            break
    return points[:count]


def climb(start: Position, reach: float, steps: int, seed: int, score: Callable[[Position], float]) -> None:
    """Let Hypothesis look for the highest score within `reach` of a position in the unit cube."""
    box = [(max(part - reach, 0), min(part + reach, 1)) for part in start]
    bits = math.ceil(math.log2(POSITIONS_PER_STEP * steps) / len(start))

    def within(position: Position) -> Position:
        return tuple(low + part * (high - low) for (low, high), part in zip(box, position, strict=True))

    run(positions(len(start), bits).map(within), steps, seed, score)
