"""The one comparison of values with their bounds, whichever law gave those."""

import functools
import math
from collections import defaultdict
from dataclasses import replace
from functools import cached_property

import numpy as np

from distcheck.laws.exact import Exact
from distcheck.laws.law import Bounds, Divergent, Law, Points
from distcheck.model.ledger import Accuracy, Evidence, Judged, NoVerdict, Unjudged
from distcheck.model.methods import DENSITIES, METHODS, TAILS
from distcheck.model.numbers import VACUOUS, error, nearness, verdict
from distcheck.model.precision import Array, Precision
from distcheck.model.words import short
from distcheck.results import Kind, Region
from distcheck.table.instance import Instance, Reading
from distcheck.verdicts.mismatch import USUAL, Comparison, Mismatch, SpuriousMoment, Wording
from distcheck.verdicts.regions import regions_of_values

GROSS = 0.5
"""Among errors above this, the earliest point is the simplest counterexample."""
NO_REFERENCE = "the reference could not answer"


@functools.cache
def rules_out(precision: Precision) -> str:
    return f"any relative error above {short(precision.error_tolerance, 1)} at the ordinary values tried"


@functools.cache
def _at_the_centre(count: int) -> Array:
    return np.zeros(count)


def compare(
    case: Instance,
    reading: Reading,
    bounds: Bounds,
    points: Points | None = None,
    region: Region = "ordinary",
    wording: Wording = USUAL,
    law: Law | None = None,
) -> Comparison:
    """Errors are relative to the expected value, or to the floor of the bounds if that is larger.

    With `points`, the region of each mismatch follows from its point and from what is wrong there.
    """
    call, got, low, high = reading.call, reading.got.ravel(), bounds.low, bounds.high
    precision = case.subject.precision_of(call.of if call.method == "grad" else call.method)
    region = points.region if points else region
    nearest = low if low is high else np.minimum(np.maximum(got, low), high)
    floor = bounds.floor
    errors = np.abs(got - nearest) / np.maximum(np.abs(nearest), floor + precision.tiny)
    strictest = np.abs(got - nearest) / (np.abs(nearest) + precision.tiny) if bounds.relative else errors
    worst, found = float(strictest.max()), list[Evidence | Mismatch]()
    # Nearly always every value is there and is right, which takes a fraction of the work to see.
    if worst <= _tolerance(bounds, precision):
        count = len(got) if low is high or bounds.hard_limit else int(np.count_nonzero(bounds.narrow))
    else:
        closer = _CloserLook(case, reading, bounds, precision, points, region)
        errors, count, found = closer.errors, closer.judge(), closer.found
        worst = float(np.fmax.reduce(errors, initial=0))
        for mismatch in closer.mismatches.values():
            mismatch.wording, mismatch.law = wording, law
            found.append(mismatch)
    # A joint density may be left in doubt by its total, and agreeing with another method must not hide that.
    judged = Judged(
        call.method, count * bounds.resolved, () if case.subject.is_joint else bounds.stated_by, region
    )
    if isinstance(law, Exact):
        pair = (bounds.low.reshape(reading.got.shape), reading.got) if call.x is None else None
        judged.accuracy = Accuracy(errors, points.depth if points else _at_the_centre(len(got)), pair)
        judged.rules_out, judged.score = rules_out(precision), nearness(worst, precision)
    return [judged, *found]


def _tolerance(bounds: Bounds, precision: Precision) -> float:
    """Lost digits can be told only against a law that has more of them than the method."""
    return (
        0.0
        if bounds.hard_limit
        else precision.error_tolerance
        if bounds.stated_by
        else precision.warning_tolerance
    )


def _with_overflow(low: float, high: float, precision: Precision) -> tuple[float, float]:
    """A range of values, with those that they may overflow or underflow to."""
    low, high = min(low, precision.largest) - precision.tiny, max(high, -precision.largest) + precision.tiny
    return (-math.inf if low <= -precision.largest else low), (
        math.inf if high >= precision.largest else high
    )


