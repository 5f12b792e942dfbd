"""What one form of a density or a tail implies for another: its log, or the opposite tail."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from distcheck.laws.law import Bounds, Derivation, Law, floor_of
from distcheck.model.methods import METHODS
from distcheck.model.precision import INPUT_ULPS, Array
from distcheck.results import Region
from distcheck.table.instance import Instance

Read = Callable[[Array, Region], Array]


class ByForm(Law):
    """Bounds on one form, such as `logsf`, from the values of another `method`, such as `cdf`.

    That method may itself be off by the error tolerance and still pass, so the bounds allow for as much. For
    a probability near 1, this hides most of the opposite tail. With `strict`, only the smaller warning
    tolerance is allowed there. `read` replaces the direct call of the method.
    """

    def __init__(
        self, instance: Instance, method: str, read: Read | None = None, strict: bool = False
    ) -> None:
        self.instance, self.method, self.precision = instance, method, instance.subject.precision_of(method)
        self._near_one = self.precision.warning_tolerance if strict else self.precision.error_tolerance
        self._read = read or (
            lambda x, region: instance.values(method, x, region, refusable=True, thin=True).got
        )

    def at(self, method: str, x: Array, region: Region = "ordinary") -> Bounds:
        wanted, given, stated = METHODS[method], METHODS[self.method], self._read(x, region)
        same_side = wanted.upper == given.upper
        in_logs = wanted.log and given.log and same_side  # Then the logs are compared as they are.
        error = self._error(stated, in_logs)
        value = np.exp(stated) if given.log and not in_logs else stated
        if not same_side:
            value = 1 - value
        low, high = value - error, value + error
        if wanted.log and not in_logs:
            low, high = np.log(np.maximum(low, 0)), np.log(high)

        def derivation(index: int, _: float) -> Derivation:
            call = self.instance.call(self.method, self.instance.typed(x[[index]]))
            expression = "other[0]" if in_logs else given.tail("other[0]", wanted.upper)
            # A relative error of the stating method is within the tolerance of the reproducer anyway.
            slack = 0.0 if same_side else float(error[index])
            return Derivation(expression, {"other": call}, slack, plain=not in_logs)

        source = f"its {self.instance.label(self.method)} gives"
        second_look = partial(around_point, self, self.instance, method, x, region)
        return Bounds(
            low,
            high,
            floor=floor_of(wanted),
            source=source,
            stated_by=(self.method,),
            second_look=second_look,
            derivation=derivation,
        )

    def _error(self, stated: Array, in_logs: bool) -> Array:
        """How far the given method may be off: in its log if `in_logs`, or else without the log."""
        given, precision = METHODS[self.method], self.precision
        relative: Any = precision.error_tolerance
        if given.log:
            relative = precision.error_tolerance * np.where(
                np.isfinite(stated), np.maximum(np.abs(stated), 1), 0
            )
        if in_logs:
            return np.asarray(relative)
        value = np.abs(np.exp(stated) if given.log else stated)
        if given.role == "density":
            return np.asarray(relative * np.minimum(value, precision.largest) + precision.tiny)
        smaller = np.minimum(value, np.abs(1 - value))
        return np.asarray(relative * smaller + np.where(value > 0.5, self._near_one, precision.tiny))


def around_point(
    law: Law, instance: Instance, method: str, x: Array, region: Region, index: int, got: float
) -> tuple[float, float]:
    """Bounds on one value that hold even if both methods have rounded the point, each in its own way."""
    point = x[[index]]
    if not (instance.discrete or instance.event):
        step = 2 * INPUT_ULPS * instance.precision.ulp(point)
        point = instance.precision.snapped(point + step * np.array([-1, 0, 1]))
    bounds = law.at(method, point, region)
    return float(np.fmin.reduce(bounds.low)), float(np.fmax.reduce(bounds.high))
