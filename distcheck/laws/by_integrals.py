"""Moments and entropy as integrals under the law that one method states, for numbers and for vectors.

A subclass says how to integrate. This module chooses the integrand of each statistic, and turns the integral
into bounds. An integrand `g` is NumPy source in the variable `t` and the log density `f`, such as "t * t" or
"-f", so that a reproducer can print the same expression that was integrated here.
"""

import math
from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from distcheck.laws.law import Bounds, Derivation, Divergent, Law, Points
from distcheck.laws.quadrature import SAFETY, UNKNOWN, Estimate
from distcheck.model.ledger import NoVerdict
from distcheck.model.methods import METHODS, TAILS, Method
from distcheck.model.numbers import VACUOUS
from distcheck.model.precision import Array
from distcheck.model.source import column
from distcheck.results import Region
from distcheck.table.instance import Instance

Index = tuple[int, ...]
MOST_ENTRIES = 64
"""Of a covariance matrix, only so many are judged: those nearest to the diagonal."""
LEAST_KURTOSIS = 1e4
"""A tail that is too heavy for a variance as far out as it can be seen gives a far larger kurtosis."""
UNSETTLED = "distcheck's own integral did not converge"


def judged_entries(shape: tuple[int, ...]) -> list[Index]:
    """The indices of a statistic of this shape that are judged, from the diagonal outward."""
    return sorted(np.ndindex(shape), key=lambda index: max(index or [0]) - min(index or [0]))[:MOST_ENTRIES]


@dataclass(frozen=True)
class Expectation:
    """The integral behind one entry of a statistic."""

    integrand: str
    integral: Estimate
    floor: float = 0.0
    """Errors are measured against the integral, or against this if it is larger."""
    cancellation: float = 0.0
    """The error that textbook code makes in this statistic by subtracting raw moments."""

    @property
    def scale(self) -> float:
        return max(abs(self.integral.value), self.floor, 1e-300)


