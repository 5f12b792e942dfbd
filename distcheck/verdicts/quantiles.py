"""Quantiles are judged by the tail probability that a law gives at them, so that no inverse is needed."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from distcheck.laws.exact import Exact
from distcheck.laws.law import Bounds, Points, WholeLaw
from distcheck.model.ledger import Accuracy, Evidence, Judged, Unjudged
from distcheck.model.methods import tail_method
from distcheck.model.numbers import nearness
from distcheck.model.precision import Array
from distcheck.results import Kind, Region
from distcheck.table.instance import Instance, Reading
from distcheck.verdicts.mismatch import Comparison, Mismatch
from distcheck.verdicts.quantile_mismatch import Quantile, QuantileMismatch
from distcheck.verdicts.regions import region_of_quantile
from distcheck.verdicts.values import NO_REFERENCE, rules_out


class FirstLook(NamedTuple):
    """Bounds on the tail probability at a quantile."""

    low: float
    high: float
    narrow: bool
    """Whether they are close enough together for agreement to count as evidence."""


AT_NAN = FirstLook(math.inf, math.inf, True)


def compare_quantiles(case: Instance, reading: Reading, law: WholeLaw, levels: Points) -> Comparison:
    """A quantile is right if either it or its tail probability is within the tolerance."""
    comparison = _Quantiles(case, reading, law, levels)
    answered = np.flatnonzero(reading.answered).tolist()
    got, asked, method = reading.got.ravel().tolist(), levels.x.tolist(), reading.call.method
    quantiles = {index: Quantile(case, method, got[index], asked[index]) for index in answered}
    looks = comparison.first_looks(quantiles, upper=False) | comparison.first_looks(quantiles, upper=True)
    for index, quantile in quantiles.items():
        comparison.judge(index, quantile, looks.get(index, AT_NAN))
    return comparison.conclusion()


class _Quantiles:
    def __init__(self, case: Instance, reading: Reading, law: WholeLaw, levels: Points) -> None:
        self.case, self.reading, self.law, self.levels = case, reading, law, levels
        self.method = reading.call.method
        self.precision = case.subject.precision_of(self.method)
        self.errors = np.full(len(levels.x), math.nan)
        self.judged, self.unknown = 0, 0
        self.stated_by: tuple[str, ...] = ()
        self.mismatches: dict[tuple[Kind, Region], QuantileMismatch] = {}

    def first_looks(self, quantiles: dict[int, Quantile], upper: bool) -> dict[int, FirstLook]:
        """For the quantiles on one side: the tail at each, or for counts at both ends of its bracket."""
        side = {i: each for i, each in quantiles.items() if each.upper == upper and not math.isnan(each.x)}
        if not side:
            return {}
        ends = [each.bracket(0) if self.case.discrete else [each.x] for each in side.values()]
        bounds = self.law.at(tail_method(upper), np.ravel(ends), self.levels.region)
        self.stated_by += tuple(method for method in bounds.stated_by if method not in self.stated_by)
        low, high = (ends.reshape(len(side), -1) for ends in (bounds.low, bounds.high))
        narrow: Any = (
            bounds.narrow.reshape(len(side), -1).all(axis=1) if bounds.stated_by else [True] * len(side)
        )
        looks = map(FirstLook, low.min(axis=1).tolist(), high.max(axis=1).tolist(), map(bool, narrow))
        return dict(zip(side, looks, strict=True))

    def judge(self, index: int, quantile: Quantile, look: FirstLook) -> None:
        tail, (low, high, narrow) = tail_method(quantile.upper), look
        if math.isnan(low) or math.isnan(high):
            self.unknown += 1
            return
        miss = max(low - quantile.small, quantile.small - high, 0) / quantile.small
        must_be_whole = self.case.discrete and self.method != "median" and not math.isinf(quantile.x)
        is_count = not must_be_whole or quantile.x % 1 == 0
        is_plainly_right = miss <= self.precision.sqrt_eps and is_count
        mismatch = None if is_plainly_right else self._look_at(index, tail, quantile, is_count)
        self.judged += bool(narrow or mismatch)
        if not mismatch:
            self.errors[index] = (
                0 if self.case.discrete or self.stated_by else self._digits_error(quantile, miss)
            )
            return
        # For counts, the size of a fault is the miss of the tail at the count itself.
        x = np.array([quantile.x])
        at = self.law.at(tail, x, self.levels.region).middle[0] if math.isfinite(miss) else miss
        gap = abs(at - quantile.small)
        self.errors[index] = gap / quantile.small
        # Beside a stated law, the size of a fault should not depend on how small a level that law can check.
        least = self.precision.error_tolerance * (bool(self.stated_by) and mismatch.region == "ordinary")
        mismatch.size, mismatch.values = gap / max(quantile.small, least), 0
        first = self.mismatches.setdefault((mismatch.kind, mismatch.region), mismatch)
        first.values, first.gap = first.values + 1, max(first.gap or 0, gap)

    def _tails(self, tail: str, quantile: Quantile, tolerance: float) -> tuple[Array, Bounds]:
        ends = np.array(quantile.bracket(tolerance))
        return ends, self.law.at(tail, ends, self.levels.region)

    def _is_right(self, tail: str, quantile: Quantile, tolerance: float) -> bool:
        _, bounds = self._tails(tail, quantile, tolerance)
        if quantile.is_met(bounds.low.min(), bounds.high.max(), tolerance):
            return True
        if not bounds.second_look:
            return False
        looks = np.array([bounds.second_look(end, quantile.small) for end in (0, 1)], dtype=float)
        return quantile.is_met(looks.min(), looks.max(), tolerance)

    def _look_at(self, index: int, tail: str, quantile: Quantile, is_count: bool) -> QuantileMismatch | None:
        precision, kind = self.precision, self._kind(tail, quantile, is_count)
        if not kind:
            return None
        located = replace(quantile, x=self.law.bulk.centre) if kind == "nan" else quantile
        ends, bounds = self._tails(tail, located, precision.error_tolerance * (kind == "inconsistent"))
        if kind == "nan" or not is_count:  # No other method can be to blame for such a value.
            bounds = replace(bounds, stated_by=())
        tails = float(bounds.low.min()), float(bounds.high.max())
        return QuantileMismatch(
            case=self.case,
            reading=self.reading,
            index=index,
            bounds=bounds,
            kind=kind,
            region=region_of_quantile(self.law.bulk, quantile.x, quantile.level, self.levels.region, tails),
            law=self.law,
            quantile=quantile,
            whole=self.law,
            levels=self.levels.x,
            ends=ends,
        )

    def _kind(self, tail: str, quantile: Quantile, is_count: bool) -> Kind | None:
        if math.isnan(quantile.x) or not is_count:
            return "nan" if math.isnan(quantile.x) else "wrong"
        if self.stated_by:
            return None if self._is_right(tail, quantile, self.precision.error_tolerance) else "inconsistent"
        if self._is_right(tail, quantile, self.precision.warning_tolerance):
            return None
        return "imprecise" if self._is_right(tail, quantile, self.precision.error_tolerance) else "wrong"

    def _digits_error(self, quantile: Quantile, miss: float) -> float:
        """The relative error of a right quantile: in its probability or in itself, whichever is less."""
        if miss > 100 * self.precision.eps:
            slope = abs(quantile.x * np.exp(self.law.log_density(np.array([quantile.x]))[0]))
            miss = min(miss, miss * quantile.small / slope)
        return miss if miss <= self.precision.sqrt_eps else math.nan

    def conclusion(self) -> Comparison:
        region, found = self.levels.region, list[Evidence | Mismatch](self.mismatches.values())
        judged = Judged(self.method, self.judged * self.law.is_resolved, self.stated_by, region)
        if isinstance(self.law, Exact):
            judged.rules_out, judged.accuracy = (
                rules_out(self.precision),
                Accuracy(self.errors, self.levels.depth),
            )
            judged.score = nearness(np.fmax.reduce(self.errors, initial=0), self.precision)
            if self.unknown:
                found.append(
                    Unjudged(self.method, "inconclusive", NO_REFERENCE, self.unknown, region, unanswered=True)
                )
        return [judged, *found]
