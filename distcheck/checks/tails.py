"""Checks that tails end as they must: they fall to 0, and have values for as long as they have any mass.

Both checks start from the values that other checks have already fetched, and make further calls only where
those look wrong.
"""

import contextlib
import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from distcheck.checks.registry import COSTLY, check, univariate, univariate_outside_catalog
from distcheck.laws.far import outward
from distcheck.model.calls import Claim
from distcheck.model.ledger import Details, Evidence, Judged, NoVerdict
from distcheck.model.methods import METHODS, POINTWISE, QUANTILES, TAILS, tail_method
from distcheck.model.precision import INPUT_ULPS, Array
from distcheck.model.words import apart, short
from distcheck.table.subject import Subject
from distcheck.verdicts.arguments import arguments
from distcheck.verdicts.case import Case

FEWEST_LEVEL_POINTS = 7
"""A tail has levelled off if it keeps one value over this many points, which are a decade apart."""
ZOOMS, ZOOM_POINTS = 3, 16
"""The place where NaN begins is found in this many rounds, of so many points each."""
SHORTEST_DECAY = 0.01
"""Where no method gives a tail's probability, its density is taken to last for this share of the width."""


def _usual_values(case: Case, method: str) -> tuple[Array, Array]:
    """The method's usual arguments in rising order, and its values there, where it gave any."""
    groups = [points for points in arguments(case, method) if points]
    readings = [case.values(method, each.x, each.region, refusable=True, thin=True) for each in groups]
    x = np.concatenate([[], *(each.x[each.answered] for each in readings)])
    got = np.concatenate([[], *(each.got[each.answered] for each in readings)])
    return np.sort(x), got[np.argsort(x)]


def _toward(case: Case, upper: bool) -> Array:
    """Points that come ever nearer to one end of the support, for as long as floats can."""
    bulk, precision = case.law.bulk, case.precision
    end, sign = (case.support.high, 1) if upper else (case.support.low, -1)
    if math.isinf(end):
        x = outward(bulk.centre + sign * bulk.width, bulk)
        return x[np.abs(x) < precision.largest_count] if case.discrete else x
    if case.discrete or end in case.support.atoms:  # The mass of the end itself belongs to the lower tail.
        return np.zeros(0)
    nearest = max(4 * INPUT_ULPS * float(precision.ulp(end)), precision.tiny)
    decades = np.arange(math.log10(max(abs(end - bulk.centre), nearest)), math.log10(nearest), -1)
    return precision.snapped(end - sign * 10**decades)


def _levels_off(case: Case, method: str, upper: bool) -> Iterator[Evidence]:
    """The fault, if the mass beyond the points stops falling on the way to an end, and is not 0."""
    tolerance = case.subject.precision_of(method).error_tolerance
    x = _toward(case, upper)
    got = case.values(method, x, "tail", refusable=True, thin=True).got if len(x) else x
    mass = METHODS[method].tail_probability(got, upper)
    least = np.fmin.reduce(mass, initial=math.inf)
    # Where next to no mass has been passed, the whole law may lie nearer to the end than floats can come.
    level = np.flatnonzero(mass - least <= min(least, 1 - least) * _least_fall(case))
    if tolerance < least < 1 - tolerance and len(level) >= FEWEST_LEVEL_POINTS:
        details = partial(_details, case, method, upper, x[level[[0, -1]]], got[level[0]])
        yield case.fault(method, "inconsistent", details, least)


def _least_fall(case: Case) -> float:
    """Even the slowest tail, or the sharpest pole, loses a larger share of its mass over some decades."""
    return 10 * case.precision.sqrt_eps


def _details(case: Case, method: str, upper: bool, x: Array, got: float) -> Details:
    """The message and the reproducer, for a tail that has the value `got` at both of the points x."""
    row, end = METHODS[method], case.support.high if upper else case.support.low
    limit = 0.0 if row.upper == upper else 1.0
    seen, right = apart(got, float(np.log(limit)) if row.log else limit)
    message = (
        f"{case.label(method)} levels off at {seen} toward {short(end)} {case.where}, but must reach {right}."
    )
    if math.isfinite(end):
        message += " If the law has an atom there, declare it with atoms=."
    # Mended code may have a tail so slow that it has not reached 0 there, but it must then still be falling.
    tolerance = case.subject.precision_of(method).error_tolerance
    measure = f"(mass[1] <= {tolerance!r}) | (mass[1] < mass[0] * {1 - 2 * _least_fall(case)!r})"
    calls, steps = {"got": case.call(method, case.typed(x))}, {"mass": row.tail("got", upper)}
    return Details(message, Claim(calls, measure, low=1, high=1, steps=steps), x=x[1], got=got)


