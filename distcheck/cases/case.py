"""One implementation at one set of parameters. Calls go through here, so a failed call is always a finding."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from distcheck.calls import Call, CallFailed, Claim, Crashed, Raised, Stalled, Unsupported
from distcheck.cases.backoff import ORDINARY_LIMIT
from distcheck.cases.conversion import to_inputs
from distcheck.cases.fault import Details, Fault, LeftOut, Signature
from distcheck.cases.oracle import Oracle
from distcheck.cases.subject import Subject
from distcheck.cases.trial import Trial
from distcheck.domains import Params, Support
from distcheck.evidence.precision import Array
from distcheck.results import REGIONS, Kind, Region
from distcheck.words import assignments, short

TOO_SLOW = "the target was too slow there"
FAILED = "a call failed"
ISOLATED = 32
"""A failed call on at most this many points is repeated for each of them."""


class Misshapen(CallFailed):
    def __init__(self, got: tuple[int, ...], expected: tuple[int, ...]) -> None:
        super().__init__(f"has shape {got}, but should have shape {expected}")
        self.got, self.expected = got, expected


@dataclass(frozen=True)
class Reading:
    """What a call gave: one value per point, or a statistic."""

    call: Call
    got: Array
    answered: Array
    """False where the call failed or was left out. `got` is NaN there."""

    @property
    def x(self) -> Array:
        assert self.call.x is not None
        return self.call.x


def _flat(inputs: Params) -> Array:
    return np.concatenate([[], *(np.ravel(np.array(value, dtype=float)) for value in inputs.values())])


class Case:
    def __init__(self, trial: Trial, subject: Subject, inputs: Params) -> None:
        self.trial, self.subject, self.inputs = trial, subject, inputs
        self.precision, implementation = subject.precision, subject.implementation
        sizes = np.abs(_flat(inputs))
        if np.isnan(sizes).any() or (not implementation.subnormals and self._subnormal(sizes).any()):
            raise LeftOut("")
        self._oracle = None
        if subject.family:
            self._oracle = Oracle.at(subject.family, inputs, implementation.conversion, implementation.dtype)
        self.params = self._oracle.params if self._oracle else inputs
        if not (self._oracle.valid if self._oracle else subject.space.admits(inputs)):
            raise LeftOut("")
        self.region = subject.space.region(self.params)
        self.position = subject.space.position(self.params)

    @classmethod
    def of(cls, trial: Trial, subject: Subject, params: Params) -> Case:
        """The case nearest to the catalog's parameters. Raises LeftOut if rounding makes them invalid."""
        params = {
            name: v.tolist() if isinstance(v, np.ndarray | np.generic) else v for name, v in params.items()
        }
        return cls(
            trial, subject, subject.space.rounded(to_inputs(subject.implementation.conversion, params))
        )

    @property
    def has_reference(self) -> bool:
        return self._oracle is not None

    @property
    def oracle(self) -> Oracle:
        assert self._oracle, "a family outside the catalog has no reference"
        return self._oracle

    @cached_property
    def support(self) -> Support:
        if self._oracle:
            return self._oracle.support
        return self.subject.target.support(self.subject.implementation.name, self.params)

    @cached_property
    def event(self) -> tuple[int, ...]:
        """The shape of one value."""
        return tuple(np.shape(self.oracle.reference.statistic("mean"))) if self.subject.is_vector else ()  # type: ignore[arg-type]

    def shape(self, statistic: str) -> tuple[int, ...]:
        return () if statistic == "entropy" else self.event * 2 if statistic == "covariance" else self.event

    @property
    def discrete(self) -> bool:
        return self.subject.family.discrete if self.subject.family else self.support.discrete

    @cached_property
    def rng(self) -> np.random.Generator:
        """For a check's own choices. It follows from the run's seed and the case."""
        return np.random.default_rng(self.trial.case_seed)

    @cached_property
    def seeds(self) -> Iterator[int]:
        """Seeds for the target, all distinct: an odd stride visits every number below 2**31 once."""
        start = self.trial.case_seed
        return ((start + index * 1327217885) % 2**31 for index in range(2**31))

    def offered(self, *methods: str) -> list[str]:
        """Those of the methods that the implementation has, and that the search is looking at."""
        focus = self.trial.focus
        return [m for m in self.subject.offered(*methods) if focus is None or focus.method == m]

    def label(self, method: str, x: Any = None) -> str:
        name = method.replace("pdf", "pmf") if self.discrete else method
        return name if x is None else f"{name}({short(x, 10)})"

    @property
    def where(self) -> str:
        return f"at {assignments(self.params)}" if self.params else "here"

    def fault(
        self,
        method: str,
        kind: Kind,
        details: Callable[[], Details],
        size: float = 1,
        region: Region = "ordinary",
    ) -> Fault:
        return Fault(self, Signature(method, kind, self.within(region)), size, details)

    def within(self, region: Region) -> Region:
        return max(self.region, region, key=REGIONS.index)

    def expect(self, reading: Reading, low: float, high: float, law: str) -> Iterator[Fault]:
        """A fault if a value is not between low and high. `law` ends the message: "a variance is never negative"."""
        self.trial.points += int(reading.answered.sum())
        for index in np.argwhere(
            np.atleast_1d(reading.answered & ~((low <= reading.got) & (reading.got <= high)))
        )[:1]:
            got, method = float(np.atleast_1d(reading.got)[tuple(index)]), reading.call.method
            x = None if reading.call.x is None else reading.x[index[0]]
            message = f"{self.label(method, x)} is {short(got)} {self.where}, but {law}."
            claim = self.claim(reading, tuple(index) if reading.got.ndim else (), low, high)
            details = Details(message, claim, x=x, got=got)
            yield self.fault(method, "wrong" if got == got else "nan", lambda d=details: d)  # type: ignore[misc]

    def call(self, method: str, x: Array | None = None, **more: Any) -> Call:
        each = x is not None and not self.subject.takes_arrays.get(method, True)
        return Call(self.subject.implementation.name, method, self.inputs, x, each=each, **more)

    def claim(self, reading: Reading, index: tuple[int, ...], low: float, high: float) -> Claim:
        """That one value of a reading lies between low and high: as a call on that point alone, if it can be."""
        call = reading.call
        if call.x is not None and not call.batch and len(index) == 1:
            alone = replace(call, x=call.x[index[0] : index[0] + 1])
            try:
                if not low <= self.subject.target.call(alone, ORDINARY_LIMIT).item() <= high:
                    call, index = alone, (0,)
            except (CallFailed, ValueError):
                pass
        return Claim({"got": call}, f"got[{', '.join(map(str, index))}]" if index else "got", low, high)

    def ask(
        self, call: Call, shape: tuple[int, ...] | None, region: Region, limit: float | None = None
    ) -> Any:
        """The target's answer, as floats of the given shape. Raises CallFailed, or LeftOut."""
        backoff, target, region = self.subject.backoff, self.subject.target, self.within(region)
        if limit is None and backoff.avoids(call.method, region, self.position):
            raise LeftOut(TOO_SLOW)
        try:
            answer = target.call(call, limit or backoff.limit(call.method, region))
        except Unsupported:
            raise LeftOut(f"{self.label(call.method)} is not implemented") from None
        self.trial.target_seconds += target.seconds
        if limit is None:
            backoff.answered(call.method, region, self.position, target.seconds)
        if shape is None:
            return answer
        if answer.shape != shape and not (answer.size == 1 == math.prod(shape) and call.method != "sample"):
            raise Misshapen(answer.shape, shape)
        return np.asarray(answer, dtype=float).reshape(shape)

    def require(self, method: str) -> None:
        beyond, reason = self.subject.beyond_limits(method, self.params)
        if beyond:
            raise LeftOut(f"a documented limit: {reason}")

    def answer(self, call: Call, shape: tuple[int, ...] | None = (), refusable: bool = False) -> Any:
        """The answer to a call that a check cannot do without. If it fails, that is recorded, and the case ends."""
        self.require(call.method)
        try:
            return self.ask(call, shape, "ordinary")
        except CallFailed as failure:
            if refusable and isinstance(failure, Raised):
                raise LeftOut("") from None
            self.failed(call, failure, "ordinary", smaller=[call])
            raise LeftOut(FAILED) from None

    def statistic(self, method: str, refusable: bool = False) -> Reading:
        call, shape = self.call(method), self.shape(method)
        try:
            return Reading(call, self.answer(call, shape, refusable), np.ones(shape, dtype=bool))
        except LeftOut as reason:
            self.trial.left_out[str(reason)] += 1
            return Reading(call, np.full(shape, math.nan), np.zeros(shape, dtype=bool))

    def typed(self, x: Any) -> Array:
        """Points as a user would pass them: counts as integers."""
        x = np.asarray(x, dtype=float)
        whole = self.discrete and bool(np.all((x == np.floor(x)) & (np.abs(x) < 2.0**63)))
        return x.astype(np.int64) if whole else x

    def values(
        self, method: str, x: Any, region: Region = "ordinary", refusable: bool = False, **more: Any
    ) -> Reading:
        """A pointwise method at each point. With `refusable`, an exception there is not a fault."""
        x = np.asarray(x, dtype=float) if method in ("ppf", "isf") else self.typed(x)
        got, answered = np.full(len(x), math.nan), np.zeros(len(x), dtype=bool)
        beyond, reason = self.subject.beyond_limits(method, self.params, x)
        wanted = ~np.broadcast_to(beyond, len(x))
        if not self.subject.implementation.subnormals and x.ndim == 1:
            wanted = wanted & ~self._subnormal(np.abs(x))
        if reason:
            self.trial.left_out[f"a documented limit: {reason}"] += 1

        def fill(indices: Array) -> CallFailed | None:
            call = self.call(method, x[indices], **more)
            try:
                got[indices], answered[indices] = self.ask(call, (len(indices),), region), True
            except (Raised, Misshapen) as failure:
                if self._turns_out_scalar_only(call):
                    return fill(indices)
                if not isolate(indices) and not (refusable and isinstance(failure, Raised)):
                    self.failed(call, failure, region)
                return failure
            except CallFailed as failure:
                alone = [
                    replace(call, x=x[[index]])
                    for index in dict.fromkeys(indices[[len(indices) // 2, -1, 0]])
                ]
                self.failed(call, failure, region, smaller=alone)
                raise LeftOut(TOO_SLOW if isinstance(failure, Stalled) else FAILED) from None
            if len(indices) > 1:
                self.subject.takes_arrays.setdefault(method, True)
            return None

        def isolate(indices: Array) -> bool:
            """Get what answers can be had. True if some smaller call fails too."""
            if len(indices) <= ISOLATED:
                return len(indices) > 1 and any([fill(indices[[i]]) for i in range(len(indices))])  # noqa: C419
            if fill(indices[:1]) and fill(indices[-1:]) and fill(indices[[len(indices) // 2]]):
                return True
            return any([fill(half) for half in np.array_split(indices, 2)])  # noqa: C419

        try:
            if wanted.any():
                fill(np.flatnonzero(wanted))
        except LeftOut as why:
            self.trial.left_out[str(why)] += 1
        return Reading(self.call(method, x, **more), got, answered)

    def _subnormal(self, sizes: Array) -> Array:
        return (sizes > 0) & (sizes < self.precision.tiny)

    def _turns_out_scalar_only(self, call: Call) -> bool:
        """Whether a user's method, which has yet to take an array, fails on one point twice but not once."""
        known = self.subject.takes_arrays
        if not self.subject.implementation.declared or call.method in known or call.x is None:
            return False

        def works(x: Array, each: bool) -> bool:
            try:
                self.ask(replace(call, x=x, each=each), (len(x),), "ordinary", ORDINARY_LIMIT)
            except CallFailed:
                return False
            return True

        if works(call.x[[0, 0]], each=False):
            known[call.method] = True
        elif works(call.x[:1], each=True):
            known[call.method] = False
        return not known.get(call.method, True)

    def failed(
        self, call: Call, failure: CallFailed, region: Region, smaller: list[Call] | None = None
    ) -> None:
        """Record a failed call. A hang is an error only if one of the `smaller` calls hangs for longer still."""
        backoff, region = self.subject.backoff, self.within(region)
        limit = backoff.limit(call.method, region)
        if isinstance(failure, Stalled | Crashed):
            repeated = backoff.has_stalled(call.method, region)
            backoff.stalled(call.method, region, self.position)
            if region == "ordinary":
                limit = backoff.limit(call.method, region, ORDINARY_LIMIT)
                confirmed = self._first_fatal(smaller or [], limit)
                if not confirmed and type(failure) is not Crashed:
                    return
                call, failure = confirmed or (call, failure)
                backoff.close(call.method)
            elif repeated and isinstance(failure, Stalled):
                return
        self.trial.faults.append(self.failure_fault(call, failure, region, limit))

    def _first_fatal(self, calls: list[Call], limit: float) -> tuple[Call, CallFailed] | None:
        for call in calls:
            try:
                self.subject.target.call(call, limit)
            except (Stalled, Crashed) as failure:
                return call, failure
            except CallFailed:
                continue
        return None

    def failure_fault(self, call: Call, failure: CallFailed, region: Region, limit: float) -> Fault:
        x = call.x[0] if call.x is not None and len(call.x) == 1 and call.method != "update" else None
        name = self.label(call.method, x) + (
            " of an array" if x is None and call.x is not None and call.method != "update" else ""
        )
        kind: Kind
        if isinstance(failure, Misshapen):
            kind, message = (
                "shape",
                f"{name} {failure}, {self.where}. Return one value per point or draw, with events on the last axis.",
            )
            claim = Claim({"got": call}, f"np.shape(got) == {failure.expected}", 1, 1)
        elif isinstance(failure, Raised):
            kind, message, claim = (
                "exception",
                f"{name} raises {self.where}: {str(failure)[:300]}",
                Claim({"got": call}),
            )
        else:
            kind = "hang" if isinstance(failure, Stalled) else "crash"
            message = f"{name} {'hangs' if kind == 'hang' else 'crashes'} {self.where}: {failure}."
            claim = Claim({"got": call}, seconds=limit * 2 / 3 if kind == "hang" else 10 * limit)
        details = Details(message, claim, x=x)
        return self.fault(call.method, kind, lambda: details, region=region)
