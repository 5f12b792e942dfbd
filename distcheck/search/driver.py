"""Drives the search for faults over a family's parameters, and shrinks each fault to a simple case.

`selection.py` says which cases it runs. Hypothesis then climbs from the one that came nearest to a fault.
Hundreds of cases are run at brief effort, with a few points or draws each, and the rest at full effort. The
search knows nothing of checks: `engine/findings.py` gives it the functions that run a point.
"""

import itertools
import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeVar

from distcheck.results import Source
from distcheck.search.choosing import climb
from distcheck.search.cube import Position, point_at
from distcheck.search.selection import BySource, Selection
from distcheck.search.space import Number, Point, Space, decades, number

T = TypeVar("T")
TURNS = (0, 0.1, 0.4, 1)
"""The sources of brief cases take turns. These are the shares of its cases that each has run after a turn."""
WORTH_CLIMBING = 0.5
"""A lower score than this comes from rounding or from chance, and is no sign of a fault nearby."""
SHRINK_STEPS = 12
"""At most this many simpler points are tried for one fault."""
OBVIOUS_SIZE = 0.25
"""Nobody would doubt a fault of this size, so a simpler counterexample is worth more than a larger one."""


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
"""Runs the check at many points of one source at once. The flag asks for brief effort."""


class Search:
    """The search of one check. `explore` runs it, and `simplest` then gives a counterexample for a fault."""

    def __init__(self, space: Space, judge: Judge, scan: Scanner) -> None:
        self.space, self._judge, self._scan = space, judge, scan
        self.seen: list[tuple[Point, Outcome]] = []
        """The points that were run at full effort."""
        self.seen_briefly: list[tuple[Point, Outcome]] = []
        """The points that were run at brief effort, and showed no new kind of fault."""
        self.judged: list[tuple[Point, Outcome]] = []
        """The points of `seen`, and those at which only one fault was looked for."""
        self._outcomes: dict[tuple[str, Hashable | None], Outcome | None] = {}

    def outcome(self, point: Point, focus: Hashable | None = None) -> Outcome | None:
        """Run a point, unless it has been run already. With a `focus`, only that fault is looked for."""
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

    def explore(self, selection: Selection) -> None:
        """Run the cases of every source: first those of the ordinary range, and then the extreme ones."""
        for source, points in selection.full.items():
            self._run_in_full(points, source)
        covered = self._run_in_turns(selection.brief)
        self._climb(selection.positions, covered, selection.climb_steps, selection.seed)
        extreme = [(point, source) for source, points in selection.extreme.items() for point in points]
        # The mildest go first, so that backing off from a hang leaves out only what lies beyond it.
        extreme.sort(key=lambda each: self._decades_from_example(each[0]))
        for source, run in itertools.groupby(extreme, key=lambda each: each[1]):
            self._run_in_full([point for point, _ in run], source)

    def _run_in_full(self, points: Sequence[Point], source: Source) -> None:
        distinct = {repr(point): point for point in points}
        fresh = [point for key, point in distinct.items() if (key, None) not in self._outcomes]
        for point, outcome in zip(fresh, self._scan(fresh, source, False), strict=True):
            self._keep(point, None, outcome)

    def _run_briefly(self, points: Sequence[Point], source: Source) -> Sequence[Outcome | None]:
        """Run the points at brief effort. One that shows a new kind of fault is run again in full."""
        outcomes = self._scan(points, source, True)
        found = {fault for _, outcome in self.seen for fault in outcome.sizes}
        for point, outcome in zip(points, outcomes, strict=True):
            if outcome and found.issuperset(outcome.sizes):
                self.seen_briefly.append((point, outcome))
            elif outcome:
                self._run_in_full([point], source)
                full = self.outcome(point)
                if full:
                    found.update(full.sizes)
        return outcomes

    def _run_in_turns(self, brief: BySource) -> list[Outcome | None]:
        """Run the brief cases, and return the outcomes of the cover's.

        The sources take turns, so that each has its share even if the time runs out.
        """
        covered: list[Outcome | None] = []
        for start, end in itertools.pairwise(TURNS):
            for source, points in brief.items():
                outcomes = self._run_briefly(_part(points, start, end), source)
                if source == "cover":
                    covered += outcomes
        return covered

    def _climb(
        self, positions: Sequence[Position], outcomes: Sequence[Outcome | None], steps: int, seed: int
    ) -> None:
        """Let Hypothesis climb from the case that came nearest to a fault without showing one."""

        def score(position: Position) -> float:
            point = point_at(self.space, position)
            self._run_in_full([point], "hypothesis")
            outcome = self.outcome(point)
            return outcome.score if outcome else 0.0

        passing = [
            (outcome.score, position)
            for outcome, position in zip(outcomes, positions, strict=True)
            if outcome and not outcome.sizes
        ]
        highest, start = max(passing, default=(0.0, ()))
        if steps and highest > WORTH_CLIMBING:
            spacing = len(positions) ** (-1 / len(start))  # The distance between neighbours in the cube.
            climb(start, 2 * spacing, steps, seed, score)

    def simplest(self, fault: Hashable, shrink: bool) -> Point:
        """The simplest point at which the fault is obvious, or at least half as large as at its worst."""
        failing = [(point, outcome.sizes[fault]) for point, outcome in self.seen if fault in outcome.sizes]
        large_enough = min(OBVIOUS_SIZE, max(size for _, size in failing) / 2)
        best = min((point for point, size in failing if size >= large_enough), key=self._complexity)
        tried: list[str] = []
        while shrink and len(tried) < SHRINK_STEPS:
            candidate = next((point for point in self._simpler(best) if repr(point) not in tried), None)
            if candidate is None:
                break
            tried.append(repr(candidate))
            size = self.size(candidate, fault)
            if size is not None and size >= large_enough:
                best = candidate
        return best

    def _decades_from_example(self, point: Point) -> float:
        return max(abs(decades(axis, float(point[name]))) for name, axis in self.space.axes.items())

    def _complexity(self, point: Point) -> tuple[int, int, int, int, float]:
        """A key that sorts simpler points first."""
        space, start, axes = self.space, self.space.start(), self.space.axes
        extreme = space.region(space.rounded(space.exact(point))) == "extreme"
        remoteness = math.ceil(self._decades_from_example(point) / 2) if extreme else 0
        long_numbers = sum(_digits(point[name]) > 1 for name in axes if point[name] != start[name])
        changed = sum(point[name] != start[name] for name in start)
        python_ints = sum(isinstance(point[name], int) for name in axes)
        total_decades = sum(abs(decades(axis, float(point[name]))) for name, axis in axes.items())
        return remoteness, long_numbers, changed, python_ints, total_decades

    def _simpler(self, point: Point) -> Iterator[Point]:
        """Points that are one step simpler: with floats for ints, a parameter reset, or one rounded."""
        start = self.space.start()
        changed = [name for name in start if point[name] != start[name]]
        as_floats = {name: Fraction(point[name]) for name in self.space.axes if isinstance(point[name], int)}
        if as_floats:
            yield point | as_floats
        yield from (point | {name: start[name]} for name in changed)
        for name in changed:
            if name in self.space.axes and _digits(point[name]) > 1:
                yield point | {name: _round(point[name], 1)}
                yield point | {name: _round(point[name], 2)}


def _part(items: Sequence[T], start: float, end: float) -> Sequence[T]:
    return items[math.ceil(start * len(items)) : math.ceil(end * len(items))]


def _round(value: Number, digits: int) -> Number:
    """Round to significant digits. Just below 1 the complement is rounded, so that 0.9993 stays below 1."""
    if 0.9 < value < 1:
        return 1 - _round(1 - value, digits)
    return number(float(f"{float(value):.{digits}g}"))


def _digits(value: Number) -> int:
    """How many significant digits a value has: 1, 2, or 3 for any more."""
    if not isinstance(value, Fraction) or not math.isfinite(value):
        return 1
    return next((digits for digits in (1, 2) if _round(value, digits) == value), 3)
