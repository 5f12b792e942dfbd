"""What the search makes of the faults that it meets."""

import re

import pytest

from distcheck import positive
from distcheck.search import reach
from distcheck.search.driver import Outcome, Quota, Search
from distcheck.search.space import Space

SPACE = Space({"a": positive(), "b": positive()}, "float64")
SWEEP = Quota(ordinary=1000, extreme=0, examples=0)


def searched(budget, **faults):
    """Each fault is a function of a and b that gives its size."""

    def judge(point, focus):
        sizes = {name: float(size(float(point["a"]), float(point["b"]))) for name, size in faults.items()}
        return Outcome({name: size for name, size in sizes.items() if size})

    search = Search(SPACE, judge)
    search.explore(budget, seed=0)
    return search


def test_a_drawn_counterexample_shrinks_to_round_numbers():
    search = searched(Quota(ordinary=0, extreme=0, examples=30), large=lambda a, b: a > 137)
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
    search = Search(SPACE, lambda point, focus: points.append(repr(point)) or Outcome({"fault": 1}))
    search.explore(Quota(ordinary=20, extreme=20, examples=20), seed=0)
    search.simplest("fault", shrink=True)
    assert len(points) == len(set(points)) > 40


def test_a_fault_in_a_check_is_raised_and_not_retried():
    points = []

    def judge(point, focus):
        points.append(point)
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        Search(SPACE, judge).explore(Quota(ordinary=0, extreme=0, examples=10), seed=0)
    assert len(points) == 1


def test_the_reach_of_a_fault_is_found():
    search = searched(SWEEP, window=lambda a, b: 25 <= a <= 171, everywhere=lambda a, b: 1)
    words = reach.probed(search, "window", search.simplest("window", shrink=True))
    assert words.startswith("a from")
    assert [float(end) for end in re.findall(r"\d[\d.]*", words)] == pytest.approx([25, 171], rel=0.05)
    assert reach.probed(search, "everywhere", SPACE.start()) == "across the ordinary range"
