"""Quantiles are judged by the tail probability that a law gives at them, so that no inverse is needed."""

import math
from dataclasses import replace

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


def compare_quantiles(case: Instance, reading: Reading, law: WholeLaw, levels: Points) -> Comparison:
    """A quantile is right if either it or its tail probability is within the tolerance."""
    comparison = _Quantiles(case, reading, law, levels)
    answered = np.flatnonzero(reading.answered).tolist()
    got, asked, method = reading.got.ravel().tolist(), levels.x.tolist(), reading.call.method
    quantiles = {index: Quantile(case, method, got[index], asked[index]) for index in answered}
    for upper in (False, True):
        if side := {index: each for index, each in quantiles.items() if each.upper == upper}:
            comparison.judge_side(tail_method(upper), side)
    return comparison.conclusion()


class _Quantiles:
    def __init__(self, case: Instance, reading: Reading, law: WholeLaw, levels: Points) -> None:
        self.case, self.reading, self.law, self.levels = case, reading, law, levels
        self.method = reading.call.method
        self.precision = case.subject.precision_of(self.method)
        self.errors = np.full(len(levels.x), math.nan)
        self.judged, self.unknown = 0, 0
        self.basis: tuple[str, ...] = ()
        self.mismatches: dict[tuple[Kind, Region], QuantileMismatch] = {}

    def judge_side(self, tail: str, quantiles: dict[int, Quantile]) -> None:
        """A first look takes the tail at each quantile itself, or for counts at both ends of its bracket."""
        numbers = {index: each for index, each in quantiles.items() if not math.isnan(each.x)}
        ends = [each.bracket(0) if self.case.discrete else [each.x] for each in numbers.values()]
        first_looks: dict[int, tuple[float, float, bool]] = {}
        if numbers:
            bounds = self.law.at(tail, np.ravel(ends), self.levels.region)
            self.basis += tuple(method for method in bounds.basis if method not in self.basis)
            narrow = bounds.narrow.reshape(len(ends), -1).all(axis=1) if bounds.basis else [True] * len(ends)
            low = bounds.low.reshape(len(ends), -1).min(axis=1).tolist()
            high = bounds.high.reshape(len(ends), -1).max(axis=1).tolist()
            first_looks = dict(
                zip(numbers, zip(low, high, np.atleast_1d(narrow).tolist(), strict=True), strict=True)
            )
        for index, quantile in quantiles.items():
            self._judge(index, tail, quantile, *first_looks.get(index, (math.inf, math.inf, True)))

    def _judge(
        self, index: int, tail: str, quantile: Quantile, low: float, high: float, narrow: bool
    ) -> None:
        if math.isnan(low) or math.isnan(high):
            self.unknown += 1
            return
        miss = max(low - quantile.small, quantile.small - high, 0) / quantile.small
        is_count = (
            not self.case.discrete or self.method == "median" or math.isinf(quantile.x) or quantile.x % 1 == 0
        )
        mismatch = (
            None
            if miss <= self.precision.imprecise and is_count
            else self._look_at(index, tail, quantile, is_count)
        )
        self.judged += bool(narrow or mismatch)
        if not mismatch:
            self.errors[index] = 0 if self.case.discrete or self.basis else self._digits_error(quantile, miss)
            return
        # For counts, the size of a fault is the miss of the tail at the count itself.
        at = (
            self.law.at(tail, np.array([quantile.x]), self.levels.region).middle[0]
            if math.isfinite(miss)
            else miss
        )
        self.errors[index] = mismatch.size = abs(at - quantile.small) / quantile.small
        mismatch.values = 0
        self.mismatches.setdefault((mismatch.kind, mismatch.region), mismatch).values += 1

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
        ends, bounds = self._tails(tail, located, precision.wrong * (kind == "inconsistent"))
        if kind == "nan" or not is_count:  # No other method can be to blame for such a value.
            bounds = replace(bounds, basis=())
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
        if self.basis:
            return None if self._is_right(tail, quantile, self.precision.wrong) else "inconsistent"
        if self._is_right(tail, quantile, self.precision.tolerated):
            return None
        return "imprecise" if self._is_right(tail, quantile, self.precision.wrong) else "wrong"

    def _digits_error(self, quantile: Quantile, miss: float) -> float:
        """The relative error of a right quantile: in its probability or in itself, whichever is less."""
        if miss > 100 * self.precision.eps:
            slope = abs(quantile.x * np.exp(self.law.log_density(np.array([quantile.x]))[0]))
            miss = min(miss, miss * quantile.small / slope)
        return miss if miss <= self.precision.imprecise else math.nan

    def conclusion(self) -> Comparison:
        region, found = self.levels.region, list[Evidence | Mismatch](self.mismatches.values())
        judged = Judged(self.method, self.judged * self.law.is_resolved, self.basis, region)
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
