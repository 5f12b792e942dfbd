"""Laws that tie families together. The statements themselves are catalog data."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from distcheck.calling.sampler import Sampler, Statistic, power_of_two
from distcheck.calling.subject import Subject
from distcheck.catalog import RELATIONS, Construction, Identity, Law, Limit, Side
from distcheck.checks.registry import Variant, check, univariate_in_catalog, whole_family
from distcheck.compare import quantiles, sides
from distcheck.compare.case import Case
from distcheck.compare.fit import interval_test, nulls_of
from distcheck.compare.scenario import Scenario
from distcheck.compare.sides import SOURCES, term
from distcheck.diagnose import plots
from distcheck.evidence.numbers import error
from distcheck.evidence.precision import Array
from distcheck.expected.exact import Exact
from distcheck.expected.interface import Points
from distcheck.model.ledger import Details, Evidence, Fault, Invalid, Judged, NoVerdict, Shown
from distcheck.model.methods import DENSITIES, TAILS
from distcheck.model.source import evaluate
from distcheck.model.words import apart, assignments, short
from distcheck.results import Plot
from distcheck.search.grid import Spacing

BULK = Spacing(cells=10, halving=0, ratio=2.3, deepest=7)
DISTANCES = {
    "logpdf": ("total variation within the bulk", "np.sum(np.abs(np.exp({near}) - np.exp({far}))) / 2"),
    "cdf": ("largest cdf difference", "np.max(np.abs({near} - {far}))"),
}
UNIFORMS = 32


def _involving(kind: type[Any], *roles: str) -> Callable[[Subject], list[Variant]]:
    def variants(subject: Subject) -> list[Variant]:
        relations = [r for r in RELATIONS.values() if isinstance(r, kind)]
        involved = [r for r in relations if any(getattr(r, role).family is subject.family for role in roles)]
        return [Variant(r.name, r.statement, r.parameters, r) for r in involved]

    return variants


IDENTITIES = _involving(Identity, "left", "right")
LIMITS = _involving(Limit, "approximant", "limit")
CONSTRUCTIONS = _involving(Construction, "parts")


def _law(side: Side, params: dict[str, Any]) -> Law:
    return Law(side.family, side.params(**params))


def _bulk(exact: Exact) -> Array:
    points = exact.grid(BULK)
    inside = points[exact.reference.tails(points)[:2].min(axis=0) > 1e-3]
    return inside if len(inside) else points


def _agree(
    scenario: Scenario[Identity], quantity: str, x: Array, y: Array, sign: int, shift: Array
) -> Iterator[Evidence]:
    """That the left side at x is `sign` times the right side at y, plus `shift`."""
    relation, precision = scenario.variant, scenario.trial.subject.precision
    left = term(scenario, _law(relation.left, scenario.params), quantity, x)
    right = term(scenario, _law(relation.right, scenario.params), quantity, y)
    implied = sign * right.got + shift
    # The exact sides differ by what rounding the parameters and the points did.
    rounding = np.nan_to_num(np.abs(left.exact - (sign * right.exact + shift)))
    sound = rounding < 100 * precision.wrong
    if not sound.any():
        raise NoVerdict("inconclusive", "the relation does not hold in the reference there")
    yield from sides.judged([left, right], int(sound.sum()))
    errors = np.nan_to_num(error(left.got, implied, precision, 1.0, rounding), nan=1)
    errors[~(sound & (left.off | right.off))] = 0
    if errors.max() > 2 * precision.wrong:
        i = int(np.argmax(errors))
        reach = rounding[i] + precision.wrong * max(1, abs(np.nan_to_num(left.exact[i], neginf=0)))
        measure = f"{{left}}[{i}] - {sign} * {{right}}[{i}]"
        claim = sides.claim({"left": left, "right": right}, measure, shift[i] - reach, shift[i] + reach)
        seen, other = apart(left.got[i], implied[i])
        names = relation.left.family.__name__, relation.right.family.__name__
        message = f"the {quantity} at {short(x[i])} is {seen} as {names[0]} and {other} by way of {names[1]}."
        details = Details(message, claim, x=x[i], got=left.got[i], expected=implied[i])
        yield (left if left.off[i] else right).fault(relation.statement, details, errors[i])


@check("relations.identity", needs=[DENSITIES + TAILS], when=whole_family, cases=2, variants=IDENTITIES)
def special_cases_agree(scenario: Scenario[Identity]) -> Iterator[Evidence]:
    """A special case or a transformation of one family has the density and the cdf of the other."""
    relation, subject = scenario.variant, scenario.trial.subject
    precision = subject.precision
    source, image = (
        Exact.of(_law(s, scenario.params), precision.dtype) for s in (relation.left, relation.right)
    )
    x = _bulk(source)
    y = precision.snapped(evaluate(relation.point, x=x, **scenario.constants))
    usable = np.isfinite(y) if image.univariate else image.reference.spec().contains(y, precision.eps)
    x, y = x[usable], y[usable]
    if len(x) and subject.offered(*SOURCES["logpdf"]):
        jacobian = np.broadcast_to(evaluate(relation.log_jacobian, x=x, **scenario.constants), len(x))
        yield from _agree(scenario, "logpdf", x, y, 1, jacobian)
    has_cdf = image.univariate and not (relation.decreasing and image.family.discrete)
    if len(x) and has_cdf and subject.offered(*SOURCES["cdf"]):
        yield from _agree(
            scenario,
            "cdf",
            x,
            y,
            -1 if relation.decreasing else 1,
            np.full(len(x), float(relation.decreasing)),
        )


@check("relations.limit", needs=[DENSITIES + TAILS], when=whole_family, cases=1, variants=LIMITS)
def limits_stay_within_their_bounds(scenario: Scenario[Limit]) -> Iterator[Evidence]:
    """At every step toward a limit, the distance between the two laws is within a proven bound."""
    relation, subject = scenario.variant, scenario.trial.subject
    quantities = (
        ("logpdf", "cdf") if relation.total_variation and relation.limit.family.discrete else ("cdf",)
    )
    quantity = next((q for q in quantities if subject.offered(*SOURCES[q])), None)
    if not quantity:
        return
    (label, measure), steps = DISTANCES[quantity], []
    for n in relation.steps:
        params = scenario.params | {"n": n}
        laws = {"near": _law(relation.approximant, params), "far": _law(relation.limit, params)}
        x = _bulk(Exact.of(laws["near"], subject.precision.dtype))
        if not len(x):
            continue
        x = np.arange(x[0], x[-1] + 2) if quantity == "logpdf" else x
        try:
            terms = {name: term(scenario, law, quantity, x) for name, law in laws.items()}
        except (Invalid, NoVerdict):
            continue
        distance = evaluate(measure.format(near="near", far="far"), **{k: t.got for k, t in terms.items()})
        steps.append((n, distance, bound := relation.bound(**params)))
        yield from sides.judged(terms.values())
        most = bound + 2 * subject.precision.wrong  # some bounds are tight, so each side keeps its allowance
        wrong = next((side for side in terms.values() if side.off.any()), None)
        if wrong and not distance <= most:
            message = (
                f"which is step {n}, they are {short(distance, 3)} apart; the bound is {short(bound, 3)}."
            )
            details = Details(message, sides.claim(terms, measure, 0, most), got=distance, expected=bound)
            yield wrong.fault(relation.statement, details)
    if steps:
        ns, distances, bounds = zip(*steps, strict=True)
        observed, proven = (
            plots.series("observed", "points", ns, distances),
            plots.series(relation.theorem, "bound", ns, bounds),
        )
        title = (
            f"{relation.statement} With {assignments(scenario.params)}."
            if scenario.params
            else relation.statement
        )
        plot = Plot(title, "n", label, [observed, proven], log_x=True, log_y=True)
        yield Shown(lambda: plot)


def _prefixed(statement: str, fault: Fault) -> Details:
    details = fault.details()
    return replace(details, message=f"{statement} But {details.message}")


@check(
    "relations.construction", needs="sample", when=whole_family, cases=2, draws=True, variants=CONSTRUCTIONS
)
def constructions_give_their_laws(scenario: Scenario[Construction]) -> Iterator[Evidence]:
    """Sums, ratios, mixtures and other functions of the draws follow the laws that they should."""
    relation = scenario.variant
    case = scenario.case(_law(relation.parts, scenario.params))
    sampler, count = Sampler(case), relation.count(**scenario.params)
    row = power_of_two(2 * count - 1)  # so that rows never straddle two calls
    parts = f"x.reshape({', '.join(map(str, (-1, row, *case.event)))})[:, 0:{count}]"
    base = Statistic({"x": parts, "y": relation.combine}, scenario.constants)
    result = Exact.of(_law(relation.result, scenario.params), case.precision.dtype)
    slack = 10 * case.precision.imprecise  # the combination may magnify the rounding of its parts
    nulls = nulls_of(result, case.rng, base, relation.combine, slack)
    for evidence in interval_test(case, sampler, nulls, max(sampler.screen, row)):
        if isinstance(evidence, Fault):
            yield replace(evidence, details=functools.partial(_prefixed, relation.statement, evidence))
        elif isinstance(evidence, Judged):
            yield Judged("sample", evidence.values)


@check("relations.inversion", needs="ppf", when=univariate_in_catalog, cases=4)
def quantiles_of_uniforms_follow_the_law(case: Case) -> Iterator[Evidence]:
    """The quantiles of evenly spread uniforms follow the family."""
    q = case.precision.snapped((np.arange(UNIFORMS) + 0.4) / UNIFORMS)
    yield from quantiles.compare(case, "ppf", Points(q, "ordinary", np.zeros(UNIFORMS)))
