"""Moves inputs by a few ulps, so that `Exact` can measure the error that rounding them would explain."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from distcheck.model.precision import INPUT_ULPS, Precision


def nudged(value: Any, precision: Precision) -> Iterator[list[Any]]:
    """For each entry of a number, vector or matrix: the value with that entry moved each way.

    Zeros and infinities are exact, and stay where they are. A symmetric matrix stays symmetric.
    """
    array = np.array(value, dtype=float)
    is_symmetric = array.ndim == 2 and np.array_equal(array, array.T)
    for index in np.ndindex(array.shape):
        mirror = index[::-1] if is_symmetric else index
        if math.isfinite(array[index]) and array[index] != 0 and index <= mirror:
            versions, step = [], INPUT_ULPS * precision.ulp(array[index])
            for sign in (-1, 1):
                moved = array.copy()
                moved[index] = moved[mirror] = array[index] + sign * step
                if abs(moved[index]) <= precision.largest:
                    versions.append(moved.tolist())
            yield versions


def around(value: float, reach: float) -> tuple[float, float]:
    """Bounds within `reach` of a value. An infinite reach allows anything, even around an infinite value."""
    return (-math.inf, math.inf) if math.isinf(reach) else (value - reach, value + reach)
