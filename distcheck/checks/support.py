"""Checks that nothing lies outside a distribution's support, and that the support's edges are handled.

Most calls here are `refusable`, which means that the method may raise instead of answering, as many libraries
do outside the support. An answer that it does give must be right. `case.reference` has the exact values, and
is None for a family outside distcheck's catalog.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from distcheck.checks.registry import check, has_marginals, on_the_line, univariate
from distcheck.laws.law import Bounds, Derivation, Points
from distcheck.model.ledger import Evidence, Judged
from distcheck.model.methods import DENSITIES, METHODS, POINTWISE, QUANTILES, TAILS
from distcheck.model.precision import INPUT_ULPS, Array
from distcheck.results import Region
from distcheck.table.sampler import Sampler
from distcheck.table.subject import Subject
from distcheck.verdicts.case import Case
from distcheck.verdicts.judging import judge, judge_by_law
from distcheck.verdicts.mismatch import Mismatch
from distcheck.verdicts.possible import possible_range

OWN_DRAWS = 2**11
"""The density is called at this many draws, since a library may have to compile for the length."""
BOUNDED = ("mean", "median", "mode", "variance", "std")
"""The statistics on which the support alone puts a bound."""


def _without_mass(x: Any, region: Region = "ordinary") -> Points:
    """Points at which the law has no mass, and at which a method is free to raise."""
    return Points(np.asarray(x, dtype=float), region, depth=np.full(len(x), math.inf), refusable=True)


def _judge_without_mass(case: Case, method: str, points: Points) -> list[Evidence]:
    """Where the law has no mass, a density must be 0, and a tail probability must be 0 or 1."""
    if not len(points.x):
        return []
    row = METHODS[method]
    expected = np.zeros(len(points.x))
    if row.role == "tail":  # It is 1 where all of the mass lies on its side of the point.
        below_support = (points.x < case.support.low) | (points.x == -math.inf)
        expected[below_support if row.upper else ~below_support] = 1
    if row.log:
        expected = np.log(expected)
    reading = case.values(method, points.x, points.region, refusable=True, thin=True)
    bounds = Bounds(expected, expected, floor=1.0 if row.log else 0.0, relative=row.log and method in TAILS)
    return judge(case, reading, bounds, points)


def _finite_ends(case: Case) -> Array:
    return np.array([end for end in (case.support.low, case.support.high) if math.isfinite(end)])


def _outside(case: Case) -> list[Points]:
    """Two groups of points outside the support: some at several distances from each end, and infinities."""
    if case.subject.is_vector:
        return [_without_mass(case.precision.snapped(case.exact.reference.spec().outside()))]
    if not on_the_line(case.subject):
        return []
    low, high = case.support.low, case.support.high
    width = case.exact.bulk.width if case.reference else min(high - low, 1)
    steps = np.array([1, 2, 1000] if case.discrete else [width, width / 1000, 1000 * width, 1])
    x = case.precision.snapped(np.concatenate([low - steps, high + steps]))
    # A point within rounding of an end may fairly be taken for that end.
    margin = 1e3 * case.precision.eps * np.abs(_finite_ends(case)).max(initial=0)
    x = x[np.isfinite(x) & ((x < low - margin) | (x > high + margin))]
    return [_without_mass(x), _without_mass([-math.inf, math.inf], "tail")]


def _between_counts(case: Case) -> Array:
    """Points of a discrete law that are not whole numbers."""
    low, high = case.support.low, case.support.high
    centre = math.floor(case.exact.bulk.centre if case.reference else np.clip(1, low, high))
    x = case.precision.snapped([centre + 0.5, centre + 1.25, low + 0.5, low - 0.5])
    # A point that is very near a whole number may pass for a rounded count.
    return np.asarray(x[np.abs(x - np.round(x)) > case.precision.error_tolerance * np.abs(x)])


def _judge_between_counts(case: Case, method: str, x: Array) -> Iterable[Evidence]:
    """Between two whole numbers, a discrete law's tail probability must be what it is at the lower one."""
    points = Points(x, "ordinary", depth=np.zeros(len(x)), refusable=True)
    if case.reference:
        return judge_by_law(case, method, case.exact, [points])
    below = case.values(method, np.floor(x), refusable=True)

    def derivation(index: int, _: float) -> Derivation:
        return Derivation("below[0]", {"below": replace(below.call, x=below.x[[index]])})

    floor = 1.0 if METHODS[method].log else 0.0
    bounds = Bounds(below.got, below.got, floor, source="at the count below it is", derivation=derivation)
    return judge(case, case.values(method, x, refusable=True, thin=True), bounds, points)


@check("support.outside", needs=[DENSITIES + TAILS], when=has_marginals, cases=14)
def no_mass_lies_outside(case: Case) -> Iterator[Evidence]:
    """Outside the support and between counts there is no mass, and the cdf is flat."""
    outside = _outside(case)
    between = _between_counts(case) if case.discrete and not case.event else np.zeros(0)
    for method in case.offered(*DENSITIES, *TAILS):
        for points in outside:
            yield from _judge_without_mass(case, method, points)
        if method in DENSITIES:
            yield from _judge_without_mass(case, method, _without_mass(between))
        elif len(between):
            yield from _judge_between_counts(case, method, between)


