"""Checks `interval`, whose two ends are judged as the quantiles that they are."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from distcheck.checks.registry import check, on_the_line, share_for_own_code
from distcheck.laws.law import Points
from distcheck.model.ledger import Evidence
from distcheck.model.precision import Array
from distcheck.model.words import exactly
from distcheck.verdicts.case import Case
from distcheck.verdicts.judging import settled
from distcheck.verdicts.mismatch import Mismatch, Wording
from distcheck.verdicts.quantiles import compare_quantiles

CONFIDENCES = (0.95, 0.5, 0.1, 0.999, 0.999999)
ENDS = ("lower", "upper")


def _name(confidences: Array, end: int, index: int) -> str:
    return f"the {ENDS[end]} end of interval({exactly(confidences[index])})"


@check(
    "consistency.interval",
    needs="interval",
    when=on_the_line,
    cases=8,
    decisive=True,
    screens=share_for_own_code,
)
def intervals_are_central(case: Case) -> Iterator[Evidence]:
    """An interval leaves half of 1 - confidence in each tail."""
    confidences = case.precision.snapped(CONFIDENCES)
    confidences = confidences[1 - confidences > 2 * case.precision.sqrt_eps]
    depth = -np.log((1 - confidences) / 2)
    for end, sign in enumerate((-1, 1)):
        reading = case.values("interval", confidences, part=end)
        levels = Points((1 + sign * confidences) / 2, "ordinary", depth)
        comparison = compare_quantiles(case, reading, case.law, levels)
        for found in comparison:
            if isinstance(found, Mismatch):
                found.wording = Wording(name=partial(_name, confidences, end))
        yield from settled(case, comparison)
