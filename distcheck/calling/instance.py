"""An implementation at one set of parameters, and the values that its methods give."""

import contextlib
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from distcheck.calling.caller import Caller, Misshapen
from distcheck.calling.pacing import LIMIT, TOO_SLOW, Place
from distcheck.calling.subject import Subject
from distcheck.calling.trial import Trial
from distcheck.domains import Params, Support
from distcheck.evidence.charts import contains
from distcheck.evidence.precision import DRAW_ULPS, Array
from distcheck.model.calls import Call, CallFailed, Claim, Raised
from distcheck.model.ledger import Details, Fault, NoVerdict, Signature, Unjudged
from distcheck.model.methods import METHODS, POINTWISE, QUANTILES
from distcheck.model.words import entry
from distcheck.results import Kind, Region

ISOLATED = 32
"""A call on at most this many points that raises is repeated for each of them."""
FEWEST_POINTS = 3


@dataclass(slots=True)
class Reading:
    """What a call gave: one value per point, or a statistic."""

    call: Call
    got: Array
    answered: Array
    """False where the call failed or was left out. `got` is NaN there."""
    refused: bool = False
    """Whether a statistic raised, where that was allowed."""

    @property
    def x(self) -> Array:
        assert self.call.x is not None
        return self.call.x


class Instance(Caller):
    def __init__(self, trial: Trial, subject: Subject, inputs: Params, params: Params) -> None:
        """`inputs` are what the implementation receives, and `params` the same in the catalog's terms."""
        super().__init__(trial, subject, params)
        self.inputs, self.precision, self.discrete = inputs, subject.precision, subject.discrete

    @property
    def where(self) -> str:
        """Integers are named, since the same call on floats may well be right."""
        space = self.subject.space
        typed = [n for n in space.axes if isinstance(self.inputs.get(n), int) and not space.is_whole(n)]
        return super().where + (f" (with {' and '.join(typed)} passed as int)" if typed else "")

    @cached_property
    def support(self) -> Support:
        return self.subject.target.support(self.subject.implementation.name, self.params)

    @cached_property
    def event(self) -> tuple[int, ...]:
        """The shape of one value."""
        return self.support.event

    @property
    def rarity(self) -> float:
        """How many times the usual draws it takes to see a given error of scale."""
        return 1.0

    def contains(self, rows: Array, eps: float) -> Array:
        """Which vectors lie in the support, up to a relative rounding error."""
        return contains(self.support, rows, eps)

    def require(self, method: str, **constants: Any) -> None:
        beyond, reason = self.subject.beyond_limits(method, self.params | constants, self.trial.waived)
        if beyond:
            raise NoVerdict("limit", reason, method)

    def typed(self, x: Any) -> Array:
        """Points as a user would pass them: counts as integers."""
        points = np.asarray(x, dtype=float)
        whole = self.discrete and bool(((points == np.floor(points)) & (np.abs(points) < 2.0**63)).all())
        return points.astype(np.int64) if whole else points

    def call(self, method: str, x: Array | None = None, **more: Any) -> Call:
        each = method == "moment" or (x is not None and self._takes_scalars(method))
        return Call(
            self.subject.implementation.name,
            method,
            self.inputs,
            x,
            each=each,
            vectors=bool(self.event),
            **more,
        )

    def answer(self, call: Call, shape: tuple[int, ...] | None = (), refusable: bool = False) -> Any:
        """The answer to a call that a check cannot do without. With `refusable`, raising is not a fault."""
        self.require(call.method, **(call.other if call.method == "update" else {}))
        try:
            return self.ask(call, shape, self.place_of(call))
        except CallFailed as failure:
            if refusable and isinstance(failure, Raised):
                raise NoVerdict("refused", f"it raises {str(failure)[:100]}", call.method) from None
            raise self.report(call, failure, "ordinary") from None

    def drawn(self, call: Call, shape: tuple[int, ...], seconds: float | None) -> Array:
        """The answer to a call of a sampler. If it fails, that is logged and the case ends."""
        try:
            return np.asarray(self.ask(call, shape, self.place(), seconds))
        except CallFailed as failure:
            raise self.report(call, failure, "ordinary") from None

    def statistic(self, method: str, refusable: bool = False, order: int = 0) -> Reading:
        """A method that takes no point, or a raw moment. With `refusable`, raising is not a fault."""
        call = self.call(method, np.array([order]) if order else None)
        shape = self.event * (METHODS[method].event_axes or 0)
        try:
            return Reading(call, self.answer(call, shape, refusable), np.ones(shape, dtype=bool))
        except NoVerdict as why:
            self.log.append(why.of(method))
            return Reading(
                call, np.full(shape, math.nan), np.zeros(shape, dtype=bool), why.reason == "refused"
            )

    def values(
        self,
        method: str,
        x: Any,
        region: Region = "ordinary",
        refusable: bool = False,
        thin: bool = False,
        **more: Any,
    ) -> Reading:
        """A pointwise method at each point, or with `thin` at fewer of them if it is slow."""
        x = self._points(method, x)
        call, wanted = self.call(method, x, **more), np.arange(len(x))
        implementation = self.subject.implementation
        if implementation.limits or not implementation.subnormals or self._open_ends:
            wanted = self._within_limits(method, x, region, call.of)
        gathering = _Gathering(self, call, region, refusable)
        try:
            if len(wanted):
                gathering.fill(self._affordable(method, wanted, thin))
        except NoVerdict as why:
            self.log.append(why.of(method, region))
        if call.each != self._takes_scalars(method):
            call = self.call(method, x, **more)
        return Reading(call, gathering.got, gathering.answered)

    def planned(self, method: str, x: Any = None, **more: Any) -> Iterator[Call]:
        """The call that `values` or `statistic` will make, unless a limit has a say in it."""
        points = None if x is None else self._points(method, x)
        beyond = self._beyond_limits(method, points)[0]
        if beyond is False or not np.any(beyond):
            yield self.call(method, points, **more)

    def _points(self, method: str, x: Any) -> Array:
        if method == "moment":
            return np.asarray(x)
        return np.asarray(x, dtype=float) if method in QUANTILES else self.typed(x)

    def _takes_scalars(self, method: str) -> bool:
        return not self.subject.takes_arrays.get(method, True)

    @property
    def _open_ends(self) -> tuple[float, ...]:
        return () if self.subject.family else self.support.open_ends

    def _is_outside(self, x: Array) -> Array:
        if self.event:
            return ~self.contains(x, DRAW_ULPS * self.precision.eps)
        inside = (x >= self.support.low) & (x <= self.support.high) & np.isfinite(x)
        return np.asarray(~(inside & (x == np.floor(x)) if self.discrete else inside))

    def _beyond_limits(self, method: str, x: Array | None) -> tuple[Any, str]:
        beyond_limits = partial(self.subject.beyond_limits, method, self.params, self.trial.waived)
        if x is None or not (self.subject.implementation.limits or self._open_ends):
            return beyond_limits()
        nowhere = np.zeros(len(x), dtype=bool)
        if METHODS[method].role in ("quantile", "moment"):
            return beyond_limits(x=x, outside=nowhere, edge=nowhere)
        ends = [] if self.discrete or self.event else [self.support.low, self.support.high]
        ends = [end for end in ends if end not in self.support.atoms]
        edge = np.isin(x, self.precision.snapped(ends)) if ends else nowhere
        beyond, reason = beyond_limits(x=x, outside=self._is_outside(x), edge=edge)
        if self._open_ends and (on_an_end := np.isin(x, self.precision.snapped(self._open_ends))).any():
            return beyond | on_an_end, reason or "it states that an end of its support is open"
        return beyond, reason

    def _within_limits(self, method: str, x: Array, region: Region, of: str) -> Array:
        """A derivative also has the limits of the method that it is `of`."""
        beyond, reason = self._beyond_limits(method, x)
        if of:
            also, why = self._beyond_limits(of, x)
            beyond, reason = beyond | also, reason or why
        unwanted = np.broadcast_to(beyond, len(x))
        if reason:
            self.log.append(Unjudged(method, "limit", reason, int(unwanted.sum()), region))
        return np.flatnonzero(~(unwanted | self.subject.flushes(x)) if x.ndim == 1 else ~unwanted)

    def _affordable(self, method: str, indices: Array, thin: bool) -> Array:
        seconds = self.subject.pacer.expected_seconds(method, len(indices))
        if thin and seconds > LIMIT / 2:
            count = max(int(len(indices) * LIMIT / 4 / seconds), FEWEST_POINTS)
            return np.asarray(indices[np.unique(np.linspace(0, len(indices) - 1, count).astype(int))])
        if seconds > 3 * self.trial.profile.seconds:
            raise NoVerdict("slow", TOO_SLOW, method)
        return indices

    def place_of(self, call: Call, region: Region = "ordinary") -> Place:
        x, role = call.x, METHODS[call.method].role
        if x is None or self.event or call.method not in POINTWISE:
            return self.place(region)
        low, high = (0, 1) if role == "quantile" else (self.support.low, self.support.high)
        if self.discrete and role != "quantile":
            return self.place(region, bool(((x < low) | (x > high) | (x != np.floor(x))).any()))
        return self.place(region, bool(((x <= low) | (x >= high)).any()))

    def claim(self, reading: Reading, index: tuple[int, ...], low: float, high: float) -> Claim:
        """That one value is between low and high: from a call on its point alone, if that fails too."""
        call = reading.call
        if call.x is not None and len(call.x) > 1:
            alone = replace(call, x=call.x[[index[0]]])
            with contextlib.suppress(CallFailed):
                if not low <= np.ravel(self.subject.target.call(alone, LIMIT))[0] <= high:
                    call, index = alone, (0,)
        return Claim({"got": call}, f"got{entry((0,) if call.method == 'moment' else index)}", low, high)

    def fault(
        self,
        method: str,
        kind: Kind,
        details: Details | Callable[[], Details],
        size: float = 1,
        region: Region = "ordinary",
        values: int = 1,
    ) -> Fault:
        """`details` may be a function, which is called only for the counterexample that is reported."""
        signature = Signature(method, kind, self.within(region))
        size = 1.0 if math.isnan(size) else min(max(float(size), self.precision.eps), 1e99)
        floor = {"imprecise": self.precision.imprecise}.get(kind, self.precision.wrong)
        make = details if callable(details) else lambda: details
        return Fault(signature, self.params, size, make, values, floor)


