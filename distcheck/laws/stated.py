"""The law that an implementation's own methods state, for judging it without a reference.

A density, a tail (cdf, sf or their logs) and a quantile function each determine the whole distribution, so
any one of them can judge the other methods and the draws. `Stated` picks the best one for each question.
"""

import math
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from distcheck.domains import Support
from distcheck.laws.bulk import Bulk
from distcheck.laws.by_density import NOT_NORMALIZED, ByDensity
from distcheck.laws.by_integrals import ByIntegrals
from distcheck.laws.by_table import ByQuantile, ByTable, ByTail
from distcheck.laws.exact import Exact
from distcheck.laws.law import Bounds, Divergent, Points, WholeLaw, as_probabilities, split_by_depth
from distcheck.laws.layout import LEVELS, Layout
from distcheck.model.ledger import NoVerdict
from distcheck.model.methods import METHODS, TAILS
from distcheck.model.precision import Array
from distcheck.results import Region
from distcheck.table.instance import Instance
from distcheck.table.shared import shared

NO_LAW = "there is no density, cdf or quantile function to compare it with"
BY_ROLE: dict[str, Callable[[Layout, str], ByIntegrals]] = {
    "density": ByDensity,
    "tail": ByTail,
    "quantile": ByQuantile,
}
USUAL_NODES = 4000
"""About how many values of a density one integral takes."""
FEW_NODES = 40
"""How many values are asked of a density that is too slow for an integral."""
CENTRAL = 0.5
"""The tail probability that is given to a point so that it counts as part of the body."""
ROUNDING_MARGIN = 4
"""Rounding moves about the density times the distance across a cut. This many times as much is allowed."""
TIGHT = 1e-3
"""Bounds on the cdf from the density are a second opinion only where they are closer together than this."""
LEAST_CUT_TAIL = 1e-12
"""No sample is large enough to use a cut further out."""


