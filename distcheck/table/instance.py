"""An implementation at one set of parameters: one row of the table, and the values that its methods give."""

import functools
import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from distcheck.domains import Params, Support
from distcheck.model.calls import Call, CallFailed, Raised
from distcheck.model.ledger import LARGEST_SIZE, Details, Fault, NoVerdict, Signature, Unjudged, Waived
from distcheck.model.methods import METHODS, POINTWISE, QUANTILES
from distcheck.model.precision import DRAW_ULPS, Array
from distcheck.model.spaces import contains
from distcheck.results import Kind, Region
from distcheck.table.caller import Caller, Misshapen
from distcheck.table.pace import LIMIT, TOO_SLOW
from distcheck.table.rows import Cell
from distcheck.table.subject import Subject
from distcheck.table.trial import Trial

T = TypeVar("T")
ISOLATED = 32
"""A call on at most this many points that raises is repeated for each of them."""
FEWEST_POINTS = 3
MOST_KEPT_POINTS = 512
"""A longer call serves an integral, and the table keeps that integral instead."""


@dataclass(slots=True)
class Reading:
    """What a call gave: one value per point, or a statistic. All checks share it, so none may change it."""

    call: Call
    got: Array
    answered: Array
    """False where the call failed or was left out. `got` is NaN there."""
    failures: Sequence[tuple[Call, CallFailed]] = ()
    """The calls that raised or gave the wrong shape. Whether that is a fault depends on who asks."""
    why: NoVerdict | None = None
    """Why some calls were not made, or gave no answer."""

    @staticmethod
    def of(call: Call, got: Any) -> "Reading":
        """For a call that gave all of its values."""
        return Reading(call, np.asarray(got, dtype=float), _filled(np.shape(got), True))

    @property
    def x(self) -> Array:
        assert self.call.x is not None
        return self.call.x

    @property
    def refused(self) -> bool:
        return any(isinstance(failure, Raised) for _, failure in self.failures)