class _Gathering:
    """The values of a pointwise method. If a call raises, smaller ones find the points at fault."""

    def __init__(self, instance: Instance, call: Call, region: Region, refusable: bool) -> None:
        assert call.x is not None
        self.instance, self.call, self.x = instance, call, call.x
        self.region, self.refusable = region, refusable
        self.got = np.full(len(self.x), math.nan)
        self.answered = np.zeros(len(self.x), dtype=bool)

    def fill(self, indices: Array) -> bool:
        """Ask for these points. True if that call failed."""
        instance, takes_arrays = self.instance, self.instance.subject.takes_arrays
        if instance.subject.is_joint:  # with as many points as entries, x[0] passes for the first entries
            self._turns_out_scalar_only(self.x[indices])
        call, each = self.call, not takes_arrays.get(self.call.method, True)
        if len(indices) < len(self.x) or each != call.each:
            call = replace(call, x=self.x[indices], each=each)
        try:
            self.got[indices] = self._ask(call)
        except (Raised, Misshapen) as failure:
            if self._turns_out_scalar_only(self.x[indices]):
                return self.fill(indices)
            if not self._isolate(indices) and not (self.refusable and isinstance(failure, Raised)):
                instance.report(call, failure, self.region)
            return True
        self.answered[indices] = True
        if len(indices) > 1:
            takes_arrays.setdefault(call.method, True)
        return False

    def _ask(self, call: Call) -> Any:
        return self.instance.ask(call, (call.count,), self.instance.place_of(call, self.region))

    def _isolate(self, indices: Array) -> bool:
        """Get what answers can be had. True if some smaller call fails too."""
        if len(indices) == 1:
            return False
        if len(indices) > ISOLATED and all(self.fill(indices[[i]]) for i in (0, -1, len(indices) // 2)):
            return True
        parts = np.array_split(indices, 2 if len(indices) > ISOLATED else len(indices))
        return sum(self.fill(part) for part in parts) > 0

    def _turns_out_scalar_only(self, x: Array) -> bool:
        """Whether a user's method that has yet to take an array fails on copies of a point, not on one."""
        subject, method = self.instance.subject, self.call.method
        if not subject.implementation.declared or method in subject.takes_arrays:
            return False
        if self._works(x[[0] * (x[0].size + 1)], each=False):
            subject.takes_arrays[method] = True
        elif self._works(x[:1], each=True):
            subject.takes_arrays[method] = False
        return not subject.takes_arrays.get(method, True)

    def _works(self, x: Array, each: bool) -> bool:
        try:
            self._ask(replace(self.call, x=x, each=each))
        except CallFailed:
            return False
        return True
