"""The law that an implementation's own methods state. Any one that fixes the law can judge the others."""

import contextlib
import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from distcheck.calling.instance import Instance
from distcheck.domains import Support
from distcheck.evidence.bulk import Bulk
from distcheck.evidence.precision import Array
from distcheck.evidence.quadrature import Estimate
from distcheck.expected.density import Density
from distcheck.expected.exact import FARTHEST_COUNT, Exact
from distcheck.expected.expectations import expectations
from distcheck.expected.integrals import DensityRule, Integrator, TableRule
from distcheck.expected.interface import Expected, Points, as_probabilities
from distcheck.expected.own_methods import LEVELS, OwnMethods
from distcheck.expected.sharing import once
from distcheck.expected.tables import tabulated
from distcheck.model.ledger import NoVerdict

NOT_NORMALIZED = "no integral of the density came close enough to 1 to rely on"
NO_LAW = "there is no density, cdf or quantile function to compare it with"
LOST_MASS = "a little mass was not found, and it could lie far out"
USUAL_NODES, FEW_NODES = 4000, 40
MOMENT_ERROR = 0.01
"""A moment that is less certain than this, relative to its scale, cannot judge draws."""


class Stated(Expected):
    def __init__(self, instance: Instance, guide: Exact | None = None) -> None:
        self.instance, self.precision = instance, instance.precision
        self.own = OwnMethods(instance, guide)
        self.density = Density(self.own) if self.own.density else None

    @property
    def support(self) -> Support:
        return self.own.support

    @property
    def bulk(self) -> Bulk:
        return self.own.bulk

    @property
    def fixes_the_law(self) -> bool:
        return bool(self.own.density or self.own.tail or self.own.quantile)

    @cached_property
    def is_slow(self) -> bool:
        """Whether a tail states the law, and one integral of the density would use up a check's share."""
        own, subject = self.own, self.instance.subject
        if not (own.density and own.tail) or self.support.discrete or subject.implementation.time_share == 1:
            return False
        pacer = subject.pacer
        if own.density not in pacer.timings.pace:
            own.log_density(own.grid)
        return pacer.expected_seconds(own.density, USUAL_NODES) > self.instance.trial.profile.seconds

    @property
    def sound_density(self) -> Density | None:
        return self.density if self.density and not self.is_slow and self.density.is_normalized else None

    @property
    def basis(self) -> tuple[str, ...]:
        """The method behind `cdf_bounds`."""
        if self.own.tail:
            return (self.own.tail,)
        return (self.sound_density.method if self.sound_density else self.table.method,)

    @cached_property
    def table(self) -> TableRule:
        method = self.own.tail or self.own.quantile
        if not method:
            raise (
                NoVerdict("inconclusive", NOT_NORMALIZED) if self.density else NoVerdict("unopposed", NO_LAW)
            )
        return TableRule(
            self.instance, method, once(self.instance, method, lambda: tabulated(self.own, method))
        )

    def integrators(self) -> Iterator[Integrator]:
        """The ways to take an expectation, the most accurate first. There is at least one."""
        if density := self.sound_density:
            yield DensityRule.over(self.instance, density.method, density.mesh, self.own.guide)
            if self.own.guide or not (self.own.tail or self.own.quantile):
                return
        elif self.own.guide and self.density:
            raise NoVerdict("inconclusive", NOT_NORMALIZED)
        yield self.table

    def points(self, rng: np.random.Generator) -> tuple[Points, Points]:
        """In the body, even textbook formulas keep their digits. The tails reach far beyond the last mass."""
        own, precision, bulk = self.own, self.precision, self.bulk
        x, tail = own.grid, np.full(len(own.grid), 0.5)
        if own.tail or self.sound_density:
            cdf = self.cdf(x)
            # Where there is no value, the tail is no larger than at the points further in.
            bound = np.fmin(np.fmin.accumulate(cdf[::-1])[::-1], np.fmin.accumulate(1 - cdf))
            tail = np.abs(np.where(np.isnan(cdf), bound, np.minimum(cdf, 1 - cdf)))
        body = ~(tail < precision.wrong) & ~precision.is_remote(x)
        if self.support.discrete:
            body &= np.abs(x - bulk.centre) < FARTHEST_COUNT * bulk.width
        steps = bulk.width * np.concatenate([4 * 1.5 ** np.arange(14), 10.0 ** np.arange(4, 13, 2)])
        if self.support.discrete:  # a cdf may be a sum of that many terms
            steps = steps[steps <= FARTHEST_COUNT * bulk.width]
        near = np.outer(
            [bulk.centre - self.support.low, bulk.centre - self.support.high], 0.01 ** np.arange(2, 8)
        )
        ends = np.array([[self.support.low], [self.support.high]]) + near
        far = own.inside(np.concatenate([x[~body], bulk.centre - steps, bulk.centre + steps, ends.ravel()]))
        body |= np.isin(x, own.atoms)
        far = own.without_atoms(far)
        if body.any():
            far = far[(far < x[body][0]) | (far > x[body][-1]) | np.isin(far, x[~body])]
        return Points(x[body], "ordinary", -np.log(tail[body])), Points(
            far, "tail", np.full(len(far), math.inf)
        )

    def log_density(self, x: Array) -> Array:
        return self.own.log_density(x) if self.density else self.table.log_density(x)

    def cdf_bounds(self, x: Array) -> tuple[Array, Array]:
        if self.own.tail:
            cdf = self.own.cdf(x)
            return cdf, cdf
        return self.sound_density.tail_bounds(x) if self.sound_density else self.table.table.cdf_bounds(x)

    def cdf(self, x: Array) -> Array:
        return np.asarray(np.mean(self.cdf_bounds(x), axis=0))

    def _undisputed(self) -> tuple[float, float]:
        """Beyond these, the cdf and the quantiles disagree about a tail, and draws may follow either."""
        own = self.own
        if not (own.tail and own.quantile) or self.support.discrete or self.support.atoms:
            return -math.inf, math.inf
        x = own.quantiles(LEVELS)
        slack = np.minimum(LEVELS, 1 - LEVELS) / 10 + self.precision.imprecise
        disputed = np.abs(own.cdf(np.nan_to_num(x)) - LEVELS) > slack
        if disputed[len(LEVELS) // 2]:  # one of them is wrong throughout
            return -math.inf, math.inf
        below, above = (np.flatnonzero(disputed & side) for side in (LEVELS <= 0.1, LEVELS >= 0.9))
        return x[below[-1] + 1] if len(below) else -math.inf, x[above[0] - 1] if len(above) else math.inf

    def is_disputed(self, low: float, high: float) -> bool:
        """Whether a density that is too slow to integrate puts far more mass between these than the tail."""
        if not self.is_slow:
            return False
        own, centre = self.own, self.bulk.centre
        first = low if math.isfinite(low) else high - 10 * max(abs(high - centre), self.bulk.width)
        last = high if math.isfinite(high) else low + 10 * max(abs(low - centre), self.bulk.width)
        x = own.inside(np.linspace(first, last, FEW_NODES))
        density = np.exp(own.log_density(x, "tail"))
        # The lesser end of each step bounds a monotone density from below.
        least = np.nansum(np.diff(x) * np.minimum(density[:-1], density[1:]))
        return bool(len(x) and least > 2 * np.ptp(own.cdf(x[[0, -1]])) + self.precision.imprecise)

    def cuts(self, count: int) -> Array:
        x = self.own.grid
        if not (self.own.tail or self.sound_density):
            x = np.union1d(x, self.table.nodes())
        cdf = self.cdf(x)
        low, high = self._undisputed()
        usable = (cdf > 1e-12) & (cdf < 1 - 1e-12) & (low <= x) & (x <= high)
        if not self.support.discrete:
            for end in filter(math.isfinite, (self.support.low, self.support.high)):
                usable &= np.abs(x - end) > abs(end) * 100 * self.precision.imprecise
        # No rounding moves a draw off an atom at 0, so that one can be cut at.
        return np.union1d(x[usable], np.append(self.own.around_atoms, self.own.atoms[self.own.atoms == 0]))

    def draw_reach(self, x: Array, sensitivity: float = 0.0) -> Array:
        reach = super().draw_reach(x, sensitivity)
        return np.where(x == 0, 0, reach) if 0 in self.support.atoms else reach

    def draw_bounds(self, x: Array, sensitivity: float = 0.0) -> tuple[Array, Array]:
        """Where the cdf and the density disagree, draws may follow either."""
        own, precision, density = self.own, self.precision, self.sound_density
        reach = self.draw_reach(x, sensitivity)
        if density and not own.tail:
            moved = 4 * np.exp(own.log_density(precision.snapped(x))) * reach
            low, high = density.tail_bounds(x)
            low, high = low - moved, high + moved
        else:
            if not own.tail and not self.support.discrete:  # a quantile may have lost half its digits
                reach = reach + precision.imprecise * np.abs(x)
            low, high = self.cdf_bounds(x - reach)[0], self.cdf_bounds(x + reach)[1]
            if density:
                least, most = density.tail_bounds(x)
                tight = most - least < 1e-3
                low, high = (
                    np.where(tight, np.fmin(low, least), low),
                    np.where(tight, np.fmax(high, most), high),
                )
        return as_probabilities(low - precision.tolerated, high + precision.tolerated)

    def moments(self) -> dict[str, Estimate]:
        rule = next(self.integrators())
        if self.sound_density and self.sound_density.shortfall:
            with contextlib.suppress(NoVerdict):
                rule = self.table
            if rule.method == self.sound_density.method:
                raise NoVerdict("inconclusive", LOST_MASS)
        return {
            each.method: each.integral
            for each in expectations(self.instance, rule)
            if each.method in ("mean", "variance", "kurtosis")
            and each.integral.uncertainty < (1 if each.method == "kurtosis" else MOMENT_ERROR) * each.scale
        }
