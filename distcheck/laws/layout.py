"""Finds where the mass of a univariate implementation lies, by asking its own methods.

A method "states the law" if it determines the distribution: a density, a tail (cdf, sf or their logs) or a
quantile function. The laws that are built on such methods, in the `by_*.py` modules, share one `Layout`. It
makes their calls, and gives them the centre and width of the law (`bulk`) and points across it (`grid`).
"""

import math
from functools import cached_property

import numpy as np

from distcheck.laws.bulk import Bulk
from distcheck.laws.exact import Exact
from distcheck.laws.grid import DEPTH_RATIO, FOR_VALUES, Spacing, grid
from distcheck.laws.law import FARTHEST_COUNT
from distcheck.model.ledger import NoVerdict, Unjudged
from distcheck.model.methods import DENSITIES, METHODS, POINTWISE, QUANTILES, TAILS
from distcheck.model.precision import DRAW_ULPS, INPUT_ULPS, Array
from distcheck.results import Region
from distcheck.table.caller import OVERTIME
from distcheck.table.instance import Instance
from distcheck.table.sampler import Sampler
from distcheck.table.shared import shared

PILOT = 2**12
"""How many pilot draws are taken. They show where to look for mass, and vote when two methods disagree."""
FIRST_PILOT = 2**10
"""Fewer draws are enough to show where the bulk lies."""
DRAWS_IN_GRID = 128
"""With no tail method to place points by, the grid takes this many of the pilot draws."""
LEVELS = np.array([1e-7, 1e-5, 1e-3, 0.01, *np.arange(1, 20) / 20, 0.99, 0.999, 1 - 1e-5, 1 - 1e-7])
"""The probabilities at which rough quantiles are taken."""
GROSS = 0.01
"""A cdf that strays this far from [0, 1] does not show where the mass lies."""
SLOW_POINT = 0.01
"""Seconds for one value, above which a method gets the coarser grid."""
ZOOMS, POINTS_PER_ZOOM = 8, 12
"""How often a scan closes in on the highest density that it has seen, and with how many points."""
FAR_WIDTHS = np.concatenate([4 * 1.5 ** np.arange(14), 10.0 ** np.arange(4, 13, 2)])
"""Far points lie these many widths from the centre: closely from 4 to about 800, then thinly up to 1e12."""
NEAR_AN_END = 0.01 ** np.array([2, 3, 4, 5, 6, 7, 11, 16])
"""Other far points lie these shares of the way from an end of the support to the centre: 1e-4 to 1e-32."""