class Stated(WholeLaw):
    """One univariate implementation at one set of parameters, as its own methods describe it.

    `exact` is the reference, if there is one, and only says where the mass lies. `without` names a tail or
    quantile method that is being judged, and that must therefore not supply its own bounds.
    """

    def __init__(self, instance: Instance, exact: Exact | None = None, without: str = "") -> None:
        self.instance, self.precision, self._without = instance, instance.precision, without
        self.layout = Layout(instance, exact)
        self._by_method: dict[str, ByIntegrals] = {}

    def without(self, method: str) -> "Stated":
        return Stated(self.instance, self.layout.exact, method)

    def by(self, method: str) -> ByIntegrals:
        """The law that one method states alone."""
        if method not in self._by_method:
            self._by_method[method] = BY_ROLE[METHODS[method].role](self.layout, method)
        return self._by_method[method]

    @cached_property
    def density(self) -> ByDensity | None:
        return ByDensity(self.layout, self.layout.density) if self.layout.density else None

    @property
    def support(self) -> Support:
        return self.layout.support

    @property
    def bulk(self) -> Bulk:
        return self.layout.bulk

    @property
    def determines_the_law(self) -> bool:
        return bool(self.layout.stating)

    @cached_property
    def is_slow(self) -> bool:
        """Whether to go by a tail method because one integral of the density would use up a check's time."""
        layout, subject = self.layout, self.instance.subject
        if not (layout.density and layout.tail) or self.support.discrete:
            return False
        # Only a library's families outside the catalog, which get a small share of the time, are spared.
        has_the_full_time = subject.implementation.time_share == 1
        if has_the_full_time:
            return False
        if not subject.pace.is_timed(layout.density):
            layout.log_density(layout.grid)  # This call times it.
        return (
            subject.pace.expected_seconds(layout.density, USUAL_NODES) > self.instance.trial.profile.seconds
        )

    @property
    def sound_density(self) -> ByDensity | None:
        """The law of the density, if that is quick enough to integrate and totals 1."""
        return self.density if self.density and not self.is_slow and self.density.is_normalized else None

    @property
    def has_only_an_unsound_density(self) -> bool:
        """Whether no cdf can be had, because only a density states the law and no integral of it gives 1."""
        return bool(self.density) and not (self.layout.tail or self.layout.quantile or self.sound_density)

    @property
    def stated_by(self) -> tuple[str, ...]:
        if self.layout.tail:
            return (self.layout.tail,)
        return (self.sound_density.method if self.sound_density else self.table.method,)

    def _no_law(self) -> NoVerdict:
        return NoVerdict("inconclusive", NOT_NORMALIZED) if self.density else NoVerdict("unopposed", NO_LAW)

    @property
    def table(self) -> ByTable:
        """The law of the first tail method, or else of the first quantile method."""
        method = self.layout.tail or self.layout.quantile
        if not method or method == self._without:
            raise self._no_law()
        law = self.by(method)
        assert isinstance(law, ByTable)
        return law

    def integrators(self) -> Iterator[ByIntegrals]:
        """The ways to take an expectation, the most accurate first. There is at least one."""
        if density := self.sound_density:
            yield density
            if self.layout.exact or not (self.layout.tail or self.layout.quantile):
                return
        elif self.layout.exact and self.density:
            raise self._no_law()
        yield self.table

    def statistic(self, method: str, order: int = 0) -> Bounds | Divergent:
        return next(self.integrators()).statistic(method, order)

    def at(self, method: str, x: Array, region: Region = "ordinary") -> Bounds:
        """Bounds on a tail method, from one for the same side if possible, since 1 - p has fewer digits."""
        tails = [other for other in self.layout.stating if other in TAILS and other != self._without]
        if tails:
            nearest = min(tails, key=lambda other: METHODS[other].upper != METHODS[method].upper)
            return self.by(nearest).at(method, x, region)
        return (self.sound_density or self.table).at(method, x, region)

    @shared
    def points(self) -> tuple[Points, Points]:
        """The points in the body and the points in the tails, which reach far beyond the last mass."""
        x, tail = self.layout.grid, self._smaller_tail(self.layout.grid)
        far, body = self.layout.without_atoms(self.layout.far_points), x[tail > self.precision.sqrt_eps]
        if len(body):
            far = far[(far < body[0]) | (far > body[-1])]
        far = np.setdiff1d(far, x)
        depth = np.append(-np.log(tail), np.full(len(far), math.inf))
        return split_by_depth(np.append(x, far), depth, self.bulk)

    def sorted_by_depth(self, x: Array) -> tuple[Points, Points]:
        x = self.layout.inside(x)
        return split_by_depth(x, -np.log(self._smaller_tail(x)), self.bulk)

    def _smaller_tail(self, x: Array) -> Array:
        """min(cdf, 1 - cdf) at sorted points. Atoms count as central, and with no cdf the whole grid does."""
        if not (self.layout.tail or self.sound_density):
            grid = self.layout.grid
            within_grid = (x >= grid.min(initial=math.inf)) & (x <= grid.max(initial=-math.inf))
            return np.where(within_grid, CENTRAL, 0)
        cdf = self.cdf(x)
        tail = np.abs(np.minimum(cdf, 1 - cdf))
        if np.isnan(cdf).any():
            tail = np.where(np.isnan(cdf), self._most_tail_by_grid(x), tail)
        is_atom = (x[:, None] == self.layout.atoms).any(axis=1)
        return np.where(np.isnan(tail) | is_atom, CENTRAL, tail)

    def _most_tail_by_grid(self, x: Array) -> Array:
        """An upper bound on the smaller tail at points where the cdf itself gives NaN.

        The cdf at any grid point above x bounds the lower tail, and 1 - cdf at any below x the upper one.
        """
        grid, cdf = self.layout.grid, self.cdf(self.layout.grid)
        bounds = np.where(grid >= x[:, None], cdf, 1 - cdf)  # One row for each x.
        return np.asarray(np.abs(np.fmin.reduce(bounds, axis=1, initial=CENTRAL)))

    def log_density(self, x: Array) -> Array:
        return self.layout.log_density(x) if self.density else self.table.log_density(x)

    def _cdf_bounds(self, x: Array) -> tuple[Array, Array]:
        if self.layout.tail:
            cdf = self.layout.cdf(x)
            return cdf, cdf
        return self._integrated(x) if self.sound_density else self.table.table.cdf_bounds(x)

    def _integrated(self, x: Array) -> tuple[Array, Array]:
        """Bounds on the cdf from the density, where mass that was not found could lie on either side."""
        assert self.density
        low, high = self.density.tail_bounds(x)
        return np.maximum(low - self.density.shortfall, 0), np.minimum(high + self.density.shortfall, 1)

    def cdf(self, x: Array) -> Array:
        low, high = self._cdf_bounds(x)
        return low if low is high else (low + high) / 2

    def _undisputed(self) -> tuple[float, float]:
        """The range outside which the cdf and the quantile function disagree about a tail."""
        layout = self.layout
        if not (layout.tail and layout.quantile) or self.support.discrete or self.support.atoms:
            return -math.inf, math.inf
        x = layout.quantiles(LEVELS)
        slack = np.minimum(LEVELS, 1 - LEVELS) / 10 + self.precision.sqrt_eps
        disputed = np.abs(layout.cdf(np.nan_to_num(x)) - LEVELS) > slack
        if disputed[len(LEVELS) // 2]:  # They differ at the median, so it is not a matter of tails.
            return -math.inf, math.inf
        below, above = (np.flatnonzero(disputed & side) for side in (LEVELS <= 0.1, LEVELS >= 0.9))
        first = x[below[-1] + 1] if len(below) else -math.inf
        last = x[above[0] - 1] if len(above) else math.inf
        return first, last

    def is_disputed(self, low: float, high: float) -> bool:
        """Whether a density too slow to integrate puts over twice the cdf's mass between two points."""
        if not self.is_slow:
            return False
        layout, centre = self.layout, self.bulk.centre
        first = low if math.isfinite(low) else high - 10 * max(abs(high - centre), self.bulk.width)
        last = high if math.isfinite(high) else low + 10 * max(abs(low - centre), self.bulk.width)
        x = layout.inside(np.linspace(first, last, FEW_NODES))
        density = np.exp(layout.log_density(x, "tail"))
        # The lesser end of each step bounds a monotone density from below.
        least = np.nansum(np.diff(x) * np.minimum(density[:-1], density[1:]))
        return bool(len(x) and least > 2 * np.ptp(layout.cdf(x[[0, -1]])) + self.precision.sqrt_eps)

    def cuts(self, count: int) -> Array:
        """The edges of the cells in which draws are counted: the grid, less its extremes, and each atom."""
        layout, x = self.layout, self.layout.grid
        if not (layout.tail or self.sound_density):
            x = np.union1d(x, self.table.nodes())
        cdf = self.cdf(x)
        usable = (cdf > LEAST_CUT_TAIL) & (cdf < 1 - LEAST_CUT_TAIL)
        if not self.support.discrete:
            # Floats are coarse near a nonzero end, so rounding would decide on which side a draw falls.
            for end in filter(math.isfinite, (self.support.low, self.support.high)):
                usable &= np.abs(x - end) > abs(end) * 100 * self.precision.sqrt_eps
        # No rounding moves a draw off an atom at 0, so the line can be cut exactly there.
        return np.union1d(x[usable], np.append(layout.around_atoms, layout.atoms[layout.atoms == 0]))

    def draw_reach(self, x: Array, sensitivity: float = 0.0) -> Array:
        reach = super().draw_reach(x, sensitivity)
        return np.where(x == 0, 0, reach) if 0 in self.support.atoms else reach

    def draw_bounds(self, x: Array, sensitivity: float = 0.0) -> tuple[Array, Array]:
        """The least and the most probability that a correct draw, once rounded, is at most each sorted x.

        Where two of the implementation's methods disagree, the draws may follow either, so the bounds span
        both.
        """
        layout, precision, density = self.layout, self.precision, self.sound_density
        reach = self.draw_reach(x, sensitivity)
        if density and not layout.tail:
            moved = ROUNDING_MARGIN * np.exp(layout.log_density(precision.snapped(x))) * reach
            low, high = self._integrated(x)
            low, high = low - moved, high + moved
        else:
            if not layout.tail and not self.support.discrete:  # A quantile may have lost half its digits.
                reach = reach + precision.sqrt_eps * np.abs(x)
            low, high = self._cdf_bounds(x - reach)[0], self._cdf_bounds(x + reach)[1]
            # Where a faulty cdf falls, either value may be the right one, and no draws could follow both.
            low, high = np.fmin.accumulate(low[::-1])[::-1], np.fmax.accumulate(high)
            if density:
                least, most = self._integrated(x)
                tight = most - least < TIGHT
                low = np.where(tight, np.fmin(low, least), low)
                high = np.where(tight, np.fmax(high, most), high)
        first, last = self._undisputed()
        disputed = (x < first) | (x > last)
        low, high = np.where(disputed, 0, low), np.where(disputed, 1, high)
        return as_probabilities(low - precision.warning_tolerance, high + precision.warning_tolerance)
