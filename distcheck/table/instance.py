"""Gives a check the values of an implementation's methods at one set of parameters.

A call costs much, so its answer is kept in a table that all checks share. The table has a row for each set of
parameters, and in it a cell for each thing that was asked. A call that fails does not usually end the check:
the failure is logged as evidence, and the `Reading` says which values are missing.

In this module a limit is a restriction that the implementation documents, such as "only for shape < 1e6".
Calls beyond a limit are left out.
"""

import functools
import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from distcheck.domains import Params, Support
from distcheck.model.calls import Call, CallFailed, Raised
from distcheck.model.ledger import LARGEST_SIZE, Details, Fault, NoVerdict, Signature, Unjudged
from distcheck.model.methods import METHODS, POINTWISE
from distcheck.model.precision import DRAW_ULPS, Array
from distcheck.model.spaces import contains
from distcheck.results import Kind, Region
from distcheck.table.caller import Caller
from distcheck.table.gathering import Gathering
from distcheck.table.limits import beyond_limits
from distcheck.table.rows import Cell
from distcheck.table.subject import Subject
from distcheck.table.trial import Trial

T = TypeVar("T")
MOST_KEPT_POINTS = 512
"""A call on more points serves an integral, and the table keeps that integral instead of the values."""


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
        """The reading of a call that gave all of its values."""
        return Reading(call, np.asarray(got, dtype=float), _filled(np.shape(got), True))

    @property
    def x(self) -> Array:
        assert self.call.x is not None
        return self.call.x

    @property
    def refused(self) -> bool:
        return any(isinstance(failure, Raised) for _, failure in self.failures)


