"""Hypothesis strategies for parameters.

Every number is built from integers below 100. Hypothesis feeds larger constants that it finds in imported
modules into its draws, which would make the findings depend on what else is loaded.
"""

import math
from fractions import Fraction

from hypothesis import strategies as st

from distcheck.domains import Count, Probability, Real, Scalar
from distcheck.search.space import Number, Point, Space, number

_FRACTION = st.tuples(st.integers(0, 99), st.integers(0, 9)).map(
    lambda d: (d[0] * 37 % 100 + d[1] / 10) / 100
)
"""From 0 to 1. The multiplier scatters the small integers that Hypothesis favours."""


def _between(low: float, high: float) -> st.SearchStrategy[Number]:
    """Three-digit numbers, evenly spread over the decades from low to high."""
    start, end = math.log10(low), math.log10(high)
    rounded = _FRACTION.map(lambda part: float(f"{10 ** (start + part * (end - start)):.3g}"))
    return rounded.map(lambda value: number(min(max(value, low), high)))


def _evenly(low: float, high: float) -> st.SearchStrategy[Number]:
    rounded = _FRACTION.map(lambda part: float(f"{low + part * (high - low):.3g}"))
    return rounded.map(lambda value: number(min(max(value, low), high)))


def _within(axis: Scalar, low: float, high: float) -> st.SearchStrategy[Number]:
    if isinstance(axis, Probability):
        options = [_evenly(low, high)]
        options += [_between(low, min(high, 0.5))] if low < 0.5 else []
        options += [_between(1 - high, min(1 - low, 0.5)).map(lambda q: 1 - q)] if high > 0.5 else []
        return st.one_of(options)
    if low > 0:
        values = _between(low, high)
    elif isinstance(axis, Real) and low < -100 and high > 100:
        size = _between(1e-3, min(-low, high))
        values = st.tuples(size, st.booleans()).map(lambda pair: -pair[0] if pair[1] else pair[0])
    else:
        values = _evenly(low, high)
    return values.map(lambda value: Fraction(round(value))) if isinstance(axis, Count) else values


def _wide(space: Space, name: str) -> st.SearchStrategy[Number]:
    """Values out to a little beyond where 1 + x rounds to 1, or to the limits of the dtype."""
    axis, options = space.axes[name], []
    for reach in (1e4 / space.precision.eps, space.precision.largest / 10):
        if isinstance(axis, Probability):
            options.append(_between(1 / reach, 0.5))
        elif isinstance(axis, Count):
            options.append(_within(axis, 1, 2**62))
        else:
            options.append(_within(axis, -reach if isinstance(axis, Real) else 1 / reach, reach))
    return st.one_of(options)


def points(space: Space, extreme: bool) -> st.SearchStrategy[Point]:
    """Ordinary points or, with `extreme`, points whose every axis may lie far out."""
    axes: dict[str, st.SearchStrategy[Number]] = {}
    for name, axis in space.axes.items():
        ordinary = _within(axis, *space.typical(name))
        axes[name] = st.one_of(_wide(space, name), ordinary) if extreme else ordinary
    if space.dimensions:
        axes |= {"dim": st.sampled_from(space.dimensions), "pattern": st.integers(0, 99)}
    return st.fixed_dictionaries(axes).map(lambda point: {name: point[name] for name in axes})
