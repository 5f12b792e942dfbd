"""Checks the value of the Kullback-Leibler divergence KL(first, second), for the pairs that pairs.py chooses.

The expected value comes from the best source at hand: a formula of the catalog, an integral of the two exact
densities, or an integral of the implementation's own. Failing those, KL must at least not be negative.
"""

import functools
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from distcheck.catalog.reference import Reference
from distcheck.checks.divergence.batches import divergences
from distcheck.checks.divergence.pairs import call_between, has_formula, neighbours, partners, with_partner
from distcheck.checks.registry import COSTLY, Variant, check, univariate
from distcheck.laws.by_integrals import UNSETTLED
from distcheck.laws.divergence import AtLeast, expected_log_ratio, mesh_of
from distcheck.laws.law import Bounds
from distcheck.laws.quadrature import UNKNOWN, Estimate
from distcheck.model.ledger import Evidence, Judged, NoVerdict, Unjudged
from distcheck.model.numbers import VACUOUS
from distcheck.model.precision import Array
from distcheck.model.words import assignments
from distcheck.table.instance import Reading
from distcheck.table.subject import Subject
from distcheck.verdicts.case import Case, Scenario
from distcheck.verdicts.mismatch import Mismatch, Wording
from distcheck.verdicts.values import compare

NO_INTEGRAL = "no integral is to be had for it"


def _is_settled(right: Estimate) -> bool:
    """Whether an integral is certain enough that agreeing with it is evidence."""
    return right.uncertainty < VACUOUS * (max(1, abs(right.value)) if math.isfinite(right.value) else 1)


def _exact_bounds(first: Case, second: Case, by_formula: bool) -> Bounds:
    """Bounds from the catalog's formula, or else from an integral of the two exact densities."""
    p, q = first.exact, second.exact

    def divergence(one: Reference, other: Reference) -> Estimate:
        if by_formula:
            return Estimate(one.kl(other), 0.0)
        return Estimate(0.0, 0.0) if one is other else expected_log_ratio(one, other, p, q)

    right = divergence(p.reference, q.reference)
    if not by_formula and (math.isnan(right.value) or not _is_settled(right)):
        raise NoVerdict("inconclusive", UNSETTLED)

    def moved(one: Reference, other: Reference) -> float:
        """The divergence once the parameters have moved by a few ulps.

        If that parts two ends of the supports that coincided, it becomes infinite. Such ends are meant to
        coincide, so that move excuses nothing.
        """
        value = divergence(one, other).value
        return right.value if value == math.inf and not by_formula else value

    def with_rounding(_: int, got: float) -> tuple[float, float]:
        """Wider bounds for a value that seems off, which allow for the rounding of the parameters."""
        if math.isinf(right.value):
            return right.value, right.value
        if isinstance(right, AtLeast) and not got < right.value:
            raise NoVerdict("inconclusive", UNSETTLED)
        by_first = p.swing(lambda one: moved(one, q.reference))
        by_second = q.swing(lambda other: moved(p.reference, other))
        slack = float(by_first + by_second) + right.uncertainty
        high = math.inf if isinstance(right, AtLeast) else right.value + slack
        return right.value - slack, high

    value = np.array([right.value])
    source = "the exact value is at least" if isinstance(right, AtLeast) else "the exact value is"
    return Bounds(value, value, floor=1.0, source=source, second_look=with_rounding)


def _stated_integral(first: Case, second: Case) -> Estimate:
    """The mean of log p - log q under the first law, where at least one law is known only by its own methods.

    It is UNKNOWN if q underflows on more than a negligible share of the mass of p.
    """
    law, other, precision = first.law, second.law, first.precision
    if law.support.low < other.support.low or law.support.high > other.support.high:
        # KL is infinite if the first law clearly has mass outside the support of the second.
        below = other.support.low - 1 if first.discrete else other.support.low
        ends = np.array([below, other.support.high])
        within = np.diff(law.cdf(ends))[0]
        return Estimate(math.inf, 0.0) if within < 1 - precision.gross_error else UNKNOWN
    least = -math.inf if second.reference else math.log(precision.tiny)

    @functools.lru_cache(maxsize=1)
    def logs_at(key: bytes) -> Array:
        return other.log_density(np.frombuffer(key))

    def log_q(t: Array) -> Array:
        """Where a density underflows, its log is only known to be very low."""
        logs = logs_at(t.tobytes()).reshape(t.shape)
        return np.where(logs == -np.inf, least, logs)

    if first.reference:
        mesh = mesh_of(first.exact.reference, first.exact, [], precision)
        if not mesh or not mesh.inside(1.0 * (log_q(mesh.x) == least)).value < precision.eps:
            return UNKNOWN
        return mesh.integral(mesh.log_density - log_q(mesh.x))
    rule = next(first.stated.integrators())
    # In the source of an integrand, t is the variable and f the log density of the first law.
    lost = rule.integrate("1.0 * (log_q(t) == least) + 0 * f", log_q=log_q, least=least).value
    return rule.integrate("f - log_q(t)", log_q=log_q) if lost < precision.eps else UNKNOWN


