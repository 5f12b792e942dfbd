"""The hazard and the cumulative hazard, as they follow from a law's density and its upper tail.

The hazard is the density over the probability of reaching the point, which for counts is P(X >= x). The
cumulative hazard is minus the log of the survival function.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from distcheck.laws.by_form import ByForm
from distcheck.laws.law import Bounds, Law, WholeLaw
from distcheck.laws.quadrature import SAFETY
from distcheck.laws.stated import Stated
from distcheck.model.methods import METHODS
from distcheck.model.precision import Array
from distcheck.results import Region

STEPS = np.arange(-2, 3)
"""A slope is taken from the points at these many steps from where it is wanted."""
SLOPES = np.array([[0, -1, 0, 1, 0], [-0.5, 0, 0, 0, 0.5], [1, -4, 3, 0, 0], [0, 0, -3, 4, -1]]) / 2
"""Weights for four estimates of a slope: central with a short and a long step, from the left and from the
right. They differ widely at a kink, so their spread tells whether any can be trusted."""
ROUNDING = 1e-15
"""The bounds on a tail near 1 are themselves rounded by about this much."""
MOST_SUMMED = 2**12
"""The most counts whose hazards are added up for one cumulative hazard."""


def _combined(formula: Callable[..., tuple[Array, Array]], *parts: Bounds) -> Bounds:
    """Bounds on a function of some values. `formula` maps their pairs of ends to its own pair."""
    low, high = formula(*((part.low, part.high) for part in parts))
    stated_by = tuple(dict.fromkeys(method for part in parts for method in part.stated_by))

    def second_look(index: int, _: float) -> tuple[float, float]:
        ends = []
        for part in parts:
            wider = part.second_look and part.second_look(index, float(part.middle[index]))
            ends.append(np.array(wider or (part.low[index], part.high[index])))
        least, most = formula(*ends)
        return float(least), float(most)

    is_exact = all(part.low is part.high for part in parts)
    resolved = all(part.resolved for part in parts)
    return Bounds(
        low, low if is_exact else high, stated_by=stated_by, second_look=second_look, resolved=resolved
    )


def _negative(ends: Array) -> tuple[Array, Array]:
    return 0 - ends[1], 0 - ends[0]


def _ratio(log_density: Array, log_tail: Array) -> tuple[Array, Array]:
    return np.exp(log_density[0] - log_tail[1]), np.exp(log_density[1] - log_tail[0])


def _share_lost(before: Array, after: Array) -> tuple[Array, Array]:
    """The hazard at a count, from the logs of the upper tail on either side of it."""
    return -np.expm1(after[1] - before[0]) - ROUNDING, -np.expm1(after[0] - before[1]) + ROUNDING


class Hazards(Law):
    """Bounds on both hazards, from the exact law or from the one that the implementation states."""

    def __init__(self, law: WholeLaw, label: Callable[[str], str]) -> None:
        """`label` gives the name by which a message calls a method of the implementation."""
        self.law, self.label, self.precision = law, label, law.precision

    def at(self, method: str, x: Array, region: Region = "ordinary") -> Bounds:
        bounds = self._cumulative(x, region) if METHODS[method].log else self._rate(x, region)
        if not bounds.stated_by:
            return bounds
        verb = "gives" if len(bounds.stated_by) == 1 else "give"
        return replace(bounds, source=f"its {' and '.join(map(self.label, bounds.stated_by))} {verb}")

    def _cumulative(self, x: Array, region: Region) -> Bounds:
        bounds = _combined(_negative, self.law.at("logsf", x, region))
        with_rounding = bounds.second_look
        assert with_rounding

        def second_look(index: int, got: float) -> tuple[float, float] | None:
            if self.law.support.discrete and self._may_be_the_sum(float(x[index]), got, region):
                return None
            return with_rounding(index, got)

        return replace(bounds, floor=1.0, relative=not bounds.stated_by, second_look=second_look)

    def _may_be_the_sum(self, count: float, got: float, region: Region) -> bool:
        """Whether a value is the sum of the hazards up to a count, which many texts define it to be."""
        first = max(self.law.support.low, count - MOST_SUMMED)
        hazards = self._rate(np.arange(first, count + 1), region)
        # No hazard exceeds minus the log of the share that survives it, which bounds the earlier ones.
        earlier = -self.law.at("logsf", np.array([first - 1]), region).low[0]
        reach = self.precision.error_tolerance * max(abs(got), 1) if math.isfinite(got) else 0
        low, high = np.fmax(hazards.low, 0).sum(), np.fmin(hazards.high, 1).sum() + earlier
        return bool(low - reach <= got <= high + reach)

    def _rate(self, x: Array, region: Region) -> Bounds:
        law, discrete = self.law, self.law.support.discrete
        reached = law.at("logsf", x - 1 if discrete else x, region)
        if not isinstance(law, Stated):
            return _combined(_ratio, law.at("logpdf", x, region), reached)
        if law.layout.density:
            density = ByForm(law.instance, law.layout.density).at("logpdf", x, region)
            return _combined(_ratio, density, reached)
        if discrete:
            return _combined(_share_lost, reached, law.at("logsf", x, region))
        return self._slope(law, x, region) if law.layout.tail else self._slope_of_quantiles(law, x)

    def _slope(self, law: Stated, x: Array, region: Region) -> Bounds:
        """With no density, the hazard is the slope of minus the log of the survival function."""
        precision, support, method = self.precision, law.support, str(law.layout.tail)
        obstacles = np.array([support.low, support.high, *support.atoms])
        room = np.minimum(np.abs(x[:, None] - obstacles).min(axis=1), law.bulk.width)
        # This step balances the noise of the values against the error of a rule of the second order. As a
        # power of two, it is added to the points with next to no rounding.
        step = 2 ** np.floor(np.log2(room * precision.sqrt_eps ** (1 / 3)))
        points = precision.snapped(x[:, None] + step[:, None] * STEPS)
        step = np.where(
            step > SAFETY * precision.ulp(x), step, np.nan
        )  # Floats are too coarse beside an end.
        row = METHODS[method]
        values = law.layout.tail_values(method, points.ravel(), region).reshape(points.shape)
        survival = row.tail_probability(values, upper=True)
        logs = values if row.log and row.upper else np.log(survival)
        slopes = -logs @ SLOPES.T / step[:, None]
        # The tail method may have lost half of its digits and still pass, and so may 1 minus it.
        lost = np.maximum(np.abs(logs), 1) if row.upper else 1 / survival
        noise = precision.warning_tolerance * np.where(row.upper, lost, lost * (1 - survival)).max(axis=1)
        noise += 4 * precision.eps + np.abs(slopes).max(axis=1) * precision.ulp(x)
        reach = SAFETY * np.ptp(slopes, axis=1) + np.abs(SLOPES).sum(axis=1).max() * noise / step
        return _spanning(slopes, reach, method)

    def _slope_of_quantiles(self, law: Stated, x: Array) -> Bounds:
        """With only a quantile function, the slopes are those of the nearest cells of its table."""
        table, tolerance = law.table.table, self.precision.warning_tolerance
        widths, rises = np.diff(table.x), -np.diff(np.log(table.above))
        cells = np.searchsorted(table.x, x)[:, None] - 1 + STEPS
        is_inner = (cells[:, 0] >= 0) & (cells[:, -1] < len(widths))
        cells = np.clip(cells, 0, len(widths) - 1)
        slopes = np.where(is_inner[:, None], rises[cells] / widths[cells], np.nan)
        noise = 4 * tolerance * (np.abs(x) + law.bulk.width)[:, None] / widths[cells]
        return _spanning(slopes, np.ptp(slopes, axis=1) + (slopes * noise).max(axis=1), law.table.method)


def _spanning(slopes: Array, reach: Array, method: str) -> Bounds:
    """Bounds that reach so far beyond all estimates of each slope, and are NaN if one of those is missing."""
    low, high = slopes.min(axis=1) - reach, slopes.max(axis=1) + reach
    is_known = np.isfinite(low + high)
    return Bounds(np.where(is_known, low, np.nan), np.where(is_known, high, np.nan), stated_by=(method,))
