"""Nothing lies outside the support, and its edges are handled."""

import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from distcheck.cases import quantiles, values
from distcheck.cases.case import Case
from distcheck.cases.draws import Sampler
from distcheck.cases.fault import Fault
from distcheck.cases.subject import Subject
from distcheck.cases.values import Points
from distcheck.catalog.reference import ABOVE, BELOW, DENSITIES, TAILS
from distcheck.checks.registry import DENSITY, TAIL, check, univariate
from distcheck.evidence.precision import Array
from distcheck.results import Region


def _no_mass(below: Array, method: str) -> Array:
    if method in DENSITIES:
        return np.full(len(below), 0.0 if method == "pdf" else -math.inf)
    return np.where(below, BELOW[TAILS.index(method)], ABOVE[TAILS.index(method)])


def _massless(x: Any, below: Any, region: Region = "ordinary") -> Points:
    x, below = np.asarray(x, dtype=float), np.broadcast_to(below, len(x))
    return Points(x, region, np.full(len(x), math.inf), True, functools.partial(_no_mass, below))


def _has_edges(subject: Subject) -> bool:
    return subject.is_univariate and not getattr(subject.family, "periodic", False)


def _finite_ends(case: Case) -> Array:
    return np.array([end for end in (case.support.low, case.support.high) if math.isfinite(end)])


def _outside(case: Case) -> list[Points]:
    """Points plainly beyond each end, and the infinities."""
    if case.subject.is_vector:
        return [_massless(case.precision.snapped(case.oracle.reference.spec().outside()), False)]
    if not _has_edges(case.subject):
        return []
    low, high = case.support.low, case.support.high
    width = case.oracle.bulk.width if case.has_reference else min(high - low, 1)
    steps = np.array([1, 2, 1000] if case.discrete else [width, width / 1000, 1000 * width, 1])
    x = case.precision.snapped(np.concatenate([low - steps, high + steps]))
    margin = 1e3 * case.precision.eps * np.abs(_finite_ends(case)).max(initial=0)
    x = x[np.isfinite(x) & ((x < low - margin) | (x > high + margin))]
    return [_massless(x, x < low), _massless([-math.inf, math.inf], [True, False], "tail")]


def _between_counts(case: Case, method: str) -> Points:
    """Points of a discrete law that are not whole numbers."""
    low, high = case.support.low, case.support.high
    centre = math.floor(case.oracle.bulk.centre if case.has_reference else np.clip(1, low, high))
    x = case.precision.snapped([centre + 0.5, centre + 1.25, low + 0.5, low - 0.5])
    x = x[np.abs(x - np.round(x)) > case.precision.wrong * np.abs(x)]  # or it may pass for a rounded count

    def at_count_below(method: str) -> Array:
        return case.values(method, np.floor(x), refusable=True).got

    if method in DENSITIES:
        return _massless(x, False)
    return Points(x, "ordinary", np.zeros(len(x)), True, None if case.has_reference else at_count_below)


@check("support.outside", needs=f"{DENSITY} {TAIL}", cases=14)
def no_mass_lies_outside(case: Case) -> Iterator[Fault]:
    """Outside the support and between counts there is no mass, and the cdf is flat."""
    outside = _outside(case)
    for method in case.offered(*DENSITIES, *(() if case.event else TAILS)):
        for points in outside:
            yield from values.compare(case, method, points)
        if case.discrete and not case.event:
            yield from values.compare(case, method, _between_counts(case, method))


@check("support.edges", needs=f"{DENSITY} {TAIL} ppf isf", when=_has_edges, cases=40)
def edges_are_handled(case: Case) -> Iterator[Fault]:
    """On an edge the density is its limit or 0, the tails are exact, and quantiles 0 and 1 lie there."""
    x = np.unique(case.precision.snapped(_finite_ends(case)))
    refusable = not case.discrete  # a continuous edge may be taken as outside
    for method in case.offered(*DENSITIES, *TAILS) if len(x) else ():
        if case.has_reference:
            depth = -case.oracle.reference.at("logpdf", x) if case.discrete else np.zeros(len(x))
            yield from values.compare(case, method, Points(x, "ordinary", depth, refusable))
        else:
            reading = case.values(method, x, refusable=refusable)
            yield from case.expect(reading, -math.inf, math.inf, "an edge of the support has a value too")
    for method in case.offered("ppf", "isf") if case.has_reference else ():
        yield from quantiles.compare_ends(case, method)


@check("support.statistics", needs="mean median mode variance", when=univariate, cases=24, overlaps=True)
def statistics_lie_inside(case: Case) -> Iterator[Fault]:
    """Mean, median and mode lie between the ends of the support, and the variance is not negative."""
    slack = case.precision.wrong * float(np.abs(_finite_ends(case)).max(initial=case.discrete))
    located = case.support.low - slack, case.support.high + slack, "that is outside the support"
    spread = -(slack**2) - case.precision.tiny, math.inf, "a variance is never negative"
    for method in case.offered("mean", "median", "mode", "variance"):
        reading = case.statistic(method, refusable=True)
        if not np.isnan(reading.got):  # it may not exist
            yield from case.expect(reading, *(spread if method == "variance" else located))


@check("support.draws", needs="sample", cases=24)
def draws_lie_inside(case: Case) -> Iterator[Fault]:
    """Every draw is in the support, and none is NaN."""
    sampler = Sampler(case)
    for x in sampler.chunks(sampler.affordable(2**10)):  # the sampler records any that stray
        case.trial.points += len(x)
    yield from ()
