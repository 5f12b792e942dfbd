"""Moment formulas agree with the density and with the draws."""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from distcheck.calls import Claim
from distcheck.cases import integrals, statistics
from distcheck.cases.blame import culprit, is_off
from distcheck.cases.case import Case, Reading
from distcheck.cases.draws import Confirmed, Sampler, Statistic
from distcheck.cases.fault import REPRODUCER_LEVEL, Details, Fault, LeftOut, Signature
from distcheck.cases.integrals import Rule
from distcheck.cases.oracle import Oracle
from distcheck.catalog import Undefined
from distcheck.checks.registry import DENSITY, check
from distcheck.evidence.bounds import SUSPICIOUS, MeanTest, needed
from distcheck.evidence.precision import DRAW_ULPS
from distcheck.evidence.quadrature import Estimate
from distcheck.results import Table
from distcheck.words import apart, short

Index = tuple[int, ...]


def _entry(index: Index) -> str:
    return f"[{', '.join(map(str, index))}]" if index else ""


def _column(name: str, index: Index) -> str:
    return f"{name}[:, {_entry(index)[1:]}" if index else name


def _expectations(rule: Rule) -> Iterator[tuple[str, Index, str, Estimate, float]]:
    """Each moment as (method, entry, integrand, integral, the scale of its errors)."""
    event = rule.case.event
    yield "entropy", (), "-f", rule.integral("-f"), 1.0
    centred: dict[Index, tuple[str, float]] = {}
    for index in [*np.ndindex(event)][:3]:
        t = _column("t", index)
        mean = rule.integral(t)
        if not math.isfinite(mean.value + mean.uncertainty):
            yield "mean", index, t, mean, 0.0
            return
        d = f"({t} - {mean.value!r})"
        variance = rule.integral(f"{d} ** 2")
        variance = Estimate(variance.value, variance.uncertainty + mean.uncertainty**2)
        sd = math.sqrt(variance.value) if 0 <= variance.value < math.inf else 0.0
        yield "mean", index, t, mean, sd
        yield "variance", index, f"{d} ** 2", variance, mean.value**2 * rule.case.precision.imprecise
        centred[index] = d, sd
        for other, (e, other_sd) in centred.items() if len(index) == 1 else ():
            yield "covariance", other + index, f"{d} * {e}", rule.integral(f"{d} * {e}"), sd * other_sd
        drift = (variance.uncertainty / sd + mean.uncertainty) / sd if sd else math.inf
        for method, power, less in (
            (("skewness", 3, 0), ("kurtosis", 4, 3)) if not event and drift < 1 else ()
        ):
            g = f"({d} / {sd!r}) ** {power} - {less}"
            moment = rule.integral(g)
            yield (
                method,
                (),
                g,
                Estimate(moment.value, moment.uncertainty + 8 * drift * (abs(moment.value) + 3)),
                1.0,
            )


def _integral_details(rule: Rule, reading: Reading, index: Index, g: str, value: float) -> Details:
    case, method, got = rule.case, reading.call.method, float(reading.got[index])
    seen, right = apart(got, value)
    message = f"{method}{_entry(index)} is {seen} {case.where}, but the density gives {right}."
    if math.isfinite(got):
        claim = rule.claim(g, value, got, (reading.call, f"stated{_entry(index)}"))
    else:
        claim = case.claim(reading, index, value - abs(value) - 1, value + abs(value) + 1)
    return Details(message, claim, reading.call, got=got, expected=value)


