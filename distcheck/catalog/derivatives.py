"""Exact derivatives, by differences of a family's formulas with a step far below what floats resolve."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from flint import arb, ctx

from distcheck.catalog.family import Unanswerable, Undefined
from distcheck.catalog.reference import Reference, to_balls, with_logs
from distcheck.model.methods import TAILS

BITS = 384
"""From here on, the catalog's series are summed far enough for a difference over STEP."""
STEP = arb(2) ** -80
AGREEMENT = 1e-10
NEWTON_STEPS = 8
"""Each doubles the digits, of which the start has those of a float."""


class Variable(NamedTuple):
    """What a derivative is taken by."""

    name: str
    """An input, or "x"."""
    entries: tuple[tuple[tuple[int, ...], int], ...] = (((), 1),)
    """The index of each entry that moves, with the sign of its move."""
    side: int = 0
    """For an input on a boundary, the only way in which it can move."""


def _moved(value: Any, variable: Variable, shift: arb) -> Any:
    balls = to_balls(value)
    for index, sign in variable.entries:
        if index:
            balls[index if len(index) > 1 else index[0]] += sign * shift
        else:
            balls += sign * shift
    return balls


@functools.lru_cache(maxsize=64)
def _moved_spec(reference: Reference, variable: Variable, shift: arb, bits: int) -> Any:
    """Kept for the next point, since a spec caches what its points share. `bits` is the working precision."""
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
    """Of the values that `formula` gives for a spec and a point. NaN at a kink, and where one is infinite."""
    by_point = variable.name == "x"
    size = (
        abs(x if by_point else float(np.array(reference.inputs[variable.name])[variable.entries[0][0]]))
        or 1.0
    )
    bits = BITS + max(-math.frexp(size)[1] // 64 * 64, 0)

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
            smooth = (slope - other).abs_upper() < AGREEMENT * (slope.abs_lower() + 1e-3 / max(size, 1))
            slopes.append(float(slope) if smooth else math.nan)
        return slopes


def _log_density(spec: Any, x: Any) -> list[arb]:
    if isinstance(x, arb) and not spec.support()[0] <= x <= spec.support()[1]:
        raise Unanswerable
    return [spec.logpdf(x)]


def _tails(spec: Any, x: arb) -> Sequence[arb]:
    low, high = spec.support()
    if not (low <= x < high if spec.discrete else low < x < high):
        raise Unanswerable
    return with_logs(*spec.tails(x))


@functools.lru_cache(maxsize=256)
def _of_tails(reference: Reference, variable: Variable, x: float) -> list[float]:
    return _slopes(reference, variable, x, _tails, len(TAILS))


def of_point(reference: Reference, variable: Variable, x: Any, method: str) -> float:
    """Of the log density or of a tail."""
    if method in TAILS:
        return _of_tails(reference, variable, x)[TAILS.index(method)]
    return _slopes(reference, variable, x, _log_density)[0]


def of_quantile(reference: Reference, variable: Variable, level: float, start: float) -> float:
    """Of a continuous law's quantile, which Newton's method finds from a `start` that is nearly right."""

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
    """Of what `formula` gives for the spec, such as its entropy."""
    return _slopes(reference, variable, None, lambda spec, _: [arb(formula(spec))])[0]