class Instance(Caller):
    """An implementation at one set of parameters. Checks mostly use `values` and `statistic`.

    `inputs` are the parameters as the implementation receives them, and `params` the same in the catalog's
    terms.
    """

    def __init__(self, trial: Trial, subject: Subject, inputs: Params, params: Params) -> None:
        super().__init__(trial, subject, params)
        self.inputs, self.precision, self.discrete = inputs, subject.precision, subject.discrete
        self._row = subject.rows.row((repr(inputs), trial.waives, trial.broadcasts))

    def remembers(self, key: Hashable) -> bool:
        return key in self._row

    def remembered(self, key: Hashable, work_out: Callable[[], T], keep: bool = True) -> T:
        """The value in one cell of this row, which is worked out the first time that any check asks for it.

        What was logged on the way is logged again for each later check. So a check has the same evidence
        whichever others ran before it.
        """
        trial, cell = self.trial, self._row.get(key)
        # A cell is incomplete if time ran out while it was filled. Another trial may have the time, and so
        # works it out again. A trial that has already met the incomplete cell does not.
        if cell is None or (cell.cut_short and id(cell) not in trial.logged):
            cell = Cell()
            outer, trial.filling = trial.filling, cell
            try:
                cell.value = work_out()
            except NoVerdict as why:
                cell.value = why
                cell.cut_short |= why.reason == "time"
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
        """The parameters in words. Those passed as int are named, since floats may well work there."""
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
        """The shape of one draw, which is () for a law of numbers."""
        return self.support.event

    @property
    def width(self) -> float:
        """The scale over which most of the law's mass is spread. `Case` knows the law, and overrides this."""
        return 1.0

    @property
    def rarity(self) -> float:
        """The factor by which this law needs more draws than usual. `Case` overrides this too."""
        return 1.0

    def contains(self, rows: Array, eps: float) -> Array:
        """Which vectors lie in the support, up to a relative rounding error."""
        return contains(self.support, rows, eps)

    def require(self, method: str, **constants: Any) -> None:
        """Raises NoVerdict if a documented limit covers this case."""
        beyond, reason = beyond_limits(self, method, constants)
        if beyond:
            raise NoVerdict("limit", reason, method)

    def typed(self, x: Any) -> Array:
        """The points as a user would pass them, which for a discrete law is as integers if all are whole."""
        points = np.asarray(x, dtype=float)
        if self.discrete and not np.count_nonzero((points != np.floor(points)) | (np.abs(points) >= 2.0**63)):
            return points.astype(np.int64)
        return points

    def call(self, method: str, x: Array | None = None, **more: Any) -> Call:
        """Describe a call of a method at these parameters, without making it."""
        takes_arrays = x is None or self.subject.takes_arrays.get(method, True)
        each = METHODS[method].one_at_a_time or not takes_arrays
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
        """The grounds for giving no verdict after a failed call. It is logged if it is a fault."""
        if refusable and isinstance(failure, Raised):
            return NoVerdict("refused", f"it raises {str(failure)[:100]}", call.method)
        return self.report(call, failure, "ordinary")

    def drawn(self, call: Call, shape: tuple[int, ...], timeout: float | None) -> Array:
        """The answer to a call of a sampler. If it fails, that is logged and the case ends."""
        try:
            return np.asarray(self.ask(call, shape, limit=timeout))
        except CallFailed as failure:
            raise self.report(call, failure, "ordinary") from None

    def statistic(self, method: str, refusable: bool = False, order: int = 0) -> Reading:
        """Read a method that takes no point, or a raw moment. With `refusable`, raising is no fault."""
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
        """Read a method at each of the points x. `region` is where a fault at them would be reported.

        With `refusable`, raising is not a fault. With `thin`, a slow method is called at only some of the
        points. `more` has further fields of the `Call`.
        """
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
        x = self.typed(x) if METHODS[method].takes_points else x
        gathering = Gathering(self, self.call(method, x, **more), region)
        wanted, implementation = _positions(len(x)), self.subject.implementation
        if implementation.limits or not implementation.subnormals or self._open_ends:
            wanted = self._within_limits(method, x, region, gathering.call.of)
        try:
            if len(wanted):
                gathering.gather(wanted, thin)
        except NoVerdict as why:
            self.log(why.of(method, region))
            return _reading(gathering, why)
        return _reading(gathering)

    @property
    def _open_ends(self) -> tuple[float, ...]:
        """The ends that a family outside the catalog declares not to be in its support."""
        stated = self.subject.implementation.support
        if self.subject.family:
            return stated.open_ends if isinstance(stated, Support) else ()
        return self.support.open_ends

    def _is_outside(self, x: Array) -> Array:
        if self.event:
            return ~self.contains(x, DRAW_ULPS * self.precision.eps)
        inside = (x >= self.support.low) & (x <= self.support.high) & np.isfinite(x)
        return np.asarray(~(inside & (x == np.floor(x)) if self.discrete else inside))

    def _points_beyond_limits(self, method: str, x: Array) -> tuple[Any, str]:
        """Which points a limit or an open end of the support leaves out, and the reason."""
        if not (self.subject.implementation.limits or self._open_ends):
            return False, ""
        nowhere = np.zeros(len(x), dtype=bool)
        if not METHODS[method].takes_points:
            return beyond_limits(self, method, {}, x=x, outside=nowhere, edge=nowhere)
        ends = [] if self.discrete or self.event else [self.support.low, self.support.high]
        ends = [end for end in ends if end not in self.support.atoms]
        edge = np.isin(x, self.precision.snapped(ends)) if ends else nowhere
        beyond, reason = beyond_limits(self, method, {}, x=x, outside=self._is_outside(x), edge=edge)
        if self._open_ends:
            on_an_end = np.isin(x, self.precision.snapped(self._open_ends))
            if on_an_end.any():
                return beyond | on_an_end, reason or "it states that an end of its support is open"
        return beyond, reason

    def _within_limits(self, method: str, x: Array, region: Region, of: str) -> Array:
        """The indices of the points to ask for. A derivative also has the limits of the method it is `of`."""
        beyond, reason = self._points_beyond_limits(method, x)
        if of:
            also, why = self._points_beyond_limits(of, x)
            beyond, reason = beyond | also, reason or why
        unwanted = np.broadcast_to(beyond, len(x))
        if reason:
            self.log(Unjudged(method, "limit", reason, int(unwanted.sum()), region))
        return np.flatnonzero(~(unwanted | self.subject.flushes(x)) if x.ndim == 1 else ~unwanted)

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
        """A fault of a method at these parameters.

        `details` may be a function, which is called only for the counterexample that is reported.
        """
        signature = Signature(method, kind, self.within(region))
        size = 1.0 if math.isnan(size) else min(max(float(size), self.precision.eps), LARGEST_SIZE)
        floor = self.precision.sqrt_eps if kind == "imprecise" else self.precision.error_tolerance
        make = details if callable(details) else lambda: details
        return Fault(signature, self.params, size, details=make, values=values, floor=floor)


@functools.lru_cache(maxsize=1024, typed=True)
def _filled(shape: tuple[int, ...], value: float) -> Array:
    """A constant array, which thousands of readings can share since it cannot be written to."""
    return np.broadcast_to(value, shape)


@functools.lru_cache(maxsize=256)
def _positions(count: int) -> Array:
    return np.arange(count)


def _reading(gathering: Gathering, why: NoVerdict | None = None) -> Reading:
    """Piece together the answers that were gathered. Usually one call gave them all."""
    call, parts, count = gathering.call, gathering.parts, len(gathering.x)
    if len(parts) == 1 and len(parts[0].indices) == count:
        return Reading(call, parts[0].values, _filled((count,), True))
    got, answered = np.full(count, math.nan), np.zeros(count, dtype=bool)
    for indices, values in parts:
        got[indices], answered[indices] = values, True
    return Reading(call, got, answered, gathering.failures, why)
