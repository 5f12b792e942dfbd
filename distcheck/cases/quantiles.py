"""Quantiles, judged through a cdf so that no inverse is needed."""

import functools
import math
from collections.abc import Iterator

import numpy as np

from distcheck.cases import mixups, plots
from distcheck.cases.case import Case, Reading
from distcheck.cases.fault import Details, Fault
from distcheck.cases.misses import EXCUSED
from distcheck.cases.values import Points
from distcheck.evidence.numbers import Verdict
from distcheck.evidence.precision import INPUT_ULPS, Array
from distcheck.model.words import apart

LEVELS = (0.5, 0.25, 0.9, 0.01, 0.999, 1e-5, 1e-7, 1 - 1e-9, 1e-12, 1e-20, 1e-35, 1e-120, 1e-300)


def levels(case: Case) -> list[Points]:
    """Fixed levels, and a few that vary from case to case, since approximations change branch in between."""
    exponents = np.random.default_rng(case.trial.steady_seed).uniform(-2, 0, 2)
    varied = [float(f"{level:.2g}") for level in 0.5 * 10**exponents]
    q = case.precision.snapped([*LEVELS, varied[0], 1 - varied[1]])
    q = q[(q > case.precision.tiny) & (q < 1)]
    depth = -np.log(np.minimum(q, 1 - q))
    body = depth < -math.log(case.precision.imprecise)
    return [Points(q[body], "ordinary", depth[body]), Points(q[~body], "tail", depth[~body])]


def bracket(case: Case, x: float, tolerance: float) -> Array:
    """Two points, between whose cdfs the level lies if x is its quantile to within a relative `tolerance`."""
    precision = case.precision
    x = float(np.clip(x, -precision.largest, precision.largest))
    reach = INPUT_ULPS * float(precision.ulp(x)) + precision.tiny
    if case.discrete:
        ends = [math.ceil(x) - 1.0 - math.floor(reach), x + math.floor(reach)]
    else:
        ends = [x - reach - tolerance * abs(x), x + reach + tolerance * abs(x)]
    return np.array([end if abs(end) < precision.largest else math.copysign(math.inf, end) for end in ends])


def _verdict(case: Case, x: float, q: float, upper: bool, whole: bool) -> Verdict | None:
    precision, small, side = case.precision, min(q, 1 - q), int(upper == (q <= 0.5))

    def holds(tolerance: float, rounded: bool) -> bool:
        ends = bracket(case, x, tolerance)
        tail = case.oracle.reference.tails(ends)[side]
        swing = case.oracle.swing(lambda reference: reference.tails(ends)[side]) if rounded else 0
        slack = small * tolerance + INPUT_ULPS * precision.ulp(q)
        return not (np.min(tail - swing) > small + slack or np.max(tail + swing) < small - slack)

    if math.isnan(x):
        return "nan"
    if whole and case.discrete and math.isfinite(x) and x != math.floor(x):
        return "wrong"
    if holds(precision.imprecise, rounded=False) or holds(precision.imprecise, rounded=True):
        return None
    return "imprecise" if holds(precision.wrong, rounded=True) else "wrong"


def _allowed(case: Case, got: float, exact: float) -> tuple[float, float]:
    """What lies nearer to the exact quantile than half of the observed miss."""
    if math.isinf(exact):
        return (case.precision.largest, math.inf) if exact > 0 else (-math.inf, -case.precision.largest)
    reach = abs(got / 2 - exact / 2) if math.isfinite(got) else max(abs(exact), case.oracle.bulk.width)
    return max(exact - reach, -case.precision.largest), min(exact + reach, case.precision.largest)


