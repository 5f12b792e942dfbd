"""A value that lies outside its bounds. This one place writes the message, the plot and the reproducer."""

import contextlib
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from distcheck.diagnose import mixups, plots
from distcheck.laws.exact import Exact
from distcheck.laws.law import Bounds, Divergent, Law
from distcheck.model.calls import Call, CallFailed, Claim
from distcheck.model.ledger import Details, Evidence, Fault
from distcheck.model.methods import METHODS, POINTWISE, QUANTILES
from distcheck.model.precision import Array
from distcheck.model.words import apart, entry, short
from distcheck.results import Kind, Plot, Region
from distcheck.table.instance import Instance, Reading
from distcheck.table.pace import LIMIT

MARGIN = 0.75
"""A reproducer allows this share of the tolerance, since its own expected value is a little less exact."""
DERIVATION_ERROR = 0.1
"""The share of the tolerance that a reproducer's own sum may be off by."""


@dataclass(frozen=True)
class Wording:
    """How to speak of values that are not simply those of a method at a case. Each part is optional."""

    where: str = ""
    name: Callable[[int], str] | None = None
    source: Callable[[int], str] | None = None
    """NumPy source for one value, from the call's answer `got`."""
    x: Array | None = None
    """The point of each value."""
    preface: str = ""
    plot: Callable[[], Plot | None] | None = None


USUAL = Wording()


