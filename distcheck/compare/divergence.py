"""Kullback-Leibler divergences against a formula of the catalog, or against an integral."""

import contextlib
import functools
import math
from collections.abc import Iterator

import numpy as np

from distcheck.calling.instance import Reading
from distcheck.calling.subject import Subject
from distcheck.catalog import Family
from distcheck.catalog.reference import Reference
from distcheck.compare.case import Case
from distcheck.compare.deviations import deviations
from distcheck.compare.integrals import UNSETTLED
from distcheck.compare.values import NO_REFERENCE
from distcheck.evidence.numbers import VACUOUS
from distcheck.evidence.precision import Array
from distcheck.evidence.quadrature import Estimate
from distcheck.expected.divergence import UNKNOWN, AtLeast, expected_log_ratio, mesh_of
from distcheck.model.calls import Call, Claim
from distcheck.model.ledger import Accuracy, Details, Evidence, Fault, Invalid, Judged, NoVerdict, Unjudged
from distcheck.model.words import apart, assignments
from distcheck.results import Kind

NO_INTEGRAL = "no integral is to be had for it"


def has_formula(subject: Subject) -> bool:
    return subject.family is not None and subject.family.kl is not Family.kl


def pairs(case: Case) -> Iterator[tuple[Case, Case]]:
    """The case with itself, and both ways with a near neighbour and with the example; briefly, one way.

    Counts stay, since few libraries compare across them.
    """
    space, point = case.subject.space, case.subject.space.start()
    if len(space.dimensions) > 1:
        point["dim"] = max(len(value) for value in case.params.values() if isinstance(value, list))
    counts = {name: value for name, value in case.params.items() if space.is_whole(name)}
    near = {name: value if np.ndim(value) else value * 0.999 for name, value in case.params.items()}
    if not case.brief:
        yield case, case
    for params in (near, space.exact(point)):
        with contextlib.suppress(Invalid, NoVerdict):
            other = Case.of(case.trial, case.subject, params | counts)
            other.require("kl")
            if other.inputs != case.inputs:
                yield case, other
                if not case.brief:
                    yield other, case


def planned(case: Case) -> Iterator[Call]:
    for _, other in pairs(case):
        yield from case.planned("kl", other=other.inputs)


def call_between(first: Case, second: Case) -> Call:
    against = "" if second.subject is first.subject else second.subject.implementation.name
    return first.call("kl", other=second.inputs, against=against)


def _details(first: Case, second: Case, got: float, right: Estimate, low: float, high: float) -> Details:
    (seen, other), call = apart(got, right.value), call_between(first, second)
    between = f"from ({assignments(first.params)}) to {call.against} ({assignments(second.params)})"
    truth = "the exact value is" if first.reference and second.reference else "its other methods give"
    truth += " at least" if isinstance(right, AtLeast) else ""
    message = f"KL {' '.join(between.split())} is {seen}, but {truth} {other}."
    return Details(message, Claim({"got": call}, "got", low, high), got=got, expected=right.value)


def _is_settled(right: Estimate) -> bool:
    return right.uncertainty < VACUOUS * (max(1, abs(right.value)) if math.isfinite(right.value) else 1)


