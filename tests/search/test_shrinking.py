"""What the search makes of the faults that it meets."""

import math
import re

import pytest

from distcheck import positive
from distcheck.search import reach
from distcheck.search.driver import Outcome, Search
from distcheck.search.selection import Quota, select
from distcheck.search.space import Space

SPACE = Space({"a": positive(), "b": positive()}, "float64")
SWEEP = Quota(sweep_cases=1000)


def search_by(judge, screen=None):
    def scan(points, source, brief):
        return [(screen if screen and brief else judge)(point, None) for point in points]

    return Search(SPACE, judge, scan)


def searched(budget, **faults):
    """Each fault is a function of a and b that gives its size."""

    def judge(point, focus):
        sizes = {name: float(size(float(point["a"]), float(point["b"]))) for name, size in faults.items()}
        return Outcome({name: size for name, size in sizes.items() if size})

    search = search_by(judge)
    search.explore(select(SPACE, budget, seed=0))
    return search


def test_a_drawn_counterexample_shrinks_to_round_numbers():
    search = searched(Quota(full_cover_cases=30, cover_cells=30), large=lambda a, b: a > 137)
    point = search.simplest("large", shrink=True)
    assert point["a"] > 137 and float(f"{float(point['a']):.1g}") == point["a"]
    assert point["b"] == SPACE.start()["b"]


def test_shrinking_stops_while_the_fault_is_plain():
    search = searched(SWEEP, growing=lambda a, b: min(a / 1000, 1))
    assert 250 <= search.simplest("growing", shrink=True)["a"] <= 1000


def test_one_fault_does_not_mask_another():
    search = searched(SWEEP, everywhere=lambda a, b: 1, corner=lambda a, b: a > 1e4 and b < 0.1)
    assert search.simplest("everywhere", shrink=True) == SPACE.start()
    corner = search.simplest("corner", shrink=True)
    assert corner["a"] > 1e4 and corner["b"] < 0.1


def test_no_point_is_judged_twice():
    points = []
    search = search_by(lambda point, focus: points.append(repr(point)) or Outcome({"fault": 1}))
    quota = Quota(sweep_cases=20, extreme_sweep_cases=20, full_cover_cases=20, cover_cells=20)
    search.explore(select(SPACE, quota, seed=0))
    search.simplest("fault", shrink=True)
    assert len(points) == len(set(points)) > 40


def test_a_fault_in_a_check_is_raised_and_not_retried():
    points = []

    def judge(point, focus):
        points.append(point)
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        search_by(judge, lambda *_: Outcome({}, 0.9)).explore(
            select(SPACE, Quota(brief_cover_cases=9, cover_cells=9, climb_steps=12), seed=0)
        )
    assert len(points) == 1
    assert searched(
        Quota(full_cover_cases=7, cover_cells=7), any=lambda a, b: 1
    ).seen  # Hypothesis is free again


def test_a_climb_finds_a_fault_that_no_screened_case_showed():
    def judge(point, focus):
        distance = math.hypot(math.log10(point["a"] / 37), math.log10(point["b"] / 4100))
        return Outcome({"peak": 1} if distance < 0.08 else {}, max(1 - distance / 4, 0))

    def is_found(seed, steps):
        search = search_by(judge)
        search.explore(select(SPACE, Quota(brief_cover_cases=64, cover_cells=64, climb_steps=steps), seed))
        return any(outcome.sizes for _, outcome in search.seen)

    assert sum(is_found(seed, 100) for seed in range(20)) >= 6 + sum(is_found(seed, 0) for seed in range(20))


def test_the_reach_of_a_fault_is_found():
    search = searched(SWEEP, window=lambda a, b: 25 <= a <= 171, everywhere=lambda a, b: 1)
    reach.probe(search, "window", search.simplest("window", shrink=True))
    ends = re.search(r"a from (\S+) to ([^,]+)", reach.told(search, "window")).groups()
    assert [*map(float, ends)] == pytest.approx([25, 171], rel=0.05)
    assert re.match(r"(\d+) of \1 cases failed", reach.told(search, "everywhere"))