@dataclass(kw_only=True)
class Mismatch:
    case: Instance
    reading: Reading
    index: int
    """The place of the value among all that the call gave."""
    bounds: Bounds
    kind: Kind
    region: Region = "ordinary"
    size: float = 1.0
    gap: float | None = None
    """If the values stand for probabilities, the most that one of them is off by."""
    values: int = 1
    """How many values of the call are off in the same way."""
    allowed: tuple[float, float] = (math.nan, math.nan)
    """The values that would not be a fault of this kind."""
    wording: Wording = USUAL
    law: Law | None = None

    @property
    def method(self) -> str:
        return self.reading.call.method

    @property
    def got(self) -> float:
        return float(self.reading.got.flat[self.index])

    @property
    def expected(self) -> float | None:
        return None if self.bounds.hard_limit else float(self.bounds.middle[self.index])

    @property
    def points(self) -> Array | None:
        """One for each value, if the values are those of a method at points."""
        call = self.reading.call
        if self.wording.x is not None:
            return self.wording.x
        return call.x if call.method in POINTWISE else None

    @property
    def x(self) -> Any:
        return None if self.points is None else self.points[self.index]

    @property
    def _entry(self) -> tuple[int, ...]:
        return tuple(map(int, np.unravel_index(self.index, self.reading.got.shape)))

    @property
    def name(self) -> str:
        if self.wording.name:
            return self.wording.name(self.index)
        if self.method == "moment":
            return f"moment({self.reading.x[self.index]})"
        return self.case.label(self.method, self.x) + (entry(self._entry) if self.x is None else "")

    def truth(self) -> tuple[str, str]:
        """The value as it reads, and the words that follow "but"."""
        if self.expected is None:
            return short(self.got), self.bounds.hard_limit
        if math.isnan(self.got) and not self.bounds.narrow[self.index]:
            low, high = (short(ends[self.index], 2) for ends in (self.bounds.low, self.bounds.high))
            return short(self.got), f"{self.bounds.source} a value between {low} and {high}"
        # The last digits of an integral are noise.
        seen, right = apart(
            self.got, float(f"{self.expected:.12g}") if self.bounds.stated_by else self.expected
        )
        return seen, f"{self.bounds.source} {right}"

    def narrowed(self, low: float, high: float) -> tuple[Call, str]:
        """The call and source for the value. It is on that point alone, if the value is off there too."""
        call = self.reading.call
        if self.wording.source:
            return call, self.wording.source(self.index)
        if call.x is not None and len(call.x) > 1 and self.reading.got.ndim == 1 and not call.batch:
            alone = replace(call, x=call.x[[self.index]])
            with contextlib.suppress(CallFailed):
                if not low <= np.ravel(self.case.subject.target.call(alone, LIMIT))[0] <= high:
                    return alone, "got[0]"
        return call, f"got{entry(self._entry or (0,) * (call.method == 'moment'))}"

    def claim(self) -> Claim:
        """That the value lies within the tolerance, so that code which is only partly mended still fails.

        Where other calls gave the bounds they are made again, so that mending either side satisfies it.
        """
        call, value = self.narrowed(*self.allowed)
        if not self.bounds.derivation:
            return Claim({"got": call}, value, *self.allowed)
        precision, row = self.case.subject.precision_of(self.method), METHODS[self.method]
        floor = float(np.broadcast_to(self.bounds.floor, self.bounds.low.shape)[self.index])
        size = max(abs(np.nan_to_num(self.expected or 0, posinf=0, neginf=0)), floor)
        derived = self.bounds.derivation(self.index, DERIVATION_ERROR * precision.error_tolerance * size)
        if derived.plain and row.log:
            value, floor = row.plain(value), 0.0
        steps = {**derived.steps, "stated": value, "implied": derived.expression}
        gap = f"np.maximum(np.abs(stated - implied) - {float(derived.slack)!r}, 0)"
        scale = f"np.maximum(np.abs(implied), {floor or precision.tiny!r})"
        measure = f"np.where(stated == implied, 0, {gap} / {scale})"
        return Claim(
            {"got": call, **derived.calls},
            measure,
            0,
            MARGIN * precision.error_tolerance,
            derived.constants,
            steps,
        )

    def curves(self) -> dict[str, Array]:
        return {
            "expected" if self.bounds.stated_by else "exact": self.bounds.middle,
            "observed": self.reading.got.ravel(),
        }

    def plot(self) -> Plot | None:
        got, points, label = self.reading.got.ravel(), self.points, self.case.label(self.method)
        if self.wording.plot:
            return self.wording.plot()
        if self.bounds.hard_limit or (points is None and len(got) == 1):
            return None
        if points is not None and points.ndim == 1:
            axis, x = "probability" if self.method in QUANTILES else "x", points
        else:
            axis, x = "entry" if points is None else "point", np.arange(len(got))
        shown = self.reading.answered.ravel()
        curves = {name: values[shown] for name, values in self.curves().items()}
        return plots.comparison(
            f"{label} {self.wording.where or self.case.where}", axis, label, x[shown], curves
        )

    def mix_up(self) -> str | None:
        """A usual slip that explains the values, which only the exact law can show."""
        law = self.law
        if not isinstance(law, Exact) or self.kind != "wrong" or self.case.within(self.region) != "ordinary":
            return None
        if self.method in POINTWISE:
            return mixups.of_points(law, self.reading)
        return mixups.of_statistic(law, self.reading, self.bounds.middle.reshape(self.reading.got.shape))

    def details(self) -> Details:
        (seen, truth), claim = self.truth(), self.claim()
        where = self.wording.where or self.case.where
        message = f"{self.wording.preface}{self.name} is {seen} {where}, but {truth}."
        call = claim.calls["got"]
        if self.wording is USUAL and call.method in POINTWISE and call.count > 1:
            message += f" It takes a call on these {call.count} points, and not on the one alone."
        return Details(message, claim, call, self.x, self.got, self.expected, self.plot(), self.mix_up())

    def fault(self, method: str = "", details: Callable[[], Details] | None = None) -> Fault:
        """A fault of the method that gave the value, or of another `method` that is to blame."""
        method, stated_by, size = method or self.method, self.bounds.stated_by, self.size
        # Unlike a ratio, the gap grows as a disagreement spreads from a tail toward the centre.
        if stated_by and self.gap and self.region == "ordinary" and method not in QUANTILES:
            size = self.gap
        fault = self.case.fault(method, self.kind, details or self.details, size, self.region, self.values)
        return replace(fault, parties=(self.method, *stated_by)) if stated_by else fault


@dataclass(kw_only=True)
class SpuriousMoment(Mismatch):
    """A value for a moment that does not exist, or the wrong one of inf, -inf and NaN."""

    divergent: Divergent

    @property
    def expected(self) -> float | None:
        return self.divergent.value

    def truth(self) -> tuple[str, str]:
        value = self.divergent.value
        how = "does not exist" if value is None else "is undefined" if math.isnan(value) else f"is {value}"
        return short(self.got), f"that moment {how.replace('is inf', 'is infinite')}"

    def claim(self) -> Claim:
        calls, value = {"got": self.reading.call}, self.divergent.value
        if value is None:
            return Claim(calls, "np.all(np.isfinite(got))")
        return Claim(calls, "np.isnan(got)", 1, 1) if math.isnan(value) else Claim(calls, "got", value, value)

    def mix_up(self) -> str | None:
        return None


Comparison = list[Evidence | Mismatch]
"""What a comparison gives, before anyone is blamed for its mismatches."""