class _CloserLook:
    """For a call of which some value is missing, unbounded, infinite or off."""

    def __init__(
        self,
        case: Instance,
        reading: Reading,
        bounds: Bounds,
        precision: Precision,
        points: Points | None,
        region: Region,
    ) -> None:
        self.case, self.reading, self.bounds, self.precision = case, reading, bounds, precision
        self.points, self.region, self.got = points, region, reading.got.ravel()
        self.nearest = np.minimum(np.maximum(self.got, bounds.low), bounds.high)
        self.known = reading.answered.ravel() & ~np.isnan(bounds.low) & ~np.isnan(bounds.high)
        if bounds.hard_limit:
            errors = np.where(self.got == self.nearest, 0.0, 1.0)
        else:
            errors = error(self.got, self.nearest, precision, bounds.floor)
        self.errors = np.where(self.known, np.where(np.isnan(self.got), math.inf, errors), math.nan)
        """It is infinite for a value that is NaN, and NaN for one that is not judged."""
        self.found: Comparison = []
        self.mismatches: dict[tuple[Region, Kind], Mismatch] = {}
        """The plainest of each region and kind."""

    def judge(self) -> int:
        """Find the mismatches, and return how many values could have been one."""
        bounds, method = self.bounds, self.reading.call.method
        unknown = int(np.count_nonzero(self.reading.answered.ravel() & ~self.known))
        if unknown and bounds.low is bounds.high:
            self.found.append(
                Unjudged(method, "inconclusive", NO_REFERENCE, unknown, self.region, unanswered=True)
            )
        strictest = error(self.got, self.nearest, self.precision) if bounds.relative else self.errors
        suspects = np.flatnonzero(self.known & ~(strictest <= _tolerance(bounds, self.precision))).tolist()
        judged = self.known & (bool(bounds.hard_limit) or bounds.low is bounds.high or bounds.narrow)
        if not suspects:
            return int(np.count_nonzero(judged))
        regions = self._regions()
        plainness = self._plainness(regions)
        groups = defaultdict[tuple[Region, Kind], list[int]](list)
        for index in sorted(suspects, key=lambda index: -plainness[index]):
            groups[regions[index], self._kind(index, self.errors[index]) or "imprecise"].append(index)
        for (region, kind), alike in groups.items():
            for index in alike:
                if (
                    region,
                    kind,
                ) in self.mismatches:  # A second look is costly, so one of each group will do.
                    break
                judged[index] = self._look_at(index, region, alike)
        return int(np.count_nonzero(judged))

    @cached_property
    def _gaps(self) -> Array | None:
        """For a tail, by how much probability each value is off."""
        row = METHODS[self.reading.call.method]
        got, nearest = (np.exp(self.got), np.exp(self.nearest)) if row.log else (self.got, self.nearest)
        return np.abs(got - nearest) if row.role == "tail" else None

    def _plainness(self, regions: list[Region]) -> list[float]:
        """Which values make the best counterexamples. Between methods, a large gap lets draws take a side."""
        plainness = np.minimum(self.errors, GROSS)
        if self.bounds.stated_by and self._gaps is not None:
            plainness *= np.where(np.equal(regions, "ordinary"), np.fmin(self._gaps, GROSS), 1)
        return list(plainness.tolist())

    def _regions(self) -> list[Region]:
        method, bounds = self.reading.call.method, self.bounds
        if self.points and method in (*DENSITIES, *TAILS):
            expected = np.where(np.isnan(self.nearest), bounds.middle, self.nearest)
            return regions_of_values(self.case, METHODS[method], self.points, self.got, expected)
        # Where the textbook's formula keeps no digit, it may as well give NaN.
        hopeless = bounds.cancellation > self._scale(0, bounds.middle[0]) and bounds.cancellation > 0
        return ["tail" if hopeless else self.region] * len(self.got)

    def _floor(self, index: int) -> float:
        return float(self.bounds.floor[index] if np.ndim(self.bounds.floor) else self.bounds.floor)

    def _scale(self, index: int, value: float) -> float:
        return max(min(abs(value), self.precision.largest), self._floor(index))

    def _kind(self, index: int, size: float) -> Kind | None:
        bounds, got = self.bounds, self.got[index]
        if math.isnan(got):
            return "nan"
        if not size > _tolerance(bounds, self.precision):
            return None
        if bounds.hard_limit or not bounds.stated_by:
            return "wrong" if bounds.hard_limit else verdict(size, self.precision)
        within = (size - self.precision.error_tolerance) * self._scale(
            index, self.nearest[index]
        ) <= bounds.cancellation
        return "imprecise" if bounds.cancellation and within else "inconsistent"

    def _look_at(self, index: int, region: Region, alike: list[int]) -> bool:
        """Whether the value has a verdict, good or bad."""
        bounds, precision, got = self.bounds, self.precision, float(self.got[index])
        first = float(bounds.low[index]), float(bounds.high[index])
        second = bounds.second_look(index, got) if bounds.second_look else first
        if second is None or math.isnan(second[0]) or math.isnan(second[1]):
            self.errors[index] = math.nan
            return second is None
        (low, high), floor = second, self._floor(index)
        nearest = min(max(got, low), high) if got == got else float(bounds.middle[index])
        size = 1.0 if bounds.hard_limit else float(error(got, nearest, precision, floor))
        kind, scale = self._kind(index, size), self._scale(index, nearest)
        if not kind and bounds.relative and error(got, nearest, precision) > precision.warning_tolerance:
            kind, scale = "imprecise", abs(nearest)
        if not kind:
            self.errors[index] = math.nan
            return low == high or high - low <= 2 * VACUOUS * self._scale(index, bounds.middle[index])
        reach = scale * (
            precision.warning_tolerance
            if kind == "imprecise" and not bounds.stated_by
            else precision.error_tolerance
        )
        lowest, highest = (min(max(end, -precision.largest), precision.largest) for end in (low, high))
        mismatch = Mismatch(case=self.case, reading=self.reading, index=index, bounds=bounds, kind=kind)
        mismatch.region, mismatch.size, mismatch.values = region, size, len(alike)
        mismatch.gap = None if self._gaps is None else float(self._gaps[alike].max())
        mismatch.allowed = (
            first if bounds.hard_limit else _with_overflow(lowest - reach, highest + reach, precision)
        )
        self.mismatches.setdefault((region, kind), mismatch)
        return True


def compare_divergent(case: Instance, reading: Reading, divergent: Divergent) -> Comparison:
    """A finite value is wrong. Taking inf for NaN or the reverse is only imprecise, as libraries differ."""
    method, got, value = reading.call.method, float(reading.got), divergent.value
    if divergent.at_least <= abs(got) < math.inf:
        raise NoVerdict("unopposed", "the moment is on the brink of not existing, and may be that large")
    judged = Judged(method, int(bool(reading.answered) or reading.refused), divergent.stated_by)
    wrong = math.isfinite(got) or -got == value
    # Only the exact law is trusted to tell a moment that is infinite from one that is undefined.
    other_kind = not (divergent.stated_by or value is None or got == value or (got != got and value != value))
    if not reading.answered or not (wrong or other_kind):
        return [judged]
    if divergent.stated_by and math.isfinite(got):
        divergent = replace(divergent, value=None)
    bounds = Bounds(np.array([math.inf]), np.array([math.inf]), stated_by=divergent.stated_by)
    kind: Kind = "wrong" if wrong else "imprecise"
    return [
        judged,
        SpuriousMoment(case=case, reading=reading, index=0, bounds=bounds, kind=kind, divergent=divergent),
    ]
