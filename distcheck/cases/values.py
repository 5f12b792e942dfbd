"""Densities and tails against the reference."""

import functools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from distcheck.cases import mixups, plots
from distcheck.cases.case import Case, Reading
from distcheck.cases.fault import Details, Fault
from distcheck.cases.misses import Miss, misses
from distcheck.catalog.reference import DENSITIES, TAILS
from distcheck.evidence.precision import INPUT_ULPS, Array
from distcheck.model.words import apart
from distcheck.results import Region
from distcheck.search.grid import FOR_VALUES

FARTHEST_COUNT = 1e4


@dataclass(frozen=True)
class Points:
    x: Array
    region: Region
    depth: Array
    """Minus the log of the tail probability at each."""
    refusable: bool = False
    exact: Callable[[str], Array] | None = None
    """Stands in for the reference, at points that it is not asked about."""


def merged(case: Case, groups: list[Points]) -> list[Points]:
    """At extreme parameters every point is in the same region, so one call does for all."""
    filled = [points for points in groups if len(points.x)]
    if case.region != "extreme" or not filled:
        return filled
    return [
        Points(np.concatenate([p.x for p in filled]), "extreme", np.concatenate([p.depth for p in filled]))
    ]


def remote(case: Case) -> Points:
    """Points of a continuous law whose squares or cubes leave the dtype, however little mass is there."""
    precision, x = case.precision, np.zeros(0)
    if case.oracle.univariate and not case.discrete:
        sizes = [
            10.0 ** round(math.log10(end) * power)
            for end in (precision.tiny, precision.largest)
            for power in (0.4, 0.6)
        ]
        x = precision.snapped([*sizes, *np.negative(sizes)])
        x = x[(x > case.support.low) & (x < case.support.high) & ((np.abs(x) > 1) | (case.support.low == 0))]
    return Points(x, "tail", np.full(len(x), math.inf))


def placed(case: Case) -> list[Points]:
    """Points in the body of the law, from the centre out, and points in its tails."""
    oracle, precision = case.oracle, case.precision
    if not oracle.univariate:
        spec = oracle.reference.spec()
        groups = [precision.snapped(rows) for rows in spec.points(case.rng)]
        body, far = (rows[spec.contains(rows, 0)] if len(rows) else rows for rows in groups)
        return [Points(body, "ordinary", np.zeros(len(body))), Points(far, "tail", np.full(len(far), 20.0))]
    x = oracle.rungs(FOR_VALUES)
    depth = -oracle.reference.tails(x)[2:].min(axis=0)
    if case.discrete and oracle.support.high < 1 / precision.eps:  # the grid stops below the top
        x = np.append(x, oracle.support.high)
        depth = np.append(depth, -oracle.reference.at("logpdf", x[-1:]))
    order = np.argsort(depth, kind="stable")
    x, depth = x[order], depth[order]
    body = (depth < -math.log(precision.imprecise)) & ~precision.is_remote(x)
    if case.discrete:  # a heavy tail reaches counts that nobody would call typical
        body &= np.abs(x - oracle.bulk.centre) < FARTHEST_COUNT * oracle.bulk.width
    return [Points(x[body], "ordinary", depth[body]), Points(x[~body], "tail", depth[~body])]


def _edges(case: Case, method: str, x: Array) -> list[int]:
    """Which points are on the edge of a continuous density's support."""
    if method not in DENSITIES or case.discrete or x.ndim > 1:
        return []
    ends = case.precision.snap(case.support.low), case.precision.snap(case.support.high)
    return [index for index, point in enumerate(x.tolist()) if point in ends]


def _on_edge(case: Case, method: str, x: float, got: float, exact: float) -> float:
    """What to hold a density to on an edge, where it may be its limit or 0."""
    nothing = 0.0 if method == "pdf" else -math.inf
    if got == nothing:
        return nothing
    if exact != nothing or x == 0:
        return exact
    # An edge that is a sum of inputs lies between floats, and this point may be just outside it.
    reach = INPUT_ULPS * case.precision.ulp(x)
    inner = float(case.oracle.reference.at(method, [x - reach, x + reach]).max())
    return got if nothing < got <= inner else inner if math.isfinite(got) else exact


def _details(case: Case, reading: Reading, kept: Array, exact: Array, points: Points, miss: Miss) -> Details:
    method, x, got = reading.call.method, points.x[kept], reading.got[kept]
    seen, right = apart(got[miss.index], exact[miss.index])
    label, curves = case.label(method), {"exact": exact, "observed": got}
    axis, values = ("x", x) if x.ndim == 1 else ("point", np.arange(len(x)))
    explicable = miss.kind == "wrong" and case.within(points.region) == "ordinary" and not points.refusable
    return Details(
        f"{case.label(method, x[miss.index])} is {seen} {case.where}, but the exact value is {right}.",
        case.claim(reading, (int(kept[miss.index]),), miss.low, miss.high),
        x=x[miss.index],
        got=got[miss.index],
        expected=exact[miss.index],
        plot=plots.comparison(f"{label} {case.where}", axis, label, values, curves),
        mix_up=mixups.of_points(case, reading) if explicable else None,
    )


def compare(case: Case, method: str, points: Points) -> Iterator[Fault]:
    """Faults of one density or tail method at the points."""
    if not len(points.x):
        return
    precision, logs = case.precision, method.startswith("log")
    reading = case.values(method, points.x, points.region, points.refusable)
    exact = points.exact(method) if points.exact else case.oracle.reference.at(method, points.x)
    kept = np.flatnonzero(reading.answered & ~np.isnan(exact))
    x, got, exact, depth = points.x[kept], reading.got[kept], exact[kept], points.depth[kept]
    case.trial.unanswered += int(np.count_nonzero(reading.answered)) - len(kept)
    case.trial.points += len(kept) * (points.exact is not None or case.oracle.is_resolved)
    edges = [] if points.exact else _edges(case, method, x)
    for index in edges:
        exact[index] = _on_edge(case, method, x[index], got[index], exact[index])

    def excuse(index: int) -> float:
        # On an exact edge, moving a shape off 1 would take the limit to 0 or infinity, and excuse anything.
        if points.exact or (index in edges and (x[index] == 0 or not case.oracle.conversion.params)):
            return 0.0
        return case.oracle.excuse(method, x[index].tolist())

    # A probability that is off by next to nothing is a matter of the tail, wherever it is.
    gap = np.abs(np.exp(got) - np.exp(exact) if logs else got - exact)
    unlikely = (depth > -math.log(precision.imprecise)) | (exact == (-math.inf if logs else 0))
    slight = (gap < precision.imprecise) & ((method in TAILS) | unlikely)
    found, errors = misses(case, got, exact, excuse, float(logs), logs and method in TAILS, slight)
    plots.note_digits(case, method, errors, depth, points.region)
    for miss in found:
        region = "tail" if slight[miss.index] else points.region
        if method in ("cdf", "sf") and gap[miss.index] > precision.wrong and np.isinf(x[miss.index]):
            region = "ordinary"  # a cdf that ends at 0.98 has lost mass somewhere
        details = functools.partial(_details, case, reading, kept, exact, points, miss)
        yield case.fault(method, miss.kind, details, miss.error, region)
