"""Expectations under the law that an implementation states. Integrands are NumPy source over t and f."""

import math
from dataclasses import dataclass, replace
from types import EllipsisType
from typing import Any, Protocol

import numpy as np

from distcheck.calling.instance import Instance
from distcheck.evidence.precision import Array
from distcheck.evidence.quadrature import SAFETY, Estimate, Mesh, thinning
from distcheck.evidence.stieltjes import CdfTable
from distcheck.expected.exact import Exact
from distcheck.model.calls import Call, Claim
from distcheck.model.ledger import NoVerdict
from distcheck.model.methods import METHODS
from distcheck.model.source import compiled, evaluate

CUBATURE_ORDERS = (4, 3)
UNSHOWN = 0.05
"""A reproducer leaves out the nodes that together add less than this share of what it allows."""
HISTOGRAM_ERROR = 0.01
"""What is allowed for taking a density as constant over each cell of a table, in its log."""

Stated = tuple[Call, str]
"""A call, and source for one number from its answer, which is named `stated`."""


class Integrator(Protocol):
    """`t` stands for the variable in an integrand, and `f` for its log density."""

    @property
    def method(self) -> str:
        """The one that states the law."""

    def integral(self, g: str, **functions: Any) -> Estimate: ...

    def nodes(self) -> Array:
        """Some points that are spread over the mass."""

    def claim(self, g: str, got: float, expected: float, stated: Stated | None = None) -> Claim:
        """That the integral of g is nearer to `expected` than half of the gap seen.

        With `stated`, the value from that call takes the place of `expected`.
        """


@dataclass(frozen=True)
class DensityRule:
    """Nodes `t`, their weights, and the implementation's log density `f` there."""

    instance: Instance
    method: str
    t: Array
    weights: Array
    f: Array
    guide: Exact | None
    mesh: Mesh | None = None
    coarser: "DensityRule | None" = None

    @classmethod
    def over(
        cls,
        instance: Instance,
        method: str,
        mesh: Mesh,
        guide: Exact | None,
        cells: Array | EllipsisType = ...,
    ) -> "DensityRule":
        """With `cells`, it serves for a claim about only those."""
        t, weights, f = (values[cells].ravel() for values in (mesh.x, mesh.weights, mesh.log_density))
        return cls(instance, method, t, weights, f, guide, mesh)

    def _terms(self, g: str) -> Array:
        mass = self.weights * np.exp(self.f)
        return np.asarray(np.where(mass > 0, mass * evaluate(g, t=self.t, f=self.f), 0))

    def integral(self, g: str, **functions: Any) -> Estimate:
        if self.mesh:
            return self.mesh.integral(evaluate(g, t=self.mesh.x, f=self.mesh.log_density, **functions))
        value = float(self._terms(g).sum())
        gap = abs(value - self.coarser.integral(g).value) if self.coarser else 0
        return Estimate(value, math.inf if np.isnan(self.f).any() else SAFETY * gap)

    def nodes(self) -> Array:
        mass = np.cumsum(np.nan_to_num(self._terms("1"), posinf=0))
        mass = mass if mass[-1] > 0 else np.arange(len(mass))
        return np.asarray(self.t[np.unique(np.searchsorted(mass, mass[-1] * np.arange(1, 48) / 48))])

    def claim(self, g: str, got: float, expected: float, stated: Stated | None = None) -> Claim:
        reach = abs(got - expected) / 2 if math.isfinite(got) else abs(expected) / 2
        if self.mesh and not self.instance.discrete:
            for order in (2, 6):  # fewer nodes may show it
                thin = replace(
                    self, weights=self.weights * np.resize(thinning(order), len(self.t)), mesh=None
                )
                if abs(thin._terms(g).sum() - self._terms(g).sum()) < UNSHOWN * reach:
                    return thin.claim(g, got, expected, stated)
        weight = np.abs(self._terms(g))
        if self.guide:  # a mended density may have mass where this one has none
            exact = self.weights * self.guide.reference.at("pdf", self.t)
            weight = weight + np.nan_to_num(np.abs(exact * evaluate(g, t=self.t, f=self.f)), posinf=0)
        rising = np.argsort(weight)
        kept = np.sort(rising[~(np.cumsum(weight[rising]) < UNSHOWN * min(reach, weight.sum()))])
        kept = kept[~np.isnan(self.f[kept])]
        rest = float(np.nan_to_num(got - self._terms(g)[kept].sum(), posinf=0))
        calls = {"density": self.instance.call(self.method, self.instance.typed(self.t[kept]))}
        steps = {"f": "density" if METHODS[self.method].log else "np.log(density)"}
        measure, constants = "np.sum(w * np.exp(f))", {"w": [float(f"{w:.9g}") for w in self.weights[kept]]}
        if g != "1":
            measure = f"np.sum(np.where(f > -np.inf, w * np.exp(f) * ({g}), 0))"
            constants["nodes"], steps["t"] = self.t[kept].tolist(), "np.array(nodes)"
        return _claim(Claim(calls, measure, 0, 0, constants, steps), expected, rest, reach, stated)


def _claim(total: Claim, expected: float, rest: float, reach: float, stated: Stated | None) -> Claim:
    """That the measure of `total`, with the `rest` that it leaves out, is near what is expected."""
    if stated:
        total = replace(total, calls={**total.calls, "stated": stated[0]})
        total, expected = replace(total, measure=f"{total.measure} - {stated[1]}"), 0
    return replace(total, low=expected - rest - reach, high=expected - rest + reach)