@check("moments.density", needs=[DENSITY, "mean variance covariance entropy skewness kurtosis"], cases=30)
def formulas_follow_from_the_density(case: Case) -> Iterator[Fault]:
    """Mean, variance, covariance, skewness, kurtosis and entropy are the sums or integrals of the density."""
    rule, wrong = integrals.rule(case), case.precision.wrong
    total = rule.integral(1.0)
    if not (abs(total.value - 1) < wrong / 10 + total.uncertainty < 100 * wrong):
        raise LeftOut("the density was not found to total 1")
    read = functools.cache(lambda method: case.statistic(method, refusable=True))
    for method, index, g, integral, scale in _expectations(rule):
        if method not in case.subject.methods or not read(method).answered.all():
            continue
        got, value = float(read(method).got[index]), integral.value
        if not math.isfinite(value):
            if integral.uncertainty < math.inf and not case.has_reference:
                yield from statistics.nonexistent(case, read(method), value)
            continue
        scale = max(abs(value), scale, case.precision.eps)
        tolerance = integral.uncertainty + (wrong + 10 * abs(total.value - 1)) * scale
        # An integral that barely converges cannot tell a large moment from an infinite one.
        if not math.isfinite(got) and not integral.uncertainty < scale * 1e-3:
            continue
        case.trial.points += tolerance < 100 * wrong * scale
        if not abs(got - value) <= tolerance:
            blamed = culprit(case, [method, rule.method], rule.heaviest()) if case.has_reference else method
            details = functools.partial(_integral_details, rule, read(method), index, g, value)
            yield case.fault(
                blamed,
                "inconsistent" if got == got else "nan",
                details,
                min(np.nan_to_num(abs(got - value) / scale, nan=1), 1),
            )


@dataclass(frozen=True)
class Moment:
    """The mean of a statistic of the draws, and a bound on that statistic's deviation."""

    method: str
    index: Index
    source: str
    value: float
    sd: float
    slack: float

    def test(self, count: int, centre: float | None = None) -> MeanTest:
        return MeanTest(self.value if centre is None else centre, self.sd, self.slack, count)


def _exact_profile(oracle: Oracle) -> tuple[float, float, float, float]:
    """Mean, variance, kurtosis and the relative uncertainty of these. NaN for a moment that does not exist."""

    def moment(method: str) -> float:
        try:
            value = oracle.reference.statistic(method)
        except Undefined:
            return math.nan
        return math.nan if value is None else float(value)

    return moment("mean"), moment("variance"), moment("kurtosis"), 0.0


def _own_profile(case: Case) -> tuple[float, float, float, float]:
    """The same from the density if there is one, or else as the formulas state them."""
    if not case.subject.offered("logpdf", "pdf"):
        stated = {
            m: float(case.statistic(m, refusable=True).got)
            for m in case.subject.offered("mean", "variance", "kurtosis")
        }
        mean, variance = stated.get("mean", math.nan), stated.get("variance", math.nan)
        bounded = (
            max(mean - case.support.low, case.support.high - mean) ** 2 / variance - 3
            if variance > 0
            else math.nan
        )
        return mean, variance, stated.get("kurtosis", bounded), case.precision.wrong
    rule = integrals.rule(case)
    if not (rule.survey and rule.survey.is_normalized):
        raise LeftOut("the density was not found to total 1")
    found = {
        method: e.value if e.uncertainty < 1e-4 * max(abs(e.value) * (method != "mean"), scale) else math.nan
        for method, _, _, e, scale in _expectations(rule)
    }
    return found.get("mean", math.nan), found.get("variance", math.nan), found.get("kurtosis", math.nan), 1e-4


def _moments(case: Case) -> Iterator[Moment]:
    precision, event = case.precision, case.event
    if event:
        views = [view for view in case.oracle.reference.spec().views(case.rng) if view.component is not None]
        places = [tuple(map(int, np.unravel_index(view.component, event))) for view in views]
        profiles = {
            place: _exact_profile(Oracle.of(view.law, precision.dtype))
            for place, view in zip(places[:3], views, strict=False)
        }
    else:
        profiles = {(): _exact_profile(case.oracle) if case.has_reference else _own_profile(case)}
    # Uniforms of finite resolution may misplace this much probability, which moves a mean by at most this many sds.
    coarse = 2 * math.sqrt(precision.uniform)
    earlier: list[tuple[Index, str, float, float, float]] = []
    for index, (mean, variance, kurtosis, vague) in profiles.items():
        if not (0 < variance < math.inf and math.isfinite(mean)):
            continue
        sd, x = math.sqrt(variance), _column("x", index)
        blur = DRAW_ULPS * precision.eps * (abs(mean) + sd) + vague * sd
        yield Moment("mean", index, x, mean, sd + blur, blur + coarse * sd)
        if not kurtosis < math.inf:
            continue
        d, norm = f"({x} - {mean!r})", sd * (kurtosis + 3) ** 0.25 + blur
        yield Moment(
            "variance",
            index,
            f"{d} ** 2",
            variance,
            math.sqrt(max(norm**4 - variance**2, 0)) + blur * (2 * sd + blur),
            blur * (2 * sd + blur) + coarse * norm**2,
        )
        for other, e, other_norm, other_sd, other_blur in earlier if len(index) == 1 else ():
            exact = case.oracle.reference.statistic("covariance")
            assert exact is not None
            slack = blur * other_sd + other_blur * sd + blur * other_blur + coarse * norm * other_norm
            yield Moment(
                "covariance",
                other + index,
                f"{d} * {e}",
                float(exact[other + index]),
                norm * other_norm,
                slack,
            )
        earlier.append((index, d, norm, sd, blur))


