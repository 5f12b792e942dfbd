"""An implementation's methods describe one and the same law."""

import functools
import math
from collections.abc import Iterator

import numpy as np

from distcheck.cases import integrals, plots, quantiles
from distcheck.cases.blame import culprit, tail_gaps
from distcheck.cases.case import Case, Reading
from distcheck.cases.fault import Details, Fault, LeftOut
from distcheck.cases.survey import NOT_NORMALIZED, Survey
from distcheck.cases.values import placed
from distcheck.catalog.reference import DENSITIES, TAILS
from distcheck.checks.registry import DENSITY, TAIL, check, outside_catalog, univariate
from distcheck.evidence.numbers import error
from distcheck.evidence.precision import Array
from distcheck.model.calls import Claim
from distcheck.model.source import evaluate
from distcheck.model.words import apart, entry, short

FORMS = (
    ("logpdf", "pdf", "np.exp(logpdf)"),
    ("cdf", "sf", "1 - cdf"),
    ("cdf", "logcdf", "np.log(cdf)"),
    ("sf", "logsf", "np.log(sf)"),
)
"""Two methods, and the second in terms of the first."""
RANGES = {"logpdf": (-math.inf, math.inf), "pdf": (0, math.inf), "cdf": (0, 1), "sf": (0, 1)}
LOG_RANGE = (-math.inf, 0)


def _body(case: Case) -> Array:
    return placed(case)[0].x if case.has_reference else case.survey.body()


def _probability(method: str, name: str) -> str:
    """Source for the one value of a tail method, as a probability."""
    return f"np.exp({name}[0])" if method.startswith("log") else f"{name}[0]"


def _disagreement(case: Case, first: Reading, second: Reading, formula: str) -> Iterator[Fault]:
    a, b, wrong = first.call.method, second.call.method, case.precision.wrong
    implied, floor = evaluate(formula, **{a: first.got}), float(b != "pdf")
    errors = np.nan_to_num(error(second.got, implied, case.precision, floor))
    case.trial.points += int(np.count_nonzero(first.answered & second.answered))
    index = int(np.argmax(errors))
    if errors[index] > 2 * wrong:
        x, got, expected = first.x[[index]], second.got[index], implied[index]
        seen, right = apart(got, expected)
        words = formula.replace("np.", "").replace(a, case.label(a, x[0]))
        reach = wrong * max(abs(expected) if math.isfinite(expected) else 1, floor)
        calls = {name: case.call(name, x) for name in (b, a)}
        claim = Claim(calls, f"np.sum({b} - ({formula}))", -reach, reach)
        message = f"{case.label(b, x[0])} is {seen} {case.where}, but {words} is {right}."
        details = Details(message, claim, x=x[0], got=got, expected=expected)
        yield case.fault(culprit(case, [a, b], x), "inconsistent", details, errors[index])


@check("consistency.forms", needs=f"{DENSITY} {TAIL}", cases=20, overlaps=True)
def forms_agree(case: Case) -> Iterator[Fault]:
    """Each log form is the log of its plain form, cdf and sf total 1, and every value is a possible one."""
    x, slack = _body(case), case.precision.wrong
    methods = [m for m in case.subject.offered(*DENSITIES, *TAILS) if m in case.subject.pointwise and len(x)]
    readings = {method: case.values(method, x) for method in methods}
    for method in () if case.has_reference else methods:
        low, high = RANGES.get(method, LOG_RANGE)
        yield from case.expect(readings[method], low - slack, high + slack, "that is not a possible value")
    for a, b, formula in FORMS:
        if a in readings and b in readings:
            yield from _disagreement(case, readings[a], readings[b], formula)


