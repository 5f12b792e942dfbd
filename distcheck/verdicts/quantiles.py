"""Judges quantiles by the tail probability that a law gives at them, so that no law needs an inverse.

Of the two tails at a quantile, the smaller is used, since it has the more digits. One cheap evaluation for
all quantiles of a call shows most of them to be right. Each of the others is then given a bracket, a point on
either side that allows for the tolerance. It is right if its level lies between the tails at those.
"""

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


class TailBounds(NamedTuple):
    """Bounds on the tail probability at a quantile."""

    low: float
    high: float
    narrow: bool
    """Whether they are close enough together for agreement to count as evidence."""


AT_NAN = TailBounds(math.inf, math.inf, narrow=True)
"""A quantile that is NaN gets these bounds, which no level can meet."""
NEGLIGIBLE_ULPS = 100
"""A miss of fewer ulps is taken as the error of a quantile as it is, which spares a call of the density."""


def compare_quantiles(case: Instance, reading: Reading, law: WholeLaw, levels: Points) -> Comparison:
    """How many quantiles of one call were judged, and one mismatch for each kind of fault and region.

    A quantile is right if either it or its tail probability is within the tolerance.
    """
    comparison = _QuantileComparison(case, reading, law, levels)
    answered = np.flatnonzero(reading.answered).tolist()
    got, asked, method = reading.got.ravel().tolist(), levels.x.tolist(), reading.call.method
    quantiles = {index: Quantile(case, method, got[index], asked[index]) for index in answered}
    tails = comparison.tail_bounds(quantiles, upper=False) | comparison.tail_bounds(quantiles, upper=True)
    for index, quantile in quantiles.items():
        comparison.judge(index, quantile, tails.get(index, AT_NAN))
    return comparison.conclusion()


