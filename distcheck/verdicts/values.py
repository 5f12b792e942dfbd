"""Compares the values that a method gave with the bounds that a law puts on them.

Most checks of numbers end in `compare`. The error of a value is its distance from its bounds, relative to the
expected value or to `bounds.floor` if that is larger. How large an error may be depends on where the bounds
come from:

- A `hard_limit`, such as that a variance is never negative, allows no error at all.
- Bounds that are `stated_by` the implementation's other methods show only that the methods are inconsistent.
- Any other bounds rest on exact values, and tell a wrong value from one that has only lost some digits.

A value whose error seems too large is a suspect. It becomes a `Mismatch` if it also lies outside the bounds
of `bounds.second_look`, which allow for rounding but cost too much to work out for every value.
"""

import functools
import math
from collections import defaultdict
from functools import cached_property

import numpy as np

from distcheck.laws.exact import Exact
from distcheck.laws.law import Bounds, Law, Points
from distcheck.model.ledger import Accuracy, Judged, Unjudged
from distcheck.model.methods import DENSITIES, METHODS, TAILS
from distcheck.model.numbers import VACUOUS, error, nearness, verdict
from distcheck.model.precision import Array, Precision
from distcheck.model.source import evaluate
from distcheck.model.words import short
from distcheck.results import Kind, Region
from distcheck.table.instance import Instance, Reading
from distcheck.verdicts.mismatch import USUAL, Comparison, Mismatch, Wording
from distcheck.verdicts.regions import regions_of_values

GROSS = 0.5
"""Errors above this are equally good counterexamples, so the first of them in the call is shown."""
QUIETEST_NOISE = 1e-6
"""The error from cancellation is all but never a smaller share than this of the bound on it."""
NO_REFERENCE = "the reference could not answer"


@functools.cache
def rules_out(precision: Precision) -> str:
    """The words by which a report says what a pass against the exact law has ruled out."""
    return f"any relative error above {short(precision.error_tolerance, 1)} at the ordinary values tried"


@functools.cache
def _zero_depths(count: int) -> Array:
    """A statistic has no point, so its errors are filed under the centre of the law."""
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
    """How many values of one call were judged, and one mismatch for each region and kind of fault.

    With `points`, the region of a mismatch follows from its point and from what is wrong there, and `region`
    is not used. `law` is the one that gave the bounds. If it is exact, the accuracy of the values is kept.
    """
    call, got = reading.call, reading.got.ravel()
    precision = case.subject.precision_of(call.of if call.method == "grad" else call.method)
    region = points.region if points else region
    nearest = bounds.low if _are_exact(bounds) else np.minimum(np.maximum(got, bounds.low), bounds.high)
    distance = np.abs(got - nearest)
    errors = distance / np.maximum(np.abs(nearest), bounds.floor + precision.tiny)
    # Bounds that are `relative` also hold a value to its own size, however far below the floor that is.
    strictest = distance / (np.abs(nearest) + precision.tiny) if bounds.relative else errors
    worst = float(strictest.max())
    found: Comparison = []
    # Nearly always every value is there and is right, which takes a fraction of the work to see.
    if worst <= _tolerance(bounds, precision):
        count = len(got) if _are_decisive(bounds) else int(np.count_nonzero(bounds.narrow))
    else:
        inspection = _Inspection(case, reading, bounds, precision, points, region)
        inspection.examine_suspects()
        errors, count = inspection.errors, int(np.count_nonzero(inspection.judged))
        worst = float(np.fmax.reduce(errors, initial=0))
        found += inspection.unanswered()
        for mismatch in inspection.mismatches.values():
            mismatch.wording, mismatch.law = wording, law
            found.append(mismatch)
    # Agreement usually counts as a verdict on the methods that gave the bounds too. But the density of a
    # vector may be left unjudged because its total is in doubt, and such a verdict would hide that.
    also_judged = () if case.subject.is_joint else bounds.stated_by
    judged = Judged(call.method, values=count if bounds.resolved else 0, stated_by=also_judged, region=region)
    if isinstance(law, Exact):
        pair = (bounds.low.reshape(reading.got.shape), reading.got) if call.x is None else None
        judged.accuracy = Accuracy(errors, points.depth if points else _zero_depths(len(got)), pair)
        judged.rules_out, judged.score = rules_out(precision), nearness(worst, precision)
    return [judged, *found]


