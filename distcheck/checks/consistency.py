"""An implementation's methods describe one and the same law."""

import functools
import math
from collections.abc import Iterator

import numpy as np

from distcheck.calls import Claim
from distcheck.cases import integrals, plots, quantiles
from distcheck.cases.blame import culprit, tail_misses
from distcheck.cases.case import Case, Reading
from distcheck.cases.draws import FEWEST
from distcheck.cases.fault import Details, Fault, LeftOut
from distcheck.cases.survey import OwnRuler, Survey
from distcheck.cases.values import placed
from distcheck.catalog.reference import DENSITIES, TAILS
from distcheck.checks.registry import DENSITY, TAIL, check
from distcheck.evidence.numbers import error
from distcheck.evidence.precision import Array
from distcheck.words import apart, short

IDENTITIES = (
    ("logpdf", "pdf", "np.exp(logpdf)"),
    ("cdf", "sf", "1 - cdf"),
    ("cdf", "logcdf", "np.log(cdf)"),
    ("sf", "logsf", "np.log(sf)"),
)
"""Two methods, and the second in terms of the first."""


def _body(case: Case, survey: Survey | None) -> Array:
    """Points at which even textbook formulas keep their digits."""
    if survey is None:
        return placed(case)[0].x
    x = survey.rungs
    if survey.tail or survey.density:
        cdf = (
            np.mean(survey.integrated_tails(x, upper=False), axis=0)
            if survey.is_normalized or not survey.tail
            else survey.cdf(x)
        )
        x = x[~(np.minimum(cdf, 1 - cdf) < case.precision.wrong)]
    return np.asarray(x[~case.precision.is_remote(x)])


def _survey(case: Case) -> Survey | None:
    return None if case.has_reference else Survey(case)


def _disagreement(
    case: Case, first: Reading, second: Reading, formula: str, survey: Survey | None
) -> Iterator[Fault]:
    a, b = first.call.method, second.call.method
    implied = eval(formula, {"np": np, a: first.got})
    errors = np.nan_to_num(error(second.got, implied, case.precision, floor=float(b != "pdf")))
    case.trial.points += int(np.count_nonzero(first.answered & second.answered))
    index = int(np.argmax(errors))
    if errors[index] > 2 * case.precision.wrong:
        x = first.x[index : index + 1]
        seen, right = apart(second.got[index], implied[index])
        words = formula.replace("np.", "").replace(a, case.label(a, x[0]))
        message = f"{case.label(b, x[0])} is {seen} {case.where}, but {words} is {right}."
        reach = case.precision.wrong * max(
            abs(implied[index]) if math.isfinite(implied[index]) else 1, float(b != "pdf")
        )
        calls = {name: case.call(name, x) for name in (a, b)}
        claim = Claim(calls, f"np.sum({b} - ({formula}))", -reach, reach)
        details = Details(message, claim, calls[b], x[0], second.got[index], implied[index])
        yield case.fault(culprit(case, [a, b], x, survey), "inconsistent", details, min(errors[index], 1))


@check("consistency.forms", needs=f"{DENSITY} {TAIL}", cases=24)
def forms_agree(case: Case) -> Iterator[Fault]:
    """Each log form is the log of its plain form, cdf and sf total 1, and all of them have values."""
    survey = _survey(case)
    x = _body(case, survey)
    methods = case.subject.offered(*DENSITIES, *(TAILS if case.subject.is_univariate else ()))
    readings = {method: case.values(method, x) for method in methods if len(x)}
    for method, reading in readings.items() if survey else ():
        slack = case.precision.wrong
        low, high = (
            (-slack, 1 + slack)
            if method in ("cdf", "sf")
            else (0, math.inf)
            if method == "pdf"
            else (-math.inf, math.inf)
        )
        yield from case.expect(
            reading, low, slack if method in ("logcdf", "logsf") else high, "that is not a possible value"
        )
    pairs = [(a, b, formula) for a, b, formula in IDENTITIES if a in readings and b in readings]
    if not pairs and not survey:
        raise LeftOut
    for a, b, formula in pairs:
        yield from _disagreement(case, readings[a], readings[b], formula, survey)


