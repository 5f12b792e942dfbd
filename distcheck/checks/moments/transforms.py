"""Checks `mgf`, `cf` and `expect`, each of which is the mean of a function that has an argument t."""

import math
import random
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from distcheck.checks.registry import check, on_the_line, share_for_own_code
from distcheck.laws import transforms
from distcheck.laws.law import Bounds
from distcheck.laws.masses import Masses, masses_of
from distcheck.model.ledger import Evidence
from distcheck.model.methods import METHODS, having
from distcheck.model.precision import Array
from distcheck.model.words import exactly
from distcheck.verdicts.case import Case
from distcheck.verdicts.judging import judge
from distcheck.verdicts.mismatch import Wording

TRANSFORMS = having("transform")
SIZES = ((0.05, 0.3), (0.3, 1), (1, 3), (3, 12))
"""One argument of each sign is taken from each of these ranges, in units of one over the law's scale."""
MOST_EXPONENT = 30
"""The largest argument of an mgf times the centre, so that no factor of a textbook formula overflows."""


def _arguments(case: Case, scale: float, sizes: tuple[tuple[float, float], ...] = SIZES) -> Array:
    rng = random.Random(case.steady_seed("moments.transforms"))
    t = [sign * rng.uniform(*size) / scale for size in sizes for sign in (1, -1)]
    return case.precision.snapped([float(f"{each:.2g}") for each in t])


def _sourced(case: Case, bounds: Bounds) -> Bounds:
    return (
        replace(bounds, source=f"its {case.label(bounds.stated_by[0])} gives") if bounds.stated_by else bounds
    )


def _moment_generating(case: Case, masses: Masses) -> Iterator[Evidence]:
    bulk = masses.bulk
    t = np.append(0, _arguments(case, max(bulk.width, abs(bulk.centre) * SIZES[-1][1] / MOST_EXPONENT)))
    bounds, is_finite = transforms.exponential(masses, t, case.precision)
    # Where it may diverge, a method is free to give inf or NaN, or to raise.
    for chosen, may_diverge in ((is_finite, False), (~is_finite, True)):
        if not chosen.any():
            continue
        low, high = bounds.low[chosen], bounds.high[chosen]
        some = replace(bounds, low=low, high=high)
        if may_diverge:
            some.second_look = partial(_unless_divergent, low, high)
        reading = case.values("mgf", t[chosen], refusable=may_diverge)
        yield from judge(case, reading, _sourced(case, some))


def _unless_divergent(low: Array, high: Array, index: int, got: float) -> tuple[float, float]:
    return (low[index], high[index]) if got < math.inf else (math.nan, math.nan)


def _name(method: str, part: int, t: Array, index: int) -> str:
    row, argument = METHODS[method], exactly(t[index])
    if row.parts:
        return f"the {('real', 'imaginary')[part]} part of {method}({argument})"
    return f"{method}({row.argument.format(x=argument)})"


def _bounded(case: Case, masses: Masses, method: str) -> Iterator[Evidence]:
    row, bulk = METHODS[method], masses.bulk
    if row.argument:  # Each value is an integral of the implementation's own, so it gets few.
        t = _arguments(case, abs(bulk.centre) + bulk.width, SIZES[1:2])
    else:
        t = np.append(0, _arguments(case, bulk.width))
    for part in range(len(row.parts) or 1):
        bounds = _sourced(case, transforms.bounded(masses, row, part, t, case.precision))
        wording = Wording(name=partial(_name, method, part, t))
        yield from judge(case, case.values(method, t, part=part), bounds, wording=wording)


@check(
    "moments.transforms",
    needs=[TRANSFORMS],
    when=on_the_line,
    cases=6,
    decisive=True,
    screens=share_for_own_code,
)
def transforms_are_means_under_the_law(case: Case) -> Iterator[Evidence]:
    """The moment generating function, the characteristic function and `expect` are means under the law."""

    def judge_one(method: str) -> Iterator[Evidence]:
        masses = masses_of(case.law)
        may_diverge = METHODS[method].possible[1] == math.inf
        return _moment_generating(case, masses) if may_diverge else _bounded(case, masses, method)

    yield from case.each(TRANSFORMS, judge_one)
