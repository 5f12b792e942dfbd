"""Statistics against the draws, where no method fixes the law.

Draws alone can prove a median wrong, and a mean or a variance too small. They cannot prove a moment too
large, since a rare and far value could make it so. One that they plainly do not bear out is left unjudged.
"""

import functools
import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from distcheck.calling.instance import Reading
from distcheck.calling.sampler import CHUNK, Sampler, Statistic
from distcheck.compare import moments
from distcheck.compare.case import Case
from distcheck.compare.moments import Component, Moment
from distcheck.compare.verdicts import Confirmed, Suspicion, put_to_test
from distcheck.evidence.bounds import SUSPICIOUS, ShareTest
from distcheck.evidence.precision import Array
from distcheck.evidence.quadrature import Estimate
from distcheck.model.ledger import Details, Evidence, Judged, Signature, Unjudged
from distcheck.model.methods import METHODS, MOMENTS, ORDERS
from distcheck.model.words import short

CLIP = 25
"""A statistic is cut off at this many times its stated mean, which bounds its deviation."""
BATCHES = 32
STANDARD_ERRORS = 8
HEAVY = 0.2
"""If one draw makes up this share of a sum of powers, the draws say little about that moment."""

ESTIMATORS: dict[str, Callable[[Array], Array]] = {
    "mean": lambda x: x.mean(axis=-1),
    "variance": lambda x: x.var(axis=-1, ddof=1),
    "std": lambda x: x.std(axis=-1, ddof=1),
    "skewness": lambda x: np.mean(_standardized(x) ** 3, axis=-1),
    "kurtosis": lambda x: np.mean(_standardized(x) ** 4, axis=-1) - 3,
}


def _standardized(x: Array) -> Array:
    return np.asarray((x - x.mean(axis=-1, keepdims=True)) / x.std(axis=-1, keepdims=True))


def _borne_out(case: Case, reading: Reading, x: Array) -> Evidence:
    """Agreement within the draws' own standard error is evidence. Disagreement proves nothing."""
    method, got = reading.call.method, float(reading.got)
    order = METHODS[method].order or int(reading.x[0])
    estimator = ESTIMATORS.get(method, lambda x: np.mean(x**order, axis=-1))
    estimate, spread = float(estimator(x)), estimator(x.reshape(BATCHES, -1)).std(ddof=1) / math.sqrt(BATCHES)
    powers = np.abs(x - np.median(x)) ** (2 * order)
    if not powers.max() < HEAVY * powers.sum():
        return Unjudged(
            method, "unopposed", "only draws could judge it, and their tails are too heavy for that"
        )
    if abs(got - estimate) <= STANDARD_ERRORS * spread + case.subject.precision_of(method).wrong * abs(
        estimate
    ):
        return Judged(method, basis=("sample",))
    detail = "the draws give another value, though a rare far draw could explain that: a cdf would settle it"
    return Unjudged(method, "inconclusive", detail)


def _provable(case: Case, formulas: dict[str, Reading]) -> Iterator[tuple[Moment, Reading]]:
    """Each one-sided test comes before the test of the mean, which leans on the stated variance."""
    precision, support = case.subject.precision_of(*formulas, "std"), case.support
    values = {method: float(reading.got) for method, reading in formulas.items()}
    spread = "variance" if "variance" in values else "std"
    mean, variance = (
        values.get("mean", math.nan),
        values.get(spread, math.nan) ** (1 if spread == "variance" else 2),
    )
    if 0 < variance < math.inf:
        # Half the squared gap between two draws has the variance as its mean, whatever their centre.
        source = f"np.minimum((x[0::2] - x[1::2]) ** 2 / 2, {CLIP * variance!r})"
        slack = variance * precision.wrong + np.nan_to_num(mean * mean) * precision.imprecise
        yield (
            Moment("variance", (), source, variance, math.sqrt(CLIP) * variance, slack, True),
            formulas[spread],
        )
    if not math.isfinite(mean):
        return
    if 0 < (room := mean - support.low) < math.inf:
        source = f"np.minimum(x - {support.low!r}, {CLIP * room!r})"
        slack = precision.wrong * (room + abs(mean))
        yield (
            Moment("mean", (), source, room, math.sqrt(CLIP) * room, slack, True, support.low),
            formulas["mean"],
        )
    # A bounded support bounds the variance and the kurtosis.
    farthest = max(mean - support.low, support.high - mean)
    bound = variance if variance > 0 else (support.high - support.low) ** 2 / 4
    kurtosis = values.get("kurtosis", farthest * farthest / bound - 3 if variance > 0 else math.nan)
    known = {"mean": mean, "variance": bound, "kurtosis": kurtosis}
    estimates = {name: Estimate(value, precision.wrong * abs(value)) for name, value in known.items()}
    for moment in Component((), estimates, precision).moments():
        if moment.method == "mean" or spread == "variance":
            yield moment, formulas[moment.method]


def compare_moments(case: Case, sampler: Sampler) -> Iterator[Evidence]:
    offered = [method for method in case.subject.offered(*MOMENTS) if method != "covariance"]
    readings = [
        case.statistic(method, True, order)
        for method in offered
        for order in (ORDERS if method == "moment" else [0])
    ]
    readings = [reading for reading in readings if reading.answered or reading.refused]
    if not readings:
        yield Unjudged("sample", "unopposed", "it has no moments to compare the draws with")
        return
    count = min(sampler.screen, CHUNK)
    x = next(sampler.chunks(count))
    for reading in readings:
        yield _borne_out(case, reading, x)
    for moment, formula in _provable(case, {reading.call.method: reading for reading in readings}):
        screen = moment.test(count)
        screen.add(moment.statistic.evaluator()(x))
        if screen.suspicion > SUSPICIOUS:
            yield from moments.judge(case, sampler, moment, count, formula)
            return


def _median_details(case: Case, reading: Reading, side: str, confirmed: Confirmed) -> Details:
    test, claim = confirmed.test, confirmed.share_claim()
    share, got = test.count / test.total, float(reading.got)
    seen = f"{100 * share:.1f}% of {test.total:,} draws lie {side} it"
    message = f"median is {short(got)} {case.where}, but {seen}."
    steps = {name: source.replace(f"({got!r})", "median") for name, source in claim.steps.items()}
    claim = replace(claim, calls={"median": reading.call, **claim.calls}, steps=steps)
    return Details(message, claim, reading.call, got=share, expected=0.5)


def compare_median(case: Case, sampler: Sampler) -> Iterator[Evidence]:
    """At most half of the draws lie on either side of a median."""
    reading, count = case.statistic("median"), min(sampler.screen, CHUNK)
    median, precision = float(reading.got), case.subject.precision_of("median")
    if not math.isfinite(median):
        return
    x, reach = next(sampler.chunks(count)), precision.wrong * abs(median) + precision.tiny

    def test(_: int) -> ShareTest:
        return ShareTest(0, 0.5 + precision.wrong)

    yield Judged("median", basis=("sample",))
    for side, source in (
        ("below", f"x < ({median!r}) - {reach!r}"),
        ("above", f"x > ({median!r}) + {reach!r}"),
    ):
        statistic, screen = Statistic({"beyond": source}), test(count)
        screen.add(statistic.evaluator()(x))
        suspicion = Suspicion(Signature("median", "inconsistent", case.region), statistic, test, count)
        if screen.suspicion > SUSPICIOUS and (confirmed := put_to_test(sampler, suspicion)):
            yield confirmed.fault(functools.partial(_median_details, case, reading, side, confirmed))
