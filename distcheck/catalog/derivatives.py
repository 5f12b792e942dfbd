"""Exact derivatives, by differences of a family's formulas with a step far below what floats resolve.

The checks of gradients compare a library's automatic derivatives with those of `of_point`, `of_quantile` and
`of_formula`. The differences are taken in balls, flint's numbers with a proven error, and at a high
precision, so nothing is lost when they cancel. A *spec* is an instance of a family whose parameters are such
balls.
"""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from flint import arb, ctx

from distcheck.catalog.balls import Unanswerable, Undefined
from distcheck.catalog.reference import Reference, to_balls, with_logs
from distcheck.model.methods import TAILS

BITS = 384
"""The least working precision. At this one, the catalog sums its series far enough for our differences."""
STEP = arb(2) ** -80
"""The step of a difference, relative to the size of the variable."""
AGREEMENT = 1e-10
"""The relative error within which two differences must agree for the function to count as smooth."""
SLOPE_FLOOR = 1e-3
"""That test adds this to the size of the slope, so that a slope of 0 can pass it."""
NEWTON_STEPS = 8
"""The most steps toward a quantile. Each doubles the digits, starting from those of a float."""


class Variable(NamedTuple):
    """What a derivative is taken by."""

    name: str
    """The name of a parameter as the target received it, or "x" for the point."""
    entries: tuple[tuple[tuple[int, ...], int], ...] = (((), 1),)
    """The index of each entry that moves, with the sign of its move."""
    side: int = 0
    """For a parameter on a boundary, the sign of the only direction in which it can move. Otherwise 0."""


def _moved(value: Any, variable: Variable, shift: arb) -> Any:
    """The value as balls, with the variable's entries moved by `shift`."""
    balls = to_balls(value)
    for index, sign in variable.entries:
        if not index:
            balls += sign * shift
        elif len(index) == 1:
            balls[index[0]] += sign * shift
        else:
            balls[index] += sign * shift
    return balls


@functools.lru_cache(maxsize=64)
def _moved_spec(reference: Reference, variable: Variable, shift: arb, bits: int) -> Any:
    """The spec with one parameter moved. It is kept, since a spec caches what its points share.

    `bits` is the working precision, which is passed only to be part of the cache's key.
    """
    balls = {name: to_balls(value) for name, value in reference.inputs.items()}
    balls[variable.name] = _moved(reference.inputs[variable.name], variable, shift)
    return reference.family(**reference.convert(balls))


def _slopes(
    reference: Reference,
    variable: Variable,
    x: Any,
    formula: Callable[[Any, Any], Sequence[arb]],
    count: int = 1,
) -> list[float]:
    """The derivatives of the `count` values that `formula` gives for a spec and the point x.

    Each is worked out over two steps, on either side unless the variable has only one. It is NaN if the two
    disagree, as they do at a kink and where a value is infinite.
    """
    by_point = variable.name == "x"
    if by_point:
        start = x
    else:
        first_index, _ = variable.entries[0]
        start = float(np.array(reference.inputs[variable.name])[first_index])
    size = abs(start) or 1.0
    # A tiny variable has a tiny step, which takes more bits. Multiples of 64 let the cached specs be reused.
    _, exponent = math.frexp(size)
    bits = BITS + max(-exponent // 64 * 64, 0)

    def values(shift: arb) -> Sequence[arb]:
        if by_point:
            return formula(reference.spec(bits), arb(x) + shift)
        return formula(_moved_spec(reference, variable, shift, bits), None if x is None else to_balls(x))

    with ctx.workprec(bits):
        # With equal steps, a function that is odd about the point would pass for a line, however steep.
        short, long = STEP * size * (variable.side or 1), 4 * STEP * size * (variable.side or -1)
        try:
            rows = list(zip(values(arb(0)), values(short), values(long), strict=True))
        except (Unanswerable, Undefined):
            return [math.nan] * count
        slopes = []
        for here, near, far in rows:
            slope, other = (near - here) / short, (far - here) / long
            tolerance = AGREEMENT * (slope.abs_lower() + SLOPE_FLOOR / max(size, 1))
            smooth = (slope - other).abs_upper() < tolerance
            slopes.append(float(slope) if smooth else math.nan)
        return slopes


def _log_density(spec: Any, x: Any) -> list[arb]:
    if isinstance(x, arb) and not spec.support()[0] <= x <= spec.support()[1]:
        raise Unanswerable
    return [spec.logpdf(x)]


def _tails(spec: Any, x: arb) -> Sequence[arb]:
    low, high = spec.support()
    inside = low <= x < high if spec.discrete else low < x < high
    if not inside:
        raise Unanswerable
    return with_logs(*spec.tails(x))


@functools.lru_cache(maxsize=256)
def _of_tails(reference: Reference, variable: Variable, x: float) -> list[float]:
    return _slopes(reference, variable, x, _tails, len(TAILS))


def of_point(reference: Reference, variable: Variable, x: Any, method: str) -> float:
    """The derivative of a tail at x if `method` names one, and otherwise that of the log density."""
    if method in TAILS:
        return _of_tails(reference, variable, x)[TAILS.index(method)]
    return _slopes(reference, variable, x, _log_density)[0]


def of_quantile(reference: Reference, variable: Variable, level: float, start: float) -> float:
    """The derivative of a continuous quantile, which Newton's method finds from a nearly right `start`."""

    def quantile(spec: Any, q: arb) -> list[arb]:
        x = arb(start)
        for _ in range(NEWTON_STEPS):
            cdf, sf, _, _ = _tails(spec, x)
            miss = cdf - q if level < 0.5 else 1 - q - sf
            step = miss / spec.logpdf(x).exp()
            if miss.abs_upper() < STEP * STEP * min(level, 1 - level):
                return [x + arb(0, 2 * step.abs_upper())]
            x = (x - step).mid()
        raise Unanswerable

    return _slopes(reference, variable, level, quantile)[0]


def of_formula(reference: Reference, variable: Variable, formula: Callable[[Any], Any]) -> float:
    """The derivative of what `formula` gives for the spec, such as its entropy."""
    return _slopes(reference, variable, None, lambda spec, _: [arb(formula(spec))])[0]
