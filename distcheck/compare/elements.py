"""Values from a call on many points or parameters, against the same values asked for one at a time."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from distcheck.compare.case import Case
from distcheck.evidence.numbers import error
from distcheck.evidence.precision import Array
from distcheck.model.calls import Call, Claim
from distcheck.model.ledger import Details, Evidence, Judged
from distcheck.model.methods import METHODS, QUANTILES, TAILS
from distcheck.model.words import apart, entry
from distcheck.results import Region

Index = tuple[int, ...]


def points(case: Case, method: str) -> tuple[Array, Array]:
    """Up to four interior points, out of order; and points that take other branches, such as the edges."""
    if method in QUANTILES:
        return case.precision.snapped([0.9, 0.25, 0.5, 0.01]), np.array([1.0, 0.0])
    if case.subject.is_joint:
        return case.points[0].x[:4], case.points[0].x[:0]
    if case.subject.is_vector:
        bulk, outside = case.points[0].x[:4], case.exact.reference.spec().outside()[:2]
        return bulk.reshape(-1, *case.event), case.precision.snapped(outside).reshape(-1, *case.event)
    x = np.sort(case.points[0].x[:8] if case.reference else np.array_split(case.stated.own.grid, 3)[1])
    low, high = case.support.low, case.support.high
    others = dict.fromkeys([low - 2, high, low, high + 2, *np.ceil(x[-1:]).clip(low, high)])
    inner = x[[-1, 0, len(x) // 2, len(x) // 4]] if len(x) else x
    # An infinite count would turn the others into floats.
    return inner, case.precision.snapped([x for x in others if math.isfinite(x) or not case.discrete])


def mismatches(
    case: Case,
    call: Call,
    got: Array,
    alone: Array,
    single: Callable[[Index], tuple[Call, int]],
    how: str,
    region: Region = "ordinary",
) -> Iterator[Evidence]:
    """A fault if `got` is not `alone`. `single` gives the call behind an entry, and its flat index there."""
    method, precision = call.method, case.precision
    floor = float(METHODS[method].log or METHODS[method].unitless or method in TAILS)
    if METHODS[method].located:  # these pass through 0
        floor = float(np.abs(alone[np.isfinite(alone)]).max(initial=0)) * precision.imprecise**0.5
    differs = ~(error(got, alone, precision, floor) <= precision.wrong) & ~np.isnan(alone)
    yield Judged(method, got.size)
    if not differs.any():
        return
    index = tuple(np.argwhere(differs)[0].tolist())
    other, place = single(index)
    many, one = f"got{entry(index)}", f"alone.ravel()[{place}]"
    reach = float(np.nan_to_num(abs(got[index] - alone[index]) / 2, nan=1, posinf=1))
    claim = Claim(
        {"got": call, "alone": other}, f"({many} == {one}) | (np.abs({many} - {one}) < {reach})", 1, 1
    )
    x, (seen, right) = None if other.x is None else other.x[0], apart(got[index], alone[index])
    message = f"{case.label(method, x)} is {right} on its own, but {seen} {how}."
    yield case.fault(
        method,
        "inconsistent",
        Details(message, claim, x=x, got=got[index], expected=alone[index]),
        region=region,
    )