def _against_reference(first: Case, second: Case, by_formula: bool) -> Iterator[Evidence]:
    p, q = first.exact, second.exact

    def divergence(one: Reference, other: Reference) -> Estimate:
        if by_formula:
            return Estimate(one.kl(other), 0.0)
        return Estimate(0.0, 0.0) if one is other else expected_log_ratio(one, other, p, q)

    right = divergence(p.reference, q.reference)
    if by_formula and math.isnan(right.value):
        yield Unjudged("kl", "inconclusive", NO_REFERENCE, 1)
        return
    got = first.answer(call_between(first, second)).reshape(1)
    if math.isnan(right.value) or not _is_settled(right):
        raise NoVerdict("inconclusive", UNSETTLED)

    def moved(one: Reference, other: Reference) -> float:
        """Ends of the supports that coincide are meant to, so a move that parts them excuses nothing."""
        value = divergence(one, other).value
        return right.value if value == math.inf and not by_formula else value

    def excuse(_: int) -> float:
        if math.isinf(right.value):
            return 0.0
        swing = p.swing(lambda one: moved(one, q.reference)) + q.swing(
            lambda other: moved(p.reference, other)
        )
        return float(swing) + right.uncertainty

    found = deviations(first.subject.precision_of("kl"), got, np.array([right.value]), excuse, floor=1.0)
    if found.worst and isinstance(right, AtLeast) and not got[0] < right.value:
        raise NoVerdict("inconclusive", UNSETTLED)
    # Of a law from itself the divergence is 0, which shows little of a method that has no other verdict.
    judged = found.judged if by_formula or first is not second else 0
    yield Judged("kl", judged, accuracy=Accuracy(found.errors, np.zeros(1)))
    region = second.within("tail" if first.precision.largest < right.value < math.inf else "ordinary")
    for each in found.worst:
        high = math.inf if isinstance(right, AtLeast) else each.high
        details = functools.partial(_details, first, second, got[0], right, each.low, high)
        yield first.fault("kl", each.kind, details, each.error, region)


def _stated_integral(first: Case, second: Case) -> Estimate:
    """At least one of the two laws is known only by its own methods."""
    law, other, precision = first.expected, second.expected, first.precision
    if law.support.low < other.support.low or law.support.high > other.support.high:
        ends = np.array([other.support.low - first.discrete, other.support.high])
        within = np.diff(law.cdf(ends))[0]
        return Estimate(math.inf, 0.0) if within < 1 - precision.gross else UNKNOWN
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
    lost = rule.integral("1.0 * (log_q(t) == least) + 0 * f", log_q=log_q, least=least).value
    return rule.integral("f - log_q(t)", log_q=log_q) if lost < precision.eps else UNKNOWN


def _against_own_methods(first: Case, second: Case) -> Iterator[Evidence]:
    """Of a law from itself the divergence is 0, which needs no integral and shows little."""
    call, itself = call_between(first, second), first is second
    got, right = float(first.answer(call)), Estimate(0.0, 0.0)
    if not itself:
        if first.event or not (first.reference or first.stated.fixes_the_law):
            reading = Reading(call, np.array(got), np.array(True))
            yield from (
                e
                for e in first.expect(reading, -first.precision.wrong, math.inf, "KL is never negative")
                if isinstance(e, Fault)
            )
            raise NoVerdict("unopposed", NO_INTEGRAL)
        right = _stated_integral(first, second)
    if not _is_settled(right):
        raise NoVerdict("inconclusive", UNSETTLED)
    yield Unjudged("kl", "unopposed", NO_INTEGRAL) if first.event else Judged("kl", int(not itself))
    scale = max(1, abs(right.value)) if math.isfinite(right.value) else 1
    reach = right.uncertainty + first.subject.precision_of("kl").wrong * scale
    low, high = right.value - reach, right.value + reach
    if not low <= got <= high:
        details = functools.partial(_details, first, second, got, right, low, high)
        kind: Kind = "nan" if math.isnan(got) else "wrong" if first.reference else "inconsistent"
        yield first.fault("kl", kind, details, abs(got - right.value) / scale, second.region)


def compare(first: Case, second: Case) -> Iterator[Evidence]:
    """One pair that cannot be judged does not mask the others."""
    by_formula = has_formula(first.subject) and first.subject.family is second.subject.family
    try:
        second.require("kl")
        if by_formula or (first.reference and second.reference and not first.event):
            yield from _against_reference(first, second, by_formula)
        else:
            yield from _against_own_methods(first, second)
    except NoVerdict as why:
        if why.reason == "absent" and not first.subject.implementation.declared:
            # A library may offer it only for some pairs, such as those that share a transform.
            yield Unjudged("kl", "unopposed", "the library does not offer it between those two")
        else:
            yield why.of("kl")
