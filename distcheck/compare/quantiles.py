"""Quantiles, judged through a cdf so that no inverse is needed."""

import functools
import math
import random
from collections.abc import Iterator

import numpy as np

from distcheck.calling.instance import Reading
from distcheck.compare.case import Case
from distcheck.compare.values import NO_REFERENCE, rules_out
from distcheck.diagnose import mixups, plots
from distcheck.evidence.numbers import Verdict, nearness
from distcheck.evidence.precision import INPUT_ULPS, Array
from distcheck.expected.interface import Points
from distcheck.model.calls import Call
from distcheck.model.ledger import Accuracy, Details, Evidence, Judged, Unjudged
from distcheck.model.methods import METHODS, QUANTILES
from distcheck.model.words import apart
from distcheck.results import Region
from distcheck.search import switches

LEVELS = (0.5, 0.25, 0.9, 0.01, 0.999, 1e-5, 1e-7, 1 - 1e-9, 1e-12, 1e-20, 1e-35, 1e-120, 1e-300)


def _varied(seed: int) -> tuple[float, float]:
    """A level in each half, from case to case, since approximations change branch between the fixed ones."""
    rng = random.Random(seed)
    low, high = (float(f"{0.5 * 10 ** rng.uniform(-2, 0):.2g}") for _ in range(2))
    return low, 1 - high


def _at_switches(case: Case) -> list[float]:
    """Both sides of each number in the target's source, as a level of either tail."""
    numbers = switches.likeliest(number for number in case.subject.numbers if 0 < number < 1)
    return [level for number in numbers for side in switches.around(number) for level in (side, 1 - side)]


def levels(case: Case) -> list[Points]:
    """In the body of the law, and in its tails."""
    varied = _varied(case.trial.steady_seed)
    wanted = (
        varied if case.brief else [*LEVELS, *varied, *(_at_switches(case) if case.trial.thorough else ())]
    )
    q = case.precision.snapped(wanted)
    q = q[(q > case.precision.tiny) & (q < 1)]
    depth = -np.log(np.minimum(q, 1 - q))
    body = depth < -math.log(case.precision.imprecise)
    return [Points(q[body], "ordinary", depth[body]), Points(q[~body], "tail", depth[~body])]


def planned(case: Case) -> Iterator[Call]:
    q = levels(case)[0].x
    for method in case.offered(*QUANTILES):
        yield from case.planned(method, q)


def rounds_down(case: Case, method: str, q: float) -> bool:
    """Whether the implementation states that it gives the count below the usual one, at this level."""
    rounding, below = case.subject.implementation.quantiles, 1 - q if METHODS[method].upper else q
    return method in QUANTILES and (rounding == "down" or (rounding == "outward" and below < 0.5))


def bracket(case: Case, x: float, tolerance: float, down: bool = False) -> Array:
    """Two points, between whose cdfs the level lies if x is its quantile to within a relative `tolerance`."""
    precision = case.precision
    x = min(max(x, -precision.largest), precision.largest)
    reach = INPUT_ULPS * float(precision.ulp(x)) + precision.tiny
    if case.discrete:
        ends = [math.ceil(x) - 1.0 - math.floor(reach), x + math.floor(reach)]
        if down:  # there is no count below the least
            ends = [ends[0] + (x != case.support.low), ends[1] + 1]
    else:
        ends = [x - reach - tolerance * abs(x), x + reach + tolerance * abs(x)]
    return np.array([end if abs(end) < precision.largest else math.copysign(math.inf, end) for end in ends])


def _verdict(case: Case, method: str, x: float, q: float) -> Verdict | None:
    precision, small = case.subject.precision_of(method), min(q, 1 - q)
    side = int(METHODS[method].upper == (q <= 0.5))

    def holds(tolerance: float, rounded: bool) -> bool:
        ends = bracket(case, x, tolerance, rounds_down(case, method, q))
        tail = case.exact.reference.tails(ends)[side]
        swing = case.exact.swing(lambda reference: reference.tails(ends)[side]) if rounded else 0
        slack = small * tolerance + INPUT_ULPS * precision.ulp(q)
        return not ((tail - swing).min() > small + slack or (tail + swing).max() < small - slack)

    if math.isnan(x):
        return "nan"
    if method != "median" and case.discrete and math.isfinite(x) and x != math.floor(x):
        return "wrong"
    if holds(precision.tolerated, rounded=False) or holds(precision.tolerated, rounded=True):
        return None
    return "imprecise" if holds(precision.wrong, rounded=True) else "wrong"


def _allowed(case: Case, got: float, exact: float) -> tuple[float, float]:
    """What lies nearer to the exact quantile than half of the observed miss."""
    if math.isinf(exact):
        return (case.precision.largest, math.inf) if exact > 0 else (-math.inf, -case.precision.largest)
    reach = abs(got / 2 - exact / 2) if math.isfinite(got) else max(abs(exact), case.exact.bulk.width)
    return max(exact - reach, -case.precision.largest), min(exact + reach, case.precision.largest)


def _exact(case: Case, method: str, q: float) -> float:
    upper = METHODS[method].upper
    usual = case.exact.quantile(q, upper)
    passes = rounds_down(case, method, q) and case.exact.reference.tails([usual])[int(upper), 0] != q
    return max(usual - 1, case.support.low) if passes else usual


