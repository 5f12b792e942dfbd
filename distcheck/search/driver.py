"""The search over one space: sweep, let Hypothesis draw and climb, then shrink each kind of fault found."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from distcheck.search.space import Number, Point, Space, decades, number
from distcheck.search.sweep import extreme_sweep, irregular, ordinary_sweep

SHRINK_STEPS = 12
PLAIN = 0.25
"""A fault of this size needs no second look, so a simpler counterexample is worth more than a larger one."""


@dataclass(frozen=True)
class Outcome:
    """What a check made of one point."""

    sizes: Mapping[Hashable, float]
    """How bad each kind of fault is there, from 0 up."""
    score: float = 0.0
    """How near the point came to a fault. Hypothesis climbs this."""


Judge = Callable[[Point, Hashable | None], Outcome | None]
"""Runs the check at a point, perhaps for just one kind of fault. None if the point was not judged."""


@dataclass(frozen=True)
class Quota:
    ordinary: int
    extreme: int
    examples: int
    irregular: bool = False
    """Whether to try a point with no round number in it, however short the sweep."""


class Search:
    def __init__(self, space: Space, judge: Judge) -> None:
        self.space, self._judge = space, judge
        self.seen: list[tuple[Point, Outcome]] = []
        self._outcomes: dict[tuple[str, Hashable | None], Outcome | None] = {}

    def outcome(self, point: Point, focus: Hashable | None = None) -> Outcome | None:
        if (repr(point), None) in self._outcomes:
            return self._outcomes[repr(point), None]
        if (repr(point), focus) not in self._outcomes:
            outcome = self._outcomes[repr(point), focus] = self._judge(point, focus)
            if outcome and focus is None:
                self.seen.append((point, outcome))
        return self._outcomes[repr(point), focus]

    def size(self, point: Point, fault: Hashable) -> float | None:
        """How bad the fault is at the point: None if it is absent."""
        outcome = self.outcome(point, fault)
        return outcome.sizes.get(fault) if outcome else None

    def explore(self, quota: Quota, seed: int) -> None:
        for point in ordinary_sweep(self.space)[: quota.ordinary]:
            self.outcome(point)
        if quota.irregular:
            self.outcome(irregular(self.space))
        self._draw(quota.examples, seed, extreme=False)
        if quota.extreme:
            # From the inside out, so that backing off from a hang leaves out only what lies beyond it.
            for point in sorted(extreme_sweep(self.space)[: quota.extreme], key=self._distance):
                self.outcome(point)
            self._draw(quota.examples // 2, seed + 1, extreme=True)

    def _draw(self, examples: int, seed: int, extreme: bool) -> None:
        if not examples or not self.space.axes:
            return
        import hypothesis  # slow to import, and the quick profile draws nothing

        from distcheck.search.strategies import points

        # The property never fails here: the first fault would end the search and mask the others.
        @hypothesis.seed(seed)
        @hypothesis.settings(
            max_examples=examples + 1,  # the first is all zeros
            database=None,
            deadline=None,
            derandomize=False,
            backend="hypothesis",
            phases=[hypothesis.Phase.generate, hypothesis.Phase.target],
            suppress_health_check=list(hypothesis.HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
        )
        @hypothesis.given(points(self.space, extreme))
        def climb(point: Point) -> None:
            try:
                outcome = None if failures else self.outcome(point)
            except Exception as error:  # Hypothesis would run the point again
                failures.append(error)
            else:
                hypothesis.target(outcome.score if outcome else 0.0)

        failures: list[Exception] = []
        climb()
        if failures:
            raise failures[0]

    def simplest(self, fault: Hashable, shrink: bool) -> Point:
        """The simplest point at which the fault is still plain."""
        failing = [(point, outcome.sizes[fault]) for point, outcome in self.seen if fault in outcome.sizes]
        plain = min(PLAIN, max(size for _, size in failing) / 2)
        best = min((point for point, size in failing if size >= plain), key=self._complexity)
        tried: list[Point] = []
        while shrink and len(tried) < SHRINK_STEPS:
            candidate = next((point for point in self._simpler(best) if point not in tried), None)
            if candidate is None:
                break
            tried.append(candidate)
            size = self.size(candidate, fault)
            best = candidate if size is not None and size >= plain else best
        return best

    def _distance(self, point: Point) -> float:
        return max(abs(decades(axis, float(point[name]))) for name, axis in self.space.axes.items())

    def _complexity(self, point: Point) -> tuple[int, int, int, float]:
        start, axes = self.space.start(), self.space.axes
        return (
            sum(_digits(point[name]) > 1 for name in axes if point[name] != start[name]),
            sum(point[name] != start[name] for name in start),
            sum(isinstance(point[name], int) for name in axes),
            sum(abs(decades(axis, float(point[name]))) for name, axis in axes.items()),
        )

    def _simpler(self, point: Point) -> Iterator[Point]:
        start = self.space.start()
        changed = [name for name in start if point[name] != start[name]]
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