class _QuantileComparison:
    """Gathers the verdicts on the quantiles of one call, as `judge` is given one after another."""

    def __init__(self, case: Instance, reading: Reading, law: WholeLaw, levels: Points) -> None:
        self.case, self.reading, self.law, self.levels = case, reading, law, levels
        self.method = reading.call.method
        self.precision = case.subject.precision_of(self.method)
        self.errors = np.full(len(levels.x), math.nan)
        self.judged, self.unknown = 0, 0
        self.stated_by: tuple[str, ...] = ()
        """The implementation's own methods that gave the tails. There are none if the law is exact."""
        self.mismatches: dict[tuple[Kind, Region], QuantileMismatch] = {}

    def tail_bounds(self, quantiles: dict[int, Quantile], upper: bool) -> dict[int, TailBounds]:
        """Bounds on the tail at each quantile in one half of the law. For a count they span its step."""
        side = {i: each for i, each in quantiles.items() if each.upper == upper and not math.isnan(each.x)}
        if not side:
            return {}
        ends = [each.bracket(0) if self.case.discrete else [each.x] for each in side.values()]
        bounds = self.law.at(tail_method(upper), np.array(ends).ravel(), self.levels.region)
        self.stated_by += tuple(method for method in bounds.stated_by if method not in self.stated_by)
        lows, highs = bounds.low.tolist(), bounds.high.tolist()
        if self.case.discrete:
            lows = np.minimum(bounds.low[0::2], bounds.low[1::2]).tolist()
            highs = np.maximum(bounds.high[0::2], bounds.high[1::2]).tolist()
        narrow: Any = [True] * len(side)
        if bounds.stated_by:
            narrow = bounds.narrow.reshape(len(side), -1).all(axis=1).tolist()
        return dict(zip(side, map(TailBounds, lows, highs, narrow), strict=True))

    def judge(self, index: int, quantile: Quantile, bounds: TailBounds) -> None:
        """Count one quantile as judged or unknown, and record its error and any mismatch."""
        if math.isnan(bounds.low) or math.isnan(bounds.high):
            self.unknown += 1
            return
        tail = tail_method(quantile.upper)
        miss = max(bounds.low - quantile.small, quantile.small - bounds.high, 0) / quantile.small
        must_be_whole = self.case.discrete and self.method != "median" and not math.isinf(quantile.x)
        is_fraction = must_be_whole and quantile.x % 1 != 0
        is_plainly_right = miss <= self.precision.sqrt_eps and not is_fraction
        mismatch = None if is_plainly_right else self._mismatch(index, tail, quantile, is_fraction)
        if bounds.narrow or mismatch:
            self.judged += 1
        if mismatch:
            self._record(mismatch, tail, miss)
        elif self.case.discrete or self.stated_by:
            self.errors[index] = 0
        else:
            self.errors[index] = self._digits_error(quantile, miss)

    def _record(self, mismatch: QuantileMismatch, tail: str, miss: float) -> None:
        """Measure a mismatch, and add it to the first one of its kind and region."""
        quantile = mismatch.quantile
        # The size is that of the miss at the quantile itself, and not at the ends of a count's step.
        x = np.array([quantile.x])
        at = self.law.at(tail, x, self.levels.region).middle[0] if math.isfinite(miss) else miss
        gap = abs(at - quantile.small)
        self.errors[mismatch.index] = gap / quantile.small
        # Beside a stated law, the size of a fault should not depend on how small a level that law can check.
        floor = self.precision.error_tolerance if self.stated_by and mismatch.region == "ordinary" else 0.0
        mismatch.size, mismatch.values = gap / max(quantile.small, floor), 0
        first = self.mismatches.setdefault((mismatch.kind, mismatch.region), mismatch)
        first.values += 1
        first.gap = max(first.gap or 0, gap)

    def _tails(self, tail: str, quantile: Quantile, tolerance: float) -> tuple[Array, Bounds]:
        """The ends of the quantile's bracket, and the bounds on the tail at them."""
        ends = np.array(quantile.bracket(tolerance))
        return ends, self.law.at(tail, ends, self.levels.region)

    def _is_right(self, tail: str, quantile: Quantile, tolerance: float) -> bool:
        _, bounds = self._tails(tail, quantile, tolerance)
        if quantile.is_met(bounds.low.min(), bounds.high.max(), tolerance):
            return True
        if not bounds.second_look:
            return False
        # These costlier bounds also allow for the rounding of the inputs.
        wider = np.array([bounds.second_look(end, quantile.small) for end in (0, 1)], dtype=float)
        return quantile.is_met(wider.min(), wider.max(), tolerance)

    def _mismatch(
        self, index: int, tail: str, quantile: Quantile, is_fraction: bool
    ) -> QuantileMismatch | None:
        """The mismatch, or None if the quantile is right. `is_fraction` marks a count that is not whole."""
        precision, kind = self.precision, self._kind(tail, quantile, is_fraction)
        if not kind:
            return None
        # NaN has no bracket, so the centre of the law stands in for it.
        located = replace(quantile, x=self.law.bulk.centre) if kind == "nan" else quantile
        tolerance = precision.error_tolerance if kind == "inconsistent" else 0.0
        ends, bounds = self._tails(tail, located, tolerance)
        if kind == "nan" or is_fraction:  # No other method can be to blame for such a value.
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

    def _kind(self, tail: str, quantile: Quantile, is_fraction: bool) -> Kind | None:
        if math.isnan(quantile.x):
            return "nan"
        if is_fraction:
            return "wrong"
        if self.stated_by:
            return None if self._is_right(tail, quantile, self.precision.error_tolerance) else "inconsistent"
        if self._is_right(tail, quantile, self.precision.warning_tolerance):
            return None
        return "imprecise" if self._is_right(tail, quantile, self.precision.error_tolerance) else "wrong"

    def _digits_error(self, quantile: Quantile, miss: float) -> float:
        """The relative error of a right quantile: in its probability or in itself, whichever is less."""
        if miss > NEGLIGIBLE_ULPS * self.precision.eps:
            slope = abs(quantile.x * np.exp(self.law.log_density(np.array([quantile.x]))[0]))
            miss = min(miss, miss * quantile.small / slope)
        return miss if miss <= self.precision.sqrt_eps else math.nan

    def conclusion(self) -> Comparison:
        region, found = self.levels.region, list[Evidence | Mismatch](self.mismatches.values())
        count = self.judged if self.law.is_resolved else 0
        judged = Judged(self.method, values=count, stated_by=self.stated_by, region=region)
        if isinstance(self.law, Exact):
            judged.rules_out = rules_out(self.precision)
            judged.accuracy = Accuracy(self.errors, self.levels.depth)
            judged.score = nearness(np.fmax.reduce(self.errors, initial=0), self.precision)
            if self.unknown:
                found.append(
                    Unjudged(self.method, "inconclusive", NO_REFERENCE, self.unknown, region, unanswered=True)
                )
        return [judged, *found]
