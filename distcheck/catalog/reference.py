"""The exact reference: a family's formulas, at a precision raised until the nearest float is certain.

A *ball*, flint's `arb`, is a midpoint with a radius that is proven to enclose the true value. `Reference`
evaluates a formula in balls at each of PRECISIONS in turn, until the ball is narrow enough to name one float.
A *spec* is an instance of the family whose parameters are balls, and there is one for each precision.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx

from distcheck.catalog.balls import Unanswerable, Undefined, is_infinite
from distcheck.catalog.family import PRECISIONS, Array, Family, Law
from distcheck.catalog.special.accuracy import FLOAT_GOAL
from distcheck.catalog.univariate import Univariate
from distcheck.domains import Params
from distcheck.model.methods import DENSITIES, TAILS

NEGLIGIBLE = arb(2) ** -1080
"""Anything smaller rounds to zero as a float, and anything above its reciprocal overflows."""
ZERO_LOG = 1e-25
"""A smaller log density is taken as 0. Its error is judged against max(1, |log|), so that does no harm, and a
ball around an exact 0 would never have a certain digit."""

BELOW, ABOVE = (0.0, 1.0, -math.inf, 0.0), (1.0, 0.0, 0.0, -math.inf)
"""The cdf, sf, logcdf and logsf at a point below the support, and at one above it."""

Convert = Callable[[Params], Params]


def to_balls(value: Any) -> Any:
    """A number, vector or matrix as balls of radius zero."""
    if type(value) is float:
        return arb(value)
    if not isinstance(value, list | tuple | np.ndarray):
        return arb(value.item() if isinstance(value, np.generic) else value)
    array = np.asarray(value, dtype=float)
    return arb_mat(array.tolist()) if array.ndim == 2 else [arb(entry) for entry in array.tolist()]


def _certain(value: arb, bits: int) -> float:
    """The float that a ball stands for, or NaN while the ball is too wide to tell."""
    if value.rel_accuracy_bits() >= bits or value.is_exact():
        return float(value)
    if value.abs_upper() < NEGLIGIBLE:
        return 0.0
    if value.abs_lower() * NEGLIGIBLE > 1:
        return math.copysign(math.inf, float(value))
    return math.nan


def _flatten(value: Any) -> tuple[list[arb], tuple[int, ...]]:
    """The entries of a number, a vector or a matrix, and its shape."""
    if isinstance(value, arb):
        return [value], ()
    nested = np.array(value.tolist() if isinstance(value, arb_mat) else value, dtype=object)
    return [arb(entry) for entry in nested.flat], nested.shape


def _log(p: arb) -> arb:
    """The log of a probability, or -inf if flint only bounds p and its log is sure to overflow a float."""
    log = p.log()
    return arb.neg_inf() if log.is_nan() and p.abs_upper().log() * NEGLIGIBLE < -1 else log


def with_logs(cdf: arb, sf: arb) -> tuple[arb, arb, arb, arb]:
    """The cdf, sf, logcdf and logsf. The log of a tail near 1 is taken from the other tail, by log1p."""
    if cdf.is_zero():
        return cdf, sf, arb(-math.inf), arb(0.0)
    if sf.is_zero():
        return cdf, sf, arb(0.0), arb(-math.inf)
    logcdf = (-sf).log1p() if sf < 0.5 else _log(cdf)
    logsf = (-cdf).log1p() if cdf < 0.5 else _log(sf)
    return cdf, sf, logcdf, logsf


class Reference:
    """Exact values as floats, with NaN wherever the reference cannot answer.

    `inputs` are the numbers that the target received. `convert` turns them, as balls, into the family's own
    parameters, so that no rounding of ours comes between the two.
    """

    def __init__(self, family: type[Family], inputs: Params, convert: Convert = dict) -> None:
        self.family, self.inputs, self.convert = family, inputs, convert
        self._specs: dict[int, Any] = {}
        self._tails: dict[float, Sequence[float]] = {}
        self._densities: dict[Any, Sequence[float]] = {}

    @classmethod
    def of(cls, law: Law) -> "Reference":
        return cls(law.family, law.params)

    def spec(self, precision: int = PRECISIONS[0]) -> Any:
        """The family at these parameters, for use at the given working precision."""
        if precision not in self._specs:
            with ctx.workprec(precision):
                balls = {name: to_balls(value) for name, value in self.inputs.items()}
                self._specs[precision] = self.family(**self.convert(balls))
        return self._specs[precision]

    def resolve(self, formula: Callable[[Any], Sequence[arb]], size: int = 1) -> list[float]:
        """The floats nearest to the `size` balls that `formula` gives for the spec, or NaN if uncertain."""
        values = [math.nan] * size
        previous = ctx.prec
        try:
            for precision in self.family.precisions:
                ctx.prec = precision
                values = [
                    _certain(value, self.family.certain_bits) for value in formula(self.spec(precision))
                ]
                if not any(map(math.isnan, values)):
                    break
        except Unanswerable:
            pass
        finally:
            ctx.prec = previous
        return values

    @cached_property
    def is_valid(self) -> bool:
        """Whether the parameters meet the conditions that tie them together."""
        with ctx.workprec(PRECISIONS[0]):
            return bool(self.spec().valid())

    @cached_property
    def _bulk(self) -> list[float]:
        try:
            return self.resolve(lambda spec: [ball.mid() for ball in spec.bulk()], 2)
        except Undefined:
            return [math.nan] * 2

    @property
    def width(self) -> float:
        """A rough width of a law of numbers, or NaN if it is not known."""
        return self._bulk[1]

    @property
    def centre(self) -> float:
        """A rough centre of a law of numbers, or NaN if the law cannot be worked out."""
        return math.nan if math.isnan(self.width) else self._bulk[0]

    @cached_property
    def atoms(self) -> tuple[float, ...]:
        """The values of a continuous law of numbers that have a probability of their own."""
        return tuple(sorted({*self.resolve(lambda spec: [value for value, _ in spec.atoms()], 0)}))

    @cached_property
    def support(self) -> tuple[float, float]:
        low, high = self.resolve(lambda spec: [arb(end) for end in spec.support()], 2)
        return low, high

    def _density_at(self, x: Any) -> Sequence[float]:
        """The logpdf and the pdf at one point."""

        def formula(spec: Any) -> Sequence[arb]:
            point = to_balls(x)
            if not isinstance(spec, Univariate):
                log = spec.logpdf(point)
            elif masses := [mass for value, mass in spec.atoms() if float(value) == x]:
                log = sum(masses, arb(0)).log()
            else:
                log = spec.logpdf_at(point)
            return arb(0) if log.abs_upper() < ZERO_LOG else log, log.exp()

        return self.resolve(formula, 2)

    def _tails_at(self, x: float, count: int) -> Sequence[float]:
        """At least the first `count` of cdf, sf, logcdf and logsf at one point."""
        if math.isnan(x):
            return [math.nan] * 4
        if math.isinf(x):
            return BELOW if x < 0 else ABOVE
        point = arb(x)

        def formula(spec: Any) -> Sequence[arb]:
            return with_logs(*spec.tails_at(point)) if count > 2 else spec.tails_at(point)

        return self.resolve(formula, 4)

    def _rows_of_tails(self, x: Array | Sequence[float], count: int) -> list[Sequence[float]]:
        """The first `count` of cdf, sf, logcdf and logsf at each point. The logs cost a third of the time."""
        rows = []
        for point in x.tolist() if isinstance(x, np.ndarray) else map(float, x):
            row = self._tails.get(point, ())
            if len(row) < count:
                row = self._tails[point] = self._tails_at(point, count)
            rows.append(row)
        return rows

    def tails(self, x: Array | Sequence[float]) -> Array:
        """cdf, sf, logcdf and logsf, as four rows."""
        return np.array(self._rows_of_tails(x, 4)).reshape(-1, 4).T

    def tail_excess(self, x: arb, level: float, upper: bool) -> float:
        """The sign of a tail probability minus a level, at a point that need not be a float.

        It is 0 if the two agree as far as any precision shows, and NaN if the tail is not known.
        """
        agrees = False

        def formula(spec: Any) -> Sequence[arb]:
            nonlocal agrees
            excess = arb(spec.tails_at(x)[upper]) - level
            agrees = bool(excess.abs_upper() < arb(level) / 2**FLOAT_GOAL)
            return [excess.sgn()]

        sign = self.resolve(formula)[0]
        return 0.0 if math.isnan(sign) and agrees else sign

    def densities(self, x: Array | Sequence[float]) -> Array:
        """logpdf and pdf, as two rows. Rows of a vector family must lie in its support."""
        points, rows = np.asarray(x, dtype=float), []
        keys = points.tolist() if points.ndim == 1 else [point.tobytes() for point in points]
        for index, key in enumerate(keys):
            if key not in self._densities:
                self._densities[key] = self._density_at(points[index].tolist())
            rows.append(self._densities[key])
        return np.array(rows).reshape(-1, 2).T

    def log_densities(self, x: Array) -> Array:
        """The logpdf inside a univariate support, uncached: an integral asks for thousands, each once."""
        spec, logs = self.spec(), []
        with ctx.workprec(PRECISIONS[0]):
            for point in x.ravel().tolist():
                try:
                    log = spec.logpdf(arb(point))
                except Unanswerable:
                    log = arb.nan()
                certain = log.is_finite() and log.rel_one_accuracy_bits() >= self.family.certain_bits
                logs.append(float(log) if certain else self._density_at(point)[0])
        return np.reshape(logs, x.shape)

    def at(self, method: str, x: Array | Sequence[float]) -> Array:
        """One of DENSITIES or TAILS at each point."""
        if method in DENSITIES:
            return np.asarray(self.densities(x)[DENSITIES.index(method)])
        place = TAILS.index(method)
        return np.array([row[place] for row in self._rows_of_tails(x, place + 1)])

    def statistic(self, method: str, *order: int) -> Array | None:
        """A statistic or a raw moment, or None where the family has none. Raises `Undefined`."""
        if not hasattr(self.family, method):
            return None
        shape: tuple[int, ...] | None = ()

        def formula(spec: Any) -> Sequence[arb]:
            nonlocal shape
            value = getattr(spec, method)(*order)
            if value is None:
                shape = None
                return []
            balls, shape = _flatten(value)
            return balls

        values = self.resolve(formula)
        return None if shape is None else np.array(values).reshape(shape)

    def is_infinite(self, method: str, *order: int) -> bool:
        """Whether a statistic diverges, as opposed to being finite and only overflowing the floats."""
        return self.resolve(
            lambda spec: [arb(is_infinite(_flatten(getattr(spec, method)(*order))[0][0]))]
        ) == [1]

    def kl(self, other: "Reference") -> float:
        return self.resolve(lambda spec: [arb(spec.kl(other.spec(ctx.prec)))])[0]
