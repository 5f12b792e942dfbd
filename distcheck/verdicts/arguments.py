"""Chooses the arguments of each kind of method: points, levels of a quantile, or orders of a moment.

All checks take their arguments from here, and so share the answers. Points in the body of a law and points in
its tails form separate groups, each for one call. A case that is examined briefly gets only a few points. One
that is examined thoroughly also gets points around each switch: a number in the implementation's source code,
at which it may change its algorithm.
"""

import functools
import math
import random
from collections.abc import Sequence

import numpy as np

from distcheck.laws.law import FARTHEST_COUNT, Points
from distcheck.model.methods import METHODS, ORDERS, QUANTILES
from distcheck.model.precision import Array
from distcheck.search import switches
from distcheck.verdicts.case import Case

LEVELS = (0.5, 0.25, 0.9, 0.01, 0.999, 1e-5, 1e-7, 1 - 1e-9, 1e-12, 1e-20, 1e-35, 1e-120, 1e-300)
"""The probabilities at which a quantile function is called, from the centre outwards."""
HIGHER_ORDERS = (5, 6, 9, 12)
MOST_DIGITS_OF_A_COUNT = 8
REMOTE_POWERS = (0.4, 0.6)
"""A dtype's largest number to these powers has a cube that overflows, and a square that does."""


def arguments(case: Case, method: str) -> Sequence[Points | None]:
    """One group of points for each call. A statistic is called once, with none."""
    role = METHODS[method].role
    if role == "statistic":
        return [None]
    if role == "moment":
        # A library may take the first four from its other statistics, and have a formula only beyond.
        implementation = case.subject.implementation
        if implementation.declared and not case.brief and case.region == "ordinary":
            return _orders(HIGHER_ORDERS)
        return _orders(HIGHER_ORDERS[:1] if implementation.title else ())
    takes_levels = role == "quantile"
    choose = levels if takes_levels else _points
    key = takes_levels, case.trial.effort, case.trial.overtime
    groups = case.remembered(key, lambda: _as_calls(case, choose(case)))
    if role == "density" and case.discrete and not (case.reference or case.event):
        return [*groups, *_as_calls(case, [_huge_counts(case)])]
    if role == "tail" and case.discrete and method in case.subject.implementation.generic:
        return _as_calls(case, [_within_reach_of_a_sum(case, points) for points in groups])
    return groups


def _within_reach_of_a_sum(case: Case, points: Points) -> Points:
    """A generic tail adds a term for each count, so one far count would stall the call for the others too."""
    bulk = case.law.bulk
    near = np.abs(points.x - bulk.centre) < FARTHEST_COUNT * bulk.width
    return Points(points.x[near], points.region, points.depth[near])


def _huge_counts(case: Case) -> Points:
    """Counts at which log-gammas have lost their digits, so that a mass may come out above 1.

    A mass may take a step for each count, so they are tried only in a dtype that loses its digits early.
    """
    x = np.floor(10 ** np.arange(MOST_DIGITS_OF_A_COUNT, case.precision.digits - 1, -0.25))
    x = x[(x > case.support.low) & (x < case.support.high)]
    return Points(x, "tail", np.full(len(x), math.inf))


@functools.cache
def _orders(higher: tuple[int, ...]) -> list[Points]:
    """The first four orders and some higher ones, which a method may refuse."""
    return [Points(np.array([order]), "ordinary", np.zeros(1), order in higher) for order in ORDERS + higher]


def _as_calls(case: Case, groups: Sequence[Points]) -> list[Points]:
    """Drop the empty groups. At extreme parameters all points are in one region, so join the groups."""
    filled = [points for points in groups if len(points.x)]
    if case.region != "extreme" or not filled:
        return filled
    x = np.concatenate([points.x for points in filled])
    depth = np.concatenate([points.depth for points in filled])
    return [Points(x, "extreme", depth)]


def _points(case: Case) -> list[Points]:
    if case.trial.thorough and not case.event:
        return [*case.points, *_points_at_switches(case), _remote(case)]
    return list(case.points)