@check("consistency.monotone", needs="cdf sf", when=univariate, cases=10, overlaps=True)
def tails_are_monotone(case: Case) -> Iterator[Fault]:
    """The cdf never falls, and the survival function never rises."""
    x = np.sort(_body(case))
    for method in case.offered("cdf", "sf") if len(x) > 1 else ():
        reading, sign = case.values(method, x), 1 if method == "cdf" else -1
        drops = np.nan_to_num(-sign * np.diff(reading.got))
        case.trial.points += int(reading.answered.sum())
        if drops.max() > case.precision.wrong:
            at = int(np.argmax(drops))
            first, second = (f"{case.label(method, x[i])} is {short(reading.got[i])}" for i in (at, at + 1))
            rise = f"{sign} * (got[{at + 1}] - got[{at}])"
            claim = Claim({"got": reading.call}, rise, -case.precision.wrong, math.inf)
            details = Details(
                f"{first} but {second}, {case.where}: it goes the wrong way.", claim, x=x[at + 1]
            )
            yield case.fault(culprit(case, [method], x), "inconsistent", details, drops.max())


def _draws_side_with_the_tail(
    survey: Survey, method: str, x: float, stated: float, integrated: float
) -> bool:
    """Whether pilot draws are plainly nearer to the stated probability. It only picks the method to name."""
    if not len(survey.pilot):
        return False
    share = np.mean(survey.pilot > x if method.endswith("sf") else survey.pilot <= x)
    return bool(abs(share - integrated) > abs(share - stated) + 2 / math.sqrt(len(survey.pilot)))


def _integral_details(survey: Survey, method: str, index: int, got: Array, integrated: Array) -> Details:
    case, x, upper = survey.case, survey.rungs[index], method.endswith("sf")
    seen, right = apart(got[index], integrated[index])
    name = f"exp({case.label(method, x)})" if method.startswith("log") else case.label(method, x)
    stated = case.call(method, case.typed([x]))
    rule = integrals.over(survey, (survey.mesh.x[:, -1] > x) == upper)
    curves = {"from the density": integrated, method: got}
    return Details(
        f"{name} is {seen} {case.where}, "
        f"but the density totals {right} {'above' if upper else 'up to'} there.",
        rule.claim("1", integrated[index], got[index], (stated, _probability(method, "stated"))),
        stated,
        x,
        got[index],
        integrated[index],
        plots.comparison(f"{method} {case.where}", "x", "probability", survey.rungs, curves),
    )


@check("consistency.integral", needs=[DENSITY, TAIL], when=univariate, cases=14, overlaps=True)
def tails_integrate_the_density(case: Case) -> Iterator[Fault]:
    """The cdf and the survival function are the integrals, or sums, of the density."""
    survey, wrong = case.survey, case.precision.wrong
    if not survey.density or not survey.is_normalized or not len(survey.rungs):
        raise LeftOut(NOT_NORMALIZED)
    for method in case.subject.offered(*TAILS):
        got, low, high, gaps = tail_gaps(survey, method)
        integrated, gross = (low + high) / 2, gaps.max() > wrong
        case.trial.points += int(np.count_nonzero(~np.isnan(got) & (high - low < 100 * wrong)))
        if not gross:  # with a reference, the accuracy check looks into the tails
            deep = ~case.precision.is_remote(high) & (not case.has_reference)
            gaps = np.where(deep & (gaps > wrong * high), np.minimum(gaps / high, 1), 0)
        index = int(np.argmax(gaps))
        if not gaps[index]:
            continue
        if case.has_reference:
            blamed = culprit(case, [method, survey.density], survey.rungs[gaps > wrong / 4])
        elif _draws_side_with_the_tail(survey, method, survey.rungs[index], got[index], integrated[index]):
            blamed = survey.density
        else:
            blamed = method
        details = functools.partial(_integral_details, survey, method, index, got, integrated)
        yield case.fault(blamed, "inconsistent", details, gaps[index], "ordinary" if gross else "tail")


