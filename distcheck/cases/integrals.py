"""Expectations under an implementation's own density, for numbers and vectors alike."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from types import EllipsisType
from typing import Any

import numpy as np

from distcheck.cases.case import Case
from distcheck.cases.fault import LeftOut
from distcheck.cases.survey import Survey
from distcheck.evidence.precision import Array
from distcheck.evidence.quadrature import SAFETY, Estimate, thinning
from distcheck.model.calls import Call, Claim
from distcheck.model.source import column, evaluate

ORDERS = (4, 3)
COMPONENTS = 3
"""How many entries of a vector have their moments integrated or simulated."""
STANDARDISED = (("skewness", 3, 0), ("kurtosis", 4, 3))
UNSHOWN = 0.05
"""A reproducer leaves out the nodes that together add less than this share of what it allows."""


@dataclass(frozen=True)
class Rule:
    """Nodes `t`, their weights and the log density `f` there. Integrands are NumPy source over t and f."""

    case: Case
    method: str
    t: Array
    weights: Array
    f: Array
    survey: Survey | None = None
    coarser: "Rule | None" = None

    def _values(self, g: str, t: Array, f: Array) -> Any:
        return evaluate(g, t=t, f=f)

    def _terms(self, g: str) -> Array:
        mass = self.weights * np.exp(self.f)
        return np.asarray(np.where(mass > 0, mass * self._values(g, self.t, self.f), 0))

    def integral(self, g: str) -> Estimate:
        if self.survey:
            mesh = self.survey.mesh
            return mesh.integral(self._values(g, mesh.x, mesh.log_density))
        value = float(self._terms(g).sum())
        gap = abs(value - self.coarser.integral(g).value) if self.coarser else 0
        return Estimate(value, math.inf if np.isnan(self.f).any() else SAFETY * gap)

    def spread(self) -> Array:
        """Some nodes that are spread over the mass, or over the whole rule if the density shows none."""
        mass = np.cumsum(np.nan_to_num(self._terms("1"), posinf=0))
        mass = mass if mass[-1] > 0 else np.arange(len(mass))
        return np.asarray(self.t[np.unique(np.searchsorted(mass, mass[-1] * np.arange(1, 48) / 48))])

    def claim(self, g: str, got: float, expected: float, stated: tuple[Call, str] | None = None) -> Claim:
        """That the integral of g is nearer to `expected` than half of the gap seen.

        With `stated`, a call and the source of a value from it take the place of `expected`.
        """
        reach = abs(got - expected) / 2 if math.isfinite(got) else abs(expected) / 2
        for order in (2, 6) if self.survey and not self.case.discrete else ():  # fewer nodes may show it
            thin = replace(self, weights=self.weights * np.resize(thinning(order), len(self.t)), survey=None)
            if abs(thin._terms(g).sum() - self._terms(g).sum()) < UNSHOWN * reach:
                return thin.claim(g, got, expected, stated)
        weight = np.abs(self._terms(g))
        if self.case.has_reference:  # a mended density may have mass where this one has none
            exact = self.weights * self.case.oracle.reference.at("pdf", self.t)
            weight = weight + np.nan_to_num(np.abs(exact * self._values(g, self.t, self.f)), posinf=0)
        rising = np.argsort(weight)
        kept = np.sort(rising[~(np.cumsum(weight[rising]) < UNSHOWN * min(reach, weight.sum()))])
        kept = kept[~np.isnan(self.f[kept])]
        rest = float(np.nan_to_num(got - self._terms(g)[kept].sum(), posinf=0))
        calls = {"density": self.case.call(self.method, self.case.typed(self.t[kept]))}
        steps = {"f": "density" if self.method == "logpdf" else "np.log(density)"}
        measure, constants = "np.sum(w * np.exp(f))", {"w": [float(f"{w:.9g}") for w in self.weights[kept]]}
        if g != "1":
            measure = f"np.sum(np.where(f > -np.inf, w * np.exp(f) * ({g}), 0))"
            constants["nodes"], steps["t"] = self.t[kept].tolist(), "np.array(nodes)"
        if stated:
            calls["stated"], measure, expected = stated[0], f"{measure} - {stated[1]}", 0
        return Claim(calls, measure, expected - rest - reach, expected - rest + reach, constants, steps)


@dataclass(frozen=True)
class Expectation:
    method: str
    index: tuple[int, ...]
    integrand: str
    integral: Estimate
    floor: float
    """Errors are relative to the integral, or to this if it is larger."""

    @property
    def scale(self) -> float:
        return max(abs(self.integral.value), self.floor, 1e-300)


def expectations(rule: Rule) -> Iterator[Expectation]:
    """The entropy and the moments, each as far as those below it exist."""
    precision, event = rule.case.precision, rule.case.event
    yield Expectation("entropy", (), "-f", rule.integral("-f"), 1)
    centred: dict[tuple[int, ...], tuple[str, float]] = {}
    for index in itertools.islice(np.ndindex(event), COMPONENTS):
        mean = rule.integral(t := column("t", index))
        if not math.isfinite(mean.value + mean.uncertainty):
            yield Expectation("mean", index, t, mean, 0)
            return
        d = f"({t} - {mean.value!r})"
        variance = rule.integral(f"{d} ** 2").widened(mean.uncertainty**2)
        sd = math.sqrt(variance.value) if 0 <= variance.value < math.inf else 0.0
        centred[index] = d, sd
        yield Expectation("mean", index, t, mean, max(sd, precision.imprecise * rule.case.discrete))
        # The textbook's E[x**2] - E[x]**2 loses digits in proportion to the squared mean.
        yield Expectation(
            "variance",
            index,
            f"{d} ** 2",
            variance,
            (mean.value**2 + rule.case.discrete) * precision.imprecise,
        )
        for other, (e, other_sd) in centred.items() if len(event) == 1 else ():
            g = f"{d} * {e}"
            yield Expectation(
                "covariance", other + index, g, rule.integral(g), max(sd * other_sd, precision.eps)
            )
        drift = (variance.uncertainty / sd + mean.uncertainty) / sd if sd else math.inf
        for method, power, less in STANDARDISED if not event and drift < 1 else ():
            g = f"({d} / {sd!r}) ** {power} - {less}"
            moment = rule.integral(g)
            yield Expectation(method, (), g, moment.widened(8 * drift * (abs(moment.value) + 3)), 1)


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


def over(survey: Survey, cells: Array | EllipsisType = ...) -> Rule:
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
    survey = case.survey
    if np.isnan(survey.mesh.log_density).all():
        raise LeftOut("the density gave no values")
    return over(survey)
