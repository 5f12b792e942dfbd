"""Calls to an implementation, and what becomes of those that fail."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from distcheck.cases.backoff import ORDINARY_LIMIT
from distcheck.cases.fault import Details, Fault, LeftOut
from distcheck.evidence.precision import Array
from distcheck.model.calls import Call, CallFailed, Claim, Crashed, Raised, Stalled, Unsupported
from distcheck.results import Kind, Region

if TYPE_CHECKING:
    from distcheck.cases.case import Case

TOO_SLOW = "the target was too slow there"
FAILED = "a call failed"
ISOLATED = 32
"""A failed call on at most this many points is repeated for each of them."""


class Misshapen(CallFailed):
    def __init__(self, got: tuple[int, ...], expected: tuple[int, ...]) -> None:
        super().__init__(f"has shape {got}, but should have shape {expected}")
        self.expected = expected


def ask(
    case: Case,
    call: Call,
    shape: tuple[int, ...] | None,
    region: Region = "ordinary",
    limit: float | None = None,
) -> Any:
    """The answer, as floats of that shape. Raises CallFailed or LeftOut. `limit` overrides the back-off."""
    backoff, target, region = case.subject.backoff, case.subject.target, case.within(region)
    if limit is None and backoff.avoids(call.method, region, case.position):
        raise LeftOut(TOO_SLOW)
    try:
        answer = target.call(call, limit or backoff.limit(call.method, region))
    except Unsupported:
        raise LeftOut(f"it does not implement {case.label(call.method)}") from None
    case.trial.target_seconds += target.seconds
    if limit is None:
        backoff.answered(call.method, region, case.position, target.seconds)
    if shape is None:
        return answer
    one_value = answer.size == 1 == math.prod(shape) and call.method != "sample"
    if answer.shape != shape and not one_value:
        raise Misshapen(answer.shape, shape)
    return np.asarray(answer, dtype=float).reshape(shape)


def failure_fault(case: Case, call: Call, failure: CallFailed, region: Region, limit: float) -> Fault:
    points: Any = [] if call.x is None or call.method == "update" else call.x
    x = points[0] if len(points) == 1 else None
    name = case.label(call.method, x) + " of an array" * (len(points) > 1)
    claim = Claim({"got": call})
    kind: Kind
    if isinstance(failure, Misshapen):
        advice = "Return one value per point or draw, with events on the last axis."
        kind, message = "shape", f"{name} {failure}, {case.where}. {advice}"
        claim = replace(claim, measure=f"np.shape(got) == {failure.expected}", low=1, high=1)
    elif isinstance(failure, Raised):
        kind, message = "exception", f"{name} raises {case.where}: {str(failure)[:300]}"
    elif isinstance(failure, Stalled):
        kind, message = "hang", f"{name} hangs {case.where}: {failure}."
        claim = replace(claim, seconds=limit * 2 / 3)
    else:
        kind, message = "crash", f"{name} crashes {case.where}: {failure}."
        claim = replace(claim, seconds=10 * limit)
    return case.fault(call.method, kind, Details(message, claim, x=x), region=region)


def _first_fatal(case: Case, calls: Sequence[Call], limit: float) -> tuple[Call, CallFailed] | None:
    for call in calls:
        try:
            case.subject.target.call(call, limit)
        except (Stalled, Crashed) as failure:
            return call, failure
        except CallFailed:
            continue
    return None


def record(
    case: Case, call: Call, failure: CallFailed, region: Region = "ordinary", smaller: Sequence[Call] = ()
) -> None:
    """Make a fault of a failed call.

    A large call may just be slow or hungry. So that is an error only if one of the `smaller` calls fails too,
    with more time.
    """
    backoff, region = case.subject.backoff, case.within(region)
    limit, died = backoff.limit(call.method, region), type(failure) is Crashed
    if isinstance(failure, Stalled | Crashed):
        repeated = backoff.has_stalled(call.method, region)
        backoff.stalled(call.method, region, case.position)
        if not backoff.reports_hangs:
            backoff.close(call.method)
            if not died:
                return
        elif region == "ordinary":
            limit = backoff.limit(call.method, region, ORDINARY_LIMIT)
            confirmed = _first_fatal(case, smaller, limit)
            if not confirmed and not died:
                return
            call, failure = confirmed or (call, failure)
            backoff.close(call.method)
        elif repeated and isinstance(failure, Stalled):
            return
    case.trial.faults.append(failure_fault(case, call, failure, region, limit))


class Gathering:
    """The values of a pointwise method. If a call raises, smaller ones find the points at fault."""

    def __init__(self, case: Case, call: Call, region: Region, refusable: bool) -> None:
        assert call.x is not None
        self.case, self.call, self.x = case, call, call.x
        self.region, self.refusable = region, refusable
        self.got = np.full(len(self.x), math.nan)
        self.answered = np.zeros(len(self.x), dtype=bool)

    def fill(self, indices: Array) -> bool:
        """Ask for these points. True if that call failed."""
        case, takes_arrays = self.case, self.case.subject.takes_arrays
        call = replace(self.call, x=self.x[indices], each=not takes_arrays.get(self.call.method, True))
        try:
            self.got[indices] = ask(case, call, (len(indices),), self.region)
        except (Raised, Misshapen) as failure:
            if self._turns_out_scalar_only(self.x[indices]):
                return self.fill(indices)
            if not self._isolate(indices) and not (self.refusable and isinstance(failure, Raised)):
                record(case, call, failure, self.region)
            return True
        except CallFailed as failure:
            likeliest = dict.fromkeys(indices[[len(indices) // 2, -1, 0]])
            record(case, call, failure, self.region, [replace(call, x=self.x[[i]]) for i in likeliest])
            raise LeftOut(TOO_SLOW if isinstance(failure, Stalled) else FAILED) from None
        self.answered[indices] = True
        if len(indices) > 1:
            takes_arrays.setdefault(call.method, True)
        return False

    def _isolate(self, indices: Array) -> bool:
        """Get what answers can be had. True if some smaller call fails too."""
        if len(indices) == 1:
            return False
        if len(indices) > ISOLATED and all(self.fill(indices[[i]]) for i in (0, -1, len(indices) // 2)):
            return True
        parts = np.array_split(indices, 2 if len(indices) > ISOLATED else len(indices))
        return sum(self.fill(part) for part in parts) > 0

    def _turns_out_scalar_only(self, x: Array) -> bool:
        """Whether a user's method, which has yet to take an array, fails on one point twice but not once."""
        known, method = self.case.subject.takes_arrays, self.call.method
        if not self.case.subject.implementation.declared or method in known:
            return False
        if self._works(x[[0, 0]], each=False):
            known[method] = True
        elif self._works(x[:1], each=True):
            known[method] = False
        return not known.get(method, True)

    def _works(self, x: Array, each: bool) -> bool:
        try:
            ask(self.case, replace(self.call, x=x, each=each), (len(x),), limit=ORDINARY_LIMIT)
        except CallFailed:
            return False
        return True
