"""Makes one call to an implementation under a time limit, and decides what it means if no answer comes.

A call that passes its limit has stalled. That may be a hang, which is a fault, or only a slow method, which
goes unjudged there. At ordinary parameters a hang is an error, so the call is tried again point by point and
with a longer limit. Whatever is learnt goes to the implementation's `Pace`, so that no check waits for it
again. A fault is logged as evidence, whichever check made the call.
"""

import contextlib
import math
from dataclasses import replace
from typing import Any

import numpy as np

from distcheck.domains import Params
from distcheck.model.calls import (
    Answer,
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
from distcheck.model.ledger import Details, Fault, Logged, NoVerdict, Signature, Spent
from distcheck.model.methods import kin_of
from distcheck.model.words import assignments, exactly
from distcheck.results import REGIONS, Kind, Region
from distcheck.table.fetching import Request
from distcheck.table.pace import FIRST_LIMIT, HUNG, LIMIT, MEASURABLE, PATIENT_LIMIT, TOO_SLOW, Place
from distcheck.table.scheduler import wait_for
from distcheck.table.subject import Subject
from distcheck.table.trial import Trial

FAILED = "a call failed"
OVERTIME = "it used up the time allowed to this check"
MOST_PARTS = 64
"""Of a call that stalls, at most this many points are tried one by one."""
UNCOUNTED = 5e-4
"""A call of fewer seconds is not counted against the time that a check may take."""


class Misshapen(CallFailed):
    """The answer has the wrong shape."""

    def __init__(self, got: tuple[int, ...], expected: tuple[int, ...]) -> None:
        super().__init__(f"has shape {got}, but should have shape {expected}")
        self.expected = expected


class Underestimated(Exception):
    """A large sample passed its limit, at parameters where a few draws had not been timed first."""


def _parts(call: Call) -> tuple[list[Call], bool]:
    """The smallest calls that make up a larger one, and whether they cover every point of it."""
    if call.count <= 1 or call.before or call.method == "fit":
        return [], True
    if call.method == "sample":
        return [replace(call, size=1, repeats=1, seeds=call.seeds[:1])], True
    assert call.x is not None
    distinct = np.sort(np.unique(call.x, axis=0, return_index=True)[1])
    chosen = distinct[np.unique(np.linspace(0, len(distinct) - 1, MOST_PARTS).astype(int))]
    return [replace(call, x=call.x[[index]]) for index in chosen], len(distinct) <= MOST_PARTS


class Caller:
    """Makes the calls of one trial to one implementation at one set of parameters."""

    def __init__(self, trial: Trial, subject: Subject, params: Params) -> None:
        self.trial, self.subject, self.params = trial, subject, params
        _, self.region, self.position = subject.space.locate(params)
        self.seconds = 0.0
        """The CPU time that the last answer took."""

    def label(self, method: str, x: Any = None) -> str:
        name = self.subject.label(method)
        return name if x is None else f"{name}({exactly(x)})"

    @property
    def where(self) -> str:
        return f"at {assignments(self.params)}" if self.params else "here"

    @property
    def longest_wait(self) -> float:
        """A call that is expected to take more seconds than this is not worth making."""
        return 3 * self.trial.profile.seconds

    def within(self, region: Region) -> Region:
        """The region of a fault at a point in `region`: that or the parameters' own, whichever is farther."""
        return region if self.region == "ordinary" else max(self.region, region, key=REGIONS.index)

    def log(self, entry: Logged) -> None:
        """Log evidence, unless this implementation only helps to judge another and has its own audit."""
        if self.subject.audited:
            self.trial.log(entry)

    def is_off_support(self, call: Call) -> bool:
        """Whether some point of the call is not inside the support, where code often takes another branch."""
        return False

    def place(self, call: Call, region: Region = "ordinary") -> Place:
        return Place(self.within(region), self.position, self.is_off_support(call))

    def ask(
        self,
        call: Call,
        shape: tuple[int, ...] | None,
        region: Region = "ordinary",
        limit: float | None = None,
    ) -> Any:
        """Make the call, and return its answer as floats of that shape, or as it came if `shape` is None.

        A check gives a `limit` in seconds if it knows that a call which takes longer has hung. Raises
        NoVerdict, and also Raised and Misshapen, since only the check knows whether those are faults.
        """
        method, pace = call.method, self.subject.pace
        if self._is_overtime(method):
            raise NoVerdict("time", OVERTIME, method)
        try:
            answer, self.seconds = self._answer(call, region, limit)
        except Unsupported:
            raise NoVerdict("absent", "it raises NotImplementedError", method) from None
        except DeviceFull:
            pace.stalled(method, self.place(call, region))
            raise NoVerdict("slow", "the device ran out of memory", method) from None
        if self.seconds > UNCOUNTED:
            self.log(Spent(method, self.seconds))
        if limit is None and not pace.is_routine(method, self.seconds):
            pace.timed(method, self.place(call, region), call.count, self.seconds)
        if shape is None:
            return answer
        if answer.shape != shape:
            is_one_value = answer.size == 1 and math.prod(shape) == 1
            if method == "sample" or not is_one_value:
                raise Misshapen(answer.shape, shape)
            answer = answer.reshape(shape)
        return answer.astype(float, copy=False)

    def _is_overtime(self, method: str) -> bool:
        """Whether the method has used up its time in this check.

        A case that has begun is finished, unless the implementation gets only a share of the usual time.
        """
        subject, trial = self.subject, self.trial
        if not (subject.audited and trial.budget.is_timed):
            return False
        if method in trial.overtime:
            return True
        if subject.implementation.time_share == 1:
            return False
        allowed, one_value = trial.profile.seconds, subject.pace.expected_seconds(method, 1)
        return trial.budget.seconds[method] > 2 * allowed or one_value > allowed / 2

    def _admit(self, call: Call, region: Region) -> None:
        """Raises NoVerdict if earlier calls show that this one is not worth the wait."""
        pace = self.subject.pace
        if pace.troubled and kin_of(call.method) in pace.troubled:
            pace.admit(call.method, self.place(call, region))

    def _answer(self, call: Call, region: Region, given_limit: float | None) -> Answer:
        """Get the answer together with those of other cases if the call is quick, and otherwise alone."""
        subject, region, limit = self.subject, self.within(region), LIMIT
        self._admit(call, region)
        answer: Answer | None = None
        if given_limit is None and self._is_warm(call) and subject.pace.can_share(call, region):
            broadcasts = self.trial.broadcasts and region != "extreme"
            answer = wait_for(Request(subject, call, region, broadcasts))
        try:
            if answer is None:
                self._admit(call, region)  # Another case may have met a stall while this one waited.
                self._warm_up(call, region)
                limit = given_limit or subject.pace.limit(call, region)
                return subject.target.call(call, limit), subject.target.seconds
            if isinstance(answer[0], CallFailed):
                raise answer[0]
            return answer
        except (Stalled, Crashed) as failure:
            place = self.place(call, region)
            value = self._after_stall_or_crash(call, place, failure, limit, given_limit is not None)
            return value, subject.target.seconds

    def report(self, call: Call, failure: CallFailed, region: Region, limit: float = 0) -> NoVerdict:
        """Log a failed call as a fault. The result is for the caller to raise, if it cannot go on."""
        points: Any = [] if call.x is None or call.method == "update" else call.x
        x = points[0] if len(points) == 1 else None
        name = self.label(call.method, x)
        if len(points) > 1:
            name += f" of {len(points):,} data from the law" if call.method == "fit" else " of an array"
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
            claim = replace(claim, seconds=limit * 2 / 3)  # The call is known to take longer than this.
        else:
            kind, message = "crash", f"{name} crashes {where}: {failure}."
            claim = replace(claim, seconds=10 * limit)
        aborted = isinstance(failure, Crashed) and not isinstance(failure, OutOfMemory)
        details = Details(message, claim, x=x, failure=str(failure)[:300], aborted=aborted)
        self.log(Fault(Signature(call.method, kind, self.within(region)), self.params, 1.0, lambda: details))
        return NoVerdict("failed", FAILED, call.method)

    def _is_warm(self, call: Call) -> bool:
        """Whether the method has done its one-time set-up. A library says itself when it compiles."""
        if not self.subject.implementation.declared:
            return True
        pace, restarts = self.subject.pace, self.subject.target.restarts
        if pace.warmed.get(call.method) == restarts:
            return True
        return pace.warmed_off_support.get(call.method) == restarts and self.is_off_support(call)

    def _warm_up(self, call: Call, region: Region) -> None:
        """Let a method do its one-time set-up on a small call, which has a long limit and is not timed."""
        method, pace, target = call.method, self.subject.pace, self.subject.target
        if self._is_warm(call) or (method not in pace.first_calls and region != "ordinary"):
            return
        place = self.place(call, region)
        first = pace.first_calls.get(method)
        if first is None:
            parts, _ = _parts(call)
            first = parts[0] if parts else call
        limit = pace.limit(first, region) if pace.kin_hangs(method, place) else FIRST_LIMIT
        try:
            target.call(first, limit)
            if target.seconds > MEASURABLE:
                target.call(first, limit)
                pace.timed(method, place, first.count, target.seconds)
        except (Raised, Unsupported):
            return  # A method that takes only scalars raises until it is given one.
        except (Stalled, Crashed) as failure:
            if limit == FIRST_LIMIT and method not in pace.first_calls:
                raise self._fatal(first, failure, place, limit) from None
            return
        if place.outside:
            pace.warmed_off_support[method] = target.restarts
        else:
            pace.warmed[method] = target.restarts
            pace.first_calls[method] = first

    def _after_stall_or_crash(
        self, call: Call, place: Place, failure: CallFailed, limit: float, limit_was_given: bool
    ) -> Any:
        """The answer to a call that stalled or crashed, if it was only slow. Otherwise raises NoVerdict."""
        method, pace = call.method, self.subject.pace
        stalled, out_of_memory = isinstance(failure, Stalled), isinstance(failure, OutOfMemory)
        if limit_was_given and out_of_memory:
            # Fewer draws did fit, so at ordinary parameters this says nothing of those further in.
            if place.region == "ordinary":
                pace.slow(method, place)
            else:
                pace.stalled(method, place)
            raise NoVerdict("slow", "it needs too much memory for many draws", method)
        # Whether a runaway call first meets the limit on time or on memory depends on the machine.
        runaway = (stalled or out_of_memory) and not limit_was_given
        if not self.subject.audited or (runaway and pace.kin_hangs(method, place)):
            if self.subject.audited and pace.has_hung(method) and place.region == "ordinary":
                pace.hung(method, place)
                raise NoVerdict("failed", HUNG, method)
            pace.stalled(method, place)
            raise NoVerdict("slow", TOO_SLOW, method)
        if place.region != "ordinary":  # A hang here is only a warning, so the first stall is taken for one.
            again = stalled and not limit_was_given and pace.has_stalled(method, place.region)
            pace.stalled(method, place)
            if again:
                raise NoVerdict("slow", TOO_SLOW, method)
            raise self.report(call, failure, place.region, limit)
        if limit_was_given:
            raise self._fatal(call, failure, place, limit)
        if method == "sample" and call.size > MOST_PARTS and pace.per_draw is not None:
            raise Underestimated
        return self._slow_or_hung(call, place, failure, limit)

    def _slow_or_hung(self, call: Call, place: Place, failure: CallFailed, limit: float) -> Any:
        """At ordinary parameters, the time of a call's single points tells a slow method from a hung one."""
        method, pace, stalled = call.method, self.subject.pace, isinstance(failure, Stalled)
        if stalled and self.subject.implementation.time_share < 1 and not pace.promises_an_answer(call):
            # To tell the two apart we would have to wait longer than this family's whole time budget.
            self._too_slow(call, place, limit)
            raise NoVerdict("time", OVERTIME, method)
        parts, complete = _parts(call)
        seconds = self._time_parts(parts, place, limit) * call.count
        if isinstance(failure, OutOfMemory) and parts:
            pace.stalled(method, place)
            raise NoVerdict("slow", "it needs too much memory for many values at once", method)
        if not stalled:
            raise self._fatal(call, failure, place, limit)
        explained = seconds > limit / 2  # The points alone are slow enough to account for the stall.
        slower_here = explained and pace.is_slower_here(method, place, seconds / call.count)
        too_long = seconds > min(PATIENT_LIMIT, self.longest_wait)
        if slower_here or too_long or not (explained or complete):
            self._too_slow(call, place, max(seconds, limit))
            raise NoVerdict("slow", TOO_SLOW, method)
        return self._patiently(call, place, 10 * seconds)

    def _too_slow(self, call: Call, place: Place, seconds: float) -> None:
        self.subject.pace.timed(call.method, place, call.count, seconds)
        self.log(Spent(call.method, seconds))

    def _time_parts(self, parts: list[Call], place: Place, limit: float) -> float:
        """The mean seconds of the parts. Timing stops once they explain why the whole passed its limit."""
        seconds: list[float] = []
        for part in parts:
            with contextlib.suppress(Raised, Unsupported):
                self._patiently(part, place)
            seconds.append(self.subject.target.seconds)
            if sum(seconds) > limit / 2:
                break
        return sum(seconds) / max(len(seconds), 1)

    def _patiently(self, call: Call, place: Place, more: float = 0) -> Any:
        """Make a call with a limit so long that passing it is a hang. `more` adds seconds to the limit."""
        limit = PATIENT_LIMIT + more + 10 * self.subject.pace.expected_seconds(call.method, call.count)
        try:
            return self.subject.target.call(call, limit)
        except (Stalled, Crashed) as failure:
            raise self._fatal(call, failure, place, limit) from None

    def _fatal(self, call: Call, failure: CallFailed, place: Place, limit: float) -> NoVerdict:
        """Report a hang or a crash, and note it so that the method is not called there again."""
        self.subject.pace.hung(call.method, place)
        return self.report(call, failure, place.region, limit)
