"""Totals, moments and entropy against integrals of the law that the implementation states."""

import functools
import math
from collections.abc import Iterator

import numpy as np

from distcheck.calling.instance import Reading
from distcheck.compare.blame import culprit
from distcheck.compare.case import Case
from distcheck.compare.statistics import name_of, nonexistent
from distcheck.evidence.numbers import VACUOUS
from distcheck.evidence.precision import Array
from distcheck.expected.expectations import Expectation, expectations
from distcheck.expected.integrals import DensityRule, Integrator, cubature
from distcheck.expected.stated import LOST_MASS, NOT_NORMALIZED
from distcheck.model.ledger import Details, Evidence, Judged, NoVerdict, Unjudged
from distcheck.model.methods import DENSITIES, METHODS
from distcheck.model.words import apart, entry, exactly
from distcheck.results import Kind, Region

UNSETTLED = "the integral did not converge"
UNFOUND = "Only a peak that a dense search missed could hold the rest: a cdf or a sampler would show it."


def _cubature(case: Case) -> DensityRule:
    method = case.subject.offered(*DENSITIES)[0]
    case.require(method)
    return cubature(case, method, case.exact)


def _undeclared_atom(draws: Array) -> float | None:
    values, counts = np.unique(draws, return_counts=True)
    return float(values[np.argmax(counts)]) if counts.max(initial=0) > max(len(draws) / 100, 3) else None


def compare_total(case: Case) -> Iterator[Evidence]:
    """The density against a total of 1."""
    density = None if case.event else case.stated.density
    if density and case.stated.is_slow:
        raise NoVerdict("time", "an integral of the density would take more than its share of the time")
    if case.event:
        rule = _cubature(case)
        total = rule.integral("1")
    elif density and not np.isnan(density.mesh.log_density).all():
        rule, total = DensityRule.over(case, density.method, density.mesh, case.reference), density.total
    else:
        raise NoVerdict("failed", "the density gave no values")
    gap, tolerance = abs(total.value - 1), case.precision.wrong + total.uncertainty
    if not gap > tolerance:
        if not tolerance < VACUOUS / 2 or math.isnan(gap):
            raise NoVerdict("inconclusive", UNSETTLED)
        yield Judged(rule.method, rules_out=f"a total that is off by more than {2 * tolerance:.1g}")
        return
    doubt = ""
    region: Region = "ordinary"
    if density and not case.reference:
        if not density.is_complete:
            raise NoVerdict(
                "inconclusive", "the total was off, but the density has more peaks or gaps than were followed"
            )
        own = density.own
        if total.value < 1 and not (own.tail or own.quantile or len(own.pilot)):
            doubt = f" {UNFOUND}"
        elif total.value > 1 and abs(density.total_above_noise - 1) < case.precision.wrong:
            doubt, region = " The excess lies far out, where the density stops falling.", "tail"
        elif not case.discrete and (atom := _undeclared_atom(own.without_atoms(own.pilot))) is not None:
            doubt = (
                f" Many draws are exactly {exactly(atom)}: if the law has an atom, declare it with atoms=."
            )

    def details() -> Details:
        what, seen = "mass" if case.discrete else "density", apart(total.value, 1)[0]
        message = f"The {what} totals {seen} {case.where}, but it must total 1.{doubt}"
        return Details(message, rule.claim("1", total.value, 1), got=total.value, expected=1.0)

    yield Judged(rule.method)
    yield case.fault(culprit(case, [rule.method], rule.nodes()), "inconsistent", details, gap, region)


def integrators(case: Case) -> Iterator[Integrator]:
    if not case.event:
        yield from case.stated.integrators()
        return
    rule = _cubature(case)
    total, wrong = rule.integral("1"), case.precision.wrong
    if not abs(total.value - 1) < wrong / 10 + total.uncertainty < 100 * wrong:
        raise NoVerdict("inconclusive", NOT_NORMALIZED)
    yield rule