def _stated_bounds(first: Case, second: Case) -> Bounds:
    """Bounds from the implementation's own densities. From a law to itself, KL is 0 with no integral."""
    right = Estimate(0.0, 0.0) if first is second else _stated_integral(first, second)
    if not _is_settled(right):
        raise NoVerdict("inconclusive", UNSETTLED)
    slack = right.uncertainty
    if first.reference:  # An integral of a stated density cannot tell lost digits, but only a wrong value.
        slack = slack + first.precision.error_tolerance
    value = np.array([right.value])
    stated_by = () if first.reference else ("kl",)
    return Bounds(
        value - slack, value + slack, floor=1.0, source="its other methods give", stated_by=stated_by
    )


def _judge_pair(first: Case, second: Case) -> Iterator[Evidence]:
    """Compare the implementation's KL(first, second) with the best bounds that can be had."""
    second.require("kl")
    by_formula = has_formula(first.subject) and first.subject.family is second.subject.family
    is_exact = by_formula or (first.reference and second.reference and not first.event)
    call = call_between(first, second)
    reading = Reading.of(call, first.answer(call))
    if is_exact:
        bounds = _exact_bounds(first, second, by_formula)
    elif first is second or (not first.event and (first.reference or first.stated.determines_the_law)):
        bounds = _stated_bounds(first, second)
    else:
        bounds = Bounds(
            np.array([-first.precision.error_tolerance]),
            np.array([math.inf]),
            hard_limit="KL is never negative",
        )
    between = f"from ({assignments(first.params)}) to {call.against} ({assignments(second.params)})"
    wording = Wording(" ".join(between.split()), name=lambda _: "KL")
    overflows = first.precision.largest < bounds.low[0] < math.inf
    # That KL is not negative, or is 0 from a law to itself, shows too little to count as a pass.
    agreement_counts = by_formula or (first is not second and not bounds.hard_limit)
    for found in compare(first, reading, bounds, wording=wording):
        if isinstance(found, Mismatch):
            yield replace(found, region=second.within("tail" if overflows else "ordinary")).fault()
        elif not isinstance(found, Judged) or agreement_counts:
            yield found
        elif first.event or bounds.hard_limit:
            yield Unjudged("kl", "unopposed", NO_INTEGRAL)


def _judge_pairs(pairs: Iterable[tuple[Case, Case]]) -> Iterator[Evidence]:
    """Judge each pair in turn, so that one which cannot be judged does not mask the others."""
    for first, second in pairs:
        try:
            yield from _judge_pair(first, second)
        except NoVerdict as why:
            if why.reason == "absent" and not first.subject.implementation.declared:
                # A library may offer it only for some pairs, such as those that share a transform.
                yield Unjudged("kl", "unopposed", "the library does not offer it between those two")
            else:
                yield why.of("kl")


def _has_formula(subject: Subject) -> bool:
    return "kl" in subject.methods and has_formula(subject)


def _has_no_formula(subject: Subject) -> bool:
    return "kl" in subject.methods and not has_formula(subject)


@check(
    "divergence",
    needs="kl",
    when=_has_formula,
    cases=40,
    extremes=40,
    decisive=True,
    screens=1,
)
def divergence_is_exact(case: Case) -> Iterator[Evidence]:
    """KL is exact: never negative, 0 on itself, and infinite only where the supports differ."""
    yield from _judge_pairs(neighbours(case))


@check("divergence.integral", needs="kl", when=_has_no_formula, cases=10, decisive=True, screens=COSTLY)
def divergence_is_an_expectation(case: Case) -> Iterator[Evidence]:
    """KL is the mean, under the first law, of the difference of the two log densities."""
    yield from _judge_pairs(neighbours(case))


def _variants(subject: Subject) -> list[Variant]:
    """One variant of the check for each other class to which the library offers a divergence."""
    variants = []
    for partner in partners(subject):
        name = partner.implementation.name
        law = f"{{law}} The second is a {name}."
        variants.append(Variant(name.rpartition(".")[2], law, subject.space.domains, partner))
    return variants


@check("divergence.between", when=univariate, cases=10, thorough=1, variants=_variants)
def divergence_between_classes_is_exact(scenario: Scenario[Subject]) -> Iterator[Evidence]:
    """KL to a law of another class is the mean of the log ratio of their densities, in a batch too."""
    case = Case.of(scenario.trial, scenario.trial.subject, scenario.params)
    pairs = list(with_partner(case, scenario.variant))
    yield from _judge_pairs(pairs)
    if pairs and case.trial.thorough and all(each.subject.implementation.batched for each in pairs[0]):
        yield from divergences(*pairs[0])
