"""Kullback-Leibler divergences against a formula of the catalog, or against an integral."""

import contextlib
import functools
import math
from collections.abc import Iterator

import numpy as np

from distcheck.calling.instance import Reading
from distcheck.compare.case import Case
from distcheck.compare.deviations import deviations
from distcheck.compare.integrals import UNSETTLED
from distcheck.compare.values import NO_REFERENCE
from distcheck.evidence.numbers import VACUOUS
from distcheck.evidence.precision import Array
from distcheck.evidence.quadrature import Estimate, integrated, summed
from distcheck.model.calls import Call, Claim
from distcheck.model.ledger import Accuracy, Details, Evidence, Fault, Invalid, Judged, NoVerdict, Unjudged
from distcheck.model.words import apart, assignments
from distcheck.results import Kind
from distcheck.search.grid import FOR_VALUES

MOST_TERMS = 1024


def pairs(case: Case) -> Iterator[tuple[Case, Case]]:
    """The case with itself, and both ways with a near neighbour and with the example; briefly, one way.

    Counts stay, since few libraries compare across them.
    """
    space, point = case.subject.space, case.subject.space.start()
    if space.dimensions:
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


def _details(first: Case, second: Case, got: float, right: float, low: float, high: float) -> Details:
    seen, other = apart(got, right)
    between = f"from ({assignments(first.params)}) to ({assignments(second.params)})"
    truth = "the exact value is" if first.reference else "its other methods give"
    claim = Claim({"got": first.call("kl", other=second.inputs)}, "got", low, high)
    return Details(f"KL {between} is {seen}, but {truth} {other}.", claim, got=got, expected=right)


def compare_exact(first: Case, second: Case) -> Iterator[Evidence]:
    exact = first.exact.reference.kl(second.exact.reference)
    if math.isnan(exact):
        yield Unjudged("kl", "inconclusive", NO_REFERENCE, 1)
        return
    got = first.answer(first.call("kl", other=second.inputs)).reshape(1)

    def excuse(_: int) -> float:
        by_first = first.exact.swing(lambda reference: reference.kl(second.exact.reference))
        return 0.0 if math.isinf(exact) else float(by_first + second.exact.swing(first.exact.reference.kl))

    found = deviations(first.subject.precision_of("kl"), got, np.array([exact]), excuse, floor=1.0)
    yield Judged("kl", found.judged, accuracy=Accuracy(found.errors, np.zeros(1)))
    for each in found.worst:
        details = functools.partial(_details, first, second, got[0], exact, each.low, each.high)
        yield first.fault("kl", each.kind, details, each.error, second.region)


def _integral(first: Case, second: Case) -> Estimate:
    law, other, precision = first.expected, second.expected, first.precision
    if law.support.low < other.support.low or law.support.high > other.support.high:
        ends = np.array([other.support.low - first.discrete, other.support.high])
        within = np.diff(law.cdf(ends))[0]
        return Estimate(math.inf, 0.0) if within < 1 - precision.gross else Estimate(0.0, math.inf)
    least = -math.inf if second.reference else math.log(precision.tiny)

    @functools.lru_cache(maxsize=1)
    def logs_at(key: bytes) -> Array:
        return other.log_density(np.frombuffer(key))

    def log_q(t: Array) -> Array:
        """Where a density underflows, its log is only known to be very low."""
        logs = logs_at(t.tobytes()).reshape(t.shape)
        return np.where(logs == -np.inf, least, logs)

    if not first.reference:
        rule = next(first.stated.integrators())
        lost = rule.integral("1.0 * (log_q(t) == least) + 0 * f", log_q=log_q, least=least).value
        return rule.integral("f - log_q(t)", log_q=log_q) if lost < precision.eps else Estimate(0.0, math.inf)
    bulk, support = law.bulk, law.support
    if first.discrete:
        start = max(support.low, math.floor(bulk.centre) - MOST_TERMS // 2)
        mesh = summed(law.log_density, start, min(support.high, start + MOST_TERMS), support)
    else:
        mesh = integrated(law.log_density, first.exact.grid(FOR_VALUES), bulk)
    if not abs(mesh.inside().value - 1) < precision.imprecise:
        return Estimate(0.0, math.inf)
    return mesh.integral(mesh.log_density - log_q(mesh.x))


def compare_integral(first: Case, second: Case) -> Iterator[Evidence]:
    """Of a law from itself the divergence is 0, which needs no integral and shows little."""
    got, itself = float(first.answer(first.call("kl", other=second.inputs))), first is second
    right = Estimate(0.0, 0.0)
    if not itself:
        if first.event or not (first.reference or first.stated.fixes_the_law):
            reading = Reading(first.call("kl", other=second.inputs), np.array(got), np.array(True))
            yield from (
                e
                for e in first.expect(reading, -first.precision.wrong, math.inf, "KL is never negative")
                if isinstance(e, Fault)
            )
            raise NoVerdict("unopposed", "no integral is to be had for it")
        right = _integral(first, second)
    scale = max(1, abs(right.value)) if math.isfinite(right.value) else 1
    if not right.uncertainty < VACUOUS * scale:
        raise NoVerdict("inconclusive", UNSETTLED)
    yield Judged("kl", int(not itself))
    reach = right.uncertainty + first.subject.precision_of("kl").wrong * scale
    low, high = right.value - reach, right.value + reach
    if not low <= got <= high:
        details = functools.partial(_details, first, second, got, right.value, low, high)
        kind: Kind = "nan" if math.isnan(got) else "wrong" if first.reference else "inconsistent"
        yield first.fault("kl", kind, details, abs(got - right.value) / scale, second.region)