def _draws_details(case: Case, moment: Moment, confirmed: Confirmed, reading: Reading | None) -> Details:
    test, name = confirmed.test, f"{moment.method}{_entry(moment.index)}"
    seen, right = apart(test.observed, test.mean)
    centre = f"stated{_entry(moment.index)}" if reading else repr(test.mean)
    statistic = confirmed.statistic.then(z=f"(y - {centre}) * {test.step / test.sd!r}")
    sign = "+" if test.upward > test.downward else "-"
    claim = statistic.claim(
        confirmed.call,
        f"np.sum(np.log1p(z * z / 2 {sign} z))",
        -math.inf,
        test.total * test.drift + needed(REPRODUCER_LEVEL),
    )
    if reading:
        claim = Claim(
            {**claim.calls, "stated": reading.call},
            claim.measure,
            claim.low,
            claim.high,
            claim.constants,
            claim.steps,
        )
    truth = (
        "its formula gives"
        if reading
        else "the exact value is"
        if case.has_reference
        else "the density gives"
    )
    return Details(
        f"The {name} of {test.total:,} draws {case.where} is {seen}, but {truth} {right}.",
        claim,
        got=test.observed,
        expected=test.mean,
    )


@check("moments.draws", needs="sample", cases=10, thorough=1, draws=True)
def draws_have_the_right_moments(case: Case) -> Iterator[Fault]:
    """The mean, variance and covariance of the draws match the exact values and the implementation's formulas."""
    sampler, moments = Sampler(case), list(_moments(case))
    if not moments:
        raise LeftOut("the law has no finite, positive variance there, or none is known")
    count, rows = sampler.screen, []
    screens = [(moment, moment.test(count), Statistic({"y": moment.source})) for moment in moments]
    for x in sampler.chunks(count):
        for _, test, statistic in screens:
            test.add(statistic.evaluator()(x))
    read = functools.cache(lambda method: case.statistic(method, refusable=True))
    grounded = case.has_reference or bool(case.subject.offered("logpdf", "pdf"))
    suspects = []
    for moment, test, statistic in screens:
        case.trial.points += moment.slack < moment.sd / 10
        stated = (
            float(read(moment.method).got[moment.index])
            if moment.method in case.subject.methods
            else math.nan
        )
        rows.append(
            [
                f"{moment.method}{_entry(moment.index)}",
                short(test.observed),
                "" if stated != stated else short(stated),
                short(moment.value),
                f"± {short(test.tolerance, 2)}",
            ]
        )
        if test.suspicion > SUSPICIOUS:
            suspects.append((moment, statistic, None if grounded else read(moment.method)))
        elif (
            case.has_reference
            and abs(stated - moment.value) > test.tolerance
            and math.isfinite(stated)
            and is_off(case, moment.method)
        ):
            suspects.append((moment, statistic, read(moment.method)))
    columns = [
        "Moment",
        f"{count:,} draws",
        "Formula",
        "Exact" if case.has_reference else "Expected",
        "Tolerance",
    ]
    case.trial.exhibits.setdefault("moments", Table(f"Moments {case.where}", columns, rows))
    for moment, statistic, reading in suspects[:1]:
        signature = (
            Signature(moment.method, "inconsistent", case.region)
            if reading
            else Signature("sample", "biased", case.region)
        )
        centre = float(reading.got[moment.index]) if reading else None
        if confirmed := sampler.confirm(
            statistic, functools.partial(moment.test, centre=centre), count, signature
        ):
            yield Fault(
                case,
                signature,
                confirmed.size,
                functools.partial(_draws_details, case, moment, confirmed, reading),
            )