def _quantile_details(
    survey: Survey, reading: Reading, index: tuple[int, ...], level: float, cdf: float
) -> Details:
    case, got = survey.case, float(reading.got[index])
    q = reading.x[index] if index else None
    # Either method may be the one to mend: the quantile moves the right way, or the cdf comes to agree.
    value = f"got{entry(index)}"
    measure, calls = f"{value} {'<' if cdf > level else '>'} seen", {"got": reading.call}
    if survey.tail and math.isfinite(got):
        calls["tail"] = case.call(survey.tail, case.typed([got]))
        stated = level if survey.tail.endswith("cdf") else 1 - level
        measure = (
            f"({measure}) | (np.abs({_probability(survey.tail, 'tail')} - {stated}) < {abs(cdf - level) / 2})"
        )
    seen, right = apart(cdf, level)
    name = case.label(reading.call.method, q)
    message = f"{name} is {short(got)} {case.where}, but the probability up to there is {seen}, not {right}."
    return Details(message, Claim(calls, measure, 1, 1, {"seen": got}), x=q, got=got)


@check(
    "consistency.quantiles",
    needs=["ppf isf median", f"{TAIL} {DENSITY}"],
    when=univariate,
    cases=14,
    overlaps=True,
)
def quantiles_invert_the_cdf(case: Case) -> Iterator[Fault]:
    """The implementation's own probability of being at most a quantile is that quantile's level."""
    survey, precision = case.survey, case.precision
    q = quantiles.levels(case)[0].x
    q = q[np.minimum(q, 1 - q) > 100 * precision.imprecise]
    for method in case.subject.offered("ppf", "isf", "median"):
        reading = case.statistic(method) if method == "median" else case.values(method, q)
        if not case.has_reference:
            yield from case.expect(reading, -math.inf, math.inf, "a quantile is a number")
        got = np.atleast_1d(reading.got)
        kept = np.flatnonzero(~np.isnan(got))
        ends = np.array([quantiles.bracket(case, x, precision.wrong) for x in got[kept]]).reshape(-1, 2)
        if not survey.tail:  # the density bounds the cdf tightly only at its cuts
            survey.mesh = survey.integrate(survey.inside(np.append(survey.rungs, ends)))
            if not survey.is_normalized:
                raise LeftOut(NOT_NORMALIZED)
        low, high = (cdf.reshape(-1, 2) for cdf in survey.cdf_bounds(precision.snapped(ends.ravel())))
        levels = 1 - q[kept] if method == "isf" else q[kept]
        gaps = np.nan_to_num(np.maximum(low[:, 0] - levels, levels - high[:, 1])) - precision.imprecise
        gaps /= np.minimum(levels, 1 - levels)
        case.trial.points += len(kept)
        if gaps.max(initial=0) > 2 * precision.wrong:
            worst = int(np.argmax(gaps))
            cdf = float(low[worst, 0] if low[worst, 0] > levels[worst] else high[worst, 1])
            index = (int(kept[worst]),) if reading.got.ndim else ()
            details = functools.partial(_quantile_details, survey, reading, index, float(levels[worst]), cdf)
            blamed = culprit(case, [survey.tail or survey.density or method, method], got[kept])
            yield case.fault(blamed, "inconsistent", details, gaps[worst])


@check("consistency.mode", needs=["mode", DENSITY], when=outside_catalog, cases=24)
def mode_has_the_highest_density(case: Case) -> Iterator[Fault]:
    """No point has a higher density than the mode."""
    survey, reading, x = case.survey, case.statistic("mode", refusable=True), _body(case)
    mode, logs = float(reading.got), np.nan_to_num(survey.log_density(x), nan=-np.inf)
    # A continuous density may be given as 0 on an edge, and one that climbs toward an edge may have no mode.
    if (
        not len(x)
        or not len(survey.inside(np.array([mode])))
        or (not case.discrete and np.argmax(logs) in (0, len(x) - 1))
    ):
        return
    case.trial.points += 1
    if survey.log_density(np.array([mode]))[0] < logs.max() - case.precision.wrong:
        best = x[np.argmax(logs)]
        message = f"mode is {short(mode)} {case.where}, but the density is higher at {short(best)}."
        claim = Claim({"got": reading.call}, f"got {'>' if best > mode else '<'} {mode}", 1, 1)
        yield case.fault("mode", "inconsistent", Details(message, claim, got=mode))
