"""Sums of a density over given nodes: the integrals of a law of vectors, and those of every reproducer."""

import itertools
import math
from typing import Any

import numpy as np

from distcheck.laws.by_integrals import ByIntegrals
from distcheck.laws.exact import Exact
from distcheck.laws.law import Derivation
from distcheck.laws.quadrature import SAFETY, Estimate
from distcheck.model.ledger import NoVerdict
from distcheck.model.methods import DENSITIES, METHODS
from distcheck.model.precision import Array
from distcheck.model.source import evaluate
from distcheck.table.instance import Instance

CUBATURE_ORDERS = (4, 3)
"""The orders of a family's fine rule of integration, and of the coarse one that estimates its error."""
MOST_LATTICE_POINTS = 2**15
LOOSEST_TOTAL = 100
"""A total is of no use if it is uncertain by this many times the error tolerance."""


class ByNodes(ByIntegrals):
    """A rule of integration: nodes `t`, their weights, and the implementation's log density `f` there."""

    def __init__(
        self,
        instance: Instance,
        method: str,
        t: Array,
        weights: Array,
        f: Array,
        coarser: "ByNodes | None" = None,
    ) -> None:
        """The difference from a `coarser` rule estimates the error. Without one, the sum is exact."""
        super().__init__(instance, method)
        self.t, self.weights, self.f, self.coarser = t, weights, f, coarser

    def terms(self, g: str) -> Array:
        """What each node adds to the integral of `g`, which is NumPy source in `t` and `f`."""
        mass = self.weights * np.exp(self.f)
        return np.asarray(np.where(np.abs(mass) > 0, mass * evaluate(g, t=self.t, f=self.f), 0))

    def integrate(self, g: str, **functions: Any) -> Estimate:
        value = float(self.terms(g).sum())
        gap = abs(value - self.coarser.integral(g).value) if self.coarser else 0
        return Estimate(value, math.inf if np.isnan(self.f).any() else SAFETY * gap)

    @property
    def total(self) -> Estimate:
        return self.integral("1")

    @property
    def is_normalized(self) -> bool:
        total, tolerance = self.total, self.precision.error_tolerance
        allowed = tolerance + total.uncertainty
        return allowed < LOOSEST_TOTAL * tolerance and abs(total.value - 1) <= allowed

    @property
    def total_error(self) -> float:
        return abs(self.total.value - 1)

    def derive(self, g: str, error: float, value: float | None = None) -> Derivation:
        """The sum as source for a reproducer, without the lightest nodes, which add less than `error`.

        A constant makes up the difference from `value`, which by default is the sum over all nodes.
        """
        terms = self.terms(g)
        rising = np.argsort(np.abs(terms))
        negligible = np.cumsum(np.abs(terms[rising])) < min(error, np.abs(terms).sum())
        kept = np.sort(rising[~negligible])
        kept = kept[~np.isnan(self.f[kept])]
        rest = float(np.nan_to_num((terms.sum() if value is None else value) - terms[kept].sum(), posinf=0))
        calls = {"density": self.instance.call(self.method, self.instance.typed(self.t[kept]))}
        steps = {"f": "density" if METHODS[self.method].log else "np.log(density)"}
        total, constants = "np.sum(w * np.exp(f))", {"w": [float(f"{w:.9g}") for w in self.weights[kept]]}
        if g != "1":
            total = f"np.sum(np.where(f > -np.inf, w * np.exp(f) * ({g}), 0))"
            constants["nodes"], steps["t"] = self.t[kept].tolist(), "np.array(nodes)"
        expression = f"{total} + {rest!r}" if rest else total
        return Derivation(expression, calls, constants=constants, steps=steps, plain=True)


def _evaluated_at(instance: Instance, t: Array, weights: Array, coarser: ByNodes | None = None) -> ByNodes:
    method = instance.subject.offered(*DENSITIES)[0]
    instance.require(method)
    got = instance.values(method, t, refusable=True).got
    return ByNodes(instance, method, t, weights, got if METHODS[method].log else np.log(got), coarser)


def on_cubature(instance: Instance, exact: Exact) -> ByNodes:
    """The implementation's density on the nodes of the rule that its catalog family of vectors supplies."""

    def of_order(order: int, coarser: ByNodes | None) -> ByNodes:
        precision, nodes_and_weights = instance.precision, exact.reference.spec().cubature(order)
        if nodes_and_weights is None:
            raise NoVerdict("inconclusive", "the sum has too many terms")
        nodes, log_weights = nodes_and_weights
        t, weights = precision.snapped(nodes), np.exp(log_weights)
        if not instance.discrete:
            # Rounding moves a node off its place in the rule, by as much as the density can tell.
            moved = np.abs(t - nodes).max(axis=0) + precision.ulp(t).max(axis=0)
            is_fixed = np.ptp(nodes, axis=0) == 0  # The diagonal of a correlation matrix is such an entry.
            barely_moved = np.all(is_fixed | (moved < precision.error_tolerance / 10 * t.std(axis=0)))
            if not (barely_moved and np.isfinite(weights).all()):
                raise NoVerdict("inconclusive", "the dtype is too coarse for an integral there")
        return _evaluated_at(instance, t, weights, coarser)

    fine, coarse = CUBATURE_ORDERS
    return instance.remembered(
        "cubature", lambda: of_order(fine, None if instance.discrete else of_order(coarse, None))
    )


def on_lattice(instance: Instance) -> ByNodes | None:
    """The density at every point of a support of integer vectors. None for a vast or a continuous support."""
    sides = instance.support.sides
    if not instance.discrete or math.prod(high - low + 1 for low, high in sides) > MOST_LATTICE_POINTS:
        return None
    t = np.array([*itertools.product(*(np.arange(low, high + 1) for low, high in sides))])
    return _evaluated_at(instance, t, np.ones(len(t)))