def _values_for_an_end(case: Case, top: bool) -> tuple[float, float]:
    """The least and the greatest value that a quantile may give for one end of the support."""
    precision, end = case.precision, case.support.high if top else case.support.low
    if math.isinf(precision.snap(end)):
        return precision.snap(end), precision.snap(end)
    reach = 2 * INPUT_ULPS * float(precision.ulp(end))
    if not case.discrete:
        reach += precision.error_tolerance * case.width
        return end - reach, end + reach
    # Libraries give the least count or the one below, and take no notice of outcomes that lack mass.
    return (end - math.floor(reach), math.inf) if top else (-math.inf, end + math.floor(reach))


def _judge_extreme_quantiles(case: Case, method: str) -> Iterator[Evidence]:
    """The quantiles at the levels 0 and 1 must be the ends of the support."""
    reading, support = case.values(method, [0.0, 1.0]), case.support
    # An upper quantile gives the top end at level 0.
    at_top = (True, False) if METHODS[method].upper else (False, True)
    for index in np.flatnonzero(reading.answered & case.exact.is_resolved).tolist():
        got, top = float(reading.got[index]), at_top[index]
        yield Judged(method)
        low, high = _values_for_an_end(case, top)
        if not low <= got <= high:
            # A value is only slightly off if it lies inside the support with next to no mass beyond it.
            tails = case.exact.reference.tails([got])
            mass_below, mass_above = tails[0, 0], tails[1, 0]
            beyond = mass_above if top else mass_below
            slight = support.low <= got <= support.high and not beyond > case.precision.sqrt_eps
            ends = np.array([support.high if is_top else support.low for is_top in at_top])
            yield Mismatch(
                case=case,
                reading=reading,
                index=index,
                bounds=Bounds(ends, ends),
                kind="nan" if math.isnan(got) else "wrong",
                region="tail" if slight else "ordinary",
                allowed=(low, high),
            ).fault()


@check("support.edges", needs=[POINTWISE], when=on_the_line, cases=40)
def edges_are_handled(case: Case) -> Iterator[Evidence]:
    """On an edge the density is its limit or 0, the tails are exact, and quantiles 0 and 1 lie there."""
    x = np.unique(case.precision.snapped(_finite_ends(case)))
    refusable = not case.discrete  # Code may take a continuous edge as outside.
    methods = case.offered(*DENSITIES, *TAILS) if len(x) else []
    for method in methods:
        if case.reference:
            depth = -case.exact.log_density(x) if case.discrete else np.zeros(len(x))
            yield from judge_by_law(case, method, case.exact, [Points(x, "ordinary", depth, refusable)])
        else:  # With no exact value, anything but NaN will do.
            reading = case.values(method, x, refusable=refusable)
            yield from case.expect(reading, -math.inf, math.inf, "an edge of the support has a value too")
    if case.reference:
        for method in case.offered(*QUANTILES):
            yield from _judge_extreme_quantiles(case, method)


@check("support.statistics", needs=[BOUNDED], when=univariate, cases=24, overlaps=True)
def statistics_lie_inside(case: Case) -> Iterator[Evidence]:
    """Mean, median and mode lie between the ends of the support, and a spread is not negative."""
    support = case.support
    # Every law has a median, and one between two ends has a mean and a spread, so these may not be NaN.
    # Where there is a reference, the accuracy checks know better which statistics exist.
    bounded = math.isfinite(support.high - support.low)
    for method in case.offered(*BOUNDED):
        exists = not case.reference and (method == "median" or (bounded and METHODS[method].order in (1, 2)))
        reading = case.statistic(method, refusable=not exists)
        if not np.isnan(reading.got):
            yield from case.expect(reading, *possible_range(case, method))
        elif exists:
            yield from case.expect(reading, -math.inf, math.inf, "every law on this support has one")


@check("support.draws", needs="sample", cases=24)
def draws_lie_inside(case: Case) -> Iterator[Evidence]:
    """Every draw is in the support, and none is NaN."""
    yield Judged("sample", len(Sampler(case).first_chunk))  # The sampler reports any draw that strays.


def _is_trained_by_gradients(subject: Subject) -> bool:
    return subject.implementation.declared and "grad" in subject.methods


@check("support.density", needs=["logpdf", "sample"], when=_is_trained_by_gradients, cases=24)
def own_draws_have_a_density(case: Case) -> Iterator[Evidence]:
    """The log density of its own draws is not NaN, even of those that rounding has put on an edge."""
    x = Sampler(case).first_chunk[:OWN_DRAWS]
    x = x[np.isfinite(x).reshape(len(x), -1).all(axis=1)]
    reading = case.values("logpdf", x, refusable=True)
    yield from case.expect(reading, -math.inf, math.inf, "that point is one of its own draws")
