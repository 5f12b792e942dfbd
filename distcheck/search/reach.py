"""How far a fault extends, in words."""

import bisect
import math
import operator
from collections.abc import Hashable

from distcheck.domains import Relative, Scalar
from distcheck.model.words import exactly
from distcheck.search.driver import Search
from distcheck.search.space import Number, Point, Space, number
from distcheck.search.sweep import key_values, ordinary_values

REFINEMENTS = 7


def _phrase(space: Space, name: str, low: Point | None, high: Point | None, about: str = "") -> str:
    """The span of one parameter between two points. A vector or a matrix goes by the size of its entries."""
    sized = not isinstance(space.domains[name], Scalar | Relative)
    label = f"the size of {name}" if sized else name
    first, last = (
        p and exactly(p[name] if sized else space.rounded(space.exact(p))[name]) for p in (low, high)
    )
    if first == last:
        return f"{label} = {first}"
    if first and last:
        return f"{label} from {about}{first} to {last}"
    return f"{label} from {about}{first} up" if first else f"{label} up to {about}{last}"


def seen(search: Search, fault: Hashable) -> str:
    """The span of the cases that happened to fail."""
    cases = [*search.seen, *search.screened]
    failing = [point for point, outcome in cases if fault in outcome.sizes]
    space, start, phrases = search.space, search.space.start(), []
    for name in space.axes:
        ordered = sorted(failing, key=operator.itemgetter(name))
        if not ordered[0][name] <= start[name] <= ordered[-1][name]:
            phrases.append(_phrase(space, name, ordered[0], ordered[-1]))
    count = f"in {len(failing)} of {len(cases)} cases"
    return f"{count}, with {' and '.join(phrases)}" if phrases else count


def _edge(search: Search, fault: Hashable, point: Point, name: str, line: list[Number]) -> Point | None:
    """The last point at which the fault stands, going along `line` from the point. None if it stays."""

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
    return point | {name: failing}


def probed(search: Search, fault: Hashable, point: Point) -> str:
    """The span around a counterexample, found by moving one parameter at a time within the ordinary range."""
    space, phrases = search.space, []
    for name, axis in space.axes.items():
        values = {*key_values(space, name), *ordinary_values(space, name)} - {*map(number, axis.boundary)}
        below = sorted((value for value in values if value < point[name]), reverse=True)
        above = sorted(value for value in values if value > point[name])
        if float(point[name]) in axis.boundary:
            if search.size(point | {name: space.start()[name]}, fault) is None:
                phrases.append(_phrase(space, name, point, point))
            continue
        low, high = (_edge(search, fault, point, name, line) for line in (below, above))
        if low is not None or high is not None:
            phrases.append(_phrase(space, name, low, high, "about "))
    return " and ".join(phrases) or "across the ordinary range"
