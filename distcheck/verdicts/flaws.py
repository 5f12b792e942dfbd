"""Looks within one method for what would explain its disagreement with another.

`blame.py` uses these beside the votes of other methods, which may be absent or share the fault. They only
choose which method a finding names, so they cannot cause a false alarm.
"""

import contextlib
import math
from dataclasses import dataclass

import numpy as np

from distcheck.laws.law import first_float
from distcheck.laws.layout import GROSS
from distcheck.laws.twin import Twin
from distcheck.model.ledger import Invalid, NoVerdict
from distcheck.model.methods import DENSITIES, METHODS, QUANTILES, TAILS
from distcheck.model.precision import DRAW_ULPS, Array
from distcheck.verdicts.arguments import in_the_body
from distcheck.verdicts.case import Case

LOG_DISTANCES = np.linspace(-12, 24, 256)
"""The logs of the distances, in widths, at which a density is compared across a tail."""
LEVEL_CHANGE = 0.01
"""A tail has levelled off if it changes by less than this share between two points that are far apart."""
PARAMETER_FACTORS = (7 / 8, 9 / 8)


@dataclass(frozen=True)
class Miss:
    """A method gives `own` for a tail probability at x, where another method gives `other`."""

    method: str
    x: float
    upper: bool
    own: float
    other: float

    def is_explained_by(self, correction: float) -> bool:
        """Whether adding this to the method's probability takes it at least halfway to the other's."""
        return self.own != self.other and correction / (self.other - self.own) >= 0.5

    def probabilities(self, values: Array) -> Array:
        """The disputed tail, from values of a tail method."""
        return METHODS[self.method].tail_probability(values, self.upper)


def flaw(case: Case, miss: Miss) -> str | None:
    """Words for a fault that the method shows on its own, and that is large enough to explain the miss."""
    low, high = case.support.low, case.support.high
    if miss.method in QUANTILES and not low <= miss.x <= high and not case.discrete:
        return "leaves the support"
    if miss.method in TAILS and max(-miss.own, miss.own - 1) > GROSS:
        return "gives no probability there"
    if case.subject.implementation.runs_in_double:
        # This is the sharper test: a method that moves in steps may still be right at this very point.
        with contextlib.suppress(NoVerdict):
            return "gives another value in float64" if _is_mended_in_double(case, miss) else None
    if miss.method not in TAILS or case.discrete or case.support.atoms or not low < miss.x < high:
        return None
    if _has_a_floor(case, miss):
        return "never falls to 0 in that tail"
    return "moves in steps there" if _is_a_staircase(case, miss) else None


def _is_mended_in_double(case: Case, miss: Miss) -> bool:
    """Whether the method, run in float64, comes nearer to the other's probability than to its own."""
    twin, layout, method = Twin(case), case.stated.layout, miss.method
    if method in DENSITIES:
        x = _across_the_tail(case, miss)
        if len(x) < 2:
            return False
        single, double = layout.values(method, x, "tail"), twin.at(method, x).low
        if METHODS[method].log:
            single, double = np.exp(single), np.exp(double)
        return miss.is_explained_by(float(np.trapezoid(np.nan_to_num(double) - np.nan_to_num(single), x)))
    if method in QUANTILES:
        halfway = (miss.own + miss.other) / 2
        level = halfway if METHODS[method].upper == miss.upper else 1 - halfway
        x = twin.at(method, np.array([level])).low[0]
        tail_is_over_halfway = x > miss.x if miss.upper else x < miss.x
        return bool(x != miss.x and tail_is_over_halfway == (miss.other > miss.own))
    x = np.array([miss.x])
    single, double = miss.probabilities(np.append(layout.tail_values(method, x), twin.at(method, x).low))
    return miss.is_explained_by(double - single)


def _across_the_tail(case: Case, miss: Miss) -> Array:
    """Points from x to the end of the support, which crowd toward x and toward a finite end."""
    end, distances = case.support.high if miss.upper else case.support.low, np.exp(LOG_DISTANCES)
    if math.isinf(end):
        return case.stated.layout.inside(miss.x + math.copysign(case.stated.bulk.width, end) * distances)
    return case.stated.layout.inside(end + (miss.x - end) / (1 + distances))


def _has_a_floor(case: Case, miss: Miss) -> bool:
    """Whether the tail levels off toward the end of the support, at about the size of the miss.

    That is what becomes of a tail that is 1 minus a series which stops early.
    """
    precision, end = case.precision, case.support.high if miss.upper else case.support.low
    if math.isinf(end):  # These points can still be squared.
        x = math.copysign(1, end) * precision.largest ** np.array([0.2, 0.4])
    else:
        x = end + (case.stated.bulk.centre - end) * precision.eps * np.array([1024, 16])
    near, far = miss.probabilities(case.stated.layout.tail_values(miss.method, x, "tail"))
    is_level = abs(near - far) < LEVEL_CHANGE * far
    # A floor that is far larger than the miss has no part in it, unless the disputed value lies on it.
    is_relevant = far < 2 * abs(miss.own - miss.other) or abs(miss.own - far) < LEVEL_CHANGE * far
    return bool(is_level and is_relevant and miss.is_explained_by(-far))


def _is_a_staircase(case: Case, miss: Miss) -> bool:
    """Whether a continuous law's tail stays the same from x on, and then jumps by enough to explain the miss.

    That is what becomes of a tail that is computed from a rounded number, or by a search that stops early.
    """
    sign = 1 if (miss.other > miss.own) != miss.upper else -1

    def tail(y: float) -> float:
        """The tail at sign * y, which moves toward the other method's answer as y rises."""
        values = case.stated.layout.tail_values(miss.method, np.array([sign * y]), "tail")
        return float(miss.probabilities(values)[0])

    start, flat_until = tail(sign * miss.x), sign * miss.x + DRAW_ULPS * float(case.precision.ulp(miss.x))
    if tail(flat_until) != start:  # The method may be steep, but it is not flat.
        return False
    step = first_float(lambda y: y > flat_until and tail(y) != start, flat_until)
    return math.isfinite(step) and miss.is_explained_by(tail(step) - start)


def ignored_parameter(case: Case, method: str, other: str) -> str | None:
    """A parameter that can move without any change in `method`, although the values of `other` change."""
    space = case.subject.space
    for name, value in case.params.items():
        if np.ndim(value) or space.is_whole(name):
            continue
        for factor in PARAMETER_FACTORS:
            with contextlib.suppress(Invalid, NoVerdict):
                moved = Case.of(case.trial, case.subject, case.params | {name: value * factor})
                if (
                    _change(case, moved, method) == 0
                    and _change(case, moved, other) > case.precision.sqrt_eps
                ):
                    return name
    return None


def _change(case: Case, moved: Case, method: str) -> float:
    """How far a method moves in the body of the law, relative to its largest value. NaN if it has none."""
    x = np.concatenate([points.x for points in in_the_body(case, method) if points] or [np.zeros(0)])
    if not len(x):
        return math.nan
    before, after = (each.values(method, x, refusable=True).got for each in (case, moved))
    return float(np.max(np.abs(after - before)) / np.max(np.abs(before)))
