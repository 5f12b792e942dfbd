"""Tells whether the values of a method are those of an exact law."""

import math

import numpy as np

from distcheck.discovery.identifying.law import Law
from distcheck.discovery.trying.code import CURVE_LEVELS, Code, Curve
from distcheck.domains import Params
from distcheck.model.methods import METHODS
from distcheck.model.precision import Array

TOLERANCE = 2e-4
"""Code in float32, or with a rough special function, agrees this well. Another law does not."""
MOST_POINTS, FEWEST_POINTS = 9, 4
DRAWS = 20_000
DRAW_TOLERANCE = 2.4
"""Over the root of the number of draws, this bounds how far their cdf strays, 49,999 times in 50,000."""


def fits(law: Law, role: str, curve: Curve, fewest: int = FEWEST_POINTS) -> bool:
    """Whether a curve is that of the law. What the code gives outside the support is for the audit."""
    x, y = curve
    if role != "quantile":
        inside = (law.low <= x) & (x <= law.high) if law.discrete else (law.low < x) & (x < law.high)
        x, y = x[inside], y[inside]
    if len(x) < (1 if law.discrete else fewest):
        return False
    middle = len(x) // 2
    for index in (middle, *range(0, len(x), math.ceil(len(x) / MOST_POINTS))):
        point, value = float(x[index]), float(y[index])
        if role == "density":
            agrees = abs(law.density(point) - value) <= TOLERANCE * value
        elif role == "quantile" and law.discrete:
            agrees = law.cdf(point - 1) - TOLERANCE <= value <= law.cdf(point) + TOLERANCE
        else:
            agrees = abs(law.cdf(point) - value) <= TOLERANCE * min(1, 10 * value, 10 * (1 - value)) + 1e-6
        if not agrees:
            return False
    return True


def distance(law: Law, draws: Array) -> float:
    """How far the cdf of sorted draws is from the law's, in units of what chance allows."""
    if not len(draws) or not np.isfinite(draws).all():
        return math.inf
    allowed, worst = DRAW_TOLERANCE / math.sqrt(len(draws)), 0.0
    for level in sorted(CURVE_LEVELS, key=lambda level: abs(level - 0.5)):
        x = float(draws[int(level * len(draws))])
        gap = abs(law.cdf(x) - np.searchsorted(draws, x, "right") / len(draws)) / allowed
        if not gap <= 1:
            return math.inf
        worst = max(worst, float(gap))
    return worst


def agrees(code: Code, method: str, law: Law | None, params: Params, draws: int = DRAWS) -> bool:
    if law is None or law.discrete != code.discrete:
        return False
    role = METHODS[method].role
    if role == "sampler":
        return distance(law, code.draws(params, draws)) <= 1
    if role == "statistic":
        got, right = code.value(method, params), law.statistic(method)
        return got is not None and math.isclose(got[0], right, rel_tol=TOLERANCE, abs_tol=1e-6)
    return fits(law, role, code.curve(method, params))


def agrees_in_the_bulk(code: Code, method: str, law: Law, params: Params) -> bool:
    """A quicker test than `agrees`, at a few points that the law proposes."""
    role = METHODS[method].role
    if role == "quantile":
        levels = CURVE_LEVELS[3:6]
        return fits(law, role, Curve(code.values(method, params, levels), levels), fewest=1)
    x = np.array(law.central_points())
    return fits(law, role, Curve(x, code.values(method, params, x)), fewest=1)
