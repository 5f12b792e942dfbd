"""Tests whether draws are independent, by sign tests on disjoint pairs (a, b) of them.

A `Pairing` says which draws are paired, such as each draw with the next, and which `Feature` is looked for.
The feature gives a sign for every two pairs. If the draws are independent, +1 and -1 are equally likely
whatever their law, so the test is exact. A first sample only screens the pairings, and the most suspect one
is then tested on fresh draws. Everything is NumPy source, so that a reproducer can repeat it.
"""

import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from distcheck.model.ledger import Details, Evidence, Judged, Signature
from distcheck.model.precision import Array
from distcheck.model.source import column
from distcheck.results import Plot, Series
from distcheck.stats.bounds import SUSPICIOUS, SignTest
from distcheck.stats.confirm import Confirmed, Suspicion, put_to_test
from distcheck.table.sampler import Sampler
from distcheck.table.statistic import Statistic
from distcheck.verdicts.case import Case

FEWEST_SIGNS = 16
"""The sampler counts as judged only if some pairing gave more signs than this."""
PLOTTED_PAIRS = 300


@dataclass(frozen=True)
class Feature:
    """A way in which the two draws of a pair may depend on each other."""

    alike: str
    """What a message says of the draws if there are too many positive signs."""
    unlike: str
    """What it says if there are too many negative ones."""
    source: str
    """NumPy source for the signs, from the neighbouring pairs (a1, b1) and (a2, b2) and the `centre`."""


def _concordance(value: str) -> str:
    """Source for 1 where two pairs are in the same order by `value` on both sides, and -1 where opposite."""
    ends = [(value.format(f"{side}1"), value.format(f"{side}2")) for side in "ab"]
    return " * ".join(f"(1.0 * ({first} > {second}) - 1.0 * ({first} < {second}))" for first, second in ends)


FEATURES = (
    Feature("rise and fall together", "move in opposite ways", _concordance("{}")),
    Feature("stray far together", "take turns at straying far", _concordance("np.abs({} - centre)")),
    Feature("are too often equal", "are too seldom equal", "1.0 * (a1 == b1) - 1.0 * (a1 == b2)"),
)
"""Swapping b1 and b2 flips each of these signs, and is as likely as not if the draws are independent."""
DRIFTS = (
    Feature(
        "fall from the one to the other",
        "rise from the one to the other",
        "1.0 * (a1 > b1) - 1.0 * (a1 < b1)",
    ),
    Feature(
        "draw in from the one to the other",
        "spread out from the one to the other",
        "np.sign(np.abs(a1 - centre) - np.abs(b1 - centre))",
    ),
)
"""Swapping a and b flips each of these signs, so they show whether a and b follow different laws."""


@dataclass(frozen=True)
class Pairing:
    """One test: a way to pair the draws, and the feature to look for in the pairs."""

    words: str
    """What a message calls the paired draws."""
    pairs: Statistic
    """Its steps define `a` and `b`, of an even length."""
    feature: Feature
    centre: float

    @property
    def statistic(self) -> Statistic:
        source = self.feature.source.replace("centre", repr(self.centre))
        return self.pairs.then(a1="a[0::2]", a2="a[1::2]", b1="b[0::2]", b2="b[1::2]", signs=source)


def centre_of(case: Case, values: Array) -> float:
    """The median, kept finite so that it can be written into source."""
    return float(np.clip(np.nan_to_num(np.median(values)), -case.precision.largest, case.precision.largest))


def likeliest_lag(values: Array, centre: float) -> int:
    """The distance in the sequence at which the values' sides of the centre are most correlated."""
    signs = (values > centre).astype(np.float32) - (values < centre)
    # NumPy keeps to float32, which is three times as fast, only if the transform is scaled.
    spectrum = np.fft.rfft(signs - signs.mean(), 2 * len(signs), norm="ortho")
    autocorrelation = np.fft.irfft(spectrum * spectrum.conj())
    return int(np.argmax(np.abs(autocorrelation[1 : len(signs) // 2 + 1]))) + 1


def one_component(case: Case) -> Statistic:
    """The draws or, of vectors, a sum of the first and the last entry, weighted so as not to cancel."""
    first, last = (column("x", (end,) * len(case.event)) for end in (0, -1))
    return Statistic({"y": f"{first} + 2 * {last}"} if case.event else {})


def by_lag(base: Statistic, row: int, lag: int, start: int = 0) -> Statistic:
    """Disjoint pairs of values `lag` apart, within rows of `row` values, from the column `start` on."""
    # A block of 2 * lag values pairs its first half with its second. The number of pairs must be even, so
    # an odd number loses one pair of each block or, at a lag of 1, the last block.
    blocks = (row - start) // (2 * lag)
    width = lag - (blocks * lag) % 2 if lag > 1 else 1
    blocks -= blocks * width % 2
    rows = f"{base.name}.reshape(-1, {row})[:, {start}:{start + 2 * lag * blocks}].reshape(-1, {2 * lag})"
    return base.then(rows=rows, a=f"rows[:, 0:{width}].ravel()", b=f"rows[:, {lag}:{lag + width}].ravel()")


def _details(case: Case, pairing: Pairing, confirmed: Confirmed, x: Array) -> Details:
    test = confirmed.test
    share = (1 + abs(test.excess) / test.total) / 2
    how = pairing.feature.alike if test.excess > 0 else pairing.feature.unlike
    a, b = (pairing.pairs.then(shown=name).evaluator()(x)[:PLOTTED_PAIRS].tolist() for name in "ab")
    advice = " If they are a Markov chain, declare chain=True." if case.subject.is_posterior else ""
    return Details(
        f"{pairing.words.capitalize()} {how} {case.where}: {100 * share:.1f}% of "
        f"{int(test.total):,} comparisons show it, where independent draws give 50%.{advice}",
        confirmed.sign_claim(),
        got=share,
        expected=0.5,
        plot=Plot(pairing.words.capitalize(), "first", "second", [Series("pairs", "points", a, b)]),
    )


def judge_pairings(case: Case, sampler: Sampler, pairings: Sequence[Pairing], x: Array) -> Iterator[Evidence]:
    """Screen each pairing on the draws x, and test the most suspect one on fresh draws."""
    screens = [SignTest() for _ in pairings]
    for pairing, test in zip(pairings, screens, strict=True):
        test.add(pairing.statistic.evaluator()(x))
    most = max(test.total for test in screens)
    # This is the rank correlation r that escapes the screen about once in 1,000 times. It shifts the mean
    # sign by about 2 r / 3.
    detectable = 1.5 * (math.sqrt(2 * SUSPICIOUS) + math.sqrt(2 * math.log(1000))) / math.sqrt(max(most, 1))
    between = f"between {pairings[0].words}, from {len(x):,} draws"
    rules_out = f"a rank correlation above about {min(detectable, 1):.1g} {between}"
    yield Judged("sample", values=1 if most > FEWEST_SIGNS else 0, rules_out=rules_out)
    test, pairing = max(zip(screens, pairings, strict=True), key=lambda pair: pair[0].suspicion)
    if test.suspicion > SUSPICIOUS:
        signature = Signature("sample", "dependent", case.region)
        suspicion = Suspicion(signature, pairing.statistic, test=lambda _: SignTest(), first=len(x))
        confirmed = put_to_test(sampler, suspicion)
        if confirmed:
            yield confirmed.fault(functools.partial(_details, case, pairing, confirmed, x))
