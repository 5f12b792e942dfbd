"""Densities and tails against the reference."""

import functools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from distcheck.cases import mixups, plots
from distcheck.cases.case import Case
from distcheck.cases.fault import Details, Fault
from distcheck.catalog.reference import DENSITIES, TAILS
from distcheck.evidence.numbers import VACUOUS, Verdict, error, verdict
from distcheck.evidence.precision import INPUT_ULPS, Array, Precision
from distcheck.results import Region
from distcheck.search.ladder import FOR_VALUES
from distcheck.words import apart


@dataclass(frozen=True)
class Points:
    x: Array
    region: Region
    depth: Array
    """Minus the log of the tail probability at each."""
    refusable: bool = False
    exact: Callable[[str], Array] | None = None
    """Stands in for the reference, at points that it is not asked about."""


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
    if case.discrete and oracle.support.high < 1 / precision.eps:  # the ladder stops below the top
        x = np.append(x, oracle.support.high)
        depth = np.append(depth, -oracle.reference.at("logpdf", x[-1:]))
    order = np.argsort(depth, kind="stable")
    x, depth = x[order], depth[order]
    body = (depth < -math.log(precision.imprecise)) & ~precision.is_remote(x)
    return [Points(x[body], "ordinary", depth[body]), Points(x[~body], "tail", depth[~body])]


def allowed(exact: float, slack: float, precision: Precision) -> tuple[float, float]:
    """The range of values within `slack` of an exact one, which may overflow or underflow."""
    exact = float(np.clip(exact, -precision.largest, precision.largest))
    low, high = exact - slack - precision.tiny, exact + slack + precision.tiny
    return (-math.inf if low <= -precision.largest else low), (
        math.inf if high >= precision.largest else high
    )


@dataclass(frozen=True)
class Miss:
    """A value that is off by more than rounding excuses."""

    index: int
    kind: Verdict
    error: float
    low: float
    high: float


def misses(
    case: Case, got: Array, exact: Array, excuse: Callable[[int], float], floor: Any = 0.0, relative: bool = False,
    group: Array | None = None,
) -> tuple[list[Miss], Array]:  # fmt: skip
    """The plainest miss of each kind and group, and every error, which is -1 where the value was excused.

    Errors are relative to max(|exact|, floor). With `relative`, one that is large only relative to |exact|
    is imprecise. Excuses cost many evaluations, so they are worked out only for values that need one.
    """
    precision, floor = case.precision, np.broadcast_to(floor, exact.shape)
    errors = error(got, exact, precision, floor)
    strict = error(got, exact, precision) if relative else errors
    case.trial.score = max(case.trial.score, 20 + math.log10(min(np.nanmax(errors, initial=1e-20), 1)))
    found: dict[tuple[Any, Verdict], Miss] = {}
    suspects = np.flatnonzero(~(strict <= precision.imprecise))
    for index in suspects[np.argsort(-np.minimum(errors[suspects], 0.5), kind="stable")].tolist():
        where = None if group is None else group[index]
        if (where, verdict(errors[index], precision) or "imprecise") in found:
            continue
        slack = 0.0 if math.isnan(got[index]) else excuse(index)
        scale = max(min(abs(exact[index]), precision.largest), floor[index])
        size = float(error(got[index], exact[index], precision, floor[index], slack))
        kind = verdict(size, precision)
        if (
            not kind
            and relative
            and verdict(float(error(got[index], exact[index], precision, 0, slack)), precision)
        ):
            kind, scale = "imprecise", abs(exact[index])
        if kind:
            slack += scale * (precision.imprecise if kind == "imprecise" else precision.wrong)
            found.setdefault((where, kind), Miss(index, kind, size, *allowed(exact[index], slack, precision)))
        else:
            errors[index] = -1
            case.trial.points -= slack > VACUOUS * scale
    return list(found.values()), errors


def _edges(case: Case, method: str, x: Array) -> Array:
    """Which points are on the edge of a continuous density's support."""
    if method not in DENSITIES or case.discrete or x.ndim > 1:
        return np.zeros(len(x), dtype=bool)
    return np.isin(x, case.precision.snapped([case.support.low, case.support.high]))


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


def compare(case: Case, method: str, points: Points, **more: Any) -> Iterator[Fault]:
    """Faults of one density or tail method at the points."""
    if not len(points.x):
        return
    precision, logs = case.precision, method.startswith("log")
    reading = case.values(method, points.x, points.region, points.refusable, **more)
    exact = points.exact(method) if points.exact else case.oracle.reference.at(method, points.x)
    case.trial.unanswered += int(np.count_nonzero(reading.answered & np.isnan(exact)))
    kept = np.flatnonzero(reading.answered & ~np.isnan(exact))
    x, got, depth = points.x[kept], reading.got[kept], points.depth[kept]
    exact, edges = exact[kept], _edges(case, method, x)
    for index in np.flatnonzero(edges) if not points.exact else ():
        exact[index] = _on_edge(case, method, x[index], got[index], exact[index])
    case.trial.points += len(kept) * (points.exact is not None or case.oracle.is_resolved)
    # A probability that is off by next to nothing is a matter of the tail, wherever it is.
    gap = np.abs(np.exp(got) - np.exp(exact) if logs else got - exact)
    slight = (gap < precision.imprecise) & ((method in TAILS) | (depth > -math.log(precision.imprecise)))

    def excuse(index: int) -> float:
        # On an edge, moving a shape off 1 would take the limit to 0 or infinity, and excuse anything.
        return 0.0 if points.exact or edges[index] else case.oracle.excuse(method, x[index].tolist())

    found, errors = misses(case, got, exact, excuse, float(logs), logs and method in TAILS, slight)
    if case.trial.check.startswith("accuracy"):
        plots.note_digits(
            case, method, errors[errors != -1], depth[errors != -1], points.region == "ordinary"
        )

    def details(miss: Miss) -> Details:
        index = miss.index
        seen, right = apart(got[index], exact[index])
        label = case.label(method)
        axis = x if x.ndim == 1 else np.arange(len(x))
        curves = {"exact": exact, "observed": got}
        return Details(
            f"{case.label(method, x[index])} is {seen} {case.where}, but the exact value is {right}.",
            case.claim(reading, (int(kept[index]),), miss.low, miss.high),
            x=x[index],
            got=got[index],
            expected=exact[index],
            plot=plots.comparison(
                f"{label} {case.where}", "x" if x.ndim == 1 else "point", label, axis, curves
            ),
            mix_up=mixups.of_points(case, reading)
            if miss.kind == "wrong" and points.region == "ordinary" and not points.refusable
            else None,
        )

    for miss in found:
        region = "tail" if slight[miss.index] else points.region
        if method in ("cdf", "sf") and gap[miss.index] > precision.wrong and np.isinf(x[miss.index]):
            region = "ordinary"  # a cdf that ends at 0.98 has lost mass somewhere
        yield case.fault(method, miss.kind, functools.partial(details, miss), miss.error, region)