def _details(case: Case, reading: Reading, q: Array, index: int) -> Details:
    got, method = np.atleast_1d(reading.got), reading.call.method
    exact = _exact(case, method, q[index])
    seen, right = apart(got[index], exact)
    x = q[index] if reading.got.ndim else None
    curves = {"exact": [_exact(case, method, level) for level in q], "observed": got}
    return Details(
        f"{case.label(method, x)} is {seen} {case.where}, but the exact value is {right}.",
        case.claim(reading, (index,) if reading.got.ndim else (), *_allowed(case, got[index], exact)),
        x=x,
        got=got[index],
        expected=exact,
        plot=plots.comparison(f"{method} {case.where}", "probability", method, q, curves),
        mix_up=mixups.of_points(case.exact, reading)
        if x is not None and q[0] == 0.5 and case.region == "ordinary"
        else None,
    )


def _digits_error(case: Case, x: float, tail: float, miss: float) -> float:
    """The relative error of a right quantile: in its probability or in itself, whichever is less."""
    if miss > 100 * case.precision.eps:
        miss = min(miss, miss * tail / abs(x * case.exact.reference.at("pdf", [x])[0]))
    return miss if miss <= case.precision.imprecise else math.nan


def _region(case: Case, method: str, x: float, q: float, of_level: Region) -> Region:
    """An impossible quantile, or one whose probability is grossly off, is an error at any level."""
    precision, support, small = case.precision, case.support, min(q, 1 - q)
    margin = precision.imprecise * case.exact.bulk.width + 2 * INPUT_ULPS * precision.ulp(np.nan_to_num(x))
    if math.isnan(x) or precision.is_marginal(q):
        return of_level
    if x < support.low - margin or x > support.high + margin:
        return "ordinary"
    around = bracket(case, x, 0, rounds_down(case, method, q))
    ends = case.exact.reference.tails(around)[int(METHODS[method].upper == (q <= 0.5))]
    gap = max(ends.min() - small, small - ends.max())
    if not case.discrete and (gap < precision.imprecise or (precision.is_remote(x) and 0 < ends.min() < 1)):
        return "tail"
    return "ordinary" if gap > precision.gross else of_level


def compare(case: Case, method: str, points: Points) -> Iterator[Evidence]:
    """`ppf`, `isf` or `median`, the last at the one level 1/2."""
    precision, upper, q = case.subject.precision_of(method), METHODS[method].upper, points.x
    reading = (
        case.statistic(method) if method == "median" else case.values(method, q, points.region, thin=True)
    )
    errors, judged = np.full(len(q), math.nan), 0
    found: dict[tuple[Verdict, Region], list[int]] = {}
    for index in np.flatnonzero(reading.answered).tolist():
        x, level = float(reading.got.flat[index]), float(q[index])
        small = min(level, 1 - level)
        tail = float(case.exact.reference.tails([x])[int(upper == (level <= 0.5)), 0])
        if math.isnan(tail) and not math.isnan(x):
            yield Unjudged(method, "inconclusive", NO_REFERENCE, 1, points.region)
            continue
        judged += case.exact.is_resolved
        miss = math.inf if math.isnan(x) else abs(tail - small) / small
        close = miss <= precision.imprecise and not case.discrete
        kind = None if close else _verdict(case, method, x, level)
        errors[index] = miss if kind else 0 if case.discrete else _digits_error(case, x, small, miss)
        if kind:
            found.setdefault((kind, _region(case, method, x, level, points.region)), []).append(index)
    score = nearness(np.fmax.reduce(errors, initial=0), precision)
    yield Judged(
        method, judged, (), points.region, rules_out(precision), Accuracy(errors, points.depth), score
    )
    for (kind, region), indices in found.items():
        details = functools.partial(_details, case, reading, q, indices[0])
        yield case.fault(method, kind, details, errors[indices[0]], region, len(indices))


def _is_end(case: Case, got: float, top: bool) -> bool:
    precision, end = case.precision, case.support.high if top else case.support.low
    if math.isinf(precision.snap(end)):
        return got == precision.snap(end)
    reach = 2 * INPUT_ULPS * float(precision.ulp(end))
    if not case.discrete:
        return abs(got - end) <= reach + precision.wrong * case.exact.bulk.width
    # Libraries give the least count or the one below, and take no notice of outcomes that lack mass.
    return got >= end - math.floor(reach) if top else got <= end + math.floor(reach)


def compare_ends(case: Case, method: str) -> Iterator[Evidence]:
    """A quantile function at 0 and 1, which give the ends of the support."""
    q, upper, support = np.array([0.0, 1.0]), METHODS[method].upper, case.support
    reading = case.values(method, q)
    for index in np.flatnonzero(reading.answered & case.exact.is_resolved).tolist():
        got, top = float(reading.got[index]), bool(q[index]) != upper
        yield Judged(method)
        if not _is_end(case, got, top):
            beyond = case.exact.reference.tails([got])[int(top), 0]
            slight = support.low <= got <= support.high and not beyond > case.precision.imprecise
            details = functools.partial(_details, case, reading, q, index)
            kind: Verdict = "nan" if math.isnan(got) else "wrong"
            yield case.fault(method, kind, details, region="tail" if slight else "ordinary")