class Instance(Caller):
    def __init__(self, trial: Trial, subject: Subject, inputs: Params, params: Params) -> None:
        """`inputs` are what the implementation receives, and `params` the same in the catalog's terms."""
        super().__init__(trial, subject, params)
        self.inputs, self.precision, self.discrete = inputs, subject.precision, subject.discrete
        self._row = subject.rows.row((repr(inputs), trial.waives, trial.broadcasts))

    def remembers(self, key: Hashable) -> bool:
        return key in self._row

    def remembered(self, key: Hashable, work_out: Callable[[], T], keep: bool = True) -> T:
        """An entry of this case's row, which is worked out the first time that any check asks for it.

        What was logged on the way is logged again for each later check. So a check has the same evidence
        whichever others ran before it.
        """
        trial, cell = self.trial, self._row.get(key)
        if cell is None or (cell.cut_short and id(cell) not in trial.logged):
            outer, trial.filling = trial.filling, (cell := Cell())
            try:
                cell.value = work_out()
            except NoVerdict as why:
                cell.value, cell.cut_short = why, cell.cut_short or why.reason == "time"
            finally:
                trial.filling = outer
            if keep:
                self._row[key] = cell
        if cell.logged or cell.cut_short:
            trial.log(cell)
        if isinstance(cell.value, NoVerdict):
            raise cell.value.with_traceback(None)
        value: T = cell.value
        return value

    @property
    def where(self) -> str:
        """Integers are named, since the same call on floats may well be right."""
        space = self.subject.space
        typed = [n for n in space.axes if isinstance(self.inputs.get(n), int) and not space.is_whole(n)]
        return super().where + (f" (with {' and '.join(typed)} passed as int)" if typed else "")

    @cached_property
    def support(self) -> Support:
        implementation = self.subject.implementation
        if isinstance(implementation.support, Support):
            return implementation.support
        return self.remembered(
            "support", partial(self.subject.target.support, implementation.name, self.params)
        )

    @cached_property
    def event(self) -> tuple[int, ...]:
        """The shape of one value."""
        return self.support.event

    @property
    def width(self) -> float:
        """That of the bulk of a law of numbers."""
        return 1.0

    @property
    def rarity(self) -> float:
        """How many times the usual draws it takes to see a given error of scale."""
        return 1.0

    def contains(self, rows: Array, eps: float) -> Array:
        """Which vectors lie in the support, up to a relative rounding error."""
        return contains(self.support, rows, eps)

    def require(self, method: str, **constants: Any) -> None:
        """Raises NoVerdict if a documented limit covers this case."""
        beyond, reason = self._limited(method, constants)
        if beyond:
            raise NoVerdict("limit", reason, method)

    def _limited(self, method: str, constants: Params, **points: Array) -> tuple[Any, str]:
        """Whether a limit leaves the call out, or which of its points, and the reason."""
        beyond: Any = False
        reason = ""
        if not self.subject.implementation.limits:
            return beyond, reason
        for limit, covered in self.subject.limits_met(method, self.params | constants, **points):
            if limit.warns and self.trial.waives and self.subject.audited:
                self.log(Waived(method, limit.reason))
            else:
                beyond, reason = beyond | covered, f"it states a limit: {limit.reason}"
        return beyond, reason

    def typed(self, x: Any) -> Array:
        """Points as a user would pass them: counts as integers."""
        points = np.asarray(x, dtype=float)
        if self.discrete and not np.count_nonzero((points != np.floor(points)) | (np.abs(points) >= 2.0**63)):
            return points.astype(np.int64)
        return points

    def call(self, method: str, x: Array | None = None, **more: Any) -> Call:
        each = method == "moment" or (x is not None and not self.subject.takes_arrays.get(method, True))
        name = self.subject.implementation.name
        return Call(name, method, self.inputs, x, each=each, vectors=bool(self.event), **more)

    def answer(self, call: Call, shape: tuple[int, ...] | None = (), refusable: bool = False) -> Any:
        """The answer to a call that a check cannot do without. With `refusable`, raising is not a fault."""
        self.require(call.method, **(call.other if call.method == "update" else {}))
        try:
            return self.ask(call, shape)
        except CallFailed as failure:
            raise self._failed(call, failure, refusable) from None

    def _failed(self, call: Call, failure: CallFailed, refusable: bool) -> NoVerdict:
        if refusable and isinstance(failure, Raised):
            return NoVerdict("refused", f"it raises {str(failure)[:100]}", call.method)
        return self.report(call, failure, "ordinary")

    def drawn(self, call: Call, shape: tuple[int, ...], limit: float | None) -> Array:
        """The answer to a call of a sampler. If it fails, that is logged and the case ends."""
        try:
            return np.asarray(self.ask(call, shape, limit=limit))
        except CallFailed as failure:
            raise self.report(call, failure, "ordinary") from None

    def statistic(self, method: str, refusable: bool = False, order: int = 0) -> Reading:
        """A method that takes no point, or a raw moment. With `refusable`, raising is not a fault."""
        reading = self.remembered((method, order), partial(self._statistic, method, order))
        for call, failure in reading.failures:
            self.log(self._failed(call, failure, refusable).of(method))
        return reading

    def _statistic(self, method: str, order: int) -> Reading:
        call = self.call(method, np.array([order]) if order else None)
        shape = self.event * (METHODS[method].event_axes or 0)
        try:
            self.require(method)
            return Reading(call, self.ask(call, shape), _filled(shape, True))
        except CallFailed as failure:
            return Reading(call, _filled(shape, math.nan), _filled(shape, False), [(call, failure)])
        except NoVerdict as why:
            self.log(why.of(method))
            return Reading(call, _filled(shape, math.nan), _filled(shape, False), why=why)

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
        x = np.asarray(x) if method == "moment" else np.asarray(x, dtype=float)
        gather = partial(self._values, method, x, region, thin, more)
        if len(x) > MOST_KEPT_POINTS:
            reading = gather()
        else:
            reading = self.remembered((method, x.tobytes(), region, thin, *more.values()), gather)
        for call, failure in reading.failures:
            if not (refusable and isinstance(failure, Raised)):
                self.report(call, failure, region)
        return reading

    def _values(self, method: str, x: Array, region: Region, thin: bool, more: dict[str, Any]) -> Reading:
        x = x if method == "moment" or method in QUANTILES else self.typed(x)
        gathering = _Gathering(self, self.call(method, x, **more), region)
        wanted, implementation = _positions(len(x)), self.subject.implementation
        if implementation.limits or not implementation.subnormals or self._open_ends:
            wanted = self._within_limits(method, x, region, gathering.call.of)
        try:
            if len(wanted):
                gathering.fill(self._affordable(method, wanted, thin))
        except NoVerdict as why:
            self.log(why.of(method, region))
            return gathering.reading(why)
        return gathering.reading()

    @property
    def _open_ends(self) -> tuple[float, ...]:
        return () if self.subject.family else self.support.open_ends

    def _is_outside(self, x: Array) -> Array:
        if self.event:
            return ~self.contains(x, DRAW_ULPS * self.precision.eps)
        inside = (x >= self.support.low) & (x <= self.support.high) & np.isfinite(x)
        return np.asarray(~(inside & (x == np.floor(x)) if self.discrete else inside))

    def _beyond_limits(self, method: str, x: Array | None) -> tuple[Any, str]:
        beyond_limits = partial(self._limited, method, {})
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
            self.log(Unjudged(method, "limit", reason, int(unwanted.sum()), region))
        return np.flatnonzero(~(unwanted | self.subject.flushes(x)) if x.ndim == 1 else ~unwanted)

    def _affordable(self, method: str, indices: Array, thin: bool) -> Array:
        seconds = self.subject.pace.expected_seconds(method, len(indices))
        if thin and seconds > LIMIT / 2:
            count = max(int(len(indices) * LIMIT / 4 / seconds), FEWEST_POINTS)
            return np.asarray(indices[np.unique(np.linspace(0, len(indices) - 1, count).astype(int))])
        if seconds > 3 * self.trial.profile.seconds:
            raise NoVerdict("slow", TOO_SLOW, method)
        return indices

    def is_off_support(self, call: Call) -> bool:
        x, role = call.x, METHODS[call.method].role
        if x is None or self.event or call.method not in POINTWISE:
            return False
        low, high = (0, 1) if role == "quantile" else (self.support.low, self.support.high)
        if self.discrete and role != "quantile":
            return not ((x >= low) & (x <= high) & (x == np.floor(x))).all()
        return not ((x > low) & (x < high)).all()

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
        size = 1.0 if math.isnan(size) else min(max(float(size), self.precision.eps), LARGEST_SIZE)
        floor = {"imprecise": self.precision.sqrt_eps}.get(kind, self.precision.error_tolerance)
        make = details if callable(details) else lambda: details
        return Fault(signature, self.params, size, make, values, floor)


