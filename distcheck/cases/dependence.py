"""Sign tests on disjoint pairs (a, b) of draws, which are exact for any law if the draws are independent."""

import functools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from distcheck.cases.case import Case
from distcheck.cases.draws import Confirmed, Sampler, Statistic
from distcheck.cases.fault import REPRODUCER_LEVEL, Details, Fault, Signature
from distcheck.evidence.bounds import SUSPICIOUS, SignTest, needed
from distcheck.evidence.precision import Array
from distcheck.model.source import column
from distcheck.results import Plot, Series


@dataclass(frozen=True)
class Feature:
    """A way for pairs to be alike. Swapping the b of two neighbouring pairs flips the sign of `source`."""

    alike: str
    unlike: str
    source: str


def _concordance(value: str) -> str:
    """Source for 1 where two pairs are in the same order by `value` on both sides, and -1 where opposite."""
    ends = [(value.format(f"{side}1"), value.format(f"{side}2")) for side in "ab"]
    return " * ".join(f"(1.0 * ({first} > {second}) - 1.0 * ({first} < {second}))" for first, second in ends)


FEATURES = (
    Feature("rise and fall together", "move in opposite ways", _concordance("{}")),
    Feature("stray far together", "take turns at straying far", _concordance("np.abs({} - centre)")),
    Feature("are too often equal", "are too seldom equal", "1.0 * (a1 == b1) - 1.0 * (a1 == b2)"),
)


@dataclass(frozen=True)
class Pairing:
    words: str
    pairs: Statistic
    """Its steps define `a` and `b`, of an even length."""
    feature: Feature
    centre: float

    @property
    def statistic(self) -> Statistic:
        source = self.feature.source.replace("centre", repr(self.centre))
        return self.pairs.then(a1="a[0::2]", a2="a[1::2]", b1="b[0::2]", b2="b[1::2]", signs=source)


def one_component(case: Case) -> Statistic:
    """The draws or, of vectors, a sum of the first and the last entry, weighted so as not to cancel."""
    first, last = (column("x", (end,) * len(case.event)) for end in (0, -1))
    return Statistic({"y": f"{first} + 2 * {last}"} if case.event else {})


def by_lag(base: Statistic, row: int, lag: int, start: int = 0) -> Statistic:
    """Pairs of values `lag` apart, within rows of `row` values."""
    blocks = (row - start) // (2 * lag)
    width = lag - (blocks * lag) % 2 if lag > 1 else 1
    blocks -= blocks * width % 2
    rows = f"{base.name}.reshape(-1, {row})[:, {start}:{start + 2 * lag * blocks}].reshape(-1, {2 * lag})"
    return base.then(rows=rows, a=f"rows[:, 0:{width}].ravel()", b=f"rows[:, {lag}:{lag + width}].ravel()")


def _details(case: Case, pairing: Pairing, confirmed: Confirmed, x: Array) -> Details:
    test, bound = confirmed.test, math.sqrt(2 * needed(REPRODUCER_LEVEL))
    share = (1 + abs(test.excess) / test.total) / 2
    how = pairing.feature.alike if test.excess > 0 else pairing.feature.unlike
    a, b = (pairing.pairs.then(shown=name).evaluator()(x)[:300].tolist() for name in "ab")
    return Details(
        f"{pairing.words.capitalize()} {how} {case.where}: {100 * share:.1f}% of "
        f"{int(test.total):,} comparisons show it, where independent draws give 50%.",
        confirmed.statistic.claim(
            confirmed.call, "np.sum(signs) / np.sqrt(np.sum(np.abs(signs)) + 1)", -bound, bound
        ),
        got=share,
        expected=0.5,
        plot=Plot(pairing.words.capitalize(), "first", "second", [Series("pairs", "points", a, b)]),
    )


def judge_pairings(sampler: Sampler, pairings: Sequence[Pairing], x: Array) -> Iterator[Fault]:
    """Screen each pairing on the draws x, and confirm the most suspect one on fresh draws."""
    case, screens = sampler.case, [SignTest() for _ in pairings]
    for pairing, test in zip(pairings, screens, strict=True):
        test.add(pairing.statistic.evaluator()(x))
    case.trial.points += any(test.total > 16 for test in screens)
    test, pairing = max(zip(screens, pairings, strict=True), key=lambda pair: pair[0].suspicion)
    signature = Signature("sample", "dependent", case.region)
    if test.suspicion > SUSPICIOUS and (
        confirmed := sampler.confirm(pairing.statistic, lambda _: SignTest(), len(x), signature)
    ):
        yield confirmed.fault(functools.partial(_details, case, pairing, confirmed, x))
