"""That a cdf and a quantile function never go the wrong way, and give only possible values."""

import math
from collections.abc import Iterator

import numpy as np

from distcheck.compare import quantiles
from distcheck.compare.blame import culprit
from distcheck.compare.case import Case
from distcheck.evidence.precision import Array
from distcheck.expected.interface import Points
from distcheck.model.calls import Claim
from distcheck.model.ledger import Details, Evidence, Judged
from distcheck.model.methods import DENSITIES, METHODS, QUANTILES
from distcheck.model.words import short
from distcheck.results import Region

NOT_POSSIBLE = "that is not a possible value"


def arguments(case: Case, method: str) -> list[Points]:
    """Where to compare a method with others. With a reference, the accuracy check covers the tails."""
    body, tail = quantiles.levels(case) if method in QUANTILES else case.points
    return [points for points in ([body] if case.reference else [body, tail]) if len(points.x)]


def possible_range(case: Case, method: str) -> tuple[float, float, str]:
    """The values that a method can take whatever the law, give or take rounding; and why."""
    row, precision, support = METHODS[method], case.subject.precision_of(method), case.support
    ends = (abs(end) for end in (support.low, support.high) if math.isfinite(end))
    slack = precision.wrong * max(ends, default=case.discrete) + precision.tiny
    if row.located:
        slack += precision.imprecise * case.expected.bulk.width if method in QUANTILES else 0
        return support.low - slack, support.high + slack, "that is outside the support"
    if row.order:
        return -slack * slack - precision.tiny, math.inf, "a spread is never negative"
    low, high = (
        METHODS["logcdf" if row.log else "cdf"] if case.discrete and method in DENSITIES else row
    ).possible
    return low - precision.tolerated, high + precision.tolerated, NOT_POSSIBLE


def compare_range(case: Case, method: str) -> Iterator[Evidence]:
    """An impossible value is an error however far out. NaN in a tail, as from inf * 0, is a warning."""
    low, high, law = possible_range(case, method)
    for points in arguments(case, method):
        reading = case.values(method, points.x, points.region, thin=True)
        marginal = case.precision.is_marginal(points.x).reshape(len(points.x), -1).any(axis=1)
        lesser = np.isnan(reading.got) | marginal
        yield from case.expect(reading, np.where(lesser, math.nan, low), high, law)
        yield from case.expect(reading, np.where(lesser, low, math.nan), high, NOT_POSSIBLE, points.region)


def _reversals(case: Case, method: str, at: Array, got: Array) -> Array:
    """For each two arguments in rising order, the probability by which the values go the wrong way."""
    row = METHODS[method]
    rising = -1 if row.upper else 1
    if method not in QUANTILES:
        got = np.exp(got) if row.log else got
        return np.asarray(np.triu(np.nan_to_num(rising * (got[:, None] - got)), 1))
    slack = case.subject.precision_of(method, method).wrong * (
        case.expected.bulk.width + np.minimum(np.abs(got[:, None]), np.abs(got))
    )
    return np.triu(np.where(rising * (got[:, None] - got) > slack, at - at[:, None], 0), 1)


def compare_order(case: Case, method: str) -> Iterator[Evidence]:
    groups, precision = arguments(case, method), case.subject.precision_of(method, method)
    readings = [case.values(method, points.x, points.region, thin=True) for points in groups]
    if not readings:
        return
    at, got = (np.concatenate(parts) for parts in zip(*((r.x, r.got) for r in readings), strict=True))
    in_body = np.concatenate([np.full(len(points.x), points.region == "ordinary") for points in groups])
    order = np.argsort(at)
    at, got, in_body = at[order], got[order], in_body[order]
    yield Judged(method, max(int(np.count_nonzero(~np.isnan(got))) - 1, 0))
    sizes = _reversals(case, method, at, got)
    plain = sizes > np.where(in_body[:, None] & in_body, precision.wrong, precision.gross)
    marginal = precision.is_marginal(at)
    plain &= ~(marginal[:, None] | marginal)
    found = plain if plain.any() else sizes > (0 if method in QUANTILES else precision.wrong)
    if not found.any():
        return
    i, j = np.unravel_index(np.argmax(np.where(found, sizes, 0)), sizes.shape)
    first, second = (f"{case.label(method, at[k])} is {short(got[k])}" for k in (i, j))
    call = case.call(method, at[[i, j]] if method in QUANTILES else case.typed(at[[i, j]]))
    rise = "got[0] - got[1]" if METHODS[method].upper else "got[1] - got[0]"
    claim = Claim({"got": call}, rise, -min(abs(got[j] - got[i]) / 2, 1), math.inf)
    details = Details(f"{first} but {second}, {case.where}: it goes the wrong way.", claim, x=at[j])
    region: Region = "ordinary" if plain.any() else "tail"
    yield case.fault(culprit(case, [method], at), "inconsistent", details, sizes[i, j], region)
