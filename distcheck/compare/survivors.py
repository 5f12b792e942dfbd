"""What is left of the draws that outlast a wait, against fresh draws."""

import functools
from collections.abc import Iterator

import numpy as np

from distcheck.calling.sampler import CHUNK, Sampler, Statistic
from distcheck.compare.case import Case
from distcheck.compare.verdicts import Confirmed, Suspicion, put_to_test
from distcheck.evidence.bounds import SUSPICIOUS, ShareTest
from distcheck.model.ledger import Details, Evidence, Judged, NoVerdict, Signature
from distcheck.model.words import short


def _details(case: Case, wait: float, confirmed: Confirmed) -> Details:
    share = confirmed.test.count / confirmed.test.total
    message = (
        f"After a wait of {short(wait)} {case.where}, the rest of the wait is longer than a fresh draw "
        f"in {100 * share:.1f}% of {confirmed.test.total:,} pairs, not 50%."
    )
    return Details(message, confirmed.share_claim(), got=share, expected=0.5)


def compare(case: Case, origin: float) -> Iterator[Evidence]:
    """The wait is about the median, and starts at `origin`."""
    sampler = Sampler(case)
    count = min(sampler.screen, CHUNK)
    x = next(sampler.chunks(count))
    wait = max(float(np.quantile(x, 0.5, method="lower")) - origin, float(case.discrete))
    steps = {"rest": f"x[0::2] - {wait!r}", "fresh": "x[1::2]"}
    statistic = Statistic(steps | {"longer": f"(rest > fresh)[(rest > {origin!r}) & (rest != fresh)]"})

    def test(_: int) -> ShareTest:
        blur = case.precision.imprecise + 1e3 * case.precision.uniform  # rounded draws tie, or miss a tie
        return ShareTest(0.5 - blur, 0.5 + blur)

    screen = test(count)
    screen.add(statistic.evaluator()(x))
    if screen.total < count / 100:
        raise NoVerdict("inconclusive", "too few draws outlast a wait there")
    yield Judged("sample")
    suspicion = Suspicion(Signature("sample", "biased", case.region), statistic, test, count)
    if screen.suspicion > SUSPICIOUS and (confirmed := put_to_test(sampler, suspicion)):
        yield confirmed.fault(functools.partial(_details, case, wait, confirmed))
