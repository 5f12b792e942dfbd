"""Values from a call on many points or parameters, against the same values asked for one at a time."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from distcheck.cases import values
from distcheck.cases.case import Case
from distcheck.cases.fault import Details, Fault
from distcheck.evidence.numbers import error
from distcheck.evidence.precision import Array
from distcheck.model.calls import Call, Claim
from distcheck.model.words import apart, entry

Index = tuple[int, ...]


def points(case: Case, method: str) -> tuple[Array, Array]:
    """Up to four interior points, out of order; and points that take other branches, such as the edges."""
    if method in ("ppf", "isf"):
        return case.precision.snapped([0.9, 0.25, 0.5, 0.01]), np.array([1.0, 0.0])
    if case.subject.is_vector:
        bulk, outside = values.placed(case)[0].x[:4], case.oracle.reference.spec().outside()[:2]
        return bulk.reshape(-1, *case.event), case.precision.snapped(outside).reshape(-1, *case.event)
    x = np.sort(
        values.placed(case)[0].x[:8] if case.has_reference else np.array_split(case.survey.rungs, 3)[1]
    )
    low, high = case.support.low, case.support.high
    others = low - 2, high, low, high + 2, *np.ceil(x[-1:]).clip(low, high)
    inner = x[[-1, 0, len(x) // 2, len(x) // 4]] if len(x) else x
    return inner, case.precision.snapped([point for point in others if math.isfinite(point)])


def mismatches(
    case: Case, call: Call, got: Array, alone: Array, single: Callable[[Index], tuple[Call, int]], how: str
) -> Iterator[Fault]:
    """A fault if `got` is not `alone`. `single` gives the call behind an entry, and its flat index there."""
    method, precision = call.method, case.precision
    floor = float(method.startswith("log") or method in ("cdf", "sf", "entropy"))
    if method in ("ppf", "isf", "mean"):  # these pass through 0
        floor = float(np.abs(alone[np.isfinite(alone)]).max(initial=0)) * precision.imprecise**0.5
    differs = ~(error(got, alone, precision, floor) <= precision.wrong) & ~np.isnan(alone)
    case.trial.points += got.size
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
        method, "inconsistent", Details(message, claim, x=x, got=got[index], expected=alone[index])
    )
