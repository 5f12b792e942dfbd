"""Finds the support of a law that no family matches, as two expressions in its parameters.

Each end is measured at several sets of parameters, and then compared with simple expressions. Code that
applies its formula at any point shows no ends, so simple supports are offered for it to be tried on too.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from distcheck.discovery.trying.code import COUNTS, SCAN, Code
from distcheck.domains import Params, Support
from distcheck.model.methods import METHODS
from distcheck.model.source import evaluate

LOWEST, HIGHEST = "-math.inf", "math.inf"
CONSTANTS = (
    "0",
    "1",
    "-1",
    "2",
    "0.5",
    "-0.5",
    "math.pi",
    "-math.pi",
    "2 * math.pi",
    "math.pi / 2",
    "-math.pi / 2",
)
OF_ONE = (
    "{0}",
    "-{0}",
    "1 / {0}",
    "-1 / {0}",
    "{0} - 1",
    "{0} + 1",
    "2 * {0}",
    "{0} / 2",
    "-{0} / 2",
    "{0} * ({0} + 1) / 2",
)
OF_TWO = (
    "{0} + {1}",
    "{0} - {1}",
    "{0} * {1}",
    "{0} / {1}",
    "-{0} / {1}",
    "{0} + {1} / 2",
    "{0} - {1} / 2",
    "min({0}, {1})",
    "{0} + math.pi * {1}",
    "{0} - math.pi * {1}",
)
OF_THREE = ("{0} + {1} / {2}", "{0} - {1} / {2}", "{0} + {1} * {2}", "{0} - {1} * {2}")
ROUNDS, PARTS = 4, 12
"""An end is narrowed so many times, each time to one of so many parts."""
TOLERANCE = 2e-3
"""An expression may differ by this much from a measured end, since a smooth density rounds to 0 before it."""


@dataclass(frozen=True)
class Ends:
    low: str
    high: str
    discrete: bool
    measured: bool = True
    """False if the code gives no sign of these ends, so that it is not to be judged beyond them."""

    def at(self, params: Params) -> Support:
        return Support(_value(self.low, params), _value(self.high, params), self.discrete)


def _value(expression: str, params: Params) -> float:
    try:
        return float(evaluate(expression, **params | {"math": math}))
    except (ArithmeticError, TypeError):
        return math.nan


def _expressions(names: Sequence[str]) -> Iterator[str]:
    yield from CONSTANTS
    for count, forms in enumerate((OF_ONE, OF_TWO, OF_THREE), start=1):
        yield from (form.format(*some) for form in forms for some in itertools.permutations(names, count))
    yield from map(str, range(3, 101))


def _measured(code: Code, method: str, params: Params) -> tuple[float, float]:
    """The least and the greatest point at which a method shows mass."""
    role = METHODS[method].role
    if role == "quantile":
        low, high = code.values(method, params, np.array([1e-15, 1 - 1e-15]))
        return low, high

    def has_mass(x: np.ndarray) -> np.ndarray:
        y = code.values(method, params, x)
        if role == "density":
            return np.asarray(y > 0)
        return np.asarray((y > 0) & ((code.values(method, params, x - 1) if code.discrete else y) < 1))

    grid = COUNTS if code.discrete else SCAN
    found = np.flatnonzero(has_mass(grid))
    if not len(found):
        return math.nan, math.nan

    def end(index: int, side: int) -> float:
        if not 0 <= index + side < len(grid):
            return side * math.inf
        inside, outside = grid[index], grid[index + side]
        for _ in range(0 if code.discrete else ROUNDS):
            x = np.linspace(inside, outside, PARTS + 1)
            last = min(np.flatnonzero(has_mass(x)).max(initial=0), PARTS - 1)
            inside, outside = x[last], x[last + 1]
        return float(inside)

    return end(found[0], -1), end(found[-1], 1)


def _matching(ends: Sequence[float], sets: Sequence[Params]) -> str | None:
    for expression in _expressions([*sets[0]]):
        if all(
            abs(_value(expression, params) - end) <= TOLERANCE * max(abs(end), 1) < math.inf
            for end, params in zip(ends, sets, strict=True)
        ):
            return expression
    return None


def possible_ends(code: Code, sets: Sequence[Params]) -> Iterator[Ends]:
    """The supports to try, beginning with those that the methods show."""
    discrete, seen = code.discrete, []
    for method in code.stating(sure=True):
        lows, highs = zip(*(_measured(code, method, params) for params in sets), strict=True)
        # An end that matches nothing is usually the place where a tail underflows.
        low = _matching(lows, sets) or ("0" if min(lows) >= 0 else LOWEST)
        high = _matching(highs, sets) or ("0" if max(highs) <= 0 else HIGHEST)
        if (ends := Ends(low, high, discrete)) not in seen:
            seen.append(ends)
            yield ends
    names = [*sets[0]]
    pairs = [("0", HIGHEST), ("0", "1"), ("1", HIGHEST), ("-1", "1")]
    pairs += [
        pair for name in names for pair in (("0", name), (name, HIGHEST), (f"-{name}", name), ("1", name))
    ]
    pairs += [*itertools.combinations(names, 2), ("-math.pi", "math.pi"), ("0", "2 * math.pi")]
    for low, high in pairs:
        ends = Ends(low, high, discrete, measured=False)
        supports = [ends.at(params) for params in sets]
        are_whole = all(end % 1 == 0 or math.isinf(end) for s in supports for end in (s.low, s.high))
        if all(each.low < each.high for each in supports) and (are_whole or not discrete):
            yield ends
