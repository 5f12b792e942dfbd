"""One call to an implementation. A call that gives no answer leaves evidence, whichever check made it."""

import contextlib
import math
from dataclasses import replace
from typing import Any

import numpy as np

from distcheck.calling.pacing import FIRST_LIMIT, HUNG, MEASURABLE, PATIENT_LIMIT, TOO_SLOW, Place
from distcheck.calling.subject import Subject
from distcheck.calling.trial import Trial
from distcheck.domains import Params
from distcheck.model.calls import (
    Call,
    CallFailed,
    Claim,
    Crashed,
    DeviceFull,
    OutOfMemory,
    Raised,
    Stalled,
    Unsupported,
)
from distcheck.model.ledger import Details, Evidence, Fault, NoVerdict, Signature
from distcheck.model.words import assignments, exactly
from distcheck.results import REGIONS, Kind, Region

FAILED = "a call failed"
OVERTIME = "it used up the time allowed to this check"
MOST_PARTS = 64
"""Of a call that stalls, at most this many points are tried one by one."""


class Misshapen(CallFailed):
    def __init__(self, got: tuple[int, ...], expected: tuple[int, ...]) -> None:
        super().__init__(f"has shape {got}, but should have shape {expected}")
        self.expected = expected


def _parts(call: Call) -> tuple[list[Call], bool]:
    """The smallest calls that make up a larger one, and whether they cover every point of it."""
    if call.count <= 1 or call.before:
        return [], True
    if call.method == "sample":
        return [replace(call, size=1, repeats=1, seeds=call.seeds[:1])], True
    assert call.x is not None
    distinct = np.sort(np.unique(call.x, axis=0, return_index=True)[1])
    chosen = distinct[np.unique(np.linspace(0, len(distinct) - 1, MOST_PARTS).astype(int))]
    return [replace(call, x=call.x[[index]]) for index in chosen], len(distinct) <= MOST_PARTS


def key_of(call: Call) -> tuple[Any, ...]:
    """What tells apart the calls that a check makes at one case."""
    points = None if call.x is None else (call.x.dtype.char, call.x.shape, call.x.tobytes())
    return call.method, points, call.each, call.of, call.wrt, repr(call.other), call.size, call.seeds


