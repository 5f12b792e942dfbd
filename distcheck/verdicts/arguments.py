"""Where each kind of method is called. All checks take their points from here, and so share the answers."""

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


def arguments(case: Case, method: str) -> Sequence[Points | None]:
    """One group of points for each call. A statistic is called once, with none."""
    role = METHODS[method].role
    if role == "statistic":
        return [None]
    if role == "moment":
        # A library may take the first four from its other statistics, and have a formula only beyond.
        return _orders(bool(case.subject.implementation.title) and not case.reference)
    key = role == "quantile", case.trial.effort
    return case.remembered(key, lambda: _filled(case, levels(case) if key[0] else _points(case)))


@functools.cache
def _orders(beyond: bool) -> list[Points]:
    return [
        Points(np.array([order]), "ordinary", np.zeros(1)) for order in (*ORDERS, 5)[: len(ORDERS) + beyond]
    ]


def _filled(case: Case, groups: Sequence[Points]) -> list[Points]:
    """At extreme parameters every point is in the same region, so one call does for all."""
    filled = [points for points in groups if len(points.x)]
    if case.region != "extreme" or not filled:
        return filled
    x, depth = (np.concatenate(parts) for parts in zip(*((p.x, p.depth) for p in filled), strict=True))
    return [Points(x, "extreme", depth)]


def _points(case: Case) -> list[Points]:
    thorough = case.trial.thorough and not case.event
    return [*case.points, *([*_points_at_switches(case), _remote(case)] if thorough else [])]


def _remote(case: Case) -> Points:
    """Points of a continuous law whose squares or cubes leave the dtype, however little mass is there."""
    precision, support, x = case.precision, case.support, np.zeros(0)
    if not case.discrete:
        ends = math.log10(precision.tiny), math.log10(precision.largest)
        sizes = [10.0 ** round(end * power) for end in ends for power in (0.4, 0.6)]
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
    """A level in each half, from case to case, since approximations change branch between the fixed ones."""
    rng = random.Random(case.steady_seed("accuracy.quantiles"))
    low, high = (float(f"{0.5 * 10 ** rng.uniform(-2, 0):.2g}") for _ in range(2))
    return low, 1 - high


def _levels_at_switches(case: Case) -> list[float]:
    """Both sides of each number in the target's source, as a level of either tail."""
    numbers = switches.likeliest(number for number in case.subject.numbers if 0 < number < 1)
    return [level for number in numbers for side in switches.around(number) for level in (side, 1 - side)]


def levels(case: Case) -> list[Points]:
    """Those in the body of the law, and those in its tails."""
    varied = _varied_levels(case)
    wanted = (
        varied
        if case.brief
        else [*LEVELS, *varied, *(_levels_at_switches(case) if case.trial.thorough else ())]
    )
    q = case.precision.snapped(wanted)
    q = q[(q > case.precision.tiny) & (q < 1)]
    depth = -np.log(np.minimum(q, 1 - q))
    body = depth < -math.log(case.precision.sqrt_eps)
    return [Points(q[body], "ordinary", depth[body]), Points(q[~body], "tail", depth[~body])]


def in_the_body(case: Case, method: str) -> list[Points | None]:
    return [points for points in arguments(case, method) if not points or points.region == "ordinary"]


def among_methods(case: Case, method: str) -> Sequence[Points | None]:
    """Where to compare a method with the others. With a reference, the accuracy checks cover the tails."""
    return in_the_body(case, method) if case.reference else arguments(case, method)


def mixed_points(case: Case, method: str) -> tuple[Array, Array]:
    """Up to four interior points, out of order; and points that take other branches, such as the edges."""
    if method in QUANTILES:
        return case.precision.snapped([0.9, 0.25, 0.5, 0.01]), np.array([1.0, 0.0])
    if case.subject.is_joint:
        return case.points[0].x[:4], case.points[0].x[:0]
    if case.subject.is_vector:
        bulk, outside = case.points[0].x[:4], case.exact.reference.spec().outside()[:2]
        return bulk.reshape(-1, *case.event), case.precision.snapped(outside).reshape(-1, *case.event)
    x = np.sort(case.points[0].x[:8] if case.reference else np.array_split(case.stated.layout.grid, 3)[1])
    low, high = case.support.low, case.support.high
    others = dict.fromkeys([low - 2, high, low, high + 2, *np.ceil(x[-1:]).clip(low, high)])
    inner = x[[-1, 0, len(x) // 2, len(x) // 4]] if len(x) else x
    # An infinite count would turn the others into floats.
    return inner, case.precision.snapped([x for x in others if math.isfinite(x) or not case.discrete])
