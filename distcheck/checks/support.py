"""Nothing lies outside the support, and its edges are handled."""

import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from distcheck.calling.sampler import Sampler
from distcheck.calling.subject import Subject
from distcheck.catalog.reference import ABOVE, BELOW
from distcheck.checks.registry import check, has_marginals, univariate
from distcheck.compare import order, quantiles, values
from distcheck.compare.case import Case
from distcheck.evidence.precision import Array
from distcheck.expected.interface import Points
from distcheck.model.ledger import Evidence, Judged
from distcheck.model.methods import DENSITIES, METHODS, POINTWISE, QUANTILES, TAILS
from distcheck.results import Region

BOUNDED = ("mean", "median", "mode", "variance", "std")


def _no_mass(below: Array, method: str) -> Array:
    if method in DENSITIES:
        return np.full(len(below), -math.inf if METHODS[method].log else 0.0)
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
        return [_massless(case.precision.snapped(case.exact.reference.spec().outside()), False)]
    if not _has_edges(case.subject):
        return []
    low, high = case.support.low, case.support.high
    width = case.exact.bulk.width if case.reference else min(high - low, 1)
    steps = np.array([1, 2, 1000] if case.discrete else [width, width / 1000, 1000 * width, 1])
    x = case.precision.snapped(np.concatenate([low - steps, high + steps]))
    margin = 1e3 * case.precision.eps * np.abs(_finite_ends(case)).max(initial=0)
    x = x[np.isfinite(x) & ((x < low - margin) | (x > high + margin))]
    return [_massless(x, x < low), _massless([-math.inf, math.inf], [True, False], "tail")]


def _between_counts(case: Case, method: str) -> Points:
    """Points of a discrete law that are not whole numbers."""
    low, high = case.support.low, case.support.high
    centre = math.floor(case.exact.bulk.centre if case.reference else np.clip(1, low, high))
    x = case.precision.snapped([centre + 0.5, centre + 1.25, low + 0.5, low - 0.5])
    x = x[np.abs(x - np.round(x)) > case.precision.wrong * np.abs(x)]  # or it may pass for a rounded count

    def at_count_below(method: str) -> Array:
        return case.values(method, np.floor(x), refusable=True).got

    if method in DENSITIES:
        return _massless(x, False)
    return Points(x, "ordinary", np.zeros(len(x)), True, None if case.reference else at_count_below)


@check("support.outside", needs=[DENSITIES + TAILS], when=has_marginals, cases=14)
def no_mass_lies_outside(case: Case) -> Iterator[Evidence]:
    """Outside the support and between counts there is no mass, and the cdf is flat."""
    outside = _outside(case)
    for method in case.offered(*DENSITIES, *TAILS):
        for points in outside:
            yield from values.compare(case, method, points)
        if case.discrete and not case.event:
            yield from values.compare(case, method, _between_counts(case, method))


@check("support.edges", needs=[POINTWISE], when=_has_edges, cases=40)
def edges_are_handled(case: Case) -> Iterator[Evidence]:
    """On an edge the density is its limit or 0, the tails are exact, and quantiles 0 and 1 lie there."""
    x = np.unique(case.precision.snapped(_finite_ends(case)))
    refusable = not case.discrete  # a continuous edge may be taken as outside
    if not case.reference:
        for method in case.offered(*DENSITIES, *TAILS):
            reading = case.values(method, x, refusable=refusable)
            yield from case.expect(reading, -math.inf, math.inf, "an edge of the support has a value too")
        return
    depth = -case.exact.log_density(x) if case.discrete else np.zeros(len(x))
    for method in case.offered(*DENSITIES, *TAILS):
        yield from values.compare(case, method, Points(x, "ordinary", depth, refusable))
    for method in case.offered(*QUANTILES):
        yield from quantiles.compare_ends(case, method)


@check("support.statistics", needs=[BOUNDED], when=univariate, cases=24, overlaps=True)
def statistics_lie_inside(case: Case) -> Iterator[Evidence]:
    """Mean, median and mode lie between the ends of the support, and a spread is not negative."""
    support = case.support
    # Every law has a median, and one between two ends has a mean and a spread. The reference knows more.
    bounded = math.isfinite(support.high - support.low)
    for method in case.offered(*BOUNDED):
        exists = not case.reference and (method == "median" or (bounded and METHODS[method].order in (1, 2)))
        reading = case.statistic(method, refusable=not exists)
        if not np.isnan(reading.got):
            yield from case.expect(reading, *order.possible_range(case, method))
        elif exists:
            yield from case.expect(reading, -math.inf, math.inf, "every law on this support has one")


@check("support.draws", needs="sample", cases=24)
def draws_lie_inside(case: Case) -> Iterator[Evidence]:
    """Every draw is in the support, and none is NaN."""
    sampler = Sampler(case)
    for x in sampler.chunks(sampler.affordable(2**10)):  # the sampler reports any that stray
        yield Judged("sample", len(x))


def _is_trained_by_gradients(subject: Subject) -> bool:
    return subject.implementation.declared and "grad" in subject.methods


@check("support.density", needs=["logpdf", "sample"], when=_is_trained_by_gradients, cases=24)
def own_draws_have_a_density(case: Case) -> Iterator[Evidence]:
    """The log density of its own draws is not NaN, even of those that rounding has put on an edge."""
    sampler = Sampler(case)
    x = next(sampler.chunks(sampler.affordable(2**11)))
    x = x[np.isfinite(x).reshape(len(x), -1).all(axis=1)]
    reading = case.values("logpdf", x, refusable=True)
    yield from case.expect(reading, -math.inf, math.inf, "that point is one of its own draws")