@check("consistency.monotone", needs="cdf sf", when=lambda subject: subject.is_univariate, cases=12)
def tails_are_monotone(case: Case) -> Iterator[Fault]:
    """The cdf never falls, and the survival function never rises."""
    x = np.sort(_body(case, _survey(case)))
    for method in case.offered("cdf", "sf") if len(x) > 1 else ():
        reading, sign = case.values(method, x), 1 if method == "cdf" else -1
        drops = np.nan_to_num(-sign * np.diff(reading.got))
        case.trial.points += int(reading.answered.sum())
        if drops.max() > case.precision.wrong:
            index = int(np.argmax(drops))
            first, second = (
                f"{case.label(method, x[i])} is {short(reading.got[i])}" for i in (index, index + 1)
            )
            claim = Claim(
                {"got": reading.call},
                f"{sign} * (got[{index + 1}] - got[{index}])",
                -case.precision.wrong,
                math.inf,
            )
            details = Details(
                f"{first} but {second}, {case.where}: it goes the wrong way.", claim, x=x[index + 1]
            )
            yield case.fault(culprit(case, [method], x), "inconsistent", details, drops.max())


def _draws_follow_the_tail(survey: Survey, x: float, stated: float, integrated: float, upper: bool) -> bool:
    """Which of two probabilities the pilot draws are plainly nearer to. This only picks the method to name."""
    if len(survey.pilot) < FEWEST:
        return False
    share = np.mean(survey.pilot > x if upper else survey.pilot <= x)
    return bool(abs(share - integrated) > abs(share - stated) + 2 / math.sqrt(len(survey.pilot)))


@check("consistency.integral", needs=[DENSITY, TAIL], when=lambda subject: subject.is_univariate, cases=16)
def tails_integrate_the_density(case: Case) -> Iterator[Fault]:
    """The cdf and the survival function are the integrals, or sums, of the density."""
    survey, precision = Survey(case), case.precision
    if not survey.is_normalized or not len(survey.rungs):
        raise LeftOut("the density was not found to total 1")
    assert survey.density
    for method in case.subject.offered(*TAILS):
        got, low, high, gaps = tail_misses(survey, method)
        case.trial.points += int(np.count_nonzero(~np.isnan(got) & (high - low < 100 * precision.wrong)))
        # With a reference, the accuracy check looks into the tails.
        sizes = np.where(
            (gaps > precision.wrong * high) & (high > precision.tiny**0.5) & (not case.has_reference),
            1e-9 * gaps / high,
            0,
        )
        sizes = np.where(gaps > precision.wrong, gaps, np.minimum(sizes, 1e-9))
        index = int(np.argmax(sizes))
        if not sizes[index]:
            continue
        x, integrated = survey.rungs[index], (low[index] + high[index]) / 2
        if case.has_reference:
            blamed = culprit(case, [method, survey.density], survey.rungs[gaps > precision.wrong / 4])
        else:
            blamed = (
                survey.density
                if _draws_follow_the_tail(survey, x, got[index], integrated, method.endswith("sf"))
                else method
            )
        details = functools.partial(_integral_details, survey, method, index, got, (low + high) / 2)
        yield case.fault(
            blamed,
            "inconsistent",
            details,
            sizes[index],
            "ordinary" if gaps[index] > precision.wrong else "tail",
        )


def _integral_details(survey: Survey, method: str, index: int, got: Array, integrated: Array) -> Details:
    case, x, upper = survey.case, survey.rungs[index], method.endswith("sf")
    seen, right = apart(got[index], integrated[index])
    name = case.label(method, x)
    stated = case.call(method, case.typed([x]))
    value = "np.exp(stated[0])" if method.startswith("log") else "stated[0]"
    cells = survey.mesh.x[:, -1] > x if upper else survey.mesh.x[:, -1] <= x
    return Details(
        f"{f'exp({name})' if method.startswith('log') else name} is {seen} {case.where}, "
        f"but the density totals {right} {'above' if upper else 'up to'} there.",
        integrals.over(survey, cells).claim("1", integrated[index], got[index], (stated, value)),
        stated,
        x,
        got[index],
        integrated[index],
        plots.comparison(
            f"{method} {case.where}",
            "x",
            "probability",
            survey.rungs,
            {"from the density": integrated, method: got},
        ),
    )


