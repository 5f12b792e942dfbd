"""Judges what a method gives for a moment that does not exist, such as the mean of a Cauchy law.

The right answer is inf or -inf if the moment's integral diverges one way, and NaN if it diverges both ways.
A method may also raise.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from distcheck.laws.law import Bounds, Divergent
from distcheck.model.calls import Claim
from distcheck.model.ledger import Judged, NoVerdict
from distcheck.model.words import short
from distcheck.results import Kind
from distcheck.table.instance import Instance, Reading
from distcheck.verdicts.mismatch import Comparison, Mismatch


def compare_divergent(case: Instance, reading: Reading, divergent: Divergent) -> Comparison:
    """That the method was judged, and a mismatch if its value is not the right infinity or NaN."""
    # An array is judged by an entry that is not finite, since the moment may exist for its other entries.
    index = int(np.argmin(np.isfinite(reading.got)))
    got = float(np.ravel(reading.got)[index])
    if divergent.at_least <= abs(got) < math.inf:
        raise NoVerdict("unopposed", "the moment seems not to exist, but may only be that large")
    count = 1 if reading.answered.all() or reading.refused else 0
    judged = Judged(reading.call.method, values=count, stated_by=divergent.stated_by)
    kind = _kind_of_fault(got, divergent) if reading.answered.all() else None
    if not kind:
        return [judged]
    if divergent.stated_by and math.isfinite(got):  # Claim only that the moment is not finite.
        divergent = replace(divergent, value=None)
    infinite = np.full(np.size(reading.got), math.inf)
    bounds = Bounds(infinite, infinite, stated_by=divergent.stated_by)
    return [
        judged,
        SpuriousMoment(
            case=case, reading=reading, index=index, bounds=bounds, kind=kind, divergent=divergent
        ),
    ]


def _kind_of_fault(got: float, divergent: Divergent) -> Kind | None:
    expected = divergent.value
    if math.isfinite(got) or -got == expected:  # It is finite, or the opposite infinity.
        return "wrong"
    # Only the exact law is trusted to tell a moment that is infinite from one that is undefined.
    if divergent.stated_by or expected is None:
        return None
    if got == expected or (math.isnan(got) and math.isnan(expected)):
        return None
    return "imprecise"  # Libraries differ on when to give inf and when NaN, so this is only a warning.


@dataclass(kw_only=True)
class SpuriousMoment(Mismatch):
    """A value for a moment that does not exist, or the wrong one of inf, -inf and NaN."""

    divergent: Divergent

    @property
    def expected(self) -> float | None:
        return self.divergent.value

    @property
    def _may_exist(self) -> bool:
        return math.isfinite(self.got) and math.isfinite(self.divergent.at_least)

    def truth(self) -> tuple[str, str]:
        value = self.divergent.value
        if self._may_exist:
            how = f"is at least {short(self.divergent.at_least, 2)} in size, if it exists at all"
        elif value is None:
            how = "does not exist"
        elif math.isnan(value):
            how = "is undefined"
        else:
            how = "is infinite" if value == math.inf else f"is {value}"
        return short(self.got), f"that moment {how}"

    def claim(self) -> Claim:
        calls, value = {"got": self.reading.call}, self.divergent.value
        if self._may_exist:
            return Claim(calls, f"np.all(np.abs(got) < {self.divergent.at_least!r})", low=0.0, high=0.0)
        if value is None:
            return Claim(calls, "np.all(np.isfinite(got))", low=0.0, high=0.0)
        if math.isnan(value):
            return Claim(calls, "np.isnan(got)", low=1, high=1)
        return Claim(calls, "got", low=value, high=value)

    def mix_up(self) -> str | None:
        return None