class Layout:
    """Where one implementation has its mass at one set of parameters.

    `exact` is the reference, if the family has one. It only says where to put points, and supplies no values.
    `density`, `tail` and `quantile` each name the first method of that kind that states the law, or are None.

    Methods are called far from the bulk here, so an exception reads as NaN. Checks report exceptions at
    points whose region they know.
    """

    def __init__(self, instance: Instance, exact: Exact | None) -> None:
        self.instance, self.exact = instance, exact
        self.precision, self.support = instance.precision, instance.support
        self.atoms = self.precision.snapped(self.support.atoms)
        self.stating = self._stating
        """The methods that can state the law here."""
        self.density, self.tail, self.quantile = (
            next((method for method in self.stating if method in role), None)
            for role in (DENSITIES, TAILS, QUANTILES)
        )

    @cached_property
    def parameters(self) -> Array:
        return np.array([v for value in self.instance.params.values() for v in np.ravel(value)], float)

    @shared
    def _stating(self) -> list[str]:
        able = [method for method in self.instance.subject.stating(*POINTWISE) if self._can_state(method)]
        in_time = [method for method in able if method not in self.instance.trial.overtime]
        if not any(method in DENSITIES for method in in_time):
            return able
        # A slow cdf that has used up its time must not take the checks of a quick density with it.
        for method in able:
            if method not in in_time:
                self.instance.log(Unjudged(method, "time", OVERTIME))
        return in_time

    def _can_state(self, method: str) -> bool:
        """False for a method that is approximate or only a stub, or that a limit leaves out here."""
        instance, implementation = self.instance, self.instance.subject.implementation
        rounds_otherwise = method in QUANTILES and implementation.quantiles != "up"
        # A density's stated error carries over to its integrals. That of a tail or a quantile gives no
        # bound on the error of a moment, or of a probability far out.
        is_approximate = method in implementation.accuracy and method not in DENSITIES
        if rounds_otherwise or is_approximate:
            return False
        try:
            instance.require(method)
        except NoVerdict as why:
            instance.log(why.of(method))
            return False
        return not (implementation.declared and self._is_a_stub(method))

    def _is_a_stub(self, method: str) -> bool:
        """Whether it raises NotImplementedError. One that has answered at some case is not asked again."""
        if self.instance.subject.pace.is_timed(method):
            return False
        start = self._bulk_of(np.zeros(0))
        x = 0.5 if method in QUANTILES else start.snap(start.centre)
        why = self.instance.values(method, [x], refusable=True).why
        return bool(why and why.reason == "absent")

    def values(self, method: str | None, x: Array, region: Region = "ordinary", thin: bool = False) -> Array:
        """A method at some points, or with `thin` at fewer of them if it is slow.

        A discrete method may add up one term for each count up to x, and so hang at a huge count. Such counts
        are asked for in a call of their own, whose failure counts only as a fault in the tail.
        """
        assert method
        if not self.support.discrete or method in QUANTILES or region == "tail":
            return self._values(method, x, region, thin)
        far = self._is_far(x)
        got = np.full(len(x), math.nan)
        got[~far] = self._values(method, x[~far], region, thin)
        if far.any():
            got[far] = self._values(method, x[far], "tail", thin)
        return got

    def _values(self, method: str, x: Array, region: Region, thin: bool) -> Array:
        reading = self.instance.values(method, x, region, refusable=True, thin=thin)
        if reading.why and reading.why.reason == "time" and self.instance.trial.budget.is_timed:
            # Any further call would be turned away too.
            raise NoVerdict("time", reading.why.detail)
        return reading.got

    def _is_far(self, counts: Array) -> Array:
        """With no reference, only the parameters hint at the size of ordinary counts."""
        if self.exact:
            return np.abs(counts - self.exact.bulk.centre) > FARTHEST_COUNT * self.exact.bulk.width
        return np.asarray(np.abs(counts) > FARTHEST_COUNT * np.abs(self.parameters).max(initial=1))

    def log_density(self, x: Array, region: Region = "ordinary") -> Array:
        values = self.values(self.density, x, region)
        return values if METHODS[str(self.density)].log else np.log(values)

    def tail_values(self, method: str, x: Array, region: Region = "ordinary", thin: bool = False) -> Array:
        """A tail method at any points. It is not called beyond the support, where its value is known."""
        row = METHODS[method]
        x = self.precision.snapped(np.floor(x) if self.support.discrete else x)
        inside = (x >= self.support.low) & (x < self.support.high)
        if inside.all():
            return self.values(method, x, region, thin)
        is_certain = (x >= self.support.high) != row.upper  # A cdf is 1 above the support, an sf below it.
        values = np.where(np.isnan(x), math.nan, is_certain)
        values = np.log(values) if row.log else values
        values[inside] = self.values(method, x[inside], region, thin)
        return values

    def tails(self, x: Array) -> tuple[Array, Array]:
        """P(X <= x) and P(X > x), as the first tail method states them."""
        row = METHODS[str(self.tail)]
        values = self.tail_values(row.name, x)
        return row.tail_probability(values, upper=False), row.tail_probability(values, upper=True)

    def cdf(self, x: Array) -> Array:
        return self.tails(x)[0]

    def quantiles(self, below: Array) -> Array:
        """The points that have these probabilities below them, as the first quantile method states them."""
        levels = 1 - below if METHODS[str(self.quantile)].upper else below
        return self.values(self.quantile, self.precision.snapped(levels))

    def numbers(self) -> Array:
        """The parameters and the numbers in the implementation's code and object, each with both signs."""
        instance = self.instance
        found = instance.subject.target.numbers(instance.subject.implementation.name, instance.params)
        numbers = np.append(self.parameters, found)
        return np.unique(np.concatenate([numbers, -numbers]))

    def pilot(self, count: int = PILOT) -> Array:
        """Sorted draws, which no statistical verdict uses. Empty if the sampler is absent or fails."""
        if "sample" not in self.instance.subject.methods:
            return np.zeros(0)
        try:
            sampler = Sampler(self.instance)
            return np.sort(sampler.pilot(sampler.affordable(count)))
        except NoVerdict:
            return np.zeros(0)

    def inside(self, x: Array) -> Array:
        """The distinct points that the dtype can hold, without those outside or on an edge with no mass."""
        low, high = self.support.low, self.support.high
        if self.support.discrete:
            x, low, high = np.floor(x), low - 1, high + 1
        x = self.precision.snapped(x)
        inside = (x > low) & (x < high)
        return np.unique(x[inside | np.isin(x, self.atoms) if len(self.atoms) else inside])

    def without_atoms(self, x: Array) -> Array:
        return x[~np.isin(x, self.atoms)] if len(self.atoms) else x

    @cached_property
    def around_atoms(self) -> Array:
        """Cuts on both sides of each atom, just beyond where rounding could put a draw of it."""
        sizes = np.where(self.atoms, np.abs(self.atoms), 1)
        steps = 10 ** np.ceil(np.log10(4 * DRAW_ULPS * self.precision.eps * sizes))
        return self.precision.snapped(np.append(self.atoms - steps, self.atoms + steps))

    def beside_atoms(self, x: Array) -> Array:
        """The points, with any that is an atom moved to where the density is that of the continuous part."""
        if not len(self.atoms):
            return x
        inward = np.where(x < self.support.high, 1, -1)
        step = inward * INPUT_ULPS * self.precision.ulp(np.where(x, x, 1))
        return np.where(np.isin(x, self.atoms), self.precision.snapped(x + step), x)

    def _continuous_tails(self, x: Array) -> tuple[Array, Array]:
        """The tails of the continuous part alone, by which its bulk is found."""
        below, above = self.tails(x)
        if not len(self.atoms):
            return below, above
        passed = (x[:, None] >= self.atoms) @ self._jumps
        rest = 1 - self._jumps.sum()
        return (below - passed) / rest, (above - (self._jumps.sum() - passed)) / rest

    @shared
    def _jumps(self) -> Array:
        """The probability of each atom, as the jump of the cdf across it."""
        step = INPUT_ULPS * self.precision.ulp(np.where(self.atoms, self.atoms, self.precision.sqrt_eps))
        after = np.where(self.atoms < self.support.high, self.atoms + step, self.atoms)
        return np.asarray(np.nan_to_num(self.cdf(after) - self.cdf(self.atoms - step)))

    def _scan(self) -> Array:
        """Rough quantiles from the density: points over every magnitude, then ever closer to its peak."""
        low, high = self.support.low, self.support.high
        steps = np.logspace(-12, 12, 97)  # Four points to a decade, measured from 0 and from each end.
        even = low + (high - low) * np.arange(65) / 64  # Unless both ends are finite, `inside` drops these.
        x = np.concatenate([[0], self.parameters, -steps, steps, low + steps, high - steps, even])
        x = self.without_atoms(self.inside(x))
        if len(x) < 2:
            return x

        def logs_at(x: Array) -> Array:
            return np.nan_to_num(self.log_density(x), nan=-np.inf, posinf=-np.inf, neginf=-np.inf)

        logs = logs_at(x)
        for _ in range(ZOOMS):
            best = int(np.argmax(logs))
            around = np.linspace(x[max(best - 1, 0)], x[min(best + 1, len(x) - 1)], POINTS_PER_ZOOM)
            fresh = np.setdiff1d(self.without_atoms(self.inside(around)), x)
            order = np.argsort(np.append(x, fresh))
            x, logs = np.append(x, fresh)[order], np.append(logs, logs_at(fresh))[order]
        mass = np.cumsum(np.exp(logs) * np.gradient(x))
        return np.asarray(x[np.minimum(np.searchsorted(mass, LEVELS * mass[-1]), len(x) - 1)])

    @shared
    def _landmarks(self) -> Array:
        """Rough quantiles, less the atoms: the stated ones, else those of pilot draws or of a scan."""
        if self.quantile and not (self.tail and self.instance.subject.pace.is_costly(self.quantile)):
            stated = self.without_atoms(self.quantiles(LEVELS))
            if np.isfinite(stated).sum() > len(LEVELS) / 2:
                return np.asarray(stated[np.isfinite(stated)])
        draws = self.without_atoms(self.pilot(FIRST_PILOT))
        if len(draws):
            return np.asarray(draws[(LEVELS * len(draws)).astype(int)])
        return self._scan() if self.density and not self.tail else np.zeros(0)

    @shared
    def grid(self) -> Array:
        """Points from one tail to the other."""
        if self.exact:
            return self.exact.grid(FOR_VALUES)
        if not self.tail:
            landmarks, draws = self._landmarks, self.pilot(FIRST_PILOT)[:: FIRST_PILOT // DRAWS_IN_GRID]
            return self.inside(np.concatenate([landmarks, draws, self.atoms]))

        def log_tails(x: list[float]) -> list[list[float]]:
            return list(np.log(np.minimum(np.maximum(self._continuous_tails(np.array(x)), 0), 1)).tolist())

        start = self._bulk_of(self._landmarks)
        slow = self.instance.subject.pace.expected_seconds(self.tail, 1) > SLOW_POINT
        deepest = -math.log(10 * self.precision.eps)  # Further out, 1 - cdf has no digits left.
        if slow or self.instance.trial.brief:
            spacing = Spacing(cells=6, halving=0, ratio=DEPTH_RATIO, deepest=deepest)
        else:
            spacing = Spacing(cells=24, halving=10, ratio=DEPTH_RATIO, deepest=deepest)
        placed = grid(start, log_tails, spacing)
        return self.inside(np.concatenate([self._landmarks, placed, self.atoms]))

    def _bulk_of(self, quantiles: Array) -> Bulk:
        """The median and the interquartile range of some points, as a centre and a width.

        The centre is kept clear of the ends of the support, where floats are coarse.
        """
        low, high, precision = self.support.low, self.support.high, self.precision
        ordered = np.clip(np.sort(quantiles), -precision.largest / 4, precision.largest / 4)
        places = np.array([0.25, 0.5, 0.75]) * (len(ordered) - 1)
        first, centre, third = (
            np.interp(places, np.arange(len(ordered)), ordered).tolist() if len(ordered) else (0, 0, 1)
        )
        # The cube of a width enters the skewness, and must not underflow.
        least = 1.0 if self.support.discrete else precision.tiny**0.3

        def clearance(end: float) -> float:
            if self.support.discrete or math.isinf(end):
                return 0
            wanted = max(abs(end) * 1e3 * precision.sqrt_eps, least) if len(quantiles) else 1
            return min(wanted, (high - low) / 4)

        centre = float(min(max(centre, low + clearance(low)), high - clearance(high)))
        width = max(float(third - first), abs(centre) * precision.sqrt_eps, least)
        return Bulk(self.support, centre, width, precision)

    @shared
    def bulk(self) -> Bulk:
        if self.exact:
            return self._bulk_of(self.exact.bulk.centre + self.exact.bulk.width * np.array([-1, 0, 1]))
        x = self.without_atoms(self.grid) if self.tail else np.zeros(0)
        if not len(x):
            return self._bulk_of(self._landmarks)
        stated = np.nan_to_num(self._continuous_tails(x)[0])
        cdf = np.maximum.accumulate(stated)
        is_impossible = stated.min() < -GROSS or stated.max() > 1 + GROSS
        if is_impossible and self.density:
            # Such a cdf could put the centre anywhere, and the density would be blamed for a wrong total.
            return self._bulk_of(self._landmarks if len(self._landmarks) else self._scan())
        return self._bulk_of(x[np.minimum(np.searchsorted(cdf, [0.1, 0.5, 0.9]), len(cdf) - 1)])

    @shared
    def far_points(self) -> Array:
        """Points far beyond the bulk, and very near to the ends of the support. They take no search."""
        bulk, ends = self.bulk, np.array([[self.support.low], [self.support.high]])
        steps = bulk.width * FAR_WIDTHS
        if self.support.discrete:  # A cdf may be a sum of that many terms.
            steps = steps[steps <= FARTHEST_COUNT * bulk.width]
        near_ends = ends + (bulk.centre - ends) * NEAR_AN_END
        return self.inside(np.concatenate([bulk.centre - steps, bulk.centre + steps, near_ends.ravel()]))
