"""Drives the search for faults over a family's parameters, and shrinks each fault to a simple case.

Cases come from four sources:

- the sweep, a fixed list of boundaries, round numbers and extreme magnitudes (`sweep.py`);
- the code, whose numbers may be thresholds between its methods (`switches.py`);
- the cover, which has one random case in each of many equal cells of the range (`cube.py`);
- Hypothesis, which chooses corners and special values, and then climbs toward a fault (`choosing.py`).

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
from distcheck.search import switches
from distcheck.search.choosing import chosen, climb
from distcheck.search.cube import Position, cover, point_at, sides
from distcheck.search.space import Number, Point, Space, decades, number
from distcheck.search.sweep import extreme_sweep, on_boundaries, ordinary_sweep

T = TypeVar("T")
MOST_EXTREME_FROM_CODE = 12
TURNS = (0, 0.1, 0.4, 1)
"""The cover and Hypothesis take turns. These are the shares of its cases that each has run after a turn."""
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


@dataclass(frozen=True)
class Quota:
    """How many cases a check takes from each source. All checks take theirs from the start of one list."""

    sweep_cases: int = 0
    every_boundary: bool = False
    """Whether every boundary value is tried, even if the sweep is cut short before it."""
    extreme_sweep_cases: int = 0
    """If this is 0, no extreme parameters are taken from the other sources either."""
    cover_cells: int = 0
    """How many cells the cover has, and so how many cases it can give."""
    full_cover_cases: int = 0
    """How many of the cover's cases are run at full effort."""
    brief_cover_cases: int = 0
    """How many are run at brief effort. If this is 0, the code and Hypothesis give no cases."""
    extreme_cover_cases: int = 0
    """How many are also stretched to extreme parameters."""
    climb_steps: int = 0
    """How many cases Hypothesis tries around the one that came nearest to a fault."""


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

    def explore(self, quota: Quota, seed: int, numbers: Sequence[float] = (), combine: bool = False) -> None:
        """Run the cases of every source: first those of the ordinary range, and then the extreme ones.

        `numbers` are those in the target's source. With `combine`, several parameters take them at once too.
        """
        space, positions = self.space, cover(sides(self.space), quota.cover_cells, seed)
        swept = ordinary_sweep(space)[: quota.sweep_cases]
        if quota.every_boundary:
            swept += on_boundaries(space)
        self._run_in_full(swept, "sweep")
        self._run_in_full([point_at(space, each) for each in positions[: quota.full_cover_cases]], "cover")
        extreme = self._extreme_cases(quota, positions, numbers)
        if quota.brief_cover_cases:
            in_code = switches.one_at_a_time(space, numbers, ordinary=True)[: quota.brief_cover_cases]
            if combine:
                in_code += switches.combined(space, numbers, quota.brief_cover_cases)
            brief = positions[: quota.brief_cover_cases]
            # Hypothesis is to choose a third of all cases, which is half as many as the other sources give.
            others = len(swept) + quota.full_cover_cases + len(extreme) + len(in_code) + len(brief)
            outcomes = self._run_in_turns(brief, in_code, chosen(space, math.ceil(others / 2), seed))
            self._climb(brief, outcomes, quota.climb_steps, seed)
        # The mildest go first, so that backing off from a hang leaves out only what lies beyond it.
        extreme.sort(key=lambda each: self._decades_from_example(each[0]))
        for source, run in itertools.groupby(extreme, key=lambda each: each[1]):
            self._run_in_full([point for point, _ in run], source)

    def _extreme_cases(
        self, quota: Quota, positions: Sequence[Position], numbers: Sequence[float]
    ) -> list[tuple[Point, Source]]:
        if not quota.extreme_sweep_cases:
            return []
        in_code = (
            switches.one_at_a_time(self.space, numbers, ordinary=False) if quota.brief_cover_cases else []
        )
        by_source: dict[Source, list[Point]] = {
            "sweep": extreme_sweep(self.space)[: quota.extreme_sweep_cases],
            "code": in_code[:MOST_EXTREME_FROM_CODE],
            "cover": [
                point_at(self.space, each, extreme=True) for each in positions[: quota.extreme_cover_cases]
            ],
        }
        return [(point, source) for source, points in by_source.items() for point in points]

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

    def _run_in_turns(
        self, positions: Sequence[Position], in_code: Sequence[Point], choices: Sequence[Point]
    ) -> list[Outcome | None]:
        """Run the cover's `positions`, the points from the target's code and Hypothesis's `choices`.

        They take turns, so that each has its share even if the time runs out. The result is the outcomes
        at the `positions`.
        """
        outcomes: list[Outcome | None] = []
        for start, end in itertools.pairwise(TURNS):
            self._run_briefly(_part(in_code, start, end), "code")
            covered = [point_at(self.space, position) for position in _part(positions, start, end)]
            outcomes += self._run_briefly(covered, "cover")
            self._run_briefly(_part(choices, start, end), "hypothesis")
        return outcomes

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