def _are_exact(bounds: Bounds) -> bool:
    """Whether the bounds are exact values, which a law signals by giving one array as both ends."""
    return bounds.low is bounds.high


def _are_decisive(bounds: Bounds) -> bool:
    """Whether every value within the bounds counts as judged. Otherwise only those in narrow bounds do."""
    return bool(bounds.hard_limit) or _are_exact(bounds)


def _tolerance(bounds: Bounds, precision: Precision) -> float:
    """The relative error up to which nothing is reported."""
    if bounds.hard_limit:
        return 0.0
    if bounds.stated_by:  # Other methods have no more digits than this one, so they cannot show a small loss.
        return precision.error_tolerance
    return precision.warning_tolerance


def _with_overflow(low: float, high: float, precision: Precision) -> tuple[float, float]:
    """Widen a range to include the zero or the infinity that its values may underflow or overflow to."""
    low = min(low, precision.largest) - precision.tiny
    high = max(high, -precision.largest) + precision.tiny
    if low <= -precision.largest:
        low = -math.inf
    if high >= precision.largest:
        high = math.inf
    return low, high


class _Inspection:
    """The slow path of `compare`, for a call of which some value is missing, unbounded, infinite or off."""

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
        """For each value, the nearest number within its bounds."""
        self.known = reading.answered.ravel() & ~np.isnan(bounds.low) & ~np.isnan(bounds.high)
        """Where there is both a value and bounds to compare it with."""
        self.judged = self.known.copy() if _are_decisive(bounds) else self.known & bounds.narrow
        """Where the comparison gives a verdict, good or bad."""
        if bounds.hard_limit:
            errors = np.where(self.got == self.nearest, 0.0, 1.0)
        else:
            errors = error(self.got, self.nearest, precision, bounds.floor)
        self.errors = np.where(self.known, np.where(np.isnan(self.got), math.inf, errors), math.nan)
        """The error is infinite for a value that is NaN, and NaN for one that is excused or not judged."""
        self.mismatches: dict[tuple[Region, Kind], Mismatch] = {}
        """The best counterexample of each region and kind."""

    def unanswered(self) -> list[Unjudged]:
        """The evidence on values for which the exact law had no answer, if there are any."""
        count = int(np.count_nonzero(self.reading.answered.ravel() & ~self.known))
        if not (count and _are_exact(self.bounds)):
            return []
        method = self.reading.call.method
        return [Unjudged(method, "inconclusive", NO_REFERENCE, count, self.region, unanswered=True)]

    def examine_suspects(self) -> None:
        """Group the suspects by region and kind, and examine each group until one is confirmed."""
        bounds = self.bounds
        strictest = error(self.got, self.nearest, self.precision) if bounds.relative else self.errors
        suspects = np.flatnonzero(self.known & ~(strictest <= _tolerance(bounds, self.precision))).tolist()
        if not suspects:
            return
        regions = self._regions()
        priorities = self._priorities(regions)
        groups = defaultdict[tuple[Region, Kind], list[int]](list)
        for index in sorted(suspects, key=lambda index: -priorities[index]):
            kind = self._kind(index, self.errors[index]) or "imprecise"
            groups[regions[index], kind].append(index)
        for (region, kind), group in groups.items():
            for index in group:
                if (region, kind) in self.mismatches:
                    break
                self._examine(index, region, group)

    @cached_property
    def _gaps(self) -> Array | None:
        """How much probability each value of a cdf or an upper tail is off by. None for other methods."""
        row = METHODS[self.reading.call.method]
        got, nearest = (np.exp(self.got), np.exp(self.nearest)) if row.log else (self.got, self.nearest)
        return np.abs(got - nearest) if row.role == "tail" else None

    def _priorities(self, regions: list[Region]) -> list[float]:
        """How good a counterexample each value would be. A larger error makes a better one."""
        priorities = np.minimum(self.errors, GROSS)
        # When two methods disagree, draws can tell which is right only where the gap in probability is large.
        if self.bounds.stated_by and self._gaps is not None:
            priorities *= np.where(np.equal(regions, "ordinary"), np.fmin(self._gaps, GROSS), 1)
        return list(priorities.tolist())

    def _regions(self) -> list[Region]:
        """The region in which a fault of each value would be reported."""
        method, bounds = self.reading.call.method, self.bounds
        if self.points and method in (*DENSITIES, *TAILS):
            expected = np.where(np.isnan(self.nearest), bounds.middle, self.nearest)
            return regions_of_values(self.case, METHODS[method], self.points, self.got, expected)
        # If cancellation leaves the textbook formula of a statistic no digit, its result is only a warning.
        hopeless = bounds.cancellation > self._scale(0, bounds.middle[0]) and bounds.cancellation > 0
        return ["tail" if hopeless and self._could_be_noise else self.region] * len(self.got)

    @property
    def _could_be_noise(self) -> bool:
        """Whether a skewness or a kurtosis is off by about as much as cancelling its raw moments would give.

        A far smaller error did not come from those, and so it is not excused. Their difference may also be
        exactly 0, and the noise stops growing once the variance itself has cancelled.
        """
        row, got, expected = METHODS[self.reading.call.method], self.got[0], self.bounds.middle[0]
        noise = min(self.bounds.cancellation, self.precision.sqrt_eps ** (2 - row.order))
        is_zero = got == evaluate(row.integrand.format(z="0.0"))
        return bool(is_zero or not abs(got - expected) < QUIETEST_NOISE * noise)

    def _floor(self, index: int) -> float:
        return float(self.bounds.floor[index] if np.ndim(self.bounds.floor) else self.bounds.floor)

    def _scale(self, index: int, value: float) -> float:
        """The size that an error is relative to, if `value` is expected at this index."""
        return max(min(abs(value), self.precision.largest), self._floor(index))

    def _kind(self, index: int, size: float) -> Kind | None:
        """The kind of fault that a relative error of this size is, or None if it is within the tolerance."""
        bounds, precision = self.bounds, self.precision
        if math.isnan(self.got[index]):
            return "nan"
        if not size > _tolerance(bounds, precision):
            return None
        if bounds.hard_limit:
            return "wrong"
        if not bounds.stated_by:
            return verdict(size, precision)
        # An error that cancellation in the textbook formula explains is only a loss of digits.
        excess = (size - precision.error_tolerance) * self._scale(index, self.nearest[index])
        is_explained = 0 < excess <= bounds.cancellation and (size <= VACUOUS or self._could_be_noise)
        return "imprecise" if is_explained else "inconsistent"

    def _examine(self, index: int, region: Region, group: list[int]) -> None:
        """Hold one suspect to the costlier bounds, and either clear it or record a mismatch for its group."""
        bounds, precision, got = self.bounds, self.precision, float(self.got[index])
        first = float(bounds.low[index]), float(bounds.high[index])
        second = bounds.second_look(index, got) if bounds.second_look else first
        if second is None:  # The law accepts the value as right.
            self._clear(index, is_judged=True)
            return
        low, high = second
        if math.isnan(low) or math.isnan(high):  # The law cannot tell.
            self._clear(index, is_judged=False)
            return
        nearest = float(bounds.middle[index]) if math.isnan(got) else min(max(got, low), high)
        size = 1.0 if bounds.hard_limit else float(error(got, nearest, precision, self._floor(index)))
        kind, scale = self._kind(index, size), self._scale(index, nearest)
        if not kind and bounds.relative and error(got, nearest, precision) > precision.warning_tolerance:
            kind, scale = "imprecise", abs(nearest)
        if not kind:
            is_narrow = low == high or high - low <= 2 * VACUOUS * self._scale(index, bounds.middle[index])
            self._clear(index, is_judged=is_narrow)
            return
        self.judged[index] = True
        mismatch = Mismatch(
            case=self.case,
            reading=self.reading,
            index=index,
            bounds=bounds,
            kind=kind,
            region=region,
            size=size,
            gap=None if self._gaps is None else float(self._gaps[group].max()),
            values=len(group),
            allowed=first if bounds.hard_limit else self._allowed(low, high, kind, scale),
        )
        self.mismatches.setdefault((region, kind), mismatch)

    def _clear(self, index: int, is_judged: bool) -> None:
        """Note that a suspect is not at fault."""
        self.errors[index], self.judged[index] = math.nan, is_judged

    def _allowed(self, low: float, high: float, kind: Kind, scale: float) -> tuple[float, float]:
        """The range of values that are near enough to (low, high) not to be a fault of this kind."""
        precision = self.precision
        lost_digits = kind == "imprecise" and not self.bounds.stated_by
        margin = scale * (precision.warning_tolerance if lost_digits else precision.error_tolerance)
        low, high = (min(max(end, -precision.largest), precision.largest) for end in (low, high))
        return _with_overflow(low - margin, high + margin, precision)
