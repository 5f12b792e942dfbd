"""One value of a quantile function, and how it is told when the probability beyond it is not its level.

Rounding or, for counts, the steps of the cdf keep a right quantile from meeting its level exactly. So it is
given a bracket: a point on either side of it, between whose tail probabilities the level must lie.
`quantiles.py` makes that comparison, and this module writes the message and the reproducer if it fails.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from distcheck.laws.law import WholeLaw
from distcheck.model.calls import Claim
from distcheck.model.methods import METHODS, QUANTILES, tail_method
from distcheck.model.precision import INPUT_ULPS, Array
from distcheck.model.words import apart, short
from distcheck.results import Plot
from distcheck.table.instance import Instance
from distcheck.verdicts.mismatch import DERIVATION_ERROR, MARGIN, Mismatch


def rounds_down(case: Instance, method: str, level: float) -> bool:
    """Whether the implementation states that it gives the count below the usual one, at this level."""
    rounding = case.subject.implementation.quantiles
    below = 1 - level if METHODS[method].upper else level
    return method in QUANTILES and (rounding == "down" or (rounding == "outward" and below < 0.5))


@dataclass(slots=True)
class Quantile:
    """One value of a quantile function, and the level that was asked for."""

    case: Instance
    method: str
    x: float
    level: float

    @property
    def small(self) -> float:
        """The probability of the smaller tail, which has the more digits."""
        return min(self.level, 1 - self.level)

    @property
    def upper(self) -> bool:
        """Whether the smaller tail is the upper one."""
        level_is_upper = METHODS[self.method].upper
        return level_is_upper if self.level <= 0.5 else not level_is_upper

    def bracket(self, tolerance: float) -> list[float]:
        """Two points between whose tails the level lies, if x is right to within a relative tolerance."""
        precision = self.case.precision
        x = min(max(self.x, -precision.largest), precision.largest)
        reach = INPUT_ULPS * precision.eps * max(abs(x), precision.tiny) + precision.tiny
        if self.case.discrete:
            low, high = math.ceil(x) - 1.0 - math.floor(reach), x + math.floor(reach)
            if rounds_down(self.case, self.method, self.level):
                high += 1
                if x != self.case.support.low:  # The least count also answers for the levels below it.
                    low += 1
        else:
            low, high = x - reach - tolerance * abs(x), x + reach + tolerance * abs(x)
        return [end if abs(end) < precision.largest else math.copysign(math.inf, end) for end in (low, high)]

    def slack(self, tolerance: float) -> float:
        """How far the smaller tail may be from its level: the tolerance, and the rounding of the level."""
        return self.small * tolerance + INPUT_ULPS * self.case.precision.eps * self.level

    def is_met(self, low: float, high: float, tolerance: float) -> bool:
        """Whether a tail between low and high may be the one that was asked for. An unknown one may."""
        return not (low > self.small + self.slack(tolerance) or high < self.small - self.slack(tolerance))


@dataclass(kw_only=True)
class QuantileMismatch(Mismatch):
    """A quantile that is off. Its `bounds` are on the smaller tail at the two ends of its bracket."""

    quantile: Quantile
    whole: WholeLaw
    """The law that it was compared with, which is inverted to find the right quantile."""
    levels: Array
    """All levels of the call."""
    ends: Array
    """The two ends of the bracket."""

    @property
    def overshoots(self) -> bool:
        """Whether the tail at the quantile is larger than the level asks for."""
        return bool(self.bounds.low.min() > self.quantile.small)

    @property
    def end(self) -> int:
        """The index of the end of the bracket that comes nearest to meeting the level."""
        return int(np.argmin(self.bounds.low) if self.overshoots else np.argmax(self.bounds.high))

    def _right_value(self, quantile: Quantile, small: float | None = None) -> float:
        """The law's own quantile, rounded as the implementation says. `small` replaces the smaller tail."""
        law = self.whole
        if small is None:
            small = quantile.small
        usual = law.quantile(small, quantile.upper, quantile.x)
        if not rounds_down(self.case, self.method, quantile.level):
            return usual
        is_hit = law.at(tail_method(quantile.upper), np.array([usual])).middle[0] == small
        return usual if is_hit else max(usual - 1, law.support.low)

    @cached_property
    def _expected(self) -> float:
        return self._right_value(self.quantile)

    @property
    def expected(self) -> float | None:
        return None if self.bounds.stated_by else self._expected

    def truth(self) -> tuple[str, str]:
        if not self.bounds.stated_by:
            seen, right = apart(self.got, self._expected)
            return seen, f"{self.bounds.source} {right}"
        seen, right = apart(self.bounds.middle[self.end], self.quantile.small)
        side = "above" if self.quantile.upper else "up to"
        return short(self.got), f"for the probability {side} there {self.bounds.source} {seen}, not {right}"

    def _allowed(self) -> tuple[float, float]:
        """The range of values that a reproducer accepts.

        They are those within the tolerance, but none more than halfway from the right value to the observed
        one, so that the reproducer is sure to fail on that.
        """
        right, quantile = self._expected, self.quantile
        precision = self.case.subject.precision_of(self.method)
        if math.isinf(right):
            return (precision.largest, math.inf) if right > 0 else (-math.inf, -precision.largest)
        tail = self.whole.at(tail_method(quantile.upper), np.array([right]), "tail")
        with_rounding = tail.second_look(0, quantile.small) if tail.second_look else None
        least, most = with_rounding or (tail.low[0], tail.high[0])
        slack = 2 * quantile.slack(precision.error_tolerance) + np.nan_to_num(most - least, nan=1)
        ends = [self._right_value(quantile, min(max(quantile.small + way * slack, 0), 1)) for way in (-1, 1)]
        reach = precision.tiny
        if not self.case.discrete:
            reach += 2 * precision.error_tolerance * abs(right)
        half = abs(self.got / 2 - right / 2) if math.isfinite(self.got) else max(abs(right), self.case.width)
        low, high = max(min(ends) - reach, right - half), min(max(ends) + reach, right + half)
        return max(low, -precision.largest), min(high, precision.largest)

    def claim(self) -> Claim:
        low, high = self._allowed()
        call, value = self.smallest_call(low, high)
        if not (self.bounds.stated_by and self.bounds.derivation and math.isfinite(self.ends[self.end])):
            return Claim({"got": call}, value, low, high)
        # Either method may be the one to mend: the quantile comes to the right place, or the tail agrees.
        quantile, tolerance = self.quantile, self.case.precision.error_tolerance
        tail = self.bounds.derivation(self.end, DERIVATION_ERROR * tolerance * quantile.small)
        slack = quantile.slack(MARGIN * tolerance) + tail.slack
        agrees = f"<= {quantile.small + slack!r}" if self.overshoots else f">= {quantile.small - slack!r}"
        measure = f"(({value} >= least) & ({value} <= most)) | (tail {agrees})"
        constants = {**tail.constants, "least": low, "most": high}
        steps = {**tail.steps, "tail": tail.expression}
        return Claim({"got": call, **tail.calls}, measure, low=1, high=1, constants=constants, steps=steps)

    def curves(self) -> dict[str, Array]:
        got = self.reading.got.ravel()
        quantiles = (Quantile(self.case, self.method, *pair) for pair in zip(got, self.levels, strict=True))
        right = np.array([self._right_value(quantile) for quantile in quantiles])
        return {"expected" if self.bounds.stated_by else "exact": right, "observed": got}

    def plot(self) -> Plot | None:
        """A stated law gets no plot, since inverting it at every level would take thousands of calls."""
        return None if self.whole.stated_by else super().plot()

    def mix_up(self) -> str | None:
        """A slip is looked for only in a call on the usual levels, which begin with 0.5."""
        return super().mix_up() if self.x is not None and self.levels[0] == 0.5 else None