def _remote(case: Case) -> Points:
    """Points of a continuous law whose squares or cubes leave the dtype, however little mass is there."""
    precision, support, x = case.precision, case.support, np.zeros(0)
    if not case.discrete:
        ends = math.log10(precision.tiny), math.log10(precision.largest)
        sizes = [10.0 ** round(end * power) for end in ends for power in REMOTE_POWERS]
        x = precision.snapped([*sizes, *np.negative(sizes)])
        x = x[(x > support.low) & (x < support.high) & ((np.abs(x) > 1) | (support.low == 0))]
    return Points(x, "tail", np.full(len(x), math.inf))


def _points_at_switches(case: Case) -> tuple[Points, Points]:
    """Both sides of each number in the target's source, as a point and as widths from the centre."""
    bulk, numbers = case.law.bulk, switches.likeliest(map(abs, case.subject.numbers))
    sides = np.array(
        [side for number in numbers for side in switches.around(number, case.discrete)], dtype=float
    )
    x = np.concatenate([sides, -sides, bulk.centre + bulk.width * sides, bulk.centre - bulk.width * sides])
    x = np.unique(case.precision.snapped(np.floor(x) if case.discrete else x))
    x = x[(x > case.support.low) & (x < case.support.high)]
    if case.discrete:  # A cdf may be a sum of that many terms.
        x = x[np.abs(x - bulk.centre) < FARTHEST_COUNT * bulk.width]
    return case.law.sorted_by_depth(x)


def _varied_levels(case: Case) -> tuple[float, float]:
    """One level in each half of the law, which differs from case to case.

    An approximation may change its branch between the fixed levels.
    """
    rng = random.Random(case.steady_seed("accuracy.quantiles"))
    low, high = (float(f"{0.5 * 10 ** rng.uniform(-2, 0):.2g}") for _ in range(2))
    return low, 1 - high


def _levels_at_switches(case: Case) -> list[float]:
    """Both sides of each number in the target's source, as a level of either tail."""
    numbers = switches.likeliest(number for number in case.subject.numbers if 0 < number < 1)
    return [level for number in numbers for side in switches.around(number) for level in (side, 1 - side)]


def levels(case: Case) -> list[Points]:
    """The levels at which to call a quantile function: those in the body, and those in the tails."""
    varied = _varied_levels(case)
    wanted = [*varied] if case.brief else [*LEVELS, *varied]
    if case.trial.thorough:
        wanted += _levels_at_switches(case)
    q = case.precision.snapped(wanted)
    q = q[(q > case.precision.tiny) & (q < 1)]
    depth = -np.log(np.minimum(q, 1 - q))
    body = depth < -math.log(case.precision.sqrt_eps)
    return [Points(q[body], "ordinary", depth[body]), Points(q[~body], "tail", depth[~body])]


def in_the_body(case: Case, method: str) -> list[Points | None]:
    """A method's usual arguments, without those in the tails."""
    return [points for points in arguments(case, method) if not points or points.region == "ordinary"]


def among_methods(case: Case, method: str) -> Sequence[Points | None]:
    """Where to compare a method with the others. With a reference, the accuracy checks cover the tails."""
    return in_the_body(case, method) if case.reference else arguments(case, method)


def mixed_points(case: Case, method: str) -> tuple[Array, Array]:
    """Two sets of points for the checks that mix different points in one array.

    The first has up to four interior points, out of order. The second has points at which code usually takes
    another branch, such as the ends of the support and points beyond them.
    """
    if method in QUANTILES:
        return case.precision.snapped([0.9, 0.25, 0.5, 0.01]), np.array([1.0, 0.0])
    if case.subject.is_joint:
        return case.points[0].x[:4], case.points[0].x[:0]
    if case.subject.is_vector:
        bulk, outside = case.points[0].x[:4], case.exact.reference.spec().outside()[:2]
        return bulk.reshape(-1, *case.event), case.precision.snapped(outside).reshape(-1, *case.event)
    # The central points are the first few of the exact law, or the middle third of the stated law's grid.
    x = np.sort(case.points[0].x[:8] if case.reference else np.array_split(case.stated.layout.grid, 3)[1])
    low, high = case.support.low, case.support.high
    others = dict.fromkeys([low - 2, high, low, high + 2, *np.ceil(x[-1:]).clip(low, high)])
    inner = x[[-1, 0, len(x) // 2, len(x) // 4]] if len(x) else x
    # An infinite count would turn the others into floats.
    return inner, case.precision.snapped([x for x in others if math.isfinite(x) or not case.discrete])
