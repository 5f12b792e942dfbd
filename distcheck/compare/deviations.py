"""Which values are off by more than rounding excuses."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from distcheck.evidence.numbers import VACUOUS, Verdict, error, nearness, verdict
from distcheck.evidence.precision import Array, Precision

GROSS = 0.5
"""Among errors above this, the earliest point is the simplest counterexample."""


@dataclass(frozen=True)
class Deviation:
    index: int
    kind: Verdict
    error: float
    low: float
    high: float
    """The range of values that would not be this kind of deviation."""
    values: int
    """How many values of its group are off in the same way, before rounding is allowed for."""


@dataclass(slots=True)
class Deviations:
    worst: list[Deviation]
    """The plainest of each kind and group."""
    errors: Array
    """Of every value: infinite for NaN, and NaN where rounding excuses it."""
    judged: int
    """How many values could have been found wrong."""
    score: float
    """How near the others came to it."""


def _allowed(exact: float, slack: float, precision: Precision) -> tuple[float, float]:
    """The values within `slack` of an exact one, which may overflow or underflow."""
    largest = precision.largest
    exact = min(max(float(exact), -largest), largest)
    low, high = exact - slack - precision.tiny, exact + slack + precision.tiny
    return (-math.inf if low <= -largest else low), (math.inf if high >= largest else high)


def deviations(
    precision: Precision,
    got: Array,
    exact: Array,
    excuse: Callable[[int], float],
    floor: Any = 0.0,
    relative: bool = False,
    groups: Callable[[], Array] | None = None,
) -> Deviations:
    """Errors are relative to max(|exact|, floor).

    With `relative`, one that is large only relative to |exact| is imprecise. Excuses cost many evaluations,
    so they are worked out only for values that need one.
    """
    # Nearly always all is well, which a bound on the errors shows at a third of their cost.
    gaps, sizes, judged = np.abs(got - exact), np.maximum(np.abs(exact), precision.tiny), len(got)
    bounds = gaps / np.maximum(sizes, floor)
    if (worst := float((gaps / sizes if relative else bounds).max(initial=0))) <= precision.tolerated:
        return Deviations([], bounds, judged, nearness(worst, precision))
    errors = error(got, exact, precision, floor)
    strictest = error(got, exact, precision) if relative else errors
    suspects = np.flatnonzero(~(strictest <= precision.tolerated)).tolist()
    group = groups() if groups else np.zeros(len(got))
    keys = {i: (group[i], verdict(errors[i], precision) or "imprecise") for i in suspects}
    errors[np.isnan(errors)] = math.inf
    found: dict[tuple[Any, Verdict], Deviation] = {}
    for index in sorted(suspects, key=lambda i: -min(float(errors[i]), GROSS)):
        if keys[index] in found:
            continue
        least = floor[index] if np.ndim(floor) else floor
        slack = 0.0 if math.isnan(got[index]) else excuse(index)
        size = float(error(got[index], exact[index], precision, least, slack))
        kind, scale = verdict(size, precision), max(min(abs(exact[index]), precision.largest), least)
        if (
            not kind
            and relative
            and error(got[index], exact[index], precision, 0, slack) > precision.tolerated
        ):
            kind, scale = "imprecise", abs(exact[index])
        if kind:
            slack += scale * (precision.tolerated if kind == "imprecise" else precision.wrong)
            alike = [*keys.values()].count(keys[index])
            deviation = Deviation(index, kind, size, *_allowed(exact[index], slack, precision), alike)
            found.setdefault((keys[index][0], kind), deviation)
        else:
            errors[index] = math.nan
            judged -= bool(slack > VACUOUS * scale)
    return Deviations(
        list(found.values()), errors, judged, nearness(np.fmax.reduce(errors, initial=0), precision)
    )
