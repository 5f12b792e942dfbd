"""A method gives only possible values, and a cdf or a quantile function never goes the wrong way."""

import functools
import math
from collections.abc import Iterator

import numpy as np

from distcheck.checks.registry import COSTLY, check, outside_catalog, univariate
from distcheck.laws.law import Points
from distcheck.model.calls import Claim
from distcheck.model.ledger import Details, Evidence, Judged
from distcheck.model.methods import METHODS, POINTWISE, QUANTILES, TAILS
from distcheck.model.precision import Array
from distcheck.model.words import short
from distcheck.results import Region
from distcheck.verdicts.arguments import among_methods
from distcheck.verdicts.blame import by_reference
from distcheck.verdicts.case import Case
from distcheck.verdicts.possible import NOT_POSSIBLE, possible_range


def _groups(case: Case, method: str) -> list[Points]:
    return [points for points in among_methods(case, method) if points]


@check("consistency.possible", needs=[POINTWISE], when=outside_catalog, cases=20, thorough=1, screens=COSTLY)
def values_are_possible(case: Case) -> Iterator[Evidence]:
    """However far out, probabilities lie in [0, 1], no density is negative, and quantiles are inside."""
    for method in case.offered(*POINTWISE):
        low, high, rule = possible_range(case, method)
        for points in _groups(case, method):
            reading = case.values(method, points.x, points.region, thin=True)
            if low <= reading.got.min() and reading.got.max() <= high:
                yield Judged(method, len(points.x))
                continue
            # An impossible value is an error however far out. NaN in a tail, as from inf * 0, is a warning.
            marginal = case.precision.is_near_float_limits(points.x).reshape(len(points.x), -1).any(axis=1)
            lesser = np.isnan(reading.got) | marginal
            yield from case.expect(reading, np.where(lesser, math.nan, low), high, rule)
            yield from case.expect(
                reading, np.where(lesser, low, math.nan), high, NOT_POSSIBLE, points.region
            )


def _reversals(case: Case, method: str, at: Array, got: Array) -> Array:
    """For each two arguments in rising order, the probability by which the values go the wrong way."""
    row = METHODS[method]
    rising = -1 if row.upper else 1
    if method not in QUANTILES:
        got = np.exp(got) if row.log else got
        return np.asarray(np.triu(np.nan_to_num(rising * (got[:, None] - got)), 1))
    slack = case.subject.precision_of(method, method).error_tolerance * (
        case.law.bulk.width + np.minimum(np.abs(got[:, None]), np.abs(got))
    )
    return np.triu(np.where(rising * (got[:, None] - got) > slack, at - at[:, None], 0), 1)


def _is_monotone(case: Case, method: str) -> Iterator[Evidence]:
    groups, precision = _groups(case, method), case.subject.precision_of(method, method)
    readings = [case.values(method, points.x, points.region, thin=True) for points in groups]
    if not readings:
        return
    at, got = (np.concatenate(parts) for parts in zip(*((r.x, r.got) for r in readings), strict=True))
    in_body = np.concatenate([np.full(len(points.x), points.region == "ordinary") for points in groups])
    order = np.argsort(at)
    at, got, in_body = at[order], got[order], in_body[order]
    yield Judged(method, max(int(np.count_nonzero(~np.isnan(got))) - 1, 0))
    sizes = _reversals(case, method, at, got)
    plain = sizes > np.where(in_body[:, None] & in_body, precision.error_tolerance, precision.gross_error)
    marginal = precision.is_near_float_limits(at)
    plain &= ~(marginal[:, None] | marginal)
    found = plain if plain.any() else sizes > (0 if method in QUANTILES else precision.error_tolerance)
    if not found.any():
        return
    i, j = np.unravel_index(np.argmax(np.where(found, sizes, 0)), sizes.shape)
    first, second = (f"{case.label(method, at[k])} is {short(got[k])}" for k in (i, j))
    call = case.call(method, at[[i, j]] if method in QUANTILES else case.typed(at[[i, j]]))
    rise = "got[0] - got[1]" if METHODS[method].upper else "got[1] - got[0]"
    scale = abs(np.nan_to_num(got[i], posinf=0, neginf=0)) + (case.width if method in QUANTILES else 1)
    claim = Claim(
        {"got": call}, rise, -min(abs(got[j] - got[i]) / 2, 2 * precision.error_tolerance * scale), math.inf
    )
    details = Details(f"{first} but {second}, {case.where}: it goes the wrong way.", claim, x=at[j])
    region: Region = "ordinary" if plain.any() else "tail"
    fault = case.fault(method, "inconsistent", details, sizes[i, j], region)
    yield by_reference(case, [method], fault) if case.reference else fault


@check("consistency.monotone", needs=[TAILS + QUANTILES], when=univariate, cases=10, overlaps=True)
def tails_are_monotone(case: Case) -> Iterator[Evidence]:
    """The cdf and the quantile function never fall, and their upper counterparts never rise."""
    # With a reference, the accuracy checks pin down the other forms.
    methods = ("cdf", "sf") if case.reference else TAILS + QUANTILES
    yield from case.each(methods, functools.partial(_is_monotone, case))
