"""Exact derivatives of the log density and the cdf."""

import math
from typing import Any

from flint import arb, ctx

from distcheck.catalog.family import Unanswerable
from distcheck.catalog.reference import Reference, to_balls

BITS = 384
STEP = arb(2) ** -60


def _value(reference: Reference, method: str, x: Any, wrt: str, shift: arb) -> arb:
    balls = {name: to_balls(value) for name, value in reference.inputs.items()} | {"x": to_balls(x)}
    balls[wrt] += shift
    point = balls.pop("x")
    spec: Any = reference.family(**reference.convert(balls))
    if not isinstance(x, list) and not spec.support()[0] <= point < spec.support()[1] + (
        method == "logpdf" and spec.discrete
    ):
        return arb.nan()
    return spec.logpdf(point) if method == "logpdf" else spec.tails(point)[0]


def derivative(reference: Reference, method: str, x: Any, wrt: str) -> float:
    """By differences of the exact formula, with a step far below what floats resolve. NaN at a kink."""
    with ctx.workprec(BITS):
        step = STEP * (abs(x if wrt == "x" else reference.inputs[wrt]) or 1)
        try:
            before, here, after = (_value(reference, method, x, wrt, sign * step) for sign in (-1, 0, 1))
        except Unanswerable:
            return math.nan
        slope, bend = (after - before) / (2 * step), (after - 2 * here + before) / step
        smooth = bend.abs_upper() + slope.rad() < 1e-10 * (slope.abs_lower() + 1e-3 * STEP / step)
        return float(slope) if smooth else math.nan