def _details(case: Case, rule: Integrator, reading: Reading, expectation: Expectation) -> Details:
    index, value, power = expectation.index, expectation.integral.value, expectation.power
    got, right = float(reading.got[index]), abs(value) ** (1 / power) if power > 1 else value
    if math.isfinite(got):
        stated = f"stated{entry((0,) if expectation.order else index)}"
        stated = stated if power == 1 else f"{stated} * np.abs({stated})"
        claim = rule.claim(
            expectation.integrand, value, got * abs(got) ** (power - 1), (reading.call, stated)
        )
    else:
        claim = case.claim(reading, index, right - expectation.scale, right + expectation.scale)
    source = "the density" if rule.method in DENSITIES else rule.method
    seen, other = apart(got, float(f"{right:.12g}"))
    message = f"{name_of(reading, index)} is {seen} {case.where}, but {source} gives {other}."
    return Details(message, claim, reading.call, got=got, expected=right)


def _dies_away(case: Case, rule: Integrator, expectation: Expectation) -> bool:
    """Whether the tails show that the moment exists. A heavy tail may have too little mass to add up."""
    order = expectation.order or METHODS[expectation.method].order
    if not order or math.isfinite(case.support.high - case.support.low):
        return True
    density = case.stated.density
    if density and rule.method == density.method:
        return density.mesh.dies_away(order, case.stated.bulk)
    return not density  # which could not be integrated, and a cdf has fewer digits in a tail


def _compare(case: Case, rule: Integrator, expectation: Expectation) -> Iterator[Evidence]:
    method, integral, scale = expectation.method, expectation.integral, expectation.scale
    exists = integral.uncertainty < VACUOUS * scale and abs(integral.value) < case.precision.largest
    reading = case.statistic(method, not exists or bool(case.reference), expectation.order)
    if expectation.diverges and not case.reference:
        # Libraries differ on inf and NaN, but a mean that diverges on one side only has that sign.
        opposite = method == "mean" and float(reading.got) == -integral.value
        yield from nonexistent(case, reading, integral.value if opposite else None, (rule.method,))
        return
    if not reading.answered.all() and (exists or not reading.refused):
        return
    got = float(reading.got[expectation.index])
    gap = abs(got * abs(got) ** (expectation.power - 1) - integral.value)
    density = case.stated.sound_density if not case.event and rule.method in DENSITIES else None
    off_total = abs(density.total.value - 1) if density else 0
    tolerance = (
        integral.uncertainty
        + (expectation.power * case.subject.precision_of(method).wrong + 10 * off_total) * scale
    )
    # An integral that barely converges cannot tell a large moment from an infinite one.
    if not math.isfinite(got) and not (exists and (case.reference or _dies_away(case, rule, expectation))):
        raise NoVerdict("unopposed", "it gives no finite value, and the integral does not converge either")
    if not math.isfinite(tolerance) or not (exists or gap > tolerance):
        raise NoVerdict("inconclusive", UNSETTLED)
    if gap <= tolerance:
        yield Judged(method, basis=(rule.method,))
        return
    if density and density.shortfall and not case.reference:
        raise NoVerdict("inconclusive", LOST_MASS)
    blamed = culprit(
        case, [rule.method, method] if not case.reference else [method, rule.method], rule.nodes()
    )
    kind: Kind = "nan" if math.isnan(got) else "inconsistent"
    if gap <= tolerance + expectation.cancellation:
        kind = "imprecise"
    yield Judged(method, basis=(rule.method,))
    # Where the textbook's formula keeps no digit, it may as well give NaN.
    region: Region = "tail" if expectation.cancellation > scale else "ordinary"
    details = functools.partial(_details, case, rule, reading, expectation)
    yield case.fault(blamed, kind, details, gap / scale, region)


def compare_moments(case: Case, methods: list[str]) -> Iterator[Evidence]:
    """Each method against the most accurate integral that can tell."""
    doubts = {method: Unjudged(method, "inconclusive", UNSETTLED) for method in methods}
    try:
        for rule in integrators(case):
            for expectation in [each for each in expectations(case, rule) if each.method in doubts]:
                try:
                    evidence = list(_compare(case, rule, expectation))
                except NoVerdict as why:
                    if expectation.method in doubts:
                        doubts[expectation.method] = why.of(expectation.method)
                    continue
                doubts.pop(expectation.method, None)
                yield from evidence
            if not doubts:
                break
    except NoVerdict as why:
        doubts = {method: why.of(method) for method in doubts}
    yield from doubts.values()
