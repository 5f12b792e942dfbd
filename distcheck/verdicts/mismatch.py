"""A value that lies outside its bounds, and how it is told: the message, the plot and the reproducer.

A comparison makes a `Mismatch`, and `blame.py` then turns it into a `Fault` of one method. The telling is
costly, so `details` runs only for the one counterexample that is reported. A reproducer is a short program
that fails until the fault is mended. It is written from a `Claim`, which names some calls and gives a range
for a NumPy expression in their answers.
"""

import contextlib
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from distcheck.diagnose import mixups, plots
from distcheck.laws.exact import Exact
from distcheck.laws.law import Bounds, Law
from distcheck.model.calls import Call, CallFailed, Claim
from distcheck.model.ledger import Details, Evidence, Fault
from distcheck.model.methods import METHODS, POINTWISE, QUANTILES, having
from distcheck.model.precision import Array
from distcheck.model.words import apart, entry, short
from distcheck.results import Kind, Plot, Region
from distcheck.table.instance import Instance, Reading
from distcheck.table.pace import LIMIT

MARGIN = 0.75
"""A reproducer allows this share of the tolerance, since its own expected value is a little less exact."""
DERIVATION_ERROR = 0.1
"""The share of the tolerance by which an expected value that a reproducer works out may be off."""


@dataclass(frozen=True)
class Wording:
    """Lets a check describe values that are not simply those of a method at a case. Each part is optional."""

    where: str = ""
    """These words replace those that name the parameters, as in "at shape=2"."""
    name: Callable[[int], str] | None = None
    """Given the index of a value, this says what to call it in place of "cdf(0.5)"."""
    source: Callable[[int], str] | None = None
    """Given the index of a value, this writes the NumPy expression for it in the call's answer `got`."""
    x: Array | None = None
    """The point of each value."""
    preface: str = ""
    """The message begins with these words."""
    plot: Callable[[], Plot | None] | None = None


USUAL = Wording()