@functools.lru_cache(maxsize=1024, typed=True)
def _filled(shape: tuple[int, ...], value: float) -> Array:
    """A constant array, which thousands of readings can share since it cannot be written to."""
    return np.broadcast_to(value, shape)


@functools.lru_cache(maxsize=256)
def _positions(count: int) -> Array:
    return np.arange(count)


class _Gathering:
    """The values of a pointwise method. If a call raises, smaller ones find the points at fault."""

    def __init__(self, instance: Instance, call: Call, region: Region) -> None:
        assert call.x is not None
        self.instance, self.call, self.x, self.region = instance, call, call.x, region
        self.parts: list[tuple[Array, Array]] = []
        """The places of some points, and the values there."""
        self.failures: list[tuple[Call, CallFailed]] = []

    def reading(self, why: NoVerdict | None = None) -> Reading:
        shape = (len(self.x),)
        if len(self.parts) == 1 and len(self.parts[0][0]) == len(self.x):
            return Reading(self.call, self.parts[0][1], _filled(shape, True))
        got, answered = np.full(shape, math.nan), np.zeros(shape, dtype=bool)
        for indices, values in self.parts:
            got[indices], answered[indices] = values, True
        return Reading(self.call, got, answered, self.failures, why)

    def fill(self, indices: Array) -> bool:
        """Ask for these points. True if that call failed."""
        subject = self.instance.subject
        if subject.is_joint:  # With as many points as entries, x[0] would pass for the first entries.
            self._turns_out_scalar_only(self.x[indices])
        call = self.call if len(indices) == len(self.x) else replace(self.call, x=self.x[indices])
        try:
            self.parts.append((indices, self._ask(call)))
        except (Raised, Misshapen) as failure:
            if self._turns_out_scalar_only(self.x[indices]):
                return self.fill(indices)
            if not self._isolate(indices):
                self.failures.append((call, failure))
            return True
        if len(indices) > 1 and not call.each:
            subject.takes_arrays.setdefault(call.method, True)
        return False

    def _ask(self, call: Call) -> Any:
        return self.instance.ask(call, (call.count,), self.region)

    def _isolate(self, indices: Array) -> bool:
        """Get what answers can be had. True if some smaller call fails too."""
        if len(indices) == 1:
            return False
        if len(indices) > ISOLATED and all(self.fill(indices[[i]]) for i in (0, -1, len(indices) // 2)):
            return True
        parts = np.array_split(indices, 2 if len(indices) > ISOLATED else len(indices))
        return sum(self.fill(part) for part in parts) > 0

    def _turns_out_scalar_only(self, x: Array) -> bool:
        """Whether a user's method fails on copies of a point and not on one. It then gets one at a time."""
        subject, method = self.instance.subject, self.call.method
        if not subject.implementation.declared or self.call.each:
            return False
        if method not in subject.takes_arrays:
            if self._works(x[[0] * (x[0].size + 1)], each=False):
                subject.takes_arrays[method] = True
            elif self._works(x[:1], each=True):
                subject.takes_arrays[method] = False
        if not subject.takes_arrays.get(method, True):
            self.call = replace(self.call, each=True)
        return self.call.each

    def _works(self, x: Array, each: bool) -> bool:
        try:
            self._ask(replace(self.call, x=x, each=each))
        except CallFailed:
            return False
        return True