class Caller:
    """Makes the calls of one trial to one implementation at one set of parameters."""

    def __init__(self, trial: Trial, subject: Subject, params: Params) -> None:
        self.trial, self.subject, self.params = trial, subject, params
        _, self.region, self.position = subject.space.locate(params)
        self.log: list[Evidence] = trial.log if subject.audited else []
        self.ahead: dict[tuple[Any, ...], tuple[Any, float]] = {}
        """Answers that were fetched before they were asked for, each with its seconds."""
        self.seconds = 0.0
        """What the last answer took."""

    def label(self, method: str, x: Any = None) -> str:
        name = self.subject.label(method)
        return name if x is None else f"{name}({exactly(x)})"

    @property
    def where(self) -> str:
        return f"at {assignments(self.params)}" if self.params else "here"

    def within(self, region: Region) -> Region:
        """The region of a point that is in `region` for ordinary parameters."""
        return region if self.region == "ordinary" else max(self.region, region, key=REGIONS.index)

    def place(self, region: Region = "ordinary", outside: bool = False) -> Place:
        return Place(self.within(region), self.position, outside)

    def ask(
        self, call: Call, shape: tuple[int, ...] | None, place: Place, seconds: float | None = None
    ) -> Any:
        """The answer, as floats of that shape. `seconds` is a limit past which the call is known to hang.

        Raises Raised and Misshapen, which are faults only in some places, and NoVerdict.
        """
        pacer = self.subject.pacer
        if self.subject.audited and (
            call.method in self.trial.overtime or self._is_far_overtime(call.method)
        ):
            raise NoVerdict("time", OVERTIME, call.method)
        ready = self.ahead.pop(key_of(call), None) if self.ahead else None
        answer, self.seconds = ready or (self._call(call, place, seconds), self.subject.target.seconds)
        if seconds is None:
            pacer.timed(call.method, place, call.count, self.seconds)
        else:
            pacer.seconds[call.method] += self.seconds
        if shape is None:
            return answer
        one_value = answer.size == 1 == math.prod(shape) and call.method != "sample"
        if answer.shape != shape and not one_value:
            raise Misshapen(answer.shape, shape)
        return np.asarray(answer, dtype=float).reshape(shape)

    def _is_far_overtime(self, method: str) -> bool:
        """A case that has begun is finished, unless the implementation has only a share of the time."""
        pacer, allowed = self.subject.pacer, self.trial.profile.seconds
        over = pacer.seconds[method] > 2 * allowed or pacer.expected_seconds(method, 1) > allowed / 2
        return over and self.subject.implementation.time_share < 1

    def _call(self, call: Call, place: Place, seconds: float | None) -> Any:
        pacer = self.subject.pacer
        pacer.admit(call.method, place)
        try:
            self._warm_up(call, place)
            limit = seconds or pacer.limit(call, place)
            try:
                return self.subject.target.call(call, limit)
            except (Stalled, Crashed) as failure:
                return self._look_again(call, place, failure, limit, certain=seconds is not None)
        except Unsupported:
            raise NoVerdict("absent", "it raises NotImplementedError", call.method) from None
        except DeviceFull:
            pacer.stalled(call.method, place)
            raise NoVerdict("slow", "the device ran out of memory", call.method) from None

    def report(self, call: Call, failure: CallFailed, region: Region, limit: float = 0) -> NoVerdict:
        """Log a failed call as a fault. The result is for the caller to raise, if it cannot go on."""
        points: Any = [] if call.x is None or call.method == "update" else call.x
        x = points[0] if len(points) == 1 else None
        name = self.label(call.method, x) + " of an array" * (len(points) > 1)
        claim = Claim({"got": call})
        where = f"in the batch {assignments(call.inputs)}" if call.batch else self.where
        kind: Kind
        if isinstance(failure, Misshapen):
            advice = "Return one value per point or draw, with events on the last axis."
            kind, message = "shape", f"{name} {failure}, {where}. {advice}"
            claim = replace(claim, measure=f"np.shape(got) == {failure.expected}", low=1, high=1)
        elif isinstance(failure, Raised):
            kind, message = "exception", f"{name} raises {where}: {str(failure)[:300]}"
        elif isinstance(failure, Stalled):
            kind, message = "hang", f"{name} hangs {where}: {failure}."
            claim = replace(claim, seconds=limit * 2 / 3)
        else:
            kind, message = "crash", f"{name} crashes {where}: {failure}."
            claim = replace(claim, seconds=10 * limit)
        signature = Signature(call.method, kind, self.within(region))
        self.log.append(Fault(signature, self.params, 1.0, lambda: Details(message, claim, x=x)))
        return NoVerdict("failed", FAILED, call.method)

    def _warm_up(self, call: Call, place: Place) -> None:
        """Let a method do its one-time set-up on a small call, where no limit and no pace meets it."""
        method, pacer, target = call.method, self.subject.pacer, self.subject.target
        timings = pacer.timings
        if timings.warmed.get(method) == target.restarts or not self.subject.implementation.declared:
            return  # a library's adapter says itself when the library compiles
        if method not in timings.first_calls and place.region != "ordinary":
            return
        first = timings.first_calls.get(method) or (_parts(call)[0] or [call])[0]
        limit = pacer.limit(first, place) if pacer.kin_hangs(method, place) else FIRST_LIMIT
        try:
            target.call(first, limit)
            if target.seconds > MEASURABLE:
                target.call(first, limit)
                pacer.timed(method, place, first.count, target.seconds)
        except (Raised, Unsupported):
            return  # as a method that takes only scalars does, until it is given one
        except (Stalled, Crashed) as failure:
            if limit == FIRST_LIMIT and method not in timings.first_calls:
                raise self._fatal(first, failure, place, limit) from None
            return
        if not place.outside:  # a point off the support may return before the set-up
            timings.first_calls[method], timings.warmed[method] = first, target.restarts

    def _look_again(self, call: Call, place: Place, failure: CallFailed, limit: float, certain: bool) -> Any:
        """The answer to a call that stalled or crashed, if it was only slow. Otherwise raises NoVerdict."""
        method, pacer = call.method, self.subject.pacer
        stalled, hungry = isinstance(failure, Stalled), isinstance(failure, OutOfMemory)
        if certain and hungry:
            # Fewer draws did fit, so at ordinary parameters this says nothing of those further in.
            (pacer.slow if place.region == "ordinary" else pacer.stalled)(method, place)
            raise NoVerdict("slow", "it needs too much memory for many draws", method)
        runaway = (stalled or hungry) and not certain  # which limit it meets first depends on the machine
        if not self.subject.audited or (runaway and pacer.kin_hangs(method, place)):
            if self.subject.audited and pacer.timings.hangs[method] and place.region == "ordinary":
                pacer.timings.hangs[method].append(place)
                raise NoVerdict("failed", HUNG, method)
            pacer.stalled(method, place)
            raise NoVerdict("slow", TOO_SLOW, method)
        if place.region != "ordinary":
            again = stalled and not certain and pacer.has_stalled(method, place.region)
            pacer.stalled(method, place)
            if again:
                raise NoVerdict("slow", TOO_SLOW, method)
            raise self.report(call, failure, place.region, limit)
        if certain:
            raise self._fatal(call, failure, place, limit)
        if stalled and self.subject.implementation.time_share < 1 and not pacer.has_been_quick(call):
            pacer.timed(method, place, call.count, limit)  # telling slow from hung would cost many shares
            raise NoVerdict("time", OVERTIME, method)
        parts, complete = _parts(call)
        seconds = self._time_parts(parts, place, limit) * call.count
        if hungry and parts:
            pacer.stalled(method, place)
            raise NoVerdict("slow", "it needs too much memory for many values at once", method)
        if not stalled:
            raise self._fatal(call, failure, place, limit)
        explained = seconds > limit / 2
        slower_here = explained and pacer.is_slower_here(method, place, seconds / call.count)
        if (
            slower_here
            or seconds > min(PATIENT_LIMIT, 3 * self.trial.profile.seconds)
            or not (explained or complete)
        ):
            pacer.timed(method, place, call.count, max(seconds, limit))
            raise NoVerdict("slow", TOO_SLOW, method)
        return self._patiently(call, place, 10 * seconds)

    def _time_parts(self, parts: list[Call], place: Place, limit: float) -> float:
        """The seconds for one point or draw. It stops once these explain why the whole passed its limit."""
        seconds: list[float] = []
        for part in parts:
            with contextlib.suppress(Raised, Unsupported):
                self._patiently(part, place)
            seconds.append(self.subject.target.seconds)
            if sum(seconds) > limit / 2:
                break
        return sum(seconds) / max(len(seconds), 1)

    def _patiently(self, call: Call, place: Place, more: float = 0) -> Any:
        limit = PATIENT_LIMIT + more + 10 * self.subject.pacer.expected_seconds(call.method, call.count)
        try:
            return self.subject.target.call(call, limit)
        except (Stalled, Crashed) as failure:
            raise self._fatal(call, failure, place, limit) from None

    def _fatal(self, call: Call, failure: CallFailed, place: Place, limit: float) -> NoVerdict:
        self.subject.pacer.timings.hangs[call.method].append(place)
        return self.report(call, failure, place.region, limit)
