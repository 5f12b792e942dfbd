"""Measures the error of a floating-point value, and says whether that makes it wrong or only imprecise."""

import math
from typing import Any, Literal

import numpy as np

from distcheck.model.precision import Array, Precision

VACUOUS = 0.1
"""Where rounding the inputs could move a value by this share, agreement is no evidence."""

Verdict = Literal["nan", "wrong", "imprecise"]


def error(got: Any, exact: Any, precision: Precision, floor: Any = 0.0, excuse: Any = 0.0) -> Array:
    """The error beyond the absolute `excuse`, relative to max(|exact|, floor). NaN where either value is.

    Underflow and overflow of the exact value are not errors.
    """
    largest, tiny = precision.largest, precision.tiny
    got, exact = (np.minimum(np.maximum(value, -largest), largest) for value in (got, exact))
    half_gap = np.maximum(np.abs(got / 2 - exact / 2) - (excuse + tiny) / 2, 0)  # Halves cannot overflow.
    return np.asarray(2 * (half_gap / np.maximum(np.abs(exact), np.maximum(floor, tiny))))


def verdict(relative_error: float, precision: Precision) -> Verdict | None:
    """The kind of fault that an error is, or None if it is too small to report."""
    if math.isnan(relative_error):
        return "nan"
    if relative_error > precision.error_tolerance:
        return "wrong"
    return "imprecise" if relative_error > precision.warning_tolerance else None


def nearness(relative_error: float, precision: Precision) -> float:
    """How near an error is to being wrong, by the digits lost: from 0 for one ulp to 1 at the tolerance."""
    lost = math.log(max(relative_error / precision.eps, 1))
    allowed = math.log(precision.error_tolerance / precision.eps)
    return min(lost / allowed, 1.0)


def swing(exact: Array, moved: list[list[Array]], precision: Precision) -> Array:
    """How far rounding the inputs can move exact values: the sum of each input's largest effect.

    `moved` holds, for each input, the values with that input moved slightly each way. If one of those is NaN,
    the result is infinite, and so excuses any error.
    """
    total = np.zeros(np.shape(exact))
    for values in filter(None, moved):
        effects = np.where(np.equal(values, exact), 0.0, np.abs(np.subtract(values, exact)))
        total = total + np.max(effects, axis=0)
    return np.where(total <= precision.largest, total, np.inf)
