"""One implementation at one set of parameters: what a check receives."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from distcheck.cases.asking import FAILED, Gathering, ask, record
from distcheck.cases.backoff import ORDINARY_LIMIT
from distcheck.cases.fault import Details, Fault, LeftOut, Signature
from distcheck.cases.oracle import Oracle
from distcheck.cases.subject import Subject
from distcheck.cases.trial import Trial
from distcheck.domains import Params, Support
from distcheck.evidence.precision import Array
from distcheck.model.calls import Call, CallFailed, Claim, Raised
from distcheck.model.words import assignments, entry, exactly, short
from distcheck.results import REGIONS, Kind, Region

if TYPE_CHECKING:
    from distcheck.cases.survey import Survey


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


def _floats(value: Any) -> Array:
    return np.asarray(value, dtype=float)


class Case:
    """Raises LeftOut, with no reason, if the inputs are not valid parameters."""

    def __init__(self, trial: Trial, subject: Subject, inputs: Params) -> None:
        self.trial, self.subject, self.inputs = trial, subject, inputs
        self.precision, implementation = subject.precision, subject.implementation
        if any(np.any(np.isnan(v) | subject.flushes(v)) for v in map(_floats, inputs.values())):
            raise LeftOut
        self._oracle = None
        if subject.family:
            self._oracle = Oracle.at(subject.family, inputs, implementation.conversion, implementation.dtype)
        self.params = self._oracle.params if self._oracle else inputs
        if not (self._oracle.valid if self._oracle else subject.space.admits(inputs)):
            raise LeftOut
        self.region = subject.space.region(self.params)
        self.position = subject.space.position(self.params)

    @classmethod
    def of(cls, trial: Trial, subject: Subject, params: Params) -> Case:
        """The case nearest to the catalog's parameters."""
        return cls(trial, subject, subject.inputs(params))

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
    def survey(self) -> Survey:
        from distcheck.cases.survey import Survey  # which is built on cases

        return Survey(self)

    @cached_property
    def event(self) -> tuple[int, ...]:
        """The shape of one value."""
        mean = self.oracle.reference.statistic("mean") if self.subject.is_vector else None
        return () if mean is None else mean.shape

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
        return name if x is None else f"{name}({exactly(x)})"

    @property
    def where(self) -> str:
        return f"at {assignments(self.params)}" if self.params else "here"

    def within(self, region: Region) -> Region:
        """The region of a point that is in `region` for ordinary parameters."""
        return max(self.region, region, key=REGIONS.index)

    def require(self, method: str) -> None:
        beyond, reason = self.subject.beyond_limits(method, self.params)
        if beyond:
            raise LeftOut(reason)

    def typed(self, x: Any) -> Array:
        """Points as a user would pass them: counts as integers."""
        points = _floats(x)
        whole = self.discrete and bool(np.all((points == np.floor(points)) & (np.abs(points) < 2.0**63)))
        return points.astype(np.int64) if whole else points

    def call(self, method: str, x: Array | None = None, **more: Any) -> Call:
        each = x is not None and not self.subject.takes_arrays.get(method, True)
        return Call(self.subject.implementation.name, method, self.inputs, x, each=each, **more)

    def answer(self, call: Call, shape: tuple[int, ...] | None = (), refusable: bool = False) -> Any:
        """The answer to a call that a check needs. If the call fails, that is recorded and the case ends."""
        self.require(call.method)
        try:
            return ask(self, call, shape)
        except CallFailed as failure:
            if refusable and isinstance(failure, Raised):
                raise LeftOut from None
            record(self, call, failure, smaller=[call])
            raise LeftOut(FAILED) from None

    def statistic(self, method: str, refusable: bool = False) -> Reading:
        """A method that takes no point. With `refusable`, an exception is not a fault."""
        call, shape = self.call(method), self.shape(method)
        try:
            return Reading(call, self.answer(call, shape, refusable), np.ones(shape, dtype=bool))
        except LeftOut as reason:
            self.trial.left_out[str(reason)] += 1
            return Reading(call, np.full(shape, math.nan), np.zeros(shape, dtype=bool))

    def values(
        self, method: str, x: Any, region: Region = "ordinary", refusable: bool = False, **more: Any
    ) -> Reading:
        """A pointwise method at each point. With `refusable`, an exception is not a fault."""
        x = _floats(x) if method in ("ppf", "isf") else self.typed(x)
        beyond, reason = self.subject.beyond_limits(method, self.params, x)
        if reason:
            self.trial.left_out[reason] += 1
        unwanted = beyond | (self.subject.flushes(x) if x.ndim == 1 else np.zeros(len(x), dtype=bool))
        gathering = Gathering(self, self.call(method, x, **more), region, refusable)
        try:
            if not unwanted.all():
                gathering.fill(np.flatnonzero(~unwanted))
        except LeftOut as why:
            self.trial.left_out[str(why)] += 1
        return Reading(self.call(method, x, **more), gathering.got, gathering.answered)

    def claim(self, reading: Reading, index: tuple[int, ...], low: float, high: float) -> Claim:
        """That one value is between low and high: from a call on its point alone, if that fails too."""
        call = reading.call
        if call.x is not None and len(call.x) > 1:
            alone = replace(call, x=call.x[[index[0]]])
            with contextlib.suppress(CallFailed, LeftOut):
                if not low <= ask(self, alone, (), limit=ORDINARY_LIMIT) <= high:
                    call, index = alone, (0,)
        return Claim({"got": call}, f"got{entry(index)}", low, high)

    def fault(
        self,
        method: str,
        kind: Kind,
        details: Details | Callable[[], Details],
        size: float = 1,
        region: Region = "ordinary",
    ) -> Fault:
        """`details` may be a function, which is called only for the counterexample that is reported."""
        signature = Signature(method, kind, self.within(region))
        size = 1.0 if math.isnan(size) else min(max(float(size), 0), 1)
        return Fault(self, signature, size, details if callable(details) else lambda: details)

    def expect(self, reading: Reading, low: float, high: float, law: str) -> Iterator[Fault]:
        """A fault if a value is not between low and high. The message ends with "but" and the `law`."""
        self.trial.points += int(reading.answered.sum())
        broken = reading.answered & ~((low <= reading.got) & (reading.got <= high))
        if broken.any():
            index, method = tuple(np.argwhere(broken)[0].tolist()), reading.call.method
            got, x = float(reading.got[index]), None if reading.call.x is None else reading.x[index[0]]
            message = f"{self.label(method, x)} is {short(got)} {self.where}, but {law}."
            details = Details(message, self.claim(reading, index, low, high), x=x, got=got)
            yield self.fault(method, "nan" if math.isnan(got) else "wrong", details)
