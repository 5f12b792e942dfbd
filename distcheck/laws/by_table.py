"""The law that a tail or a quantile function states. Its moments are sums over a table of the cdf.

An integrand `g` is NumPy source in the variable `t` and the log density `f`. Only one that needs `f`, as the
entropy does, takes the density from a histogram of the table. A cell is the gap between two rows.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from distcheck.laws.by_form import ByForm
from distcheck.laws.by_integrals import ByIntegrals
from distcheck.laws.far import as_far_as_seen, dies_away, outward, trusted_logs
from distcheck.laws.law import Bounds, Derivation, Points
from distcheck.laws.layout import Layout
from distcheck.laws.quadrature import SAFETY, UNKNOWN, Estimate
from distcheck.laws.stieltjes import CdfTable
from distcheck.laws.tabulation import tabulated
from distcheck.model.methods import METHODS, TAILS
from distcheck.model.precision import Array
from distcheck.model.source import compiled, evaluate
from distcheck.results import Region
from distcheck.table.shared import shared

HISTOGRAM_ERROR = 0.01
"""What is allowed for taking a density as constant over each cell of a table, in its log."""
ROWS_OF_A_REPRODUCER = 128
LARGEST_LOG = 745
"""The log of no positive float is larger than this in size."""
QUANTILE_CELLS = 48


class ByTable(ByIntegrals):
    """What `ByTail` and `ByQuantile` share: expectations over a table of one method's values."""

    def __init__(self, layout: Layout, method: str) -> None:
        super().__init__(layout.instance, method)
        self.layout = layout

    @shared
    def table(self) -> CdfTable:
        return tabulated(self.layout, self.method)

    def proves_finite(self, order: int) -> bool:
        """False for a moment of an unbounded law that also has a density.

        The table is then in use because that density could not be integrated, and a cdf has even fewer digits
        in a tail.
        """
        support = self.layout.support
        return not (order and self.layout.density) or math.isfinite(support.high - support.low)

    def log_density(self, x: Array) -> Array:
        """The log of the mean density in the cell of each point. NaN beyond the table."""
        edges, mass = self.table.histogram()
        logs = np.concatenate([[np.nan], np.log(mass / np.diff(edges)), [np.nan]])
        return np.asarray(logs[np.searchsorted(edges, x)])

    def integrate(self, g: str, **functions: Any) -> Estimate:
        if "f" not in compiled(g).co_names:
            return self._over_table(lambda t: evaluate(g, t=t) + 0 * t)
        fine, coarse = (self._over_histogram(g, step, functions) for step in (1, 2))
        return fine.widened(SAFETY * abs(fine.value - coarse.value))

    def _over_table(self, g: Callable[[Array], Array]) -> Estimate:
        """The expectation of `g`. If the table's tails make it diverge, they are followed further out."""
        found = self.table.integral(g)
        if not found.diverges:
            return found
        sides = [self._goes_on(g, upper) for upper in (False, True) if self.table.beyond(g, upper).diverges]
        if True in sides:
            return found
        return UNKNOWN if False in sides else as_far_as_seen(found, self.table.inside(g).value)

    def _goes_on(self, g: Callable[[Array], Array], upper: bool) -> bool | None:
        """Whether one tail stays too heavy for `g` until it underflows. None if no method shows that.

        Only a method for that same tail has any digits so far out, and even it may be 1 minus the other.
        """
        layout, precision = self.layout, self.precision
        method = next((m for m in layout.stating if m in TAILS and METHODS[m].upper == upper), None)
        if not method or self.instance.discrete:  # A discrete cdf may add up a term for every count.
            return None
        x = outward(float(self.table.x[-1 if upper else 0]), layout.bulk)
        logs = trusted_logs(layout, method, x)
        if not np.any(logs < 2 * math.log(precision.eps)):
            return None
        return not dies_away(logs + np.log(np.abs(g(x))))

    def _over_histogram(self, g: str, step: int, functions: dict[str, Any]) -> Estimate:
        """The expectation of `g`, with the density taken as constant over every `step` cells."""
        edges, mass = self.table.histogram(step)
        t = edges[1:] if self.instance.discrete else edges[:-1] / 2 + edges[1:] / 2
        terms = evaluate(g, t=t, f=np.log(mass / np.diff(edges)), **functions)
        known = np.isfinite(terms) & (mass > 0) & self.table.is_resolved(edges, mass)
        if not self.instance.discrete and self.table.leaves_mass_out:
            return UNKNOWN  # The log density of that mass has no bound.
        unknown = LARGEST_LOG * abs(1 - mass[known].sum())
        # Both histograms may have a pole inside one cell, so that their difference does not show it.
        if not self.instance.discrete:
            steps = np.abs(np.diff(np.where(known, terms, np.nan)))
            unknown += SAFETY * float(np.nanmax(steps * np.maximum(mass[:-1], mass[1:]), initial=0))
        return Estimate(float(mass[known] @ terms[known]), unknown + HISTOGRAM_ERROR / SAFETY)

    def nodes(self) -> Array:
        """Points of the table that divide the law into cells of about equal probability."""
        levels = np.arange(1, QUANTILE_CELLS) / QUANTILE_CELLS
        return np.unique(self.table.x[np.searchsorted(self.table.below[:-1], levels)])

    def derive(self, g: str, error: float) -> Derivation:
        """A midpoint sum for a reproducer, over some rows of the table. A constant makes up the rest.

        In its source, `table` is what the method returns at those rows, and `w` is the mass between them.
        """
        rows = np.unique(np.linspace(0, len(self.table.x) - 1, ROWS_OF_A_REPRODUCER).astype(int))
        table, method, instance = self.table, METHODS[self.method], self.instance
        x, below = table.x[rows], table.below[rows]
        if table.inverted:  # The method is a quantile function.
            call, seen = instance.call(self.method, table.above[rows] if method.upper else below), x
            constants, steps = {"levels": below.tolist()}, {"x": "table", "cdf": "np.array(levels)"}
        else:
            call = instance.call(self.method, instance.typed(x))
            seen = table.above[rows] if method.upper else below
            seen = np.log(seen) if method.log else seen
            constants = {"points": x.tolist()}
            steps = {"x": "np.array(points)", "cdf": method.tail("table", upper=False)}
        skipped = 1 if instance.discrete and not table.inverted else 0  # The counts in (a, b] start at a + 1.
        steps |= {"w": "np.diff(cdf)", "t": f"(x[:-1] + x[1:] + {skipped}) / 2"}
        steps["f"] = f"np.log(w / np.maximum(np.diff(x), {1 if instance.discrete else 1e-300}))"
        if "f" not in compiled(g).co_names:
            del steps["f"]
        measure = f"np.sum(np.where(w > 0, w * ({g}), 0))"
        scope: dict[str, Any] = {"table": seen, **constants}
        for name, source in steps.items():
            scope[name] = evaluate(source, **scope)
        rest = self.integral(g).value - float(evaluate(measure, **scope))
        return Derivation(f"{measure} + {rest!r}", {"table": call}, constants=constants, steps=steps)


