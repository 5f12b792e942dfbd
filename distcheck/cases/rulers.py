"""Laws that draws are measured against: the exact one, or the one that an implementation states."""

import math
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from distcheck.cases.fault import LeftOut
from distcheck.cases.oracle import Oracle
from distcheck.cases.survey import LEVELS, Survey
from distcheck.evidence.precision import DRAW_ULPS, Array, Precision
from distcheck.search.grid import for_draws


class Ruler(Protocol):
    @property
    def discrete(self) -> bool: ...

    def cuts(self, count: int) -> Array:
        """Where to cut the line for this many draws."""

    def cdf(self, x: Array) -> Array: ...

    def bounds(self, x: Array) -> tuple[Array, Array]:
        """The least and the most probability that a correct draw, once rounded, is at most x."""


def _reach(x: Array, precision: Precision, discrete: bool, sensitivity: float = 0.0) -> Array:
    """How far from x a draw that belongs there may land."""
    reach = DRAW_ULPS * precision.eps * (np.abs(x) + sensitivity) + precision.tiny
    return np.asarray(np.floor(reach) if discrete else reach)


def _probabilities(low: Array, high: Array) -> tuple[Array, Array]:
    return np.clip(np.nan_to_num(low, nan=0), 0, 1), np.clip(np.nan_to_num(high, nan=1), 0, 1)


@dataclass(frozen=True)
class ExactRuler:
    oracle: Oracle
    sensitivity: float = 0.0
    slack: float = 0.0

    @property
    def discrete(self) -> bool:
        return self.oracle.family.discrete

    def cuts(self, count: int) -> Array:
        rungs = self.oracle.rungs(for_draws(count))
        if self.discrete and len(rungs):  # cells of one count, which show gaps and parity
            return np.union1d(rungs, rungs[len(rungs) // 2] + np.arange(1, 3))
        return rungs

    def cdf(self, x: Array) -> Array:
        return np.asarray(self.oracle.reference.tails(x)[0])

    def bounds(self, x: Array) -> tuple[Array, Array]:
        reach = _reach(x, self.oracle.precision, self.discrete, self.sensitivity)
        swing = self.oracle.swing(lambda reference: reference.tails(x)[0]) + self.slack
        return _probabilities(self.cdf(x - reach) - swing, self.cdf(x + reach) + swing)


@dataclass(frozen=True)
class OwnRuler:
    """From an implementation's cdf and density. Where they disagree, draws may follow either."""

    survey: Survey

    @property
    def discrete(self) -> bool:
        return self.survey.support.discrete

    def cuts(self, count: int) -> Array:
        x, support, cdf = self.survey.rungs, self.survey.support, self.cdf(self.survey.rungs)
        usable = (cdf > 1e-12) & (cdf < 1 - 1e-12)
        for end in () if self.discrete else filter(math.isfinite, (support.low, support.high)):
            usable &= np.abs(x - end) > abs(end) * 100 * self.survey.precision.imprecise
        return np.asarray(x[usable])

    def cdf(self, x: Array) -> Array:
        return np.asarray(np.mean(self.survey.cdf_bounds(x), axis=0))

    def bounds(self, x: Array) -> tuple[Array, Array]:
        survey, precision = self.survey, self.survey.precision
        reach = _reach(x, precision, self.discrete)
        if not survey.tail:
            low, high = survey.integrated_tail(x)
            moved = 4 * np.exp(survey.log_density(precision.snapped(x))) * reach
            low, high = low - moved, high + moved
        else:
            low, high = survey.cdf(x - reach), survey.cdf(x + reach)
            if survey.is_normalized:
                least, most = survey.integrated_tail(x)
                tight = most - least < 1e-3
                low, high = (
                    np.where(tight, np.minimum(low, least), low),
                    np.where(tight, np.maximum(high, most), high),
                )
        return _probabilities(low - precision.imprecise, high + precision.imprecise)


class QuantileRuler:
    """From an implementation's quantiles, which bound its cdf from both sides."""

    def __init__(self, survey: Survey) -> None:
        self.precision, self.discrete = survey.precision, survey.support.discrete
        levels = np.union1d(LEVELS[2:-2], np.arange(1, 1024) / 1024)
        quantiles = survey.quantiles(levels)
        if not np.all(np.diff(quantiles) >= 0):
            raise LeftOut("there is no cdf, density or quantile function to compare the draws with")
        self.quantiles, self.levels = quantiles, np.concatenate([[0], levels, [1]])

    def cuts(self, count: int) -> Array:
        return np.unique(self.quantiles[::16])

    def cdf(self, x: Array) -> Array:
        return np.asarray(self.levels[np.searchsorted(self.quantiles, x, side="right")])

    def bounds(self, x: Array) -> tuple[Array, Array]:
        reach = 0 if self.discrete else self.precision.imprecise * np.abs(x) + self.precision.tiny
        above = self.levels[np.searchsorted(self.quantiles, x + reach, side="right") + 1]
        return _probabilities(self.cdf(x - reach) - self.precision.wrong, above + self.precision.wrong)


def own_ruler(survey: Survey) -> Ruler:
    return OwnRuler(survey) if survey.tail or survey.is_normalized else QuantileRuler(survey)
