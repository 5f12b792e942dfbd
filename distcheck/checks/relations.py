"""Laws that tie families together. The statements themselves are catalog data."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from distcheck.calls import Call, Claim
from distcheck.cases import plots
from distcheck.cases.case import Case
from distcheck.cases.draws import Sampler, Statistic, power_of_two
from distcheck.cases.fault import Details, Fault, LeftOut
from distcheck.cases.fit import exact_gauges, interval_test
from distcheck.cases.oracle import Oracle
from distcheck.cases.quantiles import compare
from distcheck.cases.rulers import ExactRuler
from distcheck.cases.scenario import Scenario
from distcheck.cases.sides import SOURCES, Term, term
from distcheck.cases.subject import Subject
from distcheck.cases.values import Points
from distcheck.catalog import RELATIONS, Construction, Identity, Law, Limit, Side
from distcheck.checks.registry import (
    DENSITY,
    TAIL,
    Variant,
    check,
    in_catalog,
    univariate_in_catalog,
)
from distcheck.evidence.numbers import error
from distcheck.evidence.precision import Array
from distcheck.results import Plot
from distcheck.search.ladder import Spacing
from distcheck.words import apart, short

BULK = Spacing(cells=10, halving=0, ratio=2.3, deepest=7)


def _involving(kind: type[Any], *sides: str) -> Callable[[Subject], list[Variant]]:
    def variants(subject: Subject) -> list[Variant]:
        relations = [r for r in RELATIONS.values() if isinstance(r, kind)]
        involved = [r for r in relations if any(getattr(r, side).family is subject.family for side in sides)]
        return [Variant(r.name, r.statement, r.parameters, r) for r in involved]

    return variants


def _law(side: Side, params: dict[str, Any]) -> Law:
    return Law(side.family, side.params(**params))


def _bulk(oracle: Oracle) -> Array:
    rungs = oracle.rungs(BULK)
    inside = rungs[oracle.reference.tails(rungs)[:2].min(axis=0) > 1e-3]
    return inside if len(inside) else rungs


def _difference(
    left: Term, right: Term, shape: str = "{left} - {right}"
) -> tuple[dict[str, Call], dict[str, Any], str]:
    calls: dict[str, Call] = {}
    constants: dict[str, Any] = {}
    return (
        calls,
        constants,
        shape.format(
            left=left.source("left", calls, constants), right=right.source("right", calls, constants)
        ),
    )


@check(
    "relations.identity",
    needs=f"{DENSITY} {TAIL}",
    when=in_catalog,
    cases=2,
    variants=_involving(Identity, "left", "right"),
)
def special_cases_agree(scenario: Scenario[Identity]) -> Iterator[Fault]:
    """A special case or a transformation of one family has the density and the cdf of the other."""
    relation, precision = scenario.variant, scenario.trial.subject.precision
    left, right = _law(relation.left, scenario.params), _law(relation.right, scenario.params)
    x = _bulk(Oracle.of(left, precision.dtype))
    scope = {"np": np, "x": x, **scenario.constants}
    y = precision.snapped(eval(relation.point, scope))
    jacobian = np.broadcast_to(eval(relation.log_jacobian, scope), len(x))
    image = Oracle.of(right, precision.dtype)
    usable = np.isfinite(y) if image.univariate else image.reference.spec().contains(y, precision.eps)
    x, y, jacobian = x[usable], y[usable], jacobian[usable]
    forms = {"logpdf": (1, jacobian)}
    if image.univariate and not (relation.decreasing and image.family.discrete):
        forms["cdf"] = (-1, np.ones(len(x))) if relation.decreasing else (1, np.zeros(len(x)))
    for quantity, (sign, shift) in forms.items():
        if not len(x) or not scenario.trial.subject.offered(*SOURCES[quantity]):
            continue
        a, b = term(scenario, left, quantity, x), term(scenario, right, quantity, y)
        implied = sign * b.got + shift
        # The exact sides differ by what rounding the parameters and the points did.
        rounding = np.abs(a.exact - (sign * b.exact + shift))
        errors = np.nan_to_num(error(a.got, implied, precision, 1.0, np.nan_to_num(rounding)), nan=1)
        sound = ~(rounding > 100 * precision.wrong)
        if not sound.any():
            raise LeftOut("the relation does not hold in the reference there")
        scenario.trial.points += int(sound.sum())
        errors[~(sound & (a.off | b.off))] = 0
        if errors.max() > 2 * precision.wrong:
            index = int(np.argmax(errors))
            tested = a if a.off[index] else b
            assert tested.case and tested.call
            calls, constants, source = _difference(a, b, f"{{left}}[{index}] - {sign} * {{right}}[{index}]")
            reach = float(np.nan_to_num(rounding[index])) + precision.wrong * max(
                1, abs(np.nan_to_num(a.exact[index], neginf=0))
            )
            claim = Claim(calls, source, shift[index] - reach, shift[index] + reach, constants)
            seen, other = apart(a.got[index], implied[index])
            message = (
                f"{relation.statement} But {tested.case.where}, the {quantity} at {short(x[index])} "
                f"is {seen} as {left.family.__name__} and {other} by way of {right.family.__name__}."
            )
            details = Details(message, claim, tested.call, x[index], a.got[index], implied[index])
            yield tested.case.fault(tested.call.method, "inconsistent", details, min(errors[index], 1))


@check(
    "relations.limit",
    needs=f"{DENSITY} {TAIL}",
    when=in_catalog,
    cases=1,
    variants=_involving(Limit, "approximant", "limit"),
)
def limits_stay_within_their_bounds(scenario: Scenario[Limit]) -> Iterator[Fault]:
    """At every step toward a limit, the distance between the two laws is within a proven bound."""
    relation, trial = scenario.variant, scenario.trial
    precision, steps = trial.subject.precision, []
    by_mass = (
        relation.total_variation
        and relation.limit.family.discrete
        and bool(trial.subject.offered(*SOURCES["logpdf"]))
    )
    if not by_mass and not trial.subject.offered(*SOURCES["cdf"]):
        raise LeftOut
    for n in relation.steps:
        params = scenario.params | {"n": n}
        near, far = _law(relation.approximant, params), _law(relation.limit, params)
        x = _bulk(Oracle.of(near, precision.dtype))
        x = np.arange(x[0], x[-1] + 2) if by_mass and len(x) else x
        try:
            a, b = (term(scenario, law, "logpdf" if by_mass else "cdf", x) for law in (near, far))
        except LeftOut:
            continue
        shape = (
            "np.sum(np.abs(np.exp({left}) - np.exp({right}))) / 2"
            if by_mass
            else "np.max(np.abs({left} - {right}))"
        )
        distance = (
            float(eval(shape.format(left="a", right="b"), {"np": np, "a": a.got, "b": b.got}))
            if len(x)
            else 0.0
        )
        bound = relation.bound(**params)
        steps.append((n, distance, bound))
        trial.points += 1
        tested = next((side for side in (a, b) if side.off.any()), None)
        # Some bounds are tight, so both sides keep their numerical allowance.
        if tested and tested.case and tested.call and not distance <= bound + 2 * precision.wrong:
            calls, constants, source = _difference(a, b, shape)
            gap = f"they are {short(distance, 3)} apart, and the bound is {short(bound, 3)}"
            message = f"{relation.statement} But at step {n}, {tested.case.where}, {gap}."
            details = Details(
                message,
                Claim(calls, source, 0, bound + 2 * precision.wrong, constants),
                tested.call,
                got=distance,
                expected=bound,
            )
            yield tested.case.fault(tested.call.method, "inconsistent", details)
    if steps:
        ns, distances, bounds = zip(*steps, strict=True)
        curves = [
            plots.series("observed", "points", ns, distances),
            plots.series(relation.theorem, "bound", ns, bounds),
        ]
        label = "total variation" if by_mass else "largest cdf difference"
        trial.exhibits.setdefault(
            "limit", Plot(relation.statement, "n", label, curves, log_x=True, log_y=True)
        )


@check(
    "relations.construction",
    needs="sample",
    when=in_catalog,
    cases=2,
    draws=True,
    variants=_involving(Construction, "parts"),
)
def constructions_give_their_laws(scenario: Scenario[Construction]) -> Iterator[Fault]:
    """Sums, ratios, mixtures and other functions of the draws follow the laws that they should."""
    relation = scenario.variant
    case = scenario.case(_law(relation.parts, scenario.params))
    sampler, count = Sampler(case), relation.count(**scenario.params)
    row = power_of_two(2 * count - 1)  # so that rows never straddle two calls
    parts = f"x.reshape({', '.join(map(str, (-1, row, *sampler.event)))})[:, 0:{count}]"
    base = Statistic({"x": parts, "y": relation.combine}, scenario.constants)
    result = Oracle.of(_law(relation.result, scenario.params), case.precision.dtype)
    slack = 10 * case.precision.imprecise  # the combination may magnify the rounding of its parts
    gauges = exact_gauges(result, case.rng, base, relation.combine, slack)
    for fault in interval_test(sampler, gauges, max(sampler.screen, row)):
        yield replace(fault, details=functools.partial(_prefixed, relation.statement, fault))


def _prefixed(statement: str, fault: Fault) -> Details:
    details = fault.details()
    return replace(details, message=f"{statement} But {details.message}")


@check(
    "relations.inversion",
    needs="ppf",
    when=univariate_in_catalog,
    cases=4,
)
def quantiles_of_uniforms_follow_the_law(case: Case) -> Iterator[Fault]:
    """The quantiles of evenly spread uniforms follow the family."""
    q = case.precision.snapped((np.arange(32) + case.rng.uniform(0.1, 0.9)) / 32)
    reading, ruler = case.values("ppf", q), ExactRuler(case.oracle)
    cuts = _bulk(case.oracle)
    below = np.searchsorted(np.sort(reading.got), cuts, side="right") / len(q)
    low, high = ruler.bounds(cuts)
    case.trial.points += int(reading.answered.sum())
    # Evenly spread uniforms put the share below any cut within one step of its probability.
    if reading.answered.all() and np.any((below < low - 1.01 / len(q)) | (below > high + 1.01 / len(q))):
        yield from compare(case, "ppf", Points(q, "ordinary", np.zeros(len(q))))