@dataclass(kw_only=True)
class Mismatch:
    """One value of a call that is off. It stands for all values of the call that are off in the same way."""

    case: Instance
    reading: Reading
    index: int
    """The place of the value among all that the call gave."""
    bounds: Bounds
    kind: Kind
    region: Region = "ordinary"
    size: float = 1.0
    """The relative error of the value."""
    gap: float | None = None
    """If the values stand for probabilities, the most that one of them is off by."""
    values: int = 1
    """How many values of the call are off in the same way."""
    allowed: tuple[float, float] = (math.nan, math.nan)
    """The range of values that would not be a fault of this kind."""
    wording: Wording = USUAL
    law: Law | None = None
    """The law that gave the bounds, unless the check worked them out itself."""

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
        """The point of each value, or None if the values are not those of a method at points."""
        call = self.reading.call
        if self.wording.x is not None:
            return self.wording.x
        return call.x if call.method in (*POINTWISE, *having("hazard", "transform")) else None

    @property
    def x(self) -> Any:
        return None if self.points is None else self.points[self.index]

    @property
    def _entry(self) -> tuple[int, ...]:
        """The subscript of the value in an answer that is a vector or a matrix."""
        return tuple(map(int, np.unravel_index(self.index, self.reading.got.shape)))

    @property
    def name(self) -> str:
        """What a message calls the value, such as "cdf(0.5)" or "mean[1]"."""
        if self.wording.name:
            return self.wording.name(self.index)
        if self.method == "moment":
            return f"moment({self.reading.x[self.index]})"
        return self.case.label(self.method, self.x) + (entry(self._entry) if self.x is None else "")

    def truth(self) -> tuple[str, str]:
        """The two halves of "cdf(1) is 0.3, but the exact value is 0.4": the 0.3, and what follows "but"."""
        expected, lead_in = self.expected, self.bounds.source
        if expected is None:
            return short(self.got), self.bounds.hard_limit
        if math.isnan(self.got) and not self.bounds.narrow[self.index]:
            low, high = (short(ends[self.index], 2) for ends in (self.bounds.low, self.bounds.high))
            return short(self.got), f"{lead_in} a value between {low} and {high}"
        if self.bounds.stated_by:  # The last digits of an integral are noise.
            expected = float(f"{expected:.12g}")
        seen, right = apart(self.got, expected)
        return seen, f"{lead_in} {right}"

    def smallest_call(self, low: float, high: float) -> tuple[Call, str]:
        """The call that a reproducer makes, and the expression that picks the value out of its answer `got`.

        A call on many points is cut down to the one point, if the value is then still outside low to high.
        Otherwise it keeps the points that were answered, since it may raise or hang at the others.
        """
        call, answered = self.reading.call, self.reading.answered
        if self.wording.source:
            return call, self.wording.source(self.index)
        if call.x is not None and len(call.x) > 1 and self.reading.got.ndim == 1 and not call.batch:
            alone = replace(call, x=call.x[[self.index]])
            with contextlib.suppress(CallFailed):
                if not low <= np.ravel(self.case.subject.target.call(alone, LIMIT))[0] <= high:
                    return alone, "got[0]"
            if not answered.all():
                return replace(call, x=call.x[answered]), f"got[{np.count_nonzero(answered[: self.index])}]"
        if call.method == "moment" and not self._entry:  # The target answers with one value for each order.
            return call, "got[0]"
        return call, f"got{entry(self._entry)}"

    def claim(self) -> Claim:
        """The claim that the value is within the tolerance, so that partly mended code still fails it.

        If other methods gave the bounds, the reproducer calls them too, so that mending either side satisfies
        it.
        """
        call, value = self.smallest_call(*self.allowed)
        if not self.bounds.derivation:
            return Claim({"got": call}, value, *self.allowed)
        precision, row = self.case.subject.precision_of(self.method), METHODS[self.method]
        floor = float(np.broadcast_to(self.bounds.floor, self.bounds.low.shape)[self.index])
        size = max(abs(np.nan_to_num(self.expected or 0, posinf=0, neginf=0)), floor)
        derived = self.bounds.derivation(self.index, DERIVATION_ERROR * precision.error_tolerance * size)
        if derived.plain and row.log:  # The derivation gives no log, so the method's log is undone.
            value, floor = row.plain(value), 0.0
        steps = {**derived.steps, "stated": value, "implied": derived.expression}
        gap = f"np.maximum(np.abs(stated - implied) - {float(derived.slack)!r}, 0)"
        scale = f"np.maximum(np.abs(implied), {floor or precision.tiny!r})"
        measure = f"np.where(stated == implied, 0, {gap} / {scale})"
        return Claim(
            {"got": call, **derived.calls},
            measure,
            low=0,
            high=MARGIN * precision.error_tolerance,
            constants=derived.constants,
            steps=steps,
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
        else:  # The entries of a statistic, or points that are vectors, are plotted by their number.
            axis, x = "entry" if points is None else "point", np.arange(len(got))
        shown = self.reading.answered.ravel()
        curves = {name: values[shown] for name, values in self.curves().items()}
        return plots.comparison(
            f"{label} {self.wording.where or self.case.where}", axis, label, x[shown], curves
        )

    def mix_up(self) -> str | None:
        """A usual slip that explains the values, such as a rate read as a scale. It takes the exact law."""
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
        return Details(
            message,
            claim,
            call,
            x=self.x,
            got=self.got,
            expected=self.expected,
            plot=self.plot(),
            mix_up=self.mix_up(),
        )

    def fault(self, method: str = "", details: Callable[[], Details] | None = None) -> Fault:
        """A fault of the method that gave the value, or of another `method` that is to blame."""
        method, stated_by, size = method or self.method, self.bounds.stated_by, self.size
        # A baseline watches the size for growth. Unlike the relative error, the gap in probability grows
        # as a disagreement spreads from a tail toward the centre.
        if stated_by and self.gap and self.region == "ordinary" and method not in QUANTILES:
            size = self.gap
        fault = self.case.fault(method, self.kind, details or self.details, size, self.region, self.values)
        return replace(fault, parties=(self.method, *stated_by)) if stated_by else fault


Comparison = list[Evidence | Mismatch]
"""What a comparison gives, before anyone is blamed for its mismatches."""
