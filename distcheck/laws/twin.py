"""Code that is audited in float32 states a law in float64 too, which shows the digits that it loses."""

import functools
import math
from dataclasses import replace

import numpy as np

from distcheck.laws.law import Bounds, Law
from distcheck.model.calls import Call, CallFailed
from distcheck.model.ledger import NoVerdict
from distcheck.model.methods import METHODS, QUANTILES
from distcheck.model.precision import INPUT_ULPS, Array
from distcheck.results import Region
from distcheck.table.instance import Instance
from distcheck.table.pace import PATIENT_LIMIT


class Twin(Law):
    """Expected values from the same calls run in float64."""

    def __init__(self, instance: Instance) -> None:
        self.instance, self.precision = instance, instance.precision

    def at(self, method: str, x: Array, region: Region = "ordinary") -> Bounds:
        return self._bounds(self.instance.call(method, x if method in QUANTILES else self.instance.typed(x)))

    def statistic(self, method: str, order: int = 0) -> Bounds:
        return self._bounds(self.instance.call(method))

    def _in_double(self, call: Call) -> Array:
        """The answer in float64, or NaN if the code fails in that type, which it need not support."""
        try:
            answer = self.instance.subject.target.call(replace(call, double=True), PATIENT_LIMIT)
            return np.reshape(answer, call.count).astype(float)
        except (CallFailed, ValueError):
            return np.full(call.count, math.nan)

    def _bounds(self, call: Call) -> Bounds:
        row, right = METHODS[call.method], self._in_double(call)
        right[~np.isfinite(right)] = math.nan
        if np.isnan(right).all():
            raise NoVerdict("unopposed", "it gives no value in float64")

        @functools.cache
        def rounding_effects() -> Array:
            """How far rounding the real inputs and the points to the audited dtype can move each value."""
            step, space = 1 + INPUT_ULPS * self.precision.eps, self.instance.subject.space
            reals = [name for name in call.inputs if not space.is_whole(name)]
            moved = [replace(call, inputs=call.inputs | {name: call.inputs[name] * step}) for name in reals]
            if call.x is not None and call.x.dtype.kind == "f":
                moved.append(replace(call, x=call.x * step))
            changes = [np.abs(self._in_double(each) - right) for each in moved]
            return np.asarray(np.nan_to_num(sum(changes, np.zeros(call.count)), nan=math.inf))

        def second_look(index: int, got: float) -> tuple[float, float]:
            return right[index] - rounding_effects()[index], right[index] + rounding_effects()[index]

        if row.located:  # A value of the variable passes through 0, so the law's width measures its error.
            floor = self.instance.width
        elif row.log or row.unitless:
            floor = 1.0
        else:
            floor = 0.0
        return Bounds(
            right, right, floor=floor, source="in float64 it is", second_look=second_look, must_answer=False
        )