def cubature(instance: Instance, method: str, exact: Exact) -> DensityRule:
    """For vectors, on the nodes of the family's own rule. A coarser rule shows the error."""

    def of_order(order: int, coarser: DensityRule | None) -> DensityRule:
        precision, nodes_and_weights = instance.precision, exact.reference.spec().cubature(order)
        if nodes_and_weights is None:
            raise NoVerdict("inconclusive", "the sum has too many terms")
        nodes, log_weights = nodes_and_weights
        t, weights = precision.snapped(nodes), np.exp(log_weights)
        if not instance.discrete:
            # Rounding moves a node off its place in the rule, by as much as the density can tell.
            moved = np.abs(t - nodes).max(axis=0) + precision.ulp(t).max(axis=0)
            if not np.all(moved < precision.wrong / 10 * t.std(axis=0)) or not np.isfinite(weights).all():
                raise NoVerdict("inconclusive", "the dtype is too coarse for an integral there")
        got = instance.values(method, t, refusable=True).got
        f = got if METHODS[method].log else np.log(got)
        return DensityRule(instance, method, t, weights, f, exact, coarser=coarser)

    fine, coarse = CUBATURE_ORDERS
    return of_order(fine, None if instance.discrete else of_order(coarse, None))


@dataclass(frozen=True)
class TableRule:
    """Sums over a table of the implementation's cdf or quantiles."""

    instance: Instance
    method: str
    table: CdfTable

    def log_density(self, x: Array) -> Array:
        """The log of the mean density in the cell of each point. NaN beyond the table."""
        edges, mass = self.table.histogram()
        logs = np.concatenate([[np.nan], np.log(mass / np.diff(edges)), [np.nan]])
        return np.asarray(logs[np.searchsorted(edges, x)])

    def integral(self, g: str, **functions: Any) -> Estimate:
        if "f" not in compiled(g).co_names:
            return self.table.integral(lambda t: evaluate(g, t=t) + 0 * t)
        fine, coarse = (self._over_histogram(g, step, functions) for step in (1, 2))
        return fine.widened(SAFETY * abs(fine.value - coarse.value))

    def _over_histogram(self, g: str, step: int, functions: dict[str, Any]) -> Estimate:
        edges, mass = self.table.histogram(step)
        t = edges[1:] if self.instance.discrete else edges[:-1] / 2 + edges[1:] / 2
        terms = evaluate(g, t=t, f=np.log(mass / np.diff(edges)), **functions)
        known = np.isfinite(terms) & (mass > 0) & self.table.is_resolved(edges, mass)
        if not self.instance.discrete and self.table.leaves_mass_out:  # whose log density has no bound
            return Estimate(0.0, math.inf)
        # No log of a float passes 745.
        unknown = 745 * abs(1 - mass[known].sum())
        # Both histograms may have a pole inside one cell, so that their difference does not show it.
        if not self.instance.discrete:
            steps = np.abs(np.diff(np.where(known, terms, np.nan)))
            unknown += SAFETY * float(np.nanmax(steps * np.maximum(mass[:-1], mass[1:]), initial=0))
        return Estimate(float(mass[known] @ terms[known]), unknown + HISTOGRAM_ERROR / SAFETY)

    def nodes(self) -> Array:
        return np.unique(self.table.x[np.searchsorted(self.table.below[:-1], np.arange(1, 48) / 48)])

    def claim(self, g: str, got: float, expected: float, stated: Stated | None = None) -> Claim:
        table, reach = self.table, abs(got - expected) / 2
        for count in (32, 128, 512):  # the fewest rows that show it
            rows = np.unique(np.linspace(0, len(table.x) - 1, count).astype(int))
            total, value = self._sum_over(g, rows)
            if abs(value - got) < reach / 2:
                break
        return _claim(total, expected, got - value, reach, stated)

    def _sum_over(self, g: str, rows: Array) -> tuple[Claim, float]:
        table, method, instance = self.table, METHODS[self.method], self.instance
        x, below = table.x[rows], table.below[rows]
        if table.inverted:
            call, seen = instance.call(self.method, table.above[rows] if method.upper else below), x
            constants, steps = {"levels": below.tolist()}, {"x": "table", "cdf": "np.array(levels)"}
        else:
            call = instance.call(self.method, instance.typed(x))
            seen = table.above[rows] if method.upper else below
            seen = np.log(seen) if method.log else seen
            constants = {"points": x.tolist()}
            steps = {"x": "np.array(points)", "cdf": method.tail("table", upper=False)}
        steps |= {
            "w": "np.diff(cdf)",
            "t": f"(x[:-1] + x[1:] + {int(instance.discrete and not table.inverted)}) / 2",
        }
        steps["f"] = f"np.log(w / np.maximum(np.diff(x), {1 if instance.discrete else 1e-300}))"
        if "f" not in compiled(g).co_names:
            del steps["f"]
        measure = f"np.sum(np.where(w > 0, w * ({g}), 0))"
        scope: dict[str, Any] = {"table": seen, **constants}
        for name, source in steps.items():
            scope[name] = evaluate(source, **scope)
        return Claim({"table": call}, measure, 0, 0, constants, steps), float(evaluate(measure, **scope))
