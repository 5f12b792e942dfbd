"""Having waited changes nothing: P(X > s + t | X > s) = P(X > t)."""

import functools
from collections.abc import Iterator

import numpy as np

from distcheck.cases import plots
from distcheck.cases.blame import culprit
from distcheck.cases.case import Case
from distcheck.cases.draws import Confirmed, Sampler, Statistic
from distcheck.cases.fault import Details, Fault, LeftOut, Signature
from distcheck.cases.subject import Subject
from distcheck.checks.registry import check
from distcheck.evidence.bounds import SUSPICIOUS, ShareTest
from distcheck.model.calls import Claim
from distcheck.model.source import evaluate
from distcheck.model.words import apart, short
from distcheck.results import Plot

SURVIVAL = {"sf": "{}", "logsf": "np.exp({})", "cdf": "(1 - {})"}


def _is_memoryless(subject: Subject) -> bool:
    return subject.implementation.memoryless or (
        subject.in_catalog and getattr(subject.family, "memoryless", False)
    )


def _origin(case: Case) -> float:
    """Where the wait starts: the survival function is 1 there."""
    return case.support.low - case.discrete


@check("memorylessness.survival", needs=" ".join(SURVIVAL), when=_is_memoryless, cases=24, overlaps=True)
def waiting_changes_nothing(case: Case) -> Iterator[Fault]:
    """P(X > s + t | X > s) = P(X > t), by the survival function."""
    method, origin = case.subject.offered(*SURVIVAL)[0], _origin(case)
    waits = case.survey.bulk.width * np.arange(13) / 4
    waits = np.unique(np.ceil(waits) if case.discrete else case.precision.snapped(waits))
    x = case.precision.snapped(origin + waits[:, None] + waits)
    reading = case.values(method, np.maximum(x.ravel(), case.support.low), refusable=True)
    survival = np.where(
        x > origin, evaluate(SURVIVAL[method].format("got"), got=reading.got).reshape(x.shape), 1
    )
    product = survival[0][:, None] * survival[0]
    curves = [
        plots.series(
            f"after {short(waits[i], 3)}", "points" if i else "line", waits, survival[i] / survival[0, i]
        )
        for i in range(0, len(waits), 4)
    ]
    plot = Plot(
        f"Survival after a wait, {case.where}", "further wait t", "P(X > s + t | X > s)", curves, log_y=True
    )
    case.trial.exhibits.setdefault("survival", plot)
    gaps = np.nan_to_num(
        np.abs(survival - product) - case.precision.imprecise - 3 * case.precision.wrong * product
    )
    case.trial.points += int(reading.answered.sum())
    if gaps.max() > 0:
        i, j = np.unravel_index(np.argmax(gaps), gaps.shape)
        points = [x[i, j], x[0, i], x[0, j]]
        both, first, second = (SURVIVAL[method].format(f"got[{k}]") for k in range(3))
        reach = abs(survival[i, j] - product[i, j]) / 2
        claim = Claim(
            {"got": case.call(method, case.typed(points))}, f"{both} - {first} * {second}", -reach, reach
        )
        seen, right = apart(survival[i, j] / survival[0, i], survival[0, j])
        later, wait, fresh = (f"X > {short(point)}" for point in points)
        message = f"P({later} | {wait}) is {seen} {case.where}, but P({fresh}) is {right}."
        details = Details(
            message, claim, got=survival[i, j] / survival[0, i], expected=survival[0, j], plot=plot
        )
        yield case.fault(culprit(case, [method], np.array(points)), "inconsistent", details, 4 * gaps.max())


def _details(case: Case, wait: float, confirmed: Confirmed) -> Details:
    share = confirmed.test.count / confirmed.test.total
    message = (
        f"After a wait of {short(wait)} {case.where}, the rest of the wait is longer than a fresh draw "
        f"in {100 * share:.1f}% of {confirmed.test.total:,} pairs, not 50%."
    )
    return Details(message, confirmed.share_claim(), got=share, expected=0.5)


@check("memorylessness.draws", needs="sample", when=_is_memoryless, cases=8, thorough=1, draws=True)
def survivors_start_afresh(case: Case) -> Iterator[Fault]:
    """What is left of the draws that outlast a wait is as often above a fresh draw as below it."""
    sampler = Sampler(case)
    count = min(sampler.screen, 2**18)
    x = next(sampler.chunks(count))
    wait = max(float(np.quantile(x, 0.5, method="lower")) - _origin(case), float(case.discrete))
    steps = {"rest": f"x[0::2] - {wait!r}", "fresh": "x[1::2]"}
    statistic = Statistic(steps | {"longer": f"(rest > fresh)[(rest > {_origin(case)!r}) & (rest != fresh)]"})

    def test(_: int) -> ShareTest:
        blur = case.precision.imprecise + 1e3 * case.precision.uniform  # rounded draws tie, or miss a tie
        return ShareTest(0.5 - blur, 0.5 + blur)

    screen = test(count)
    screen.add(statistic.evaluator()(x))
    if screen.total < count / 100:
        raise LeftOut("too few draws outlast a wait there")
    case.trial.points += 1
    signature = Signature("sample", "biased", case.region)
    if screen.suspicion > SUSPICIOUS and (confirmed := sampler.confirm(statistic, test, count, signature)):
        yield confirmed.fault(functools.partial(_details, case, wait, confirmed))
