"""Tests whether two samplers have the same law, with no reference. It serves `assert_same_law`.

A first sample finds an interval that holds more of one sampler's values than of the other's. Fresh draws are
then paired. If the laws are equal, then of the pairs with just one value in the interval, that value is as
likely the one sampler's as the other's. The second sampler's interval is widened by what rounding could do.
Vectors are compared through views, each of which reduces a draw to one number.
"""

import functools
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from distcheck.model.ledger import Details, Evidence, Judged, Signature
from distcheck.model.precision import DRAW_ULPS, Array, Precision
from distcheck.model.words import apart, entry, short
from distcheck.stats.bounds import SUSPICIOUS, ShareTest, chernoff
from distcheck.stats.confirm import Confirmed, Suspicion, put_to_test
from distcheck.table.instance import Instance
from distcheck.table.sampler import CHUNK
from distcheck.table.statistic import Statistic

TAILS = 2.0 ** -np.arange(4, 14)
LEVELS = np.sort(np.concatenate([TAILS, np.arange(1, 8) / 8, 1 - TAILS]))
"""Intervals end at the quantiles of these levels: the eighths, and ever further into both tails."""
MOST_COMPONENTS = 6
"""Only this many components of a vector are combined in pairs."""
ORDINALS = ("first", "second")


class Pairs:
    """A source of draws whose case has two samplers in one: each draw has a value of both, on axis 1."""

    def __init__(self, case: Instance) -> None:
        self.case, self.last_call = case, case.call("sample")

    def affordable(self, wanted: float) -> int:
        return int(wanted)

    def chunks(self, count: int, layout: Statistic) -> Iterator[Array]:
        for start in range(0, count, CHUNK):
            seeds = (next(self.case.trial.seeds),)
            self.last_call = self.case.call("sample", size=min(CHUNK, count - start), seeds=seeds)
            yield np.asarray(self.case.answer(self.last_call, shape=None), dtype=float)


@dataclass(frozen=True)
class _View:
    """NumPy source for one number per draw. Rounding may move it by `relative` of itself, plus `absolute`."""

    name: str
    source: str
    relative: float
    absolute: float

    def widened(self, low: Array, high: Array) -> tuple[Array, Array]:
        reach = [np.nan_to_num(self.relative * np.abs(end), posinf=0) + self.absolute for end in (low, high)]
        return low - reach[0], high + reach[1]


def _views(x: Array, precision: Precision) -> Iterator[_View]:
    """Each component and, for vectors, combinations that show a wrong dependence between right marginals."""
    rounding, indices = DRAW_ULPS * precision.eps, list(np.ndindex(x.shape[2:]))
    sources = [f"x[{', '.join([':', ':', *map(str, index)])}]" for index in indices]
    for index, source in zip(indices, sources, strict=True):
        yield _View(f"values of x{entry(index)}" if index else "draws", source, rounding, precision.tiny)
    if len(indices) == 1:
        return
    rows = x.reshape(-1, len(indices))
    centres = np.median(rows, axis=0)
    widths = np.maximum(
        np.quantile(np.abs(rows - centres), 0.9, axis=0), precision.sqrt_eps * np.abs(centres)
    )
    usable = [i for i in range(len(indices)) if 0 < widths[i] < math.inf]
    scores = {i: f"(({sources[i]} - {centres[i].item()!r}) / {widths[i].item()!r})" for i in usable}
    slack = precision.sqrt_eps + 4 * rounding * float(np.sum(np.abs(centres[usable]) / widths[usable]))
    for i, j in itertools.combinations(usable[:MOST_COMPONENTS], 2):
        names = f"of x{entry(indices[i])} and x{entry(indices[j])}, once standardized,"
        yield _View(f"products {names}", f"{scores[i]} * {scores[j]}", slack, slack)
        yield _View(
            f"differences in size {names}", f"np.abs({scores[i]}) - np.abs({scores[j]})", slack, slack
        )
    if usable:
        yield _View("standardized sums", " + ".join(scores.values()), slack, slack)
        yield _View("standardized lengths", " + ".join(f"np.abs({z})" for z in scores.values()), slack, slack)


@dataclass(frozen=True)
class _Excess:
    """One sampler has more values in [low, high] than the other has in that interval widened."""

    view: _View
    sampler: int
    low: float
    high: float
    strength: float
    """How far the two counts are from equal, by Chernoff's bound."""
    shares: tuple[float, float]
    """The share of this sampler's values that lie inside, and that of the other's."""

    @property
    def statistic(self) -> Statistic:
        wide = self.view.widened(np.array(self.low), np.array(self.high))
        own, other = f"v[:, {self.sampler}]", f"v[:, {1 - self.sampler}]"
        steps = {
            "v": self.view.source,
            "own": f"(low <= {own}) & ({own} <= high)",
            "other": f"(wide[0] <= {other}) & ({other} <= wide[1])",
            "wins": "own[own != other]",
        }
        return Statistic(steps, {"low": self.low, "high": self.high, "wide": wide})


def _count(ordered: Array, low: Array, high: Array) -> Array:
    return np.asarray(np.searchsorted(ordered, high, "right") - np.searchsorted(ordered, low, "left"))


def _excesses(view: _View, x: Array) -> Iterator[_Excess]:
    """The most suspect interval for each sampler."""
    values = np.sort(Statistic({"v": view.source}).evaluator()(x).T)
    for sampler in (0, 1):
        own, other = values[sampler], values[1 - sampler]
        cuts = np.unique([-np.inf, *own[(LEVELS * len(own)).astype(int)], np.inf])
        low, high = (cuts[ends] for ends in np.triu_indices(len(cuts)))
        mine, theirs = _count(own, low, high), _count(other, *view.widened(low, high))
        both = mine * theirs / len(own)  # About so many pairs have both values inside.
        strengths = np.nan_to_num(chernoff(mine - both, mine + theirs - 2 * both, 0, 0.5))
        best = int(np.argmax(strengths))
        shares = mine[best] / len(own), theirs[best] / len(own)
        yield _Excess(view, sampler, float(low[best]), float(high[best]), float(strengths[best]), shares)


def _details(excess: _Excess, confirmed: Confirmed) -> Details:
    more, fewer = apart(*(100 * share for share in excess.shares))
    message = (
        f"About {more}% of the {ORDINALS[excess.sampler]} sampler's {excess.view.name} lie in "
        f"[{short(excess.low)}, {short(excess.high)}], but only {fewer}% of the other's."
    )
    return Details(message, confirmed.share_claim())


def compare(pairs: Pairs, count: int) -> Iterator[Evidence]:
    """Find the most suspect interval of any view on `count` pairs of draws, and test it on fresh ones."""
    x = np.concatenate([*pairs.chunks(count, Statistic())])
    excesses = (excess for view in _views(x, pairs.case.precision) for excess in _excesses(view, x))
    worst = max(excesses, key=lambda excess: excess.strength)
    yield Judged("sample")
    suspicion = Suspicion(
        signature=Signature("sample", "biased", "ordinary"),
        statistic=worst.statistic,
        test=lambda _: ShareTest(0, 0.5),
        first=count,
    )
    confirmed = put_to_test(pairs, suspicion) if worst.strength > SUSPICIOUS else None
    if confirmed:
        yield confirmed.fault(functools.partial(_details, worst, confirmed))
