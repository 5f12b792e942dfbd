"""Expectations under an implementation's own density, for numbers and vectors alike."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from distcheck.calls import Call, Claim
from distcheck.cases.case import Case
from distcheck.cases.fault import LeftOut
from distcheck.cases.source import evaluate
from distcheck.cases.survey import Survey
from distcheck.evidence.precision import Array
from distcheck.evidence.quadrature import SAFETY, Estimate

ORDERS = (4, 3)
SHOWN = 1e-9
"""A reproducer leaves out the nodes that together add less than this share."""


@dataclass(frozen=True)
class Rule:
    """Nodes and weights, with the log density at the nodes. Integrands are NumPy source over `t` and `f`, which
    are the nodes and those logs."""

    case: Case
    method: str
    t: Array
    weights: Array
    f: Array
    survey: Survey | None = None
    coarser: "Rule | None" = None

    def _values(self, g: str | float, t: Array, f: Array) -> Any:
        return evaluate(str(g), t=t, f=f)

    def _terms(self, g: str | float) -> Array:
        mass = self.weights * np.exp(self.f)
        return np.asarray(np.where(mass > 0, mass * self._values(g, self.t, self.f), 0))

    def integral(self, g: str | float) -> Estimate:
        if self.survey:
            mesh = self.survey.mesh
            return mesh.integral(self._values(g, mesh.x, mesh.log_density))
        value = float(self._terms(g).sum())
        gap = abs(value - self.coarser.integral(g).value) if self.coarser else 0
        return Estimate(value, math.inf if np.isnan(self.f).any() else SAFETY * gap)

    def heaviest(self) -> Array:
        """Nodes that are spread over the mass, and those at which the density is not finite."""
        mass = np.cumsum(np.nan_to_num(self._terms(1.0), posinf=0))
        spread = np.minimum(np.searchsorted(mass, mass[-1] * np.arange(1, 48) / 48), len(mass) - 1)
        return self.t[
            np.unique(
                [
                    *spread,
                    *np.linspace(0, len(mass) - 1, 16 * (not self.survey or not mass[-1] > 0)).astype(int),
                ]
            )
        ]

    def claim(self, g: str, got: float, expected: float, stated: tuple[Call, str] | None = None) -> Claim:
        """That the integral of g is nearer to `expected`, or to a stated value, than half of what was seen."""
        terms = np.abs(self._terms(g))
        order = np.argsort(terms)
        kept = (
            np.sort(order[~(np.cumsum(terms[order]) < SHOWN * terms.sum())])
            if terms.sum() > 0 and stated
            else np.arange(len(terms))
        )
        if not stated and self.case.has_reference:
            exact = self.weights * self.case.oracle.reference.at("pdf", self.t)
            kept = np.flatnonzero((exact > SHOWN / len(exact)) | (terms > SHOWN))
        kept = kept[~np.isnan(self.f[kept])]
        rest = 0.0 if not math.isfinite(got) else got - float(self._terms(g)[kept].sum())
        calls = {"density": self.case.call(self.method, self.case.typed(self.t[kept]))}
        steps = {"f": "density" if self.method == "logpdf" else "np.log(density)"}
        measure = (
            "np.sum(w * np.exp(f))"
            if g == "1"
            else f"np.sum(np.where(f > -np.inf, w * np.exp(f) * ({g}), 0))"
        )
        constants = {"w": self.weights[kept].tolist()} | ({} if g == "1" else {"t": self.t[kept].tolist()})
        centre, reach = (
            expected - rest,
            abs(got - expected) / 2 if math.isfinite(got - expected) else abs(expected) / 2,
        )
        if stated:
            calls["stated"], measure, centre = stated[0], f"{measure} - {stated[1]}", -rest
        return Claim(calls, measure, centre - reach, centre + reach, constants, steps)


def _cubature(case: Case, method: str, order: int, coarser: Rule | None = None) -> Rule:
    spec = case.oracle.reference.spec()
    nodes_and_weights = spec.cubature(order)
    if nodes_and_weights is None:
        raise LeftOut("the sum has too many terms")
    nodes, log_weights = nodes_and_weights
    t, weights = case.precision.snapped(nodes), np.exp(log_weights)
    if not case.discrete:
        # Rounding moves a node off its place in the rule, by as much as the density can tell.
        moved = np.abs(t - nodes).max(axis=0) + case.precision.ulp(t).max(axis=0)
        if not np.all(moved < case.precision.wrong / 10 * t.std(axis=0)) or not np.isfinite(weights).all():
            raise LeftOut("the dtype is too coarse for an integral there")
    got = case.values(method, t, refusable=True).got
    return Rule(case, method, t, weights, got if method == "logpdf" else np.log(got), coarser=coarser)


def over(survey: Survey, cells: Array | slice = slice(None)) -> Rule:
    """The survey's rule, for a claim about some of its cells."""
    mesh = survey.mesh
    assert survey.density
    t, weights, f = (values[cells].ravel() for values in (mesh.x, mesh.weights, mesh.log_density))
    return Rule(survey.case, survey.density, t, weights, f, survey)


def rule(case: Case) -> Rule:
    method = case.subject.offered("logpdf", "pdf")[0]
    case.require(method)
    if case.subject.is_vector:
        return _cubature(
            case, method, ORDERS[0], None if case.discrete else _cubature(case, method, ORDERS[1])
        )
    survey = Survey(case)
    if np.isnan(survey.mesh.log_density).all():
        raise LeftOut("the density gave no values")
    return over(survey)