class ByIntegrals(Law):
    """A law that one `method` of the implementation states, and under which expectations can be taken."""

    def __init__(self, instance: Instance, method: str) -> None:
        self.instance, self.method, self.precision = instance, method, instance.precision
        self._integrals: dict[str, Estimate] = {}

    @abstractmethod
    def integrate(self, g: str, **functions: Any) -> Estimate:
        """The expectation of `g`, which may also call the named `functions`. `integral` caches it."""

    @abstractmethod
    def derive(self, g: str, error: float) -> Derivation:
        """A sum for a reproducer that comes within `error` of the integral."""

    @property
    def total_error(self) -> float:
        """How far the total of the law is from 1. Every integral may be off by the same share."""
        return 0.0

    def proves_finite(self, order: int) -> bool:
        """Whether the tails show that a moment exists. A heavy tail may have too little mass to add up."""
        return True

    def require_all_mass(self) -> None:
        """Raises NoVerdict if mass that was not found could explain a wrong moment."""

    def at(self, method: str, x: Array, region: Region = "ordinary") -> Bounds:
        raise NoVerdict("unopposed", f"nothing here implies a value for {method}")

    def admits(self, method: str, points: Points | None, low: float, high: float) -> bool:
        """Whether the law allows a statistic, or a tail at one point, to lie between low and high."""
        bounds = self.enclose(method, points)
        if isinstance(bounds, Divergent):
            return not math.isfinite(low)
        reach = 0.0  # The bounds on a tail already include the tolerance.
        if method not in TAILS:
            reach = self.precision.error_tolerance * max(abs(bounds.middle[0]), bounds.floor[0])
        return not (high < bounds.low[0] - reach or low > bounds.high[0] + reach)

    def integral(self, g: str) -> Estimate:
        if g not in self._integrals:
            self._integrals[g] = self.integrate(g)
        return self._integrals[g]

    def statistic(self, method: str, order: int = 0) -> Bounds | Divergent:
        row, stated_by = METHODS[method], (self.method,)
        if not row.integrand:
            return super().statistic(method, order)
        shape = self.instance.event * (row.event_axes or 0)  # For vectors, (n,) of a mean and (n, n) of cov.
        entries = {
            int(np.ravel_multi_index(index, shape)) if shape else 0: self.expectation(row, index, order)
            for index in judged_entries(shape)
        }
        first = entries[0]
        if first.integral.diverges and not shape:
            # Libraries differ on inf and NaN, but a mean that diverges on one side only has that sign.
            signed = row.order == 1 and math.isinf(first.integral.value)
            at_least = first.integral.at_least ** (0.5 if row.root else 1)
            return Divergent(first.integral.value if signed else None, stated_by, at_least)
        low, high, floor = np.full((3, math.prod(shape)), math.nan)
        for place, expectation in entries.items():
            low[place], high[place], floor[place] = self._interval(row, expectation)

        def second_look(place: int, got: float) -> tuple[float, float]:
            finite = self._is_settled(entries[place]) and self.proves_finite(order or row.order)
            if not (finite or math.isfinite(got)):  # It cannot tell a large moment from an infinite one.
                return math.nan, math.nan
            self.require_all_mass()
            return low[place], high[place]

        def derivation(place: int, error: float) -> Derivation:
            derived = self.derive(entries[place].integrand, error * (high[place] if row.root else 1))
            expression = f"np.sqrt({derived.expression})" if row.root else derived.expression
            return replace(derived, expression=expression, slack=(high[place] - low[place]) / 2)

        source = f"its {self.instance.label(self.method)} gives"
        return Bounds(
            low,
            high,
            floor=floor,
            source=source,
            stated_by=stated_by,
            second_look=second_look,
            derivation=derivation,
            cancellation=first.cancellation,
            must_answer=self._is_settled(first),
        )

    def _is_settled(self, expectation: Expectation) -> bool:
        """Whether the integral has converged, to a value that the dtype can hold."""
        integral = expectation.integral
        return (
            integral.uncertainty < VACUOUS * expectation.scale
            and abs(integral.value) < self.precision.largest
        )

    def _interval(self, row: Method, expectation: Expectation) -> tuple[float, float, float]:
        """The bounds on one entry of a statistic, and its floor."""
        integral, floor = expectation.integral, expectation.floor
        # An error estimate that is larger than the value only says that the integral has failed.
        if not integral.is_known or integral.uncertainty > expectation.scale:
            return math.nan, math.nan, floor
        reach = integral.uncertainty + SAFETY * self.total_error * expectation.scale
        if not row.root:
            return integral.value - reach, integral.value + reach, floor
        reach += 2 * self.precision.error_tolerance * floor
        return (
            math.sqrt(max(integral.value - reach, 0)),
            math.sqrt(max(integral.value + reach, 0)),
            floor**0.5,
        )

    def expectation(self, row: Method, index: Index, order: int = 0) -> Expectation:
        """The integral behind the entry at `index` of a statistic, or of the raw moment of some `order`."""
        axes = len(self.instance.event)
        t = column("t", index[:axes])
        if row.order > 1:
            return self._central(row, t, column("t", index[axes:] or index))
        g = row.integrand.format(t=t, power=" * ".join([t] * order))
        integral = self.integral(g)
        if row.unitless:  # No integral is trusted to show that an entropy is infinite.
            return Expectation(g, integral if integral.is_known else UNKNOWN, floor=1)
        if not integral.is_known:
            return Expectation(g, integral)
        if order:
            size = self.integral(f"np.abs({g})").value
            return Expectation(g, integral, floor=size if math.isfinite(size) else 0)
        # With no standard deviation to go by, the mean deviation tells how large an error of the mean is.
        spread = self._deviation(t) or self.integral(f"np.abs({self._centred(t)})").value
        least = self.precision.sqrt_eps if self.instance.discrete else 0.0
        return Expectation(g, integral, floor=max(spread, least))

    def _mean(self, t: str) -> Estimate:
        """The mean, as a correction to a first integral. That keeps its digits if the law is far from 0."""
        first = self.integral(t)
        if not first.is_known:
            return first
        correction = self.integral(f"({t} - {first.value!r})")
        if not correction.uncertainty < first.uncertainty:
            return first
        return Estimate(first.value + correction.value, correction.uncertainty)

    def _centred(self, t: str) -> str:
        """Source for the distance of `t` from its mean."""
        return f"({t} - {self._mean(t).value!r})"

    def _variance(self, t: str) -> Estimate:
        mean = self._mean(t)
        if not mean.is_known:
            return mean if mean.diverges else UNKNOWN
        return self.integral(f"{self._centred(t)} ** 2").widened(mean.uncertainty * mean.uncertainty)

    def _deviation(self, t: str) -> float:
        """The standard deviation, or 0 if it is not known."""
        variance = self._variance(t)
        return math.sqrt(variance.value) if variance.is_known and variance.value >= 0 else 0.0

    def _central(self, row: Method, t: str, other: str) -> Expectation:
        """A moment about the mean. If one of a lower order diverges, so does this one.

        `t` is source for the variable. `other` is the second entry of a covariance, and otherwise the same.
        """
        precision = self.precision
        mean, variance, sd = self._mean(t), self._variance(t), self._deviation(t)
        if not (variance.is_known and self.integral(other).is_known):
            if row.unitless and variance.at_least < math.inf:
                # If the variance exists after all, its size says little of a moment that is divided by it.
                variance = variance._replace(
                    at_least=0.0 if row.order % 2 else min(variance.at_least, LEAST_KURTOSIS)
                )
            return Expectation("", variance if variance.diverges else UNKNOWN)
        d = self._centred(t)
        g = row.integrand.format(d=d, e=self._centred(other), z=f"({d} / {sd!r})")
        if row.event_axes == 2:  # A covariance.
            return Expectation(g, self.integral(g), floor=max(sd * self._deviation(other), precision.eps))
        if not row.unitless:  # A variance or a standard deviation.
            # The textbook's E[x**2] - E[x]**2 loses digits in proportion to the squared mean.
            least = 1 if self.instance.discrete else 0
            return Expectation(g, variance, floor=(mean.value * mean.value + least) * precision.sqrt_eps)
        # A skewness or a kurtosis is a power of (t - mean) / sd, which is uncertain by this much.
        drift = (variance.uncertainty / sd + mean.uncertainty) / sd if sd else math.inf
        if not drift < 1:
            return Expectation("", UNKNOWN)
        moment = self.integral(g)
        if math.isfinite(moment.value):
            size = abs(moment.value) + 3  # An excess kurtosis is 3 less than the mean of the power.
            moment = moment.widened(row.order * drift * size * (1 + drift) ** row.order)
        lost = precision.error_tolerance * precision.sqrt_eps * np.float64(abs(mean.value) / sd) ** row.order
        return Expectation(g, moment, floor=1, cancellation=float(lost))
