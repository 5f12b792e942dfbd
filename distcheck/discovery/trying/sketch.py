"""A rough table of the law that one method states, which tells whether it states a law at all."""

import math
from dataclasses import dataclass

import numpy as np

from distcheck.discovery.trying.code import CURVE_LEVELS, Code
from distcheck.domains import Params, Support
from distcheck.model.methods import METHODS
from distcheck.model.precision import Array

STEPS = np.linspace(-3.1, 3.1, 249)
"""The nodes of a double exponential rule, before they are mapped onto the support."""
MOST_COUNTS = 600
UNSETTLED = 0.02
"""If leaving out every other node changes a total by this share, the total is not known."""
LEAST_ERROR = 1e-4
"""No total is taken to be known better than this, since the code may compute in float32."""


@dataclass(frozen=True)
class Sketch:
    """Masses at points, which together stand for a law."""

    x: Array
    mass: Array
    error: float
    """A bound on the error of the total."""
    density: Array | None = None

    @property
    def total(self) -> float:
        return float(self.mass.sum())

    @property
    def is_settled(self) -> bool:
        """Whether it is a measure with a known total, though that need not be 1."""
        return bool(self.mass.min() > -LEAST_ERROR and self.error < UNSETTLED * self.total < math.inf)

    @property
    def is_law(self) -> bool:
        return self.is_settled and abs(self.total - 1) <= self.error

    def cdf(self, x: float) -> float:
        return float(np.interp(x, self.x, np.cumsum(self.mass) - self.mass / 2))

    def is_stated_by(self, code: Code, method: str, params: Params) -> bool:
        """Whether a density or a tail gives these masses too, roughly."""
        y = np.nan_to_num(code.values(method, params, self.x), nan=0, posinf=0)
        if METHODS[method].role == "density":
            y = np.cumsum(y if code.discrete else y * np.gradient(self.x))
        bulk = self.mass > LEAST_ERROR
        allowed = UNSETTLED + (0 if code.discrete else self.mass.max())
        return bool(bulk.any() and (np.abs(y - np.cumsum(self.mass))[bulk] <= allowed).all())

    def statistic(self, method: str, order: int = 0) -> float:
        """A rough statistic or raw moment, or NaN if the far nodes count for too much of it."""
        if method == "entropy":
            return math.nan if self.density is None else self._mean(-np.log(np.maximum(self.density, 1e-300)))
        if method == "moment":
            return self._mean(self.x**order)
        squares = (self.x - self._mean(self.x)) ** 2
        if method == "kurtosis":
            return self._mean(squares**2) / np.float64(self._mean(squares)) ** 2 - 3
        return {"mean": self._mean(self.x), "variance": self._mean(squares)}.get(method, math.nan)

    def _mean(self, values: Array) -> float:
        terms = np.where(self.mass > 0, values * self.mass, 0)
        far = np.abs(terms[:4]).sum() * (self.x[0] < -100) + np.abs(terms[-4:]).sum() * (self.x[-1] > 100)
        return float(terms.sum()) if far <= LEAST_ERROR * np.abs(terms).sum() else math.nan


def _nodes(support: Support, centre: float) -> tuple[Array, Array]:
    """Points that crowd toward the ends of a continuous support, and their weights."""
    low, high = support.low, support.high
    u = math.pi / 2 * np.sinh(STEPS)
    du = math.pi / 2 * np.cosh(STEPS) * (STEPS[1] - STEPS[0])
    if math.isfinite(high - low):
        return low + (high - low) / (1 + np.exp(-2 * u)), (high - low) / 2 / np.cosh(u) ** 2 * du
    if math.isinf(low) and math.isinf(high):
        return centre + np.sinh(u), np.cosh(u) * du
    end, side = (low, 1) if math.isfinite(low) else (high, -1)
    distance = max(abs(centre - end), 0.1) * np.exp(u)
    return (end + side * distance)[::side], (distance * du)[::side]


def sketch(code: Code, method: str, params: Params, support: Support) -> Sketch:
    role = METHODS[method].role
    if role == "quantile":
        x = code.values(method, params, CURVE_LEVELS)
        is_law = (np.diff(x) >= 0).all() and support.low <= x[0] and x[-1] <= support.high
        return Sketch(x, np.full(len(x), is_law / len(x)), LEAST_ERROR)
    if support.discrete:
        first = max(support.low, min(-MOST_COUNTS / 2, support.high - MOST_COUNTS))
        x = np.arange(first, min(support.high, first + MOST_COUNTS) + 1)
        weights = np.ones(len(x))
    else:
        found = code.curve(method, params)
        inside = found.x[(support.low < found.x) & (found.x < support.high)]
        x, weights = _nodes(support, float(np.median(inside)) if len(inside) else 1.0)
    if not len(x):
        return Sketch(np.zeros(1), np.zeros(1), math.inf)
    y = code.values(method, params, x)
    if role == "tail":
        x, y = x[np.isfinite(y)], y[np.isfinite(y)]
        if not len(x):
            return Sketch(np.zeros(1), np.zeros(1), math.inf)
        mass = np.diff(y, prepend=0 if support.discrete and x[0] == support.low else y[0])
        return Sketch(x, mass, UNSETTLED / 2)
    # Far out, a right formula often overflows. If that loses any mass, the total shows it.
    mass = np.where(np.isfinite(y), y * weights, 0)
    if support.discrete:
        beyond = MOST_COUNTS * 4 * (mass[0] * (x[0] > support.low) + mass[-1] * (x[-1] < support.high))
        return Sketch(x, mass, LEAST_ERROR / 10 + beyond, y)
    coarse = max(abs(mass.sum() - step * mass[::step].sum()) for step in (2, 3))
    return Sketch(x, mass, LEAST_ERROR + 2 * coarse + 10 * (mass[0] + mass[-1]), y)
