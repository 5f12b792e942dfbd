"""The search over one space: sweep, let Hypothesis spread cases and climb, then shrink each kind of fault."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from distcheck.search import switches
from distcheck.search.cube import point_at, sides
from distcheck.search.space import Number, Point, Space, decades, number
from distcheck.search.strategies import Position, climb, spread
from distcheck.search.sweep import extreme_sweep, on_boundaries, ordinary_sweep

EXTREME_SWITCHES = 12
WORTH_CLIMBING = 0.5
"""A lower score is that of rounding, or of chance."""
SHRINK_STEPS = 12
PLAIN = 0.25
"""A fault of this size needs no second look, so a simpler counterexample is worth more than a larger one."""


@dataclass(frozen=True)
class Outcome:
    """What a check made of one point."""

    sizes: Mapping[Hashable, float]
    """How bad each kind of fault is there, from 0 up."""
    score: float = 0.0
    """How near the point came to a fault, from 0 to 1. Hypothesis climbs this."""


Judge = Callable[[Point, Hashable | None], Outcome | None]
"""Runs the check at a point, perhaps for just one kind of fault. None if the point was not judged."""
Scan = Literal["full", "brief", "random"]
"""The last is a brief look at points that are spread over the range at random."""
Scanner = Callable[[Sequence[Point], Scan], Iterable[Outcome | None]]
"""Runs the check at each of many points, which is quicker than one by one."""


@dataclass(frozen=True)
class Quota:
    """How many cases of each kind."""

    ordinary: int = 0
    boundaries: bool = False
    """Whether every boundary value is tried, even if the sweep is cut short before it."""
    extreme: int = 0
    drawn: int = 0
    """Of the cases that Hypothesis spreads over the ordinary range, those that get a full look."""
    screened: int = 0
    """Those of them that get a brief one."""
    spread: int = 0
    """How many it spreads. All checks take theirs from these, and so share the reference's values."""
    drawn_extreme: int = 0
    climb: int = 0