def _details(case: Case, reading: Reading, q: Array, index: int, upper: bool) -> Details:
    got, method = np.atleast_1d(reading.got), reading.call.method
    exact = case.oracle.quantile(q[index], upper)
    seen, right = apart(got[index], exact)
    x = q[index] if reading.got.ndim else None
    curves = {"exact": [case.oracle.quantile(level, upper) for level in q], "observed": got}
    return Details(
        f"{case.label(method, x)} is {seen} {case.where}, but the exact value is {right}.",
        case.claim(reading, (index,) if reading.got.ndim else (), *_allowed(case, got[index], exact)),
        x=x,
        got=got[index],
        expected=exact,
        plot=plots.comparison(f"{method} {case.where}", "probability", method, q, curves),
        mix_up=mixups.of_points(case, reading)
        if x is not None and q[0] == 0.5 and case.region == "ordinary"
        else None,
    )


def _digits_error(case: Case, x: float, tail: float, miss: float) -> float:
    """The relative error of a right quantile: in its probability or in itself, whichever is less."""
    if miss > 100 * case.precision.eps:
        miss = min(miss, miss * tail / abs(x * case.oracle.reference.at("pdf", [x])[0]))
    return miss if miss <= case.precision.imprecise else EXCUSED


def compare(case: Case, method: str, points: Points) -> Iterator[Fault]:
    """Faults of `ppf`, `isf` or `median`, the last at the one level 1/2."""
    precision, upper, q = case.precision, method == "isf", points.x
    reading = case.statistic(method) if method == "median" else case.values(method, q, points.region)
    errors, seen = np.full(len(q), EXCUSED), set()
    for index in np.flatnonzero(reading.answered).tolist():
        x, level = float(reading.got.flat[index]), float(q[index])
        small = min(level, 1 - level)
        tail = float(case.oracle.reference.tails([x])[int(upper == (level <= 0.5)), 0])
        if math.isnan(tail) and not math.isnan(x):
            case.trial.unanswered += 1
            continue
        case.trial.points += case.oracle.is_resolved
        miss = abs(tail - small) / small
        close = miss <= precision.imprecise and not case.discrete
        kind = None if close else _verdict(case, x, level, upper, whole=method != "median")
        errors[index] = miss if kind else 0 if case.discrete else _digits_error(case, x, small, miss)
        slight = abs(tail - small) < precision.imprecise or (precision.is_remote(x) and 0 < tail < 1)
        region = "tail" if slight and not case.discrete else points.region
        if kind and (kind, region) not in seen:
            seen.add((kind, region))
            yield case.fault(
                method, kind, functools.partial(_details, case, reading, q, index, upper), miss, region
            )
    plots.note_digits(case, method, errors, points.depth, points.region)


def _is_end(case: Case, got: float, top: bool) -> bool:
    precision, end = case.precision, case.support.high if top else case.support.low
    if math.isinf(precision.snap(end)):
        return got == precision.snap(end)
    reach = 2 * INPUT_ULPS * float(precision.ulp(end))
    if not case.discrete:
        return abs(got - end) <= reach + precision.wrong * case.oracle.bulk.width
    # Libraries give the least count or the one below, and take no notice of outcomes that lack mass.
    return got >= end - math.floor(reach) if top else got <= end + math.floor(reach)


def compare_ends(case: Case, method: str) -> Iterator[Fault]:
    """Faults of a quantile function at 0 and 1, which give the ends of the support."""
    q, upper, support = np.array([0.0, 1.0]), method == "isf", case.support
    reading = case.values(method, q)
    for index in np.flatnonzero(reading.answered & case.oracle.is_resolved).tolist():
        got, top = float(reading.got[index]), bool(q[index]) != upper
        case.trial.points += 1
        if not _is_end(case, got, top):
            beyond = case.oracle.reference.tails([got])[int(top), 0]
            slight = support.low <= got <= support.high and not beyond > case.precision.imprecise
            details = functools.partial(_details, case, reading, q, index, upper)
            kind: Verdict = "nan" if math.isnan(got) else "wrong"
            yield case.fault(method, kind, details, region="tail" if slight else "ordinary")
