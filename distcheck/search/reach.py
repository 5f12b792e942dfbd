"""Finds over which parameters a fault extends, and says so in words.

Only the cases that failed are described, since nothing shows that the rest are safe.
"""

import bisect
import math
from collections.abc import Hashable
from typing import Any

import numpy as np

from distcheck.model.words import exactly, short
from distcheck.search.driver import Search
from distcheck.search.space import Number, Point, number
from distcheck.search.sweep import key_values, ordinary_values

REFINEMENTS = 7
"""How often the gap between a failing and a passing value is halved. Each step costs one case."""


def _span(name: str, values: list[Any]) -> str:
    entries = np.concatenate([np.ravel(np.array(value, float)) for value in values])
    label = f"entries of {name}" if np.ndim(values[0]) else name
    low, high = entries.min(), entries.max()
    if low == high:
        return f"{label} = {exactly(low)}"
    return f"{label} from {short(low, 3)} to {short(high, 3)}"


def told(search: Search, fault: Hashable) -> str:
    """A sentence on how many cases showed the fault, and on the span of each parameter over those."""
    space, tried = search.space, [*search.seen, *search.seen_briefly]
    failing = [
        space.rounded(space.exact(point))
        for point, outcome in (*search.judged, *search.seen_briefly)
        if fault in outcome.sizes
    ]
    share = f"{sum(fault in outcome.sizes for _, outcome in tried)} of {len(tried)} cases failed"
    spans = ", ".join(_span(name, [params[name] for params in failing]) for name in space.axes)
    return (
        f"{share}. It was seen with {spans}, and may occur elsewhere" if spans and len(tried) > 1 else share
    )


def _find_edge(search: Search, fault: Hashable, point: Point, name: str, line: list[Number]) -> None:
    """Bisect for the value of one parameter at which the fault ends.

    `line` has the values to try, in order away from the failing `point`. Nothing is returned, since the
    search keeps every case that is run.
    """

    def gone(value: Number) -> bool:
        moved, space = point | {name: value}, search.space
        if space.region(space.rounded(space.exact(moved))) != "ordinary":
            return False
        outcome = search.outcome(moved, fault)
        return bool(outcome and fault not in outcome.sizes)

    if not line or not gone(line[-1]):
        return
    index = bisect.bisect_left(line, True, key=gone)
    failing = line[index - 1] if index else point[name]
    passing = line[index]
    for _ in range(REFINEMENTS):
        mean = math.sqrt(failing * passing) if min(failing, passing) > 0 else (failing + passing) / 2
        middle = number(float(f"{float(mean):.3g}"))
        if not min(failing, passing) < middle < max(failing, passing):
            break
        failing, passing = (failing, middle) if gone(middle) else (middle, passing)


def probe(search: Search, fault: Hashable, point: Point) -> None:
    """Try further cases around a counterexample, moving one parameter at a time within the ordinary range."""
    space = search.space
    for name, axis in space.axes.items():
        if float(point[name]) in axis.boundary:
            search.outcome(point | {name: space.start()[name]}, fault)
            continue
        values = {*key_values(space, name), *ordinary_values(space, name)} - {*map(number, axis.boundary)}
        _find_edge(search, fault, point, name, sorted((v for v in values if v < point[name]), reverse=True))
        _find_edge(search, fault, point, name, sorted(v for v in values if v > point[name]))
