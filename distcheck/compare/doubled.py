"""Code in float32 against itself in float64, which shows the digits that it loses where no reference can."""

import functools
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from distcheck.calling.instance import Reading
from distcheck.calling.pacing import PATIENT_LIMIT
from distcheck.compare import order
from distcheck.compare.case import Case
from distcheck.compare.deviations import Deviation, deviations
from distcheck.evidence.precision import INPUT_ULPS, Array
from distcheck.model.calls import Call, CallFailed
from distcheck.model.ledger import Details, Evidence, Judged, NoVerdict
from distcheck.model.methods import METHODS, POINTWISE
from distcheck.model.words import apart


def _in_double(case: Case, call: Call, size: int) -> Array:
    """NaN if it does not run there, which it never promised."""
    try:
        return np.reshape(case.subject.target.call(replace(call, double=True), PATIENT_LIMIT), size)
    except (CallFailed, ValueError):
        return np.full(size, math.nan)


def _details(case: Case, reading: Reading, index: tuple[int, ...], right: float, found: Deviation) -> Details:
    got, x = float(reading.got[index]), reading.x[index] if index else None
    seen, other = apart(got, right)
    message = f"{case.label(reading.call.method, x)} is {seen} {case.where}, but in float64 it is {other}."
    return Details(message, case.claim(reading, index, found.low, found.high), x=x, got=got, expected=right)


def compare(case: Case, method: str) -> Iterator[Evidence]:
    row, step = METHODS[method], 1 + INPUT_ULPS * case.precision.eps
    if method not in POINTWISE:
        reading = case.statistic(method, refusable=True)
    elif groups := [points for points in order.arguments(case, method) if points.region == "ordinary"]:
        reading = case.values(method, groups[0].x, refusable=True, thin=True)
    else:
        return
    call, got = reading.call, reading.got.ravel()
    right = _in_double(case, call, len(got))
    kept = np.flatnonzero(reading.answered.ravel() & np.isfinite(right))
    if not len(kept):
        raise NoVerdict("unopposed", "it gives no value in float64")

    @functools.cache
    def swings() -> Array:
        reals = [name for name in call.inputs if not case.subject.space.is_whole(name)]
        moved = [replace(call, inputs=call.inputs | {name: call.inputs[name] * step}) for name in reals]
        if call.x is not None and call.x.dtype.kind == "f":
            moved.append(replace(call, x=call.x * step))
        changes = [np.abs(_in_double(case, each, len(got)) - right) for each in moved]
        return np.asarray(np.nan_to_num(sum(changes, np.zeros(len(got))), nan=math.inf))

    floor = case.expected.bulk.width if row.located else float(row.log or row.unitless)
    precision = case.subject.precision_of(method)
    found = deviations(precision, got[kept], right[kept], lambda i: float(swings()[kept[i]]), floor)
    yield Judged(method, found.judged)
    for each in found.worst:
        at = int(kept[each.index])
        details = functools.partial(_details, case, reading, (at,) * reading.got.ndim, right[at], each)
        yield case.fault(method, each.kind, details, each.error, values=each.values)
