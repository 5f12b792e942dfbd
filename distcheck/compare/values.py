"""Densities and tails against the reference."""

import functools
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from distcheck.calling.instance import Reading
from distcheck.compare.case import Case
from distcheck.compare.deviations import Deviation, deviations
from distcheck.diagnose import mixups, plots
from distcheck.evidence.precision import INPUT_ULPS, Array, Precision
from distcheck.expected.exact import FARTHEST_COUNT
from distcheck.expected.interface import Points
from distcheck.model.calls import Call
from distcheck.model.ledger import Accuracy, Details, Evidence, Judged, Unjudged
from distcheck.model.methods import DENSITIES, METHODS, TAILS
from distcheck.model.words import apart, short
from distcheck.search import switches

NO_REFERENCE = "the reference could not answer"


@functools.cache
def rules_out(precision: Precision) -> str:
    return f"any relative error above {short(precision.wrong, 1)} at the ordinary values tried"


def merged(case: Case, groups: list[Points]) -> list[Points]:
    """At extreme parameters every point is in the same region, so one call does for all."""
    filled = [points for points in groups if len(points.x)]
    if case.region != "extreme" or not filled:
        return filled
    return [
        Points(np.concatenate([p.x for p in filled]), "extreme", np.concatenate([p.depth for p in filled]))
    ]


def _remote(case: Case) -> Points:
    """Points of a continuous law whose squares or cubes leave the dtype, however little mass is there."""
    precision, x = case.precision, np.zeros(0)
    if case.exact.univariate and not case.discrete:
        sizes = [
            10.0 ** round(math.log10(end) * power)
            for end in (precision.tiny, precision.largest)
            for power in (0.4, 0.6)
        ]
        x = precision.snapped([*sizes, *np.negative(sizes)])
        x = x[(x > case.support.low) & (x < case.support.high) & ((np.abs(x) > 1) | (case.support.low == 0))]
    return Points(x, "tail", np.full(len(x), math.inf))


def _at_switches(case: Case) -> tuple[Points, ...]:
    """Both sides of each number in the target's source, as a point and as widths from the centre."""
    if not case.exact.univariate:
        return ()
    bulk, numbers = case.exact.bulk, switches.likeliest(map(abs, case.subject.numbers))
    sides = np.array(
        [side for number in numbers for side in switches.around(number, case.discrete)], dtype=float
    )
    x = np.concatenate([sides, -sides, bulk.centre + bulk.width * sides, bulk.centre - bulk.width * sides])
    x = np.unique(case.precision.snapped(np.floor(x) if case.discrete else x))
    x = x[(x > case.support.low) & (x < case.support.high)]
    if case.discrete:  # a cdf may be a sum of that many terms
        x = x[np.abs(x - bulk.centre) < FARTHEST_COUNT * bulk.width]
    return case.exact.sorted_by_depth(x)


def groups(case: Case) -> list[Points]:
    """The points at which to compare, one group to a call."""
    more = [*_at_switches(case), _remote(case)] if case.trial.thorough else []
    return merged(case, [*case.points, *more])


def planned(case: Case) -> Iterator[Call]:
    for points in groups(case):
        for method in case.offered(*DENSITIES, *TAILS):
            yield from case.planned(method, points.x)


def _edges(case: Case, method: str, x: Array) -> list[int]:
    """Which points are on the edge of a continuous density's support."""
    if method not in DENSITIES or case.discrete or x.ndim > 1:
        return []
    ends = case.precision.snap(case.support.low), case.precision.snap(case.support.high)
    return [index for index, point in enumerate(x.tolist()) if point in ends]


def _on_edge(case: Case, method: str, x: float, got: float, exact: float) -> float:
    """What to hold a density to on an edge, where it may be its limit or 0."""
    nothing = -math.inf if METHODS[method].log else 0.0
    if got == nothing:
        return nothing
    if exact != nothing or x == 0:
        return exact
    # An edge that is a sum of inputs lies between floats, and this point may be just outside it.
    reach = INPUT_ULPS * case.precision.ulp(x)
    inner = float(case.exact.reference.at(method, [x - reach, x + reach]).max())
    return got if nothing < got <= inner else inner if math.isfinite(got) else exact


