"""How far a fault extends, in words."""

import bisect
import math
from collections.abc import Hashable

from distcheck.domains import Relative, Scalar
from distcheck.search.driver import Search
from distcheck.search.space import Number, Point, Space, number
from distcheck.search.sweep import key_values, ordinary_values
from distcheck.words import short

REFINEMENTS = 5


def _label(space: Space, name: str) -> str:
    domain = space.domains[name]
    if isinstance(domain, Scalar):
        return name
    return f"the offset of {name}" if isinstance(domain, Relative) else f"the size of {name}"


def _phrase(label: str, low: Number | None, high: Number | None, about: str = "") -> str:
    if low == high:
        return f"{label} = {short(float(low or 0))}"
    if low is None or high is None:
        end = about + short(float(low if low is not None else high or 0))
        return f"{label} from {end} up" if high is None else f"{label} up to {end}"
    return f"{label} from {about}{short(float(low))} to {short(float(high))}"


def seen(search: Search, fault: Hashable) -> str:
    """The span of the cases that happened to fail."""
    failing = [point for point, outcome in search.seen if fault in outcome.sizes]
    phrases = []
    for name, example in search.space.start().items():
        low, high = min(point[name] for point in failing), max(point[name] for point in failing)
        if name in search.space.axes and not low <= example <= high:
            phrases.append(_phrase(_label(search.space, name), low, high))
    return f"in {len(failing)} of {len(search.seen)} cases" + (", with " + " and ".join(phrases)) * bool(
        phrases
    )


def _edge(search: Search, fault: Hashable, point: Point, name: str, line: list[Number]) -> Number | None:
    """The last value at which the fault stands, going along `line` from the point. None if it stays."""

    def gone(value: Number) -> bool:
        moved, space = point | {name: value}, search.space
        outcome = space.region(space.rounded(space.exact(moved))) == "ordinary" and search.outcome(
            moved, fault
        )
        return bool(outcome and fault not in outcome.sizes)

    if not line or not gone(line[-1]):
        return None
    index = bisect.bisect_left(line, True, key=gone)
    failing, passing = line[index - 1] if index else point[name], line[index]
    for _ in range(REFINEMENTS):
        mean = math.sqrt(failing * passing) if min(failing, passing) > 0 else (failing + passing) / 2
        middle = number(float(f"{float(mean):.3g}"))
        if not min(failing, passing) < middle < max(failing, passing):
            break
        failing, passing = (failing, middle) if gone(middle) else (middle, passing)
    return failing


def probed(search: Search, fault: Hashable, point: Point) -> str:
    """The span around a counterexample, found by moving one parameter at a time within the ordinary range."""
    space, phrases = search.space, []
    for name, axis in space.axes.items():
        values = {*key_values(space, name), *ordinary_values(space, name)} - {*map(number, axis.boundary)}
        below = sorted((value for value in values if value < point[name]), reverse=True)
        above = sorted(value for value in values if value > point[name])
        if float(point[name]) in axis.boundary:
            if search.size(point | {name: space.start()[name]}, fault) is None:
                phrases.append(_phrase(_label(space, name), point[name], point[name]))
            continue
        low, high = (_edge(search, fault, point, name, line) for line in (below, above))
        if low is not None or high is not None:
            phrases.append(_phrase(_label(space, name), low, high, "about "))
    return " and ".join(phrases) or "across the ordinary range"
