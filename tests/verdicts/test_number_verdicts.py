"""When a number counts as right, imprecise or wrong."""

import math

import numpy as np
import pytest

from distcheck.model.numbers import error, swing, verdict
from distcheck.model.precision import Precision

DOUBLE, SINGLE = Precision.of("float64"), Precision.of("float32")


@pytest.mark.parametrize(
    ("got", "exact", "precision", "expected"),
    [
        (1 + 1e-9, 1, DOUBLE, None),
        (1 + 1e-7, 1, DOUBLE, "imprecise"),
        (1 + 1e-5, 1, DOUBLE, "wrong"),
        (1 + 1e-5, 1, SINGLE, None),
        (1.001, 1, SINGLE, "imprecise"),
        (1.01, 1, SINGLE, "wrong"),
        (0, 1e-200, DOUBLE, "wrong"),
        (0, 1e-200, SINGLE, None),
        (math.inf, 1e200, DOUBLE, "wrong"),
        (math.inf, 1e200, SINGLE, None),
        (-math.inf, -math.inf, DOUBLE, None),
        (math.inf, -math.inf, DOUBLE, "wrong"),
        (math.nan, 1, DOUBLE, "nan"),
    ],
)
def test_verdicts(got, exact, precision, expected):
    assert verdict(float(error(got, exact, precision)), precision) == expected


def test_a_floor_makes_small_values_count_absolutely():
    assert error(2e-12, 1e-12, DOUBLE) == pytest.approx(1)
    assert error(2e-12, 1e-12, DOUBLE, floor=1) == pytest.approx(1e-12, rel=1e-6, abs=0)


def test_only_what_exceeds_the_excuse_counts():
    assert list(error([10.5, 12], 10, DOUBLE, excuse=1)) == pytest.approx([0, 0.1])


def test_the_swing_adds_each_inputs_largest_effect():
    exact = np.array([10.0, 10.0])
    first, second = [exact + 1, exact - 2], [np.array([10.5, np.nan])]
    assert list(swing(exact, [first, second, []], DOUBLE)) == [2.5, math.inf]
