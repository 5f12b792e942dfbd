"""What one form of a density or a tail implies for another: its log, or the opposite tail."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from distcheck.laws.law import Bounds, Derivation, Law
from distcheck.model.methods import METHODS
from distcheck.model.precision import INPUT_ULPS, Array
from distcheck.results import Region
from distcheck.table.instance import Instance

Read = Callable[[Array, Region], Array]


class ByForm(Law):
    def __init__(
        self, instance: Instance, method: str, read: Read | None = None, strict: bool = False
    ) -> None:
        """The stating `method` may itself be off by as much as is not yet wrong.

        For a probability near 1 that hides most of the opposite tail. If `strict`, it may there be off only
        by as much as is not yet imprecise.
        """
        self.instance, self.method, self.precision = instance, method, instance.subject.precision_of(method)
        self._near_one = self.precision.warning_tolerance if strict else self.precision.error_tolerance
        self._read = read or (lambda x, region: instance.values(method, x, region, True, thin=True).got)

    def at(self, method: str, x: Array, region: Region = "ordinary") -> Bounds:
        row, own, stated = METHODS[method], METHODS[self.method], self._read(x, region)
        in_logs = row.log and own.log and row.upper == own.upper
        error = self._error(stated, in_logs)
        value = stated if in_logs or not own.log else np.exp(stated)
        value = value if row.upper == own.upper else 1 - value
        low, high = value - error, value + error
        if row.log and not in_logs:
            low, high = np.log(np.maximum(low, 0)), np.log(high)

        def derivation(index: int, _: float) -> Derivation:
            call = self.instance.call(self.method, self.instance.typed(x[[index]]))
            expression = "other[0]" if in_logs else own.tail("other[0]", row.upper)
            # A relative error of the stating method is within the tolerance of the reproducer anyway.
            slack = 0.0 if row.upper == own.upper else float(error[index])
            return Derivation(expression, {"other": call}, slack, plain=not in_logs)

        source = f"its {self.instance.label(self.method)} gives"
        second_look = partial(around_point, self, self.instance, method, x, region)
        return Bounds(low, high, float(row.log), source, (self.method,), second_look, derivation)

    def _error(self, stated: Array, in_logs: bool) -> Array:
        """What the stating method may be off by: in its log, or else in its plain value."""
        own, precision = METHODS[self.method], self.precision
        relative: Any = precision.error_tolerance
        if own.log:
            relative = precision.error_tolerance * np.where(
                np.isfinite(stated), np.maximum(np.abs(stated), 1), 0
            )
        if in_logs:
            return np.asarray(relative)
        value = np.abs(np.exp(stated) if own.log else stated)
        if own.role == "density":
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
