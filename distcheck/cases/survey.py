"""What an implementation's own methods say of its law: where the mass lies, and integrals of its density."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from distcheck.cases.case import Case
from distcheck.cases.draws import Sampler
from distcheck.cases.fault import LeftOut
from distcheck.cases.fit import draw_reach
from distcheck.evidence.precision import Array
from distcheck.evidence.quadrature import Estimate, Mesh, integrated, summed
from distcheck.search.ladder import FOR_VALUES, Spacing, Terrain, ladder

MOST_TERMS = 2**14
PILOT = 2**12
QUANTILES = np.array([1e-7, 1e-5, 1e-3, 0.01, *np.arange(1, 20) / 20, 0.99, 0.999, 1 - 1e-5, 1 - 1e-7])
OWN_SPACING = Spacing(cells=24, halving=10, ratio=2.3, deepest=200)


class Survey:
    """For a univariate case. A reference, where there is one, only says where to cut."""

    def __init__(self, case: Case) -> None:
        self.case, self.precision, self.support = case, case.precision, case.support
        self.density = next(iter(case.subject.offered("logpdf", "pdf")), None)
        self.tail = next(iter(case.subject.offered("cdf", "sf", "logcdf", "logsf")), None)

    def _quietly(self, method: str, x: Array) -> Array:
        """Values with NaN where the method refuses. Checks report that at points whose region they know."""
        return self.case.values(method, x, refusable=True).got

    def log_density(self, x: Array) -> Array:
        assert self.density
        values = self._quietly(self.density, x)
        return values if self.density == "logpdf" else np.log(values)

    def cdf(self, x: Array) -> Array:
        """The cdf that the implementation states."""
        assert self.tail
        inside = (x >= self.support.low) & (x < self.support.high)
        values = self._quietly(self.tail, np.floor(x[inside]) if self.support.discrete else x[inside])
        values = np.exp(values) if self.tail.startswith("log") else values
        cdf = (x >= self.support.high).astype(float)
        cdf[inside] = values if self.tail.endswith("cdf") else 1 - values
        return cdf

    @cached_property
    def pilot(self) -> Array:
        """Sorted draws that are used for nothing but placing points."""
        if "sample" not in self.case.subject.methods:
            return np.zeros(0)
        try:
            sampler = Sampler(self.case)
            return np.sort(next(sampler.chunks(sampler.affordable(PILOT))))
        except LeftOut:
            return np.zeros(0)

    def _scan(self) -> Array:
        """Points over every magnitude, then ever closer around the highest density."""
        low, high = self.support.low, self.support.high
        steps = np.logspace(-12, 12, 97)
        grid = np.concatenate(
            [[0], -steps, steps, low + steps, high - steps, low + (high - low) * np.arange(1, 64) / 64]
        )
        x = self._inside(grid)
        for _ in range(8 if len(x) else 0):
            best = int(np.argmax(np.nan_to_num(self.log_density(x), nan=-np.inf)))
            x = self._inside(np.append(x, np.linspace(x[max(best - 1, 0)], x[min(best + 1, len(x) - 1)], 12)))
        mass = (
            np.nan_to_num(np.exp(self.log_density(x)) * np.gradient(x), posinf=0)
            if len(x) > 1
            else np.ones(len(x))
        )
        return np.asarray(x[np.minimum(np.searchsorted(np.cumsum(mass), QUANTILES * mass.sum()), len(x) - 1)])

    def _inside(self, x: Array) -> Array:
        x = self.precision.snapped(np.floor(x) if self.support.discrete else x)
        if self.support.discrete:
            return np.unique(x[np.isfinite(x) & (x >= self.support.low) & (x <= self.support.high)])
        return np.unique(x[(x > self.support.low) & (x < self.support.high)])

    @cached_property
    def _landmarks(self) -> Array:
        """Rough quantiles, from ppf, else from pilot draws, else from a scan of the density."""
        if "ppf" in self.case.subject.methods:
            quantiles = self._quietly("ppf", self.precision.snapped(QUANTILES))
            if np.isfinite(quantiles).sum() > len(QUANTILES) / 2:
                return quantiles[np.isfinite(quantiles)]
        if len(self.pilot):
            return self.pilot[(QUANTILES * len(self.pilot)).astype(int)]
        return self._scan() if self.density and not self.tail else np.zeros(0)

    @cached_property
    def rungs(self) -> Array:
        if self.case.has_reference:
            return self.case.oracle.rungs(FOR_VALUES)
        if not self.tail:
            return self._inside(np.append(self._landmarks, self.pilot[:: PILOT // 128]))

        def log_tails(x: list[float]) -> list[list[float]]:
            cdf = np.clip(self.cdf(np.array(x)), 0, 1)
            return [np.log(cdf).tolist(), np.log1p(-cdf).tolist()]

        return self._inside(
            np.append(self._landmarks, ladder(self._terrain(self._landmarks), log_tails, OWN_SPACING))
        )

    def _terrain(self, quantiles: Array) -> Terrain:
        low, high = self.support.low, self.support.high
        first, centre, third = np.quantile(quantiles, [0.25, 0.5, 0.75]) if len(quantiles) else (0, 0, 1)
        if not self.support.discrete:  # keep clear of the ends, where floats are coarse
            span = min((high - low) / 4, math.inf if len(quantiles) else 1)
            clear = [
                min(max(abs(end) * 1e3 * self.precision.imprecise, self.precision.tiny**0.3), span)
                if len(quantiles)
                else span
                for end in (low, high)
            ]
            low, high = (
                end + sign * gap if math.isfinite(end) else end
                for end, sign, gap in zip((low, high), (1, -1), clear, strict=True)
            )
        centre = float(np.clip(np.nan_to_num(centre), low, high))
        least = (
            1.0
            if self.support.discrete
            else max(abs(centre) * self.precision.imprecise, self.precision.tiny**0.3)
        )
        return Terrain(self.support, centre, max(float(np.nan_to_num(third - first)), least), self.precision)

    @cached_property
    def terrain(self) -> Terrain:
        if self.case.has_reference:
            terrain = self.case.oracle.terrain
            return self._terrain(terrain.centre + terrain.width * np.array([-1, 0, 1]))
        if self.tail and len(self.rungs):
            middle = np.searchsorted(np.fmax.accumulate(np.nan_to_num(self.cdf(self.rungs))), [0.1, 0.5, 0.9])
            return self._terrain(self.rungs[np.minimum(middle, len(self.rungs) - 1)])
        return self._terrain(self._landmarks)

    def integrate(self, rungs: Array) -> Mesh:
        terrain, support = self.terrain, self.support
        if support.discrete:
            span = min(int(4 * np.ptp([*rungs, terrain.centre])) + 256, MOST_TERMS)
            first = max(support.low, math.floor(terrain.centre - span // 2))
            return summed(self.log_density, first, min(support.high, first + span - 1), support)
        cdf = self.cdf if self.tail and not self.case.has_reference else None
        return integrated(
            self.log_density, rungs, support, terrain.centre, terrain.width, self.precision, cdf
        )

    @cached_property
    def mesh(self) -> Mesh:
        rungs = self.rungs
        if self.case.has_reference:
            rungs = rungs[
                self.case.oracle.reference.tails(rungs)[2:].min(axis=0)
                > (-12 if self.support.discrete else -60)
            ]
        return self.integrate(rungs)

    @cached_property
    def total(self) -> Estimate:
        return self.mesh.integral()

    @property
    def is_normalized(self) -> bool:
        """Whether the density is known to total 1, closely enough for its integrals to judge other methods."""
        if not self.density:
            return False
        total = self.total
        return (
            total.uncertainty < 100 * self.precision.wrong
            and abs(total.value - 1) <= total.uncertainty + self.precision.imprecise
        )

    def cdf_bounds(self, x: Array) -> tuple[Array, Array]:
        """The stated cdf twice, or else bounds on it from the density."""
        if not self.tail:
            return self.integrated_tails(x, upper=False)
        cdf = self.cdf(self.precision.snapped(x))
        return cdf, cdf

    def integrated_tails(self, x: Array, upper: bool) -> tuple[Array, Array]:
        """Bounds on a tail from the density. They are tight at the rungs, and between the neighbouring cuts elsewhere."""
        below, above, below_error, above_error = self.mesh.tails()
        mass, error = (above, above_error) if upper else (below, below_error)
        error = error + max(abs(self.total.value - 1) - self.total.uncertainty - 1e4 * self.precision.eps, 0)
        ends = [1.0, 0.0] if upper else [0.0, 1.0]
        low, high = (np.concatenate([ends[:1], mass + sign * error, ends[1:]]) for sign in (-1, 1))
        cuts = self.mesh.x[:, -1]
        before, after = np.searchsorted(cuts, x, side="right"), np.searchsorted(cuts, x, side="left") + 1
        return np.minimum(low[before], low[after]), np.maximum(high[before], high[after])


@dataclass(frozen=True)
class OwnRuler:
    """The law that an implementation states, for its draws to be measured against.

    Where its cdf and its density disagree, draws may follow either: consistency reports that.
    """

    survey: Survey

    @property
    def discrete(self) -> bool:
        return self.survey.support.discrete

    def cuts(self, count: int) -> Array:
        survey = self.survey
        cdf = self.cdf(survey.rungs)
        ends = [end for end in (survey.support.low, survey.support.high) if end and math.isfinite(end)]
        clear = [
            np.abs(survey.rungs - end) > abs(end) * survey.precision.imprecise * 100
            for end in ends
            if not self.discrete
        ]
        return np.asarray(survey.rungs[np.all([(cdf > 1e-12) & (cdf < 1 - 1e-12), *clear], axis=0)])

    def cdf(self, x: Array) -> Array:
        return np.asarray(np.mean(self.survey.cdf_bounds(x), axis=0))

    def bounds(self, x: Array) -> tuple[Array, Array]:
        survey = self.survey
        reach = draw_reach(x, survey.precision, self.discrete)
        sources = [(self.cdf(x - reach), self.cdf(x + reach))] if survey.tail else []
        if survey.is_normalized:
            low, high = survey.integrated_tails(x, upper=False)
            nearby = (
                0
                if self.discrete
                else 4
                * np.nan_to_num(np.exp(survey.log_density(survey.precision.snapped(x))), nan=np.inf)
                * reach
            )
            tight = high - low < 1e-3
            if not sources:
                sources.append((low - nearby, high + nearby))
            else:
                sources.append((np.where(tight, low, sources[0][0]), np.where(tight, high, sources[0][1])))
        lows, highs = zip(*sources, strict=True)
        slack = survey.precision.imprecise
        low, high = np.min(lows, axis=0) - slack, np.max(highs, axis=0) + slack
        return np.clip(np.nan_to_num(low, nan=0), 0, 1), np.clip(np.nan_to_num(high, nan=1), 0, 1)