def _details(
    case: Case, reading: Reading, kept: Array, exact: Array, points: Points, deviation: Deviation
) -> Details:
    method, x, got = reading.call.method, points.x, reading.got[kept]
    seen, right = apart(got[deviation.index], exact[deviation.index])
    label, curves = case.label(method), {"exact": exact, "observed": got}
    axis, values = ("x", x) if x.ndim == 1 else ("point", np.arange(len(x)))
    explicable = (
        deviation.kind == "wrong"
        and case.within(points.region) == "ordinary"
        and not points.refusable
        and case.reference
    )
    claim = case.claim(reading, (int(kept[deviation.index]),), deviation.low, deviation.high)
    name, count = case.label(method, x[deviation.index]), claim.calls["got"].count
    message = f"{name} is {seen} {case.where}, but the exact value is {right}."
    return Details(
        message
        + (f" It takes a call on these {count} points, and not on the one alone." if count > 1 else ""),
        claim,
        x=x[deviation.index],
        got=got[deviation.index],
        expected=exact[deviation.index],
        plot=plots.comparison(f"{label} {case.where}", axis, label, values, curves),
        mix_up=mixups.of_points(case.exact, reading) if explicable else None,
    )


def _regions(case: Case, method: str, points: Points, got: Array, exact: Array) -> Array:
    """The region of each point, which depends on what is wrong there."""
    precision, is_tail, log = case.precision, method in TAILS, METHODS[method].log
    unlikely = (points.depth > -math.log(precision.imprecise)) | (exact == (-math.inf if log else 0))
    got, exact = (np.exp(got), np.exp(exact)) if log else (got, exact)
    # A probability that is off by next to nothing is a matter of the tail, wherever it is.
    regions = np.where(
        (np.abs(got - exact) < precision.imprecise) & (is_tail | unlikely), "tail", points.region
    )
    if points.region != "tail":
        return regions
    # One that is impossible or grossly off is an error however far out it is.
    if is_tail or case.discrete:
        gross = np.abs(got - exact) > np.where(
            np.isinf(points.x).reshape(len(got), -1).any(axis=1), precision.wrong, precision.gross
        )
        gross |= (got < -precision.imprecise) | (got > 1 + precision.imprecise)
    else:  # a density is a probability over the width of the law, or of the support if that is all we know
        width = case.exact.bulk.width if case.reference and not case.event else 1.0
        mass, right = got * width, exact * width
        gross = (mass < -precision.imprecise) | (
            (right < precision.gross / 2) & (precision.gross < mass) & (mass < math.inf)
        )
    marginal = precision.is_marginal(points.x).reshape(len(got), -1).any(axis=1)
    return np.where(gross & ~marginal, "ordinary", regions)


def compare(case: Case, method: str, points: Points) -> Iterator[Evidence]:
    """One density or tail method at the points."""
    if not len(points.x):
        return
    reading = case.values(method, points.x, points.region, points.refusable, thin=True)
    exact = points.known(method) if points.known else case.exact.reference.at(method, points.x)
    kept = np.nonzero(reading.answered & (exact == exact))[0]
    if unanswered := int(np.count_nonzero(reading.answered)) - len(kept):
        yield Unjudged(method, "inconclusive", NO_REFERENCE, unanswered, points.region)
    if not len(kept):
        return
    if len(kept) < len(points.x):
        points = replace(points, x=points.x[kept], depth=points.depth[kept])
    x, got, exact, log = points.x, reading.got[kept], exact[kept], METHODS[method].log
    edges = [] if points.known else _edges(case, method, x)
    for index in edges:
        exact[index] = _on_edge(case, method, x[index], got[index], exact[index])

    def excuse(index: int) -> float:
        # On an exact edge, moving a shape off 1 would take the limit to 0 or infinity, and excuse anything.
        if points.known or (index in edges and (x[index] == 0 or not case.exact.conversion.params)):
            return 0.0
        return case.exact.excuse(method, x[index].tolist())

    regions = functools.partial(_regions, case, method, points, got, exact)
    precision = case.subject.precision_of(method)
    found = deviations(precision, got, exact, excuse, float(log), log and method in TAILS, regions)
    if points.known:
        yield Judged(method, found.judged, region=points.region)
    else:
        judged, accuracy = found.judged * case.exact.is_resolved, Accuracy(found.errors, points.depth)
        yield Judged(method, judged, (), points.region, rules_out(precision), accuracy, found.score)
    for each in found.worst:
        details = functools.partial(_details, case, reading, kept, exact, points, each)
        yield case.fault(method, each.kind, details, each.error, regions()[each.index].item(), each.values)
