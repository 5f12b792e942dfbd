"""What an implementation's own methods say of its law: where the mass lies, and integrals of its density."""

import math
from functools import cached_property

import numpy as np

from distcheck.cases.case import Case
from distcheck.cases.draws import Sampler
from distcheck.cases.fault import LeftOut
from distcheck.catalog.reference import DENSITIES, TAILS
from distcheck.evidence.bulk import Bulk
from distcheck.evidence.precision import Array
from distcheck.evidence.quadrature import Estimate, Mesh, integrated, summed
from distcheck.search.grid import FOR_VALUES, Spacing, grid

MOST_TERMS = 2**14
PILOT = 2**12
LEVELS = np.array([1e-7, 1e-5, 1e-3, 0.01, *np.arange(1, 20) / 20, 0.99, 0.999, 1 - 1e-5, 1 - 1e-7])
OWN_SPACING = Spacing(cells=24, halving=10, ratio=2.3, deepest=200)
ZOOMS = 8
NOT_NORMALIZED = "no integral of the density came close enough to 1 to rely on"


class Survey:
    """For a univariate case. A reference, where there is one, only says where to cut.

    Methods are called far from the bulk here, so a refusal reads as NaN. Checks report refusals at points
    whose region they know.
    """

    def __init__(self, case: Case) -> None:
        self.case, self.precision, self.support = case, case.precision, case.support
        self.density = next(iter(case.subject.offered(*DENSITIES)), None)
        self.tail = next(iter(case.subject.offered(*TAILS)), None)

    def log_density(self, x: Array) -> Array:
        assert self.density
        values = self.case.values(self.density, x, refusable=True).got
        return values if self.density == "logpdf" else np.log(values)

    def cdf(self, x: Array) -> Array:
        """The cdf that the implementation states."""
        assert self.tail
        x = self.precision.snapped(np.floor(x) if self.support.discrete else x)
        inside = (x >= self.support.low) & (x < self.support.high)
        values = self.case.values(self.tail, x[inside], refusable=True).got
        values = np.exp(values) if self.tail.startswith("log") else values
        cdf = (x >= self.support.high).astype(float)
        cdf[inside] = values if self.tail.endswith("cdf") else 1 - values
        return cdf

    def quantiles(self, levels: Array) -> Array:
        """The quantiles that the implementation states; NaN if it has none."""
        for method in self.case.subject.offered("ppf", "isf"):
            q = self.precision.snapped(levels if method == "ppf" else 1 - levels)
            return self.case.values(method, q, refusable=True).got
        return np.full(len(levels), math.nan)

    @cached_property
    def pilot(self) -> Array:
        """Sorted draws, which no statistical verdict uses."""
        if "sample" not in self.case.subject.methods:
            return np.zeros(0)
        try:
            sampler = Sampler(self.case)
            return np.sort(next(sampler.chunks(sampler.affordable(PILOT))))
        except LeftOut:
            return np.zeros(0)

    def inside(self, x: Array) -> Array:
        """The distinct points that the dtype can hold, without those outside or on a continuous edge."""
        low, high = self.support.low, self.support.high
        if self.support.discrete:
            x, low, high = np.floor(x), low - 1, high + 1
        x = self.precision.snapped(x)
        return np.unique(x[(x > low) & (x < high)])

    def _scan(self) -> Array:
        """Rough quantiles from the density: points over every magnitude, then ever closer to its peak."""
        low, high, steps = self.support.low, self.support.high, np.logspace(-12, 12, 97)
        even = low + (high - low) * np.arange(65) / 64
        x = self.inside(np.concatenate([[0], -steps, steps, low + steps, high - steps, even]))
        if len(x) < 2:
            return x

        def logs() -> Array:
            return np.nan_to_num(self.log_density(x), nan=-np.inf, posinf=-np.inf, neginf=-np.inf)

        for _ in range(ZOOMS):
            best = int(np.argmax(logs()))
            x = self.inside(np.append(x, np.linspace(x[max(best - 1, 0)], x[min(best + 1, len(x) - 1)], 12)))
        mass = np.cumsum(np.exp(logs()) * np.gradient(x))
        return np.asarray(x[np.minimum(np.searchsorted(mass, LEVELS * mass[-1]), len(x) - 1)])

    @cached_property
    def _landmarks(self) -> Array:
        """Rough quantiles: the stated ones, else those of pilot draws, else those of a scan."""
        stated = self.quantiles(LEVELS)
        if np.isfinite(stated).mean() > 0.5:
            return np.asarray(stated[np.isfinite(stated)])
        if len(self.pilot):
            return np.asarray(self.pilot[(LEVELS * len(self.pilot)).astype(int)])
        return self._scan() if self.density and not self.tail else np.zeros(0)

    @cached_property
    def rungs(self) -> Array:
        """Points from one tail to the other."""
        if self.case.has_reference:
            return self.case.oracle.rungs(FOR_VALUES)
        if not self.tail:
            return self.inside(np.append(self._landmarks, self.pilot[:: PILOT // 128]))

        def log_tails(x: list[float]) -> list[list[float]]:
            cdf = np.clip(self.cdf(np.array(x)), 0, 1)
            return [np.log(cdf).tolist(), np.log1p(-cdf).tolist()]

        rungs = grid(self._bulk(self._landmarks), log_tails, OWN_SPACING)
        return self.inside(np.append(self._landmarks, rungs))

    def _bulk(self, quantiles: Array) -> Bulk:
        """A centre among some quantiles, clear of the ends, where floats are coarse."""
        low, high, precision = self.support.low, self.support.high, self.precision
        first, centre, third = np.nan_to_num(
            np.quantile(quantiles, [0.25, 0.5, 0.75]) if len(quantiles) else (0, 0, 1)
        )
        least = 1.0 if self.support.discrete else precision.tiny**0.3

        def clearance(end: float) -> float:
            wanted = max(abs(end) * 1e3 * precision.imprecise, least) if len(quantiles) else 1
            return 0 if self.support.discrete or math.isinf(end) else min(wanted, (high - low) / 4)

        centre = float(np.clip(centre, low + clearance(low), high - clearance(high)))
        width = max(float(third - first), abs(centre) * precision.imprecise, least)
        return Bulk(self.support, centre, width, precision)

    @cached_property
    def bulk(self) -> Bulk:
        if self.case.has_reference:
            bulk = self.case.oracle.bulk
            return self._bulk(bulk.centre + bulk.width * np.array([-1, 0, 1]))
        if self.tail and len(self.rungs):
            cdf = np.maximum.accumulate(np.nan_to_num(self.cdf(self.rungs)))
            return self._bulk(self.rungs[np.minimum(np.searchsorted(cdf, [0.1, 0.5, 0.9]), len(cdf) - 1)])
        return self._bulk(self._landmarks)

    def integrate(self, rungs: Array) -> Mesh:
        bulk, support = self.bulk, self.support
        if support.discrete:
            span = int(min(4 * np.ptp([*rungs, bulk.centre]) + 256, MOST_TERMS))
            first = max(support.low, min(math.floor(bulk.centre - span // 2), support.high - span + 1))
            return summed(self.log_density, first, min(support.high, first + span - 1), support)
        cdf = self.cdf if self.tail and not self.case.has_reference else None
        return integrated(self.log_density, rungs, bulk, cdf)

    @cached_property
    def mesh(self) -> Mesh:
        rungs = self.rungs
        if self.case.has_reference:
            depth = -self.case.oracle.reference.tails(rungs)[2:].min(axis=0)
            rungs = rungs[depth < (12 if self.support.discrete else 60)]
        return self.integrate(rungs)

    @cached_property
    def total(self) -> Estimate:
        return self.mesh.integral()

    @property
    def is_normalized(self) -> bool:
        """Whether the density is known to total 1, closely enough to judge other methods by it."""
        if not self.density or not self.total.uncertainty < 100 * self.precision.wrong:
            return False
        return abs(self.total.value - 1) <= self.total.uncertainty + self.precision.imprecise

    def integrated_tail(self, x: Array, upper: bool = False) -> tuple[Array, Array]:
        """Bounds on a tail from the density: tight at the rungs, and from the neighbouring cuts elsewhere."""
        below, above, below_error, above_error = self.mesh.tails()
        mass, error = (above, above_error) if upper else (below, below_error)
        # Mass that is unaccounted for, beyond rounding, might lie anywhere.
        error = error + max(abs(self.total.value - 1) - self.total.uncertainty - 1e4 * self.precision.eps, 0)
        low, high = (np.concatenate([[upper], mass + sign * error, [not upper]]) for sign in (-1, 1))
        cuts = self.mesh.x[:, -1]
        before, after = np.searchsorted(cuts, x, side="right"), np.searchsorted(cuts, x, side="left") + 1
        return np.minimum(low[before], low[after]), np.maximum(high[before], high[after])

    def cdf_bounds(self, x: Array) -> tuple[Array, Array]:
        """The stated cdf twice, or else bounds on it from the density."""
        if not self.tail:
            return self.integrated_tail(x)
        cdf = self.cdf(x)
        return cdf, cdf

    def body(self) -> Array:
        """The rungs at which even textbook formulas keep their digits."""
        x = self.rungs
        if self.tail or self.density:
            cdf = np.mean(self.integrated_tail(x) if self.is_normalized else self.cdf_bounds(x), axis=0)
            x = x[~(np.minimum(cdf, 1 - cdf) < self.precision.wrong)]
        return np.asarray(x[~self.precision.is_remote(x)])
