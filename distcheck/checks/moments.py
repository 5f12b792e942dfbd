"""Moment formulas agree with the density and with the draws."""

import functools
import math
from collections.abc import Callable, Iterator
from dataclasses import replace

from distcheck.cases import integrals, statistics
from distcheck.cases.blame import culprit, is_off
from distcheck.cases.case import Case, Reading
from distcheck.cases.draws import Confirmed, Sampler, Statistic
from distcheck.cases.fault import REPRODUCER_LEVEL, Details, Fault, LeftOut, Signature
from distcheck.cases.integrals import Expectation, Rule
from distcheck.cases.moments import Moment, is_grounded, testable
from distcheck.cases.survey import NOT_NORMALIZED
from distcheck.checks.registry import DENSITY, check
from distcheck.evidence.bounds import SUSPICIOUS, needed
from distcheck.model.words import apart, entry, short
from distcheck.results import Kind, Table


def _formulas(case: Case) -> Callable[[str], Reading]:
    """A moment may not exist, so a refusal is left to the accuracy check."""
    return functools.cache(lambda method: case.statistic(method, refusable=True))


def _integral_details(rule: Rule, reading: Reading, expectation: Expectation) -> Details:
    case, index, value = rule.case, expectation.index, expectation.integral.value
    got = float(reading.got[index])
    seen, right = apart(got, value)
    if math.isfinite(got):
        claim = rule.claim(expectation.integrand, value, got, (reading.call, f"stated{entry(index)}"))
    else:
        claim = case.claim(reading, index, value - expectation.scale, value + expectation.scale)
    message = f"{expectation.method}{entry(index)} is {seen} {case.where}, but the density gives {right}."
    return Details(message, claim, reading.call, got=got, expected=value)


@check(
    "moments.density",
    needs=[DENSITY, "mean variance covariance entropy skewness kurtosis"],
    cases=24,
    overlaps=True,
)
def formulas_follow_from_the_density(case: Case) -> Iterator[Fault]:
    """Mean, variance, covariance, skewness, kurtosis and entropy are the sums or integrals of the density."""
    rule, wrong, formula = integrals.rule(case), case.precision.wrong, _formulas(case)
    total = rule.integral("1")
    if not abs(total.value - 1) < wrong / 10 + total.uncertainty < 100 * wrong:
        raise LeftOut(NOT_NORMALIZED)
    if not case.has_reference and 1 - total.value > 1e3 * case.precision.eps:
        span = (case.support.high - case.support.low) / case.survey.bulk.width
        if (1 - total.value) * span**4 > wrong:
            raise LeftOut("a little mass was not found, and it could lie far out")
    for expectation in integrals.expectations(rule):
        method, integral, scale = expectation.method, expectation.integral, expectation.scale
        if method not in case.subject.methods or not formula(method).answered.all():
            continue
        if not math.isfinite(integral.value):
            if integral.uncertainty < math.inf and not case.has_reference:
                yield from statistics.nonexistent(case, formula(method), integral.value)
            continue
        got = float(formula(method).got[expectation.index])
        if not math.isfinite(got) and not integral.uncertainty < scale / 1000:
            continue  # an integral that barely converges cannot tell a large moment from an infinite one
        tolerance = integral.uncertainty + (wrong + 10 * abs(total.value - 1)) * scale
        case.trial.points += tolerance < 100 * wrong * scale
        if not abs(got - integral.value) <= tolerance and not math.isnan(tolerance):
            blamed = culprit(case, [method, rule.method], rule.spread()) if case.has_reference else method
            details = functools.partial(_integral_details, rule, formula(method), expectation)
            kind: Kind = "nan" if math.isnan(got) else "inconsistent"
            yield case.fault(blamed, kind, details, abs(got - integral.value) / scale)


def _draws_details(case: Case, moment: Moment, confirmed: Confirmed, reading: Reading | None) -> Details:
    test = confirmed.test
    expected = float(reading.got[moment.index]) if reading else moment.value
    seen, right = apart(test.observed, expected)
    centre = f"stated{entry(moment.index)} - {expected - test.mean!r}" if reading else repr(test.mean)
    statistic = confirmed.statistic.then(z=f"(y - ({centre})) * {test.step / test.sd!r}")
    measure = f"np.sum(np.log1p(z * z / 2 {'+' if test.upward > test.downward else '-'} z))"  # Catoni's sum
    claim = statistic.claim(
        confirmed.call, measure, -math.inf, test.total * test.drift + needed(REPRODUCER_LEVEL)
    )
    if reading:
        claim = replace(claim, calls={**claim.calls, "stated": reading.call})
    truth = (
        "its formula gives"
        if reading
        else "the exact value is"
        if case.has_reference
        else "the density gives"
    )
    found = f"at least {seen}" if moment.at_most else seen
    message = f"The {moment.name} of {test.total:,} draws {case.where} is {found}, but {truth} {right}."
    return Details(message, claim, got=test.observed, expected=expected)


@check("moments.draws", needs="sample", cases=8, thorough=1, draws=True)
def draws_have_the_right_moments(case: Case) -> Iterator[Fault]:
    """The mean, variance and covariance of the draws match the exact values and the formulas."""
    sampler, moments, formula = Sampler(case), list(testable(case)), _formulas(case)
    if not moments:
        raise LeftOut("no finite, positive variance is known there")
    count = sampler.screen
    screens = [(moment, moment.test(count), Statistic({"y": moment.source})) for moment in moments]
    for x in sampler.chunks(count):
        for _, test, statistic in screens:
            test.add(statistic.evaluator()(x))
    rows, suspects = [], []
    for moment, test, statistic in screens:
        case.trial.points += moment.slack < moment.sd / 10
        reading = formula(moment.method) if moment.method in case.subject.methods else None
        stated = float(reading.got[moment.index]) if reading else math.nan
        values = (test.observed, stated, moment.value)
        rows.append(
            [moment.name, *(short(v) if v == v else "" for v in values), f"± {short(test.tolerance, 2)}"]
        )
        if test.suspicion > SUSPICIOUS:
            suspects.append((moment, statistic, None if is_grounded(case) else reading))
        elif case.has_reference and test.tolerance < abs(stated - moment.value) < math.inf:
            suspects += [(moment, statistic, reading)] if is_off(case, moment.method) else []
    columns = [
        "Moment",
        f"{count:,} draws",
        "Formula",
        "Exact" if case.has_reference else "Expected",
        "Tolerance",
    ]
    case.trial.exhibits.setdefault("moments", Table(f"Moments {case.where}", columns, rows))
    if suspects:
        # With only formulas to go by, the test of the mean leans on the stated variance, so that comes first.
        moment, statistic, reading = suspects[0 if is_grounded(case) else -1]
        signature = Signature(
            moment.method if reading else "sample", "inconsistent" if reading else "biased", case.region
        )
        fresh = functools.partial(moment.test, value=float(reading.got[moment.index]) if reading else None)
        if confirmed := sampler.confirm(statistic, fresh, count, signature):
            yield confirmed.fault(functools.partial(_draws_details, case, moment, confirmed, reading))