@check(
    "consistency.quantiles",
    needs=["ppf isf median", f"{TAIL} {DENSITY}"],
    when=lambda subject: subject.is_univariate,
    cases=16,
)
def quantiles_invert_the_cdf(case: Case) -> Iterator[Fault]:
    """The implementation's own probability of being at most a quantile is that quantile's level."""
    survey, precision = Survey(case), case.precision
    if not (survey.tail or survey.is_normalized):
        raise LeftOut("the density was not found to total 1")
    q = quantiles.levels(case)[0].x
    q = q[np.minimum(q, 1 - q) > 100 * precision.imprecise]
    for method in case.subject.offered("ppf", "isf", "median"):
        reading, upper = (
            case.statistic(method) if method == "median" else case.values(method, q),
            method == "isf",
        )
        if not case.has_reference:
            yield from case.expect(reading, -math.inf, math.inf, "a quantile is a number")
        got = np.atleast_1d(reading.got)
        indices = np.flatnonzero(~np.isnan(got))
        ends = np.array([quantiles.bracket(case, got[i], precision.wrong) for i in indices]).reshape(-1, 2)
        low, high = (cdf.reshape(-1, 2) for cdf in survey.cdf_bounds(ends.ravel()))
        levels = 1 - q[indices] if upper else q[indices]
        gaps = np.nan_to_num(np.maximum(low[:, 0] - levels, levels - high[:, 1])) - precision.imprecise
        case.trial.points += len(indices)
        if not len(indices) or not (gaps > 2 * precision.wrong * np.minimum(levels, 1 - levels)).any():
            continue
        worst = int(np.argmax(gaps / np.minimum(levels, 1 - levels)))
        source = survey.tail or survey.density or method
        details = functools.partial(
            _quantile_details, survey, reading, int(indices[worst]), float(levels[worst])
        )
        yield case.fault(
            culprit(case, [source, method], got[indices], survey), "inconsistent", details, gaps[worst]
        )


def _quantile_details(survey: Survey, reading: Reading, index: int, level: float) -> Details:
    case, method = survey.case, reading.call.method
    got = float(np.atleast_1d(reading.got)[index])
    q = None if method == "median" else reading.x[index]
    cdf = float(OwnRuler(survey).cdf(np.array([got]))[0])
    # The claim is about the quantile: it lies on the other side of this value.
    side = math.nextafter(got, -math.inf) if cdf > level else math.nextafter(got, math.inf)
    low, high = (-math.inf, side) if cdf > level else (side, math.inf)
    claim = case.claim(reading, (index,) if reading.got.ndim else (), low, high)
    if survey.tail and math.isfinite(got):
        tail = case.call(survey.tail, case.typed([got]))
        value = "np.exp(tail[0])" if survey.tail.startswith("log") else "tail[0]"
        agrees = f"np.abs({value} - {level if survey.tail.endswith('cdf') else 1 - level!r}) < {abs(cdf - level) / 2!r}"
        measure = f"(({claim.measure} >= {low!r}) & ({claim.measure} <= {high!r})) | ({agrees})".replace(
            "inf", "np.inf"
        )
        claim = Claim({**claim.calls, "tail": tail}, measure, 1, 1)
    seen, right = apart(cdf, level)
    message = f"{case.label(method, q)} is {short(got)} {case.where}, but the probability up to there is {seen}, not {right}."
    return Details(message, claim, x=q, got=got)


@check(
    "consistency.mode",
    needs=["mode", DENSITY],
    when=lambda subject: subject.is_univariate and not subject.in_catalog,
    cases=24,
)
def mode_has_the_highest_density(case: Case) -> Iterator[Fault]:
    """No point has a higher density than the mode."""
    survey, reading = Survey(case), case.statistic("mode", refusable=True)
    x = _body(case, survey)
    logs = np.nan_to_num(survey.log_density(x), nan=-np.inf)
    # A density that climbs toward an edge may have no mode, and the density on an edge may be given as 0.
    if (
        not len(x)
        or not survey.support.low < reading.got < survey.support.high
        or np.argmax(logs) in (0, len(x) - 1)
    ):
        return
    case.trial.points += 1
    best, at_mode = x[np.argmax(logs)], survey.log_density(np.array([reading.got]))[0]
    if at_mode < logs.max() - case.precision.wrong:
        message = f"mode is {short(reading.got)} {case.where}, but the density is higher at {short(best)}."
        reach = abs(best - reading.got) * (1 - 1e-9)
        low, high = (
            (reading.got + reach * 1e-6, math.inf)
            if best > reading.got
            else (-math.inf, reading.got - reach * 1e-6)
        )
        details = Details(message, case.claim(reading, (), low, high), got=reading.got)
        yield case.fault("mode", "inconsistent", details)
