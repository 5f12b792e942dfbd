"""How accurate a result in float32 or float64 can be asked to be.

An error above `warning_tolerance` is reported as a loss of digits, and one above `error_tolerance` as wrong.
An ulp is the spacing of the type's numbers at some value.
"""

import functools
import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

INPUT_ULPS = 4
"""An error is excused if moving each real input by this many ulps could cause it."""
DRAW_ULPS = 64
"""A sampler takes many steps, so a draw may be this far from where exact arithmetic would put it."""


@dataclass(frozen=True, eq=False)
class Precision:
    """The limits of one floating-point type, and the tolerances that follow from them."""

    dtype: str
    eps: float
    tiny: float
    """The smallest normal number."""
    largest: float
    uniform: float
    """The resolution of the uniforms that samplers in this type are commonly built on."""
    largest_count: float
    """Where the integer type of the same width ends."""
    stated: float = 0.0
    """A relative error that the code states, and that is therefore no fault."""

    @staticmethod
    @functools.cache
    def of(dtype: str) -> "Precision":
        info = np.finfo(np.dtype(dtype))
        uniform = 2.0**-32 if dtype == "float64" else 2.0**-24
        return Precision(
            dtype, float(info.eps), float(info.tiny), float(info.max), uniform, 2.0 ** (info.bits - 1)
        )

    @functools.cached_property
    def sqrt_eps(self) -> float:
        """The relative error at which half the digits are gone."""
        return math.sqrt(self.eps)

    @functools.cached_property
    def error_tolerance(self) -> float:
        """The relative error at which two thirds of the digits are gone."""
        return math.cbrt(self.eps) + self.stated

    @functools.cached_property
    def warning_tolerance(self) -> float:
        """The relative error up to which nothing is reported."""
        return self.sqrt_eps + self.stated

    @functools.cached_property
    def gross_error(self) -> float:
        """A probability that is off by more than this is an error, however far into a tail it is."""
        return max(1e-3, self.error_tolerance)

    @functools.cached_property
    def digits(self) -> int:
        return round(-math.log10(self.eps))

    @functools.cache  # noqa: B019 - There are only a few precisions, and they last as long as the process.
    def stating(self, error: float) -> "Precision":
        """This precision, with its tolerances loosened by a further error that the code documents."""
        return replace(self, stated=self.stated + error)

    def snap(self, value: float) -> float:
        """The nearest number of this type."""
        if abs(value) > self.largest:
            return math.copysign(math.inf, value)
        return value if self.dtype == "float64" else float(np.float32(value))

    def snapped(self, values: Any) -> Array:
        """The nearest numbers of this type, as an array of float64."""
        return np.asarray(values, dtype=self.dtype).astype(float, copy=False)

    def ulp(self, value: Any) -> Any:
        """At least the spacing of this type's numbers at `value`."""
        return self.eps * np.maximum(np.abs(value), self.tiny)

    def is_near_float_limits(self, x: Any) -> Any:
        """Whether scaling x by an ordinary parameter could take it out of the type's range."""
        size = np.abs(x)
        return (
            (size != 0)
            & (size < math.inf)
            & ((size < self.tiny / self.eps) | (size > self.largest * self.eps))
        )

    def cannot_be_squared(self, x: Any) -> Any:
        """Whether the square of x leaves the type's range, which puts x in the tail region."""
        return (x != 0) & ((np.abs(x) < math.sqrt(self.tiny)) | (np.abs(x) > math.sqrt(self.largest)))
