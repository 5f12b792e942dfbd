"""Checks relations between the densities or the cdfs of two families.

An `Identity` of the catalog says that one family is a special case or a transformation of another. A `Limit`
says that one approaches another, and has a proven bound on their distance at each step. A broken relation is
reported only if the exact values also show which side is `off`. sides.py evaluates the sides.
"""

from collections.abc import Iterator

import numpy as np

from distcheck.catalog.relation import Identity, Limit
from distcheck.checks.registry import check, univariate_in_catalog, whole_family
from distcheck.checks.relations.sides import SOURCES, claim_of, involving, judged_terms, law_of, term
from distcheck.diagnose import plots
from distcheck.laws.exact import Exact
from distcheck.laws.grid import Spacing
from distcheck.laws.law import Points
from distcheck.model.ledger import Details, Evidence, Invalid, NoVerdict, Shown
from distcheck.model.methods import DENSITIES, TAILS
from distcheck.model.numbers import error
from distcheck.model.precision import Array
from distcheck.model.source import evaluate
from distcheck.model.words import apart, assignments, short
from distcheck.results import Plot
from distcheck.verdicts.case import Case, Scenario
from distcheck.verdicts.judging import judge_by_law

BULK = Spacing(cells=10, halving=0, ratio=2.3, deepest=7)
DISTANCES = {
    "logpdf": ("total variation within the bulk", "np.sum(np.abs(np.exp({near}) - np.exp({far}))) / 2"),
    "cdf": ("largest cdf difference", "np.max(np.abs({near} - {far}))"),
}
"""For each quantity, the name of a distance between two laws, and NumPy source for it."""
IDENTITIES = involving(Identity, "left", "right")
LIMITS = involving(Limit, "approximant", "limit")
UNIFORMS = 32


def _bulk_points(exact: Exact) -> Array:
    """Points that have more than 0.1% of the law's mass on each side, if there are any."""
    points = exact.grid(BULK)
    inside = points[exact.reference.tails(points)[:2].min(axis=0) > 1e-3]
    return inside if len(inside) else points


def _judge_identity(
    scenario: Scenario[Identity], quantity: str, x: Array, y: Array, sign: int, shift: Array
) -> Iterator[Evidence]:
    """Judge whether the left side at x is `sign` times the right side at y, plus `shift`."""
    relation, precision = scenario.variant, scenario.trial.subject.precision
    left = term(scenario, law_of(relation.left, scenario.params), quantity, x)
    right = term(scenario, law_of(relation.right, scenario.params), quantity, y)
    implied = sign * right.got + shift
    # The exact sides differ by what rounding the parameters and the points did.
    rounding = np.nan_to_num(np.abs(left.exact - (sign * right.exact + shift)))
    sound = rounding < 100 * precision.error_tolerance
    if not sound.any():
        raise NoVerdict("inconclusive", "the relation does not hold in the reference there")
    yield from judged_terms([left, right], int(sound.sum()))
    errors = np.nan_to_num(error(left.got, implied, precision, floor=1.0, excuse=rounding), nan=1)
    errors[~(sound & (left.off | right.off))] = 0
    if errors.max() > 2 * precision.error_tolerance:  # Each side may be off by the tolerance.
        i = int(np.argmax(errors))
        reach = rounding[i] + precision.error_tolerance * max(1, abs(np.nan_to_num(left.exact[i], neginf=0)))
        measure = f"{{left}}[{i}] - {sign} * {{right}}[{i}]"
        claim = claim_of({"left": left, "right": right}, measure, shift[i] - reach, shift[i] + reach)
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
        Exact.of(law_of(s, scenario.params), precision.dtype) for s in (relation.left, relation.right)
    )
    x = _bulk_points(source)
    y = precision.snapped(evaluate(relation.point, x=x, **scenario.constants))
    usable = np.isfinite(y) if image.univariate else image.reference.spec().contains(y, precision.eps)
    x, y = x[usable], y[usable]
    if len(x) and subject.offered(*SOURCES["logpdf"]):
        jacobian = np.broadcast_to(evaluate(relation.log_jacobian, x=x, **scenario.constants), len(x))
        yield from _judge_identity(scenario, "logpdf", x, y, sign=1, shift=jacobian)
    has_cdf = image.univariate and not (relation.decreasing and image.family.discrete)
    if len(x) and has_cdf and subject.offered(*SOURCES["cdf"]):
        if relation.decreasing:  # Then one cdf is 1 minus the other.
            yield from _judge_identity(scenario, "cdf", x, y, sign=-1, shift=np.ones(len(x)))
        else:
            yield from _judge_identity(scenario, "cdf", x, y, sign=1, shift=np.zeros(len(x)))


def _limit_plot(scenario: Scenario[Limit], label: str, steps: list[tuple[int, float, float]]) -> Plot:
    """Plot the observed distance and the proven bound at each step n."""
    relation = scenario.variant
    ns, distances, bounds = zip(*steps, strict=True)
    observed = plots.series("observed", "points", ns, distances)
    proven = plots.series(relation.theorem, "bound", ns, bounds)
    title = relation.statement
    if scenario.params:
        title += f" With {assignments(scenario.params)}."
    return Plot(title, "n", label, [observed, proven], log_x=True, log_y=True)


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
        laws = {"near": law_of(relation.approximant, params), "far": law_of(relation.limit, params)}
        x = _bulk_points(Exact.of(laws["near"], subject.precision.dtype))
        if not len(x):
            continue
        if quantity == "logpdf":  # Total variation is a sum over every count.
            x = np.arange(x[0], x[-1] + 2)
        try:
            terms = {name: term(scenario, law, quantity, x) for name, law in laws.items()}
        except (Invalid, NoVerdict):
            continue
        distance = evaluate(measure.format(near="near", far="far"), **{k: t.got for k, t in terms.items()})
        bound = relation.bound(**params)
        steps.append((n, distance, bound))
        yield from judged_terms(terms.values())
        most = bound + 2 * subject.precision.error_tolerance  # Some bounds are tight, so rounding needs room.
        wrong = next((side for side in terms.values() if side.off.any()), None)
        if wrong and not distance <= most:
            message = (
                f"which is step {n}, they are {short(distance, 3)} apart; the bound is {short(bound, 3)}."
            )
            details = Details(message, claim_of(terms, measure, 0, most), got=distance, expected=bound)
            yield wrong.fault(relation.statement, details)
    if steps:
        plot = _limit_plot(scenario, label, steps)
        yield Shown(lambda: plot)


@check("relations.inversion", needs="ppf", when=univariate_in_catalog, cases=4)
def quantiles_of_uniforms_follow_the_law(case: Case) -> Iterator[Evidence]:
    """The quantiles of evenly spread uniforms follow the family."""
    q = case.precision.snapped((np.arange(UNIFORMS) + 0.4) / UNIFORMS)
    yield from judge_by_law(case, "ppf", case.exact, [Points(q, "ordinary", depth=np.zeros(UNIFORMS))])