class Search:
    def __init__(self, space: Space, judge: Judge, scan: Scanner) -> None:
        self.space, self._judge, self._scan = space, judge, scan
        self.seen: list[tuple[Point, Outcome]] = []
        """The points that had a full look."""
        self.screened: list[tuple[Point, Outcome]] = []
        self.judged: list[tuple[Point, Outcome]] = []
        """Those of `seen`, and those at which one fault was looked for."""
        self._outcomes: dict[tuple[str, Hashable | None], Outcome | None] = {}

    def outcome(self, point: Point, focus: Hashable | None = None) -> Outcome | None:
        if (repr(point), None) in self._outcomes:
            return self._outcomes[repr(point), None]
        if (repr(point), focus) not in self._outcomes:
            self._keep(point, focus, self._judge(point, focus))
        return self._outcomes[repr(point), focus]

    def _keep(self, point: Point, focus: Hashable | None, outcome: Outcome | None) -> None:
        self._outcomes[repr(point), focus] = outcome
        if outcome:
            self.judged.append((point, outcome))
        if outcome and focus is None:
            self.seen.append((point, outcome))

    def size(self, point: Point, fault: Hashable) -> float | None:
        """How bad the fault is at the point: None if it is absent."""
        outcome = self.outcome(point, fault)
        return outcome.sizes.get(fault) if outcome else None

    def explore(self, quota: Quota, seed: int, numbers: Sequence[float] = (), combine: bool = False) -> None:
        """`numbers` are those of the target's source. With `combine`, parameters take them jointly too."""
        space = self.space
        positions = spread(sides(space), quota.spread, seed)
        drawn = [point_at(space, position) for position in positions[: quota.drawn]]
        swept = ordinary_sweep(space)[: quota.ordinary] + (on_boundaries(space) if quota.boundaries else [])
        fresh = {repr(point): point for point in [*swept, *drawn]}
        points = [point for key, point in fresh.items() if (key, None) not in self._outcomes]
        for point, outcome in zip(points, self._scan(points, "full"), strict=True):
            self._keep(point, None, outcome)
        if quota.screened:
            self._look_over(switches.one_at_a_time(space, numbers, ordinary=True)[: quota.screened])
            if combine:
                self._look_over(switches.combined(space, numbers, quota.screened))
            self._draw(positions[: quota.screened], quota.climb, seed)
        if quota.extreme:
            far = extreme_sweep(space)[: quota.extreme]
            if quota.screened:
                far += switches.one_at_a_time(space, numbers, ordinary=False)[:EXTREME_SWITCHES]
            far += [point_at(space, position, extreme=True) for position in positions[: quota.drawn_extreme]]
            # From the inside out, so that backing off from a hang leaves out only what lies beyond it.
            for point in sorted(far, key=self._distance):
                self.outcome(point)

    def _look_over(self, points: Sequence[Point], kind: Scan = "brief") -> list[Outcome | None]:
        """Screen the points. Where one shows a new kind of fault, a full look follows."""
        outcomes, found = [], {fault for _, outcome in self.seen for fault in outcome.sizes}
        for point, outcome in zip(points, self._scan(points, kind), strict=True):
            outcomes.append(outcome)
            if outcome and found.issuperset(outcome.sizes):
                self.screened.append((point, outcome))
            elif outcome and (full := self.outcome(point)):
                found.update(full.sizes)
        return outcomes

    def _draw(self, positions: Sequence[Position], examples: int, seed: int) -> None:
        """Screen spread cases, then climb from the one that came nearest to a fault without showing one."""

        def score(position: Position) -> float:
            outcome = self.outcome(point_at(self.space, position))
            return outcome.score if outcome else 0.0

        outcomes = self._look_over([point_at(self.space, position) for position in positions], "random")
        clear = [
            (o.score, position) for o, position in zip(outcomes, positions, strict=True) if o and not o.sizes
        ]
        highest, start = max(clear, default=(0.0, ()))
        if examples and highest > WORTH_CLIMBING:
            climb(start, 2 * len(positions) ** (-1 / len(start)), examples, seed, score)  # two cells each way

    def simplest(self, fault: Hashable, shrink: bool) -> Point:
        """The mildest point at which the fault is still plain, and of equally mild ones the simplest."""
        failing = [(point, outcome.sizes[fault]) for point, outcome in self.seen if fault in outcome.sizes]
        plain = min(PLAIN, max(size for _, size in failing) / 2)
        best = min((point for point, size in failing if size >= plain), key=self._complexity)
        tried: list[str] = []
        while shrink and len(tried) < SHRINK_STEPS:
            candidate = next((point for point in self._simpler(best) if repr(point) not in tried), None)
            if candidate is None:
                break
            tried.append(repr(candidate))
            size = self.size(candidate, fault)
            best = candidate if size is not None and size >= plain else best
        return best

    def _distance(self, point: Point) -> float:
        return max(abs(decades(axis, float(point[name]))) for name, axis in self.space.axes.items())

    def _complexity(self, point: Point) -> tuple[int, int, int, int, float]:
        space, start, axes = self.space, self.space.start(), self.space.axes
        extreme = space.region(space.rounded(space.exact(point))) == "extreme"
        return (
            math.ceil(self._distance(point) / 2) if extreme else 0,
            sum(_digits(point[name]) > 1 for name in axes if point[name] != start[name]),
            sum(point[name] != start[name] for name in start),
            sum(isinstance(point[name], int) for name in axes),
            sum(abs(decades(axis, float(point[name]))) for name, axis in axes.items()),
        )

    def _simpler(self, point: Point) -> Iterator[Point]:
        start = self.space.start()
        changed = [name for name in start if point[name] != start[name]]
        if typed := {name: Fraction(point[name]) for name in self.space.axes if isinstance(point[name], int)}:
            yield point | typed
        yield from (point | {name: start[name]} for name in changed)
        for name in changed:
            if name in self.space.axes and _digits(point[name]) > 1:
                yield point | {name: _round(point[name], 1)}
                yield point | {name: _round(point[name], 2)}


def _round(value: Number, digits: int) -> Number:
    if 0.9 < value < 1:
        return 1 - _round(1 - value, digits)
    return number(float(f"{float(value):.{digits}g}"))


def _digits(value: Number) -> int:
    if not isinstance(value, Fraction) or not math.isfinite(value):
        return 1
    return next((digits for digits in (1, 2) if _round(value, digits) == value), 3)