@check("normalization.tails", needs=[TAILS], when=univariate_outside_catalog, cases=14, screens=COSTLY)
def tails_fall_to_zero(case: Case) -> Iterator[Evidence]:
    """The cdf runs from 0 to 1, and the survival function from 1 to 0."""
    for method in case.offered(*TAILS):
        _, got = _usual_values(case, method)
        yield Judged(method, int(np.count_nonzero(~np.isnan(got)) > 0))
        for upper in (False, True):
            if not np.any(METHODS[method].tail_probability(got, upper) <= case.precision.error_tolerance):
                yield from _levels_off(case, method, upper)


def _least_mass_beyond(case: Case, x: float, upper: bool) -> float:
    """About the least probability that lies further out than x."""
    at = np.array([x - 1 if case.discrete and not upper else x])
    with contextlib.suppress(NoVerdict):
        low = float(case.law.at(tail_method(upper), at, "tail").low[0])
        if low > 0 or case.reference:
            return low
    if not case.stated.density or case.discrete:
        return 0.0
    room = min(abs(x - (case.support.high if upper else case.support.low)), SHORTEST_DECAY * case.width)
    return float(np.exp(case.stated.layout.log_density(at, "tail")[0]) * room)


def _first_nan(case: Case, method: str, good: float, bad: float, upper: bool) -> float | None:
    """A point at which the method is NaN though the tail has a probability above eps. None if none is found.

    `good` is the last point with a value on the way out, and `bad` the first without.
    """
    precision, end = case.precision, case.support.high if upper else case.support.low
    anchor = end if math.isfinite(end) and not case.discrete else case.law.bulk.centre
    for zoom in range(ZOOMS + 1):
        if not _least_mass_beyond(case, good, upper) > precision.eps:
            return None
        if zoom == ZOOMS or _least_mass_beyond(case, bad, upper) > precision.eps:
            break
        near, far = good - anchor, bad - anchor
        is_one_side = np.sign(near) * np.sign(far) > 0
        x = anchor + (np.geomspace if is_one_side else np.linspace)(near, far, ZOOM_POINTS)
        x = precision.snapped(
            np.concatenate([[good], np.round(x[1:-1]) if case.discrete else x[1:-1], [bad]])
        )
        reading = case.values(method, x, "tail", refusable=True)
        first = int(np.argmax(np.isnan(reading.got) & reading.answered))
        if not first:
            return None
        good, bad = float(x[first - 1]), float(x[first])
    return None if precision.is_near_float_limits(bad) else bad


def _suspects(case: Case, method: str, x: Array, got: Array) -> Iterator[float]:
    """Arguments at which the method may be NaN, and at which the tail has a probability above eps.

    They are found from the values `got` at the usual arguments x.
    """
    eps, is_nan = case.precision.eps, np.isnan(got)
    if method in QUANTILES:
        yield from x[is_nan & (np.minimum(x, 1 - x) >= eps)][-1:]
        if not case.brief:
            yield from (eps, 1 - eps)
        return
    for i in np.flatnonzero(is_nan[1:] != is_nan[:-1]):
        upper = bool(is_nan[i + 1])  # NaN begins on the way up, and otherwise on the way down.
        good, bad = (x[i], x[i + 1]) if upper else (x[i + 1], x[i])
        if (bad > case.law.bulk.centre) == upper:
            found = _first_nan(case, method, float(good), float(bad), upper)
            yield from [] if found is None else [found]


def _share_screened(subject: Subject) -> float:
    """With a reference, a brief case has no point in a tail, and the accuracy checks judge the others."""
    return 0 if subject.in_catalog else COSTLY


@check("support.values", needs=[POINTWISE], when=univariate, cases=24, screens=_share_screened)
def tails_have_values(case: Case) -> Iterator[Evidence]:
    """No method gives NaN in a tail, for as long as the probability beyond is above the dtype's eps."""

    def judge(method: str) -> Iterator[Evidence]:
        usual, got = _usual_values(case, method)
        yield Judged(method, len(usual))
        x = list(_suspects(case, method, usual, got))
        if x:
            reading = case.values(method, x, "tail", refusable=True)
            truth = "every level has a quantile" if method in QUANTILES else "the law still has mass there"
            yield from case.expect(reading, -math.inf, math.inf, truth)

    yield from case.each(POINTWISE, judge)
