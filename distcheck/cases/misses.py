"""Which values are off by more than rounding excuses."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from distcheck.cases.case import Case
from distcheck.evidence.numbers import VACUOUS, Verdict, error, verdict
from distcheck.evidence.precision import Array, Precision

EXCUSED = -1.0
GROSS = 0.5
"""Among errors above this, the earliest point is the simplest counterexample."""


@dataclass(frozen=True)
class Miss:
    index: int
    kind: Verdict
    error: float
    low: float
    high: float
    """The range of values that would not be this kind of miss."""


def _allowed(exact: float, slack: float, precision: Precision) -> tuple[float, float]:
    """The values within `slack` of an exact one, which may overflow or underflow."""
    largest = precision.largest
    exact = min(max(float(exact), -largest), largest)
    low, high = exact - slack - precision.tiny, exact + slack + precision.tiny
    return (-math.inf if low <= -largest else low), (math.inf if high >= largest else high)


def misses(
    case: Case,
    got: Array,
    exact: Array,
    excuse: Callable[[int], float],
    floor: Any = 0.0,
    relative: bool = False,
    group: Array | None = None,
) -> tuple[list[Miss], Array]:
    """The plainest miss of each kind and group, and every value's error or EXCUSED.

    Errors are relative to max(|exact|, floor). With `relative`, one that is large only relative to |exact|
    is imprecise. Excuses cost many evaluations, so they are worked out only for values that need one.
    """
    precision, trial = case.precision, case.trial
    errors = error(got, exact, precision, floor)
    strictest = error(got, exact, precision) if relative else errors
    trial.score = max(trial.score, 20 + math.log10(min(np.fmax.reduce(errors, initial=1e-20), 1)))
    suspects = np.flatnonzero(~(strictest <= precision.imprecise)).tolist()
    found: dict[tuple[Any, Verdict], Miss] = {}
    for index in sorted(suspects, key=lambda i: -min(float(errors[i]), GROSS)):
        where, least = None if group is None else group[index], floor[index] if np.ndim(floor) else floor
        if (where, verdict(errors[index], precision) or "imprecise") in found:
            continue
        slack = 0.0 if math.isnan(got[index]) else excuse(index)
        size = float(error(got[index], exact[index], precision, least, slack))
        kind, scale = verdict(size, precision), max(min(abs(exact[index]), precision.largest), least)
        if (
            not kind
            and relative
            and error(got[index], exact[index], precision, 0, slack) > precision.imprecise
        ):
            kind, scale = "imprecise", abs(exact[index])
        if kind:
            slack += scale * (precision.imprecise if kind == "imprecise" else precision.wrong)
            found.setdefault(
                (where, kind), Miss(index, kind, size, *_allowed(exact[index], slack, precision))
            )
        else:
            errors[index] = EXCUSED
            trial.points -= bool(slack > VACUOUS * scale)
    return list(found.values()), errors
