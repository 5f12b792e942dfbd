"""The search over one space: sweep it, cover it, let Hypothesis choose, then shrink each kind of fault."""

import itertools
import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeVar

from distcheck.results import Source
from distcheck.search import switches
from distcheck.search.choosing import chosen, climb
from distcheck.search.cube import Position, cover, point_at, sides
from distcheck.search.space import Number, Point, Space, decades, number
from distcheck.search.sweep import extreme_sweep, on_boundaries, ordinary_sweep

T = TypeVar("T")
EXTREME_SWITCHES = 12
TURNS = (0, 0.1, 0.4, 1)
"""The shares of its cases that each source has had after each of its turns."""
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
Scanner = Callable[[Sequence[Point], Source, bool], Sequence[Outcome | None]]
"""Runs the check at many points of one source at once. The flag asks for brief looks."""


@dataclass(frozen=True)
class Quota:
    """How many cases a check takes from each source. All checks take theirs from the start of one list."""

    ordinary: int = 0
    boundaries: bool = False
    """Whether every boundary value is tried, even if the sweep is cut short before it."""
    extreme: int = 0
    cover: int = 0
    """How many cells the cover has."""
    covered: int = 0
    """The cases of the cover that get a full look."""
    screened: int = 0
    """Those that get a brief one."""
    covered_extreme: int = 0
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
        space, positions = self.space, cover(sides(self.space), quota.cover, seed)
        swept = ordinary_sweep(space)[: quota.ordinary] + (on_boundaries(space) if quota.boundaries else [])
        self._look_in_full(swept, "sweep")
        self._look_in_full([point_at(space, position) for position in positions[: quota.covered]], "cover")
        far = self._far(quota, positions, numbers)
        if quota.screened:
            in_code = switches.one_at_a_time(space, numbers, ordinary=True)[: quota.screened]
            in_code += switches.combined(space, numbers, quota.screened) if combine else []
            self._look_briefly(in_code, "code")
            screened = positions[: quota.screened]
            # Half as many as all the others together make a third of the whole.
            others = len(swept) + quota.covered + len(far) + len(in_code) + len(screened)
            outcomes = self._screen(screened, chosen(space, math.ceil(others / 2), seed))
            self._climb(screened, outcomes, quota.climb, seed)
        # From the inside out, so that backing off from a hang leaves out only what lies beyond it.
        far.sort(key=lambda each: self._distance(each[0]))
        for source, run in itertools.groupby(far, key=lambda each: each[1]):
            self._look_in_full([point for point, _ in run], source)

    def _far(
        self, quota: Quota, positions: Sequence[Position], numbers: Sequence[float]
    ) -> list[tuple[Point, Source]]:
        """The extreme cases."""
        if not quota.extreme:
            return []
        in_code = switches.one_at_a_time(self.space, numbers, ordinary=False) if quota.screened else []
        by_source: dict[Source, list[Point]] = {
            "sweep": extreme_sweep(self.space)[: quota.extreme],
            "code": in_code[:EXTREME_SWITCHES],
            "cover": [
                point_at(self.space, each, extreme=True) for each in positions[: quota.covered_extreme]
            ],
        }
        return [(point, source) for source, points in by_source.items() for point in points]

    def _look_in_full(self, points: Sequence[Point], source: Source) -> None:
        fresh = [
            point for key, point in {repr(p): p for p in points}.items() if (key, None) not in self._outcomes
        ]
        for point, outcome in zip(fresh, self._scan(fresh, source, False), strict=True):
            self._keep(point, None, outcome)

    def _look_briefly(self, points: Sequence[Point], source: Source) -> Sequence[Outcome | None]:
        """Where a point shows a new kind of fault, a full look follows."""
        outcomes = self._scan(points, source, True)
        found = {fault for _, outcome in self.seen for fault in outcome.sizes}
        for point, outcome in zip(points, outcomes, strict=True):
            if outcome and found.issuperset(outcome.sizes):
                self.screened.append((point, outcome))
            elif outcome:
                self._look_in_full([point], source)
                found.update(full.sizes if (full := self.outcome(point)) else ())
        return outcomes

    def _screen(self, positions: Sequence[Position], choices: Sequence[Point]) -> list[Outcome | None]:
        """The cover and Hypothesis take turns, so that each has its share even if the time runs out."""
        outcomes: list[Outcome | None] = []
        for start, end in itertools.pairwise(TURNS):
            covered = [point_at(self.space, position) for position in _part(positions, start, end)]
            outcomes += self._look_briefly(covered, "cover")
            self._look_briefly(_part(choices, start, end), "hypothesis")
        return outcomes

    def _climb(
        self, positions: Sequence[Position], outcomes: Sequence[Outcome | None], steps: int, seed: int
    ) -> None:
        """Let Hypothesis climb from the case that came nearest to a fault without showing one."""

        def score(position: Position) -> float:
            self._look_in_full([point := point_at(self.space, position)], "hypothesis")
            return outcome.score if (outcome := self.outcome(point)) else 0.0

        clear = [
            (o.score, position) for o, position in zip(outcomes, positions, strict=True) if o and not o.sizes
        ]
        highest, start = max(clear, default=(0.0, ()))
        if steps and highest > WORTH_CLIMBING:
            two_cells = 2 * len(positions) ** (-1 / len(start))
            climb(start, two_cells, steps, seed, score)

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


def _part(items: Sequence[T], start: float, end: float) -> Sequence[T]:
    return items[math.ceil(start * len(items)) : math.ceil(end * len(items))]


def _round(value: Number, digits: int) -> Number:
    if 0.9 < value < 1:
        return 1 - _round(1 - value, digits)
    return number(float(f"{float(value):.{digits}g}"))


def _digits(value: Number) -> int:
    if not isinstance(value, Fraction) or not math.isfinite(value):
        return 1
    return next((digits for digits in (1, 2) if _round(value, digits) == value), 3)