class ByTail(ByTable):
    def at(self, method: str, x: Array, region: Region = "ordinary") -> Bounds:
        read = partial(self.layout.tail_values, self.method, thin=True)
        return ByForm(self.instance, self.method, read, strict=True).at(method, x, region)


class ByQuantile(ByTable):
    def at(self, method: str, x: Array, region: Region = "ordinary") -> Bounds:
        low, high = self.table.cdf_bounds(x)
        low, high = np.maximum(low - self.precision.sqrt_eps, 0), high + self.precision.sqrt_eps
        low, high = (1 - high, 1 - low) if METHODS[method].upper else (low, high)
        if METHODS[method].log:
            low, high = np.log(np.maximum(low, 0)), np.log(high)
        return Bounds(low, high, source=f"its {self.method} gives", stated_by=(self.method,))

    def admits(self, method: str, points: Points | None, low: float, high: float) -> bool:
        """A tail probability is checked by the quantiles at its two bounds, which needs no table."""
        if points is None or method not in TAILS:
            return super().admits(method, points, low, high)
        precision, x = self.precision, float(points.x[0])
        levels = np.array([low, high]) * (1 + precision.error_tolerance * np.array([-1, 1]))
        if METHODS[method].upper != METHODS[self.method].upper:
            levels = 1 - levels + precision.eps * np.array([1, -1])
        usable = (levels > precision.tiny) & (levels < 1)
        # A level at or beyond 0 or 1 has no quantile to ask for, and leaves its side unbounded.
        is_at_top = (levels >= 1) != METHODS[self.method].upper
        ends = np.where(is_at_top, math.inf, -math.inf)
        ends[usable] = self.layout.values(self.method, precision.snapped(levels[usable]), points.region)
        if self.instance.discrete:
            return not (x < ends.min() or x >= ends.max())
        reach = precision.error_tolerance * abs(x)
        return not (x + reach < ends.min() or x - reach > ends.max())
