"""What most checks call: compare a method's values with bounds, and blame the right method for a mismatch.

`judge_by_law` takes the bounds from a law, `judge` from the check, and `same_answers` from a simpler call of
the same method. Each gives the evidence that a check yields.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from distcheck.laws.law import Bounds, Derivation, Law, Points
from distcheck.model.calls import Call
from distcheck.model.ledger import Evidence, NoVerdict
from distcheck.model.methods import METHODS, Method
from distcheck.model.precision import Array
from distcheck.results import Region
from distcheck.table.instance import Reading
from distcheck.verdicts.against import against
from distcheck.verdicts.arguments import arguments
from distcheck.verdicts.blame import blamed
from distcheck.verdicts.case import Case
from distcheck.verdicts.mismatch import USUAL, Comparison, Mismatch, Wording
from distcheck.verdicts.values import compare


def judge_by_law(
    case: Case, method: str, law: Law, groups: Sequence[Points | None] | None = None
) -> Iterator[Evidence]:
    """The evidence on a method at some groups of points, or else at its usual ones."""
    for points in arguments(case, method) if groups is None else groups:
        try:
            yield from settled(case, against(case, method, law, points))
        except NoVerdict as why:
            yield why.of(method, points.region if points else "ordinary")


def judge(
    case: Case,
    reading: Reading,
    bounds: Bounds,
    points: Points | None = None,
    region: Region = "ordinary",
    wording: Wording = USUAL,
) -> list[Evidence]:
    """The evidence on values whose bounds a check has worked out itself."""
    return settled(case, compare(case, reading, bounds, points, region, wording))


def settled(case: Case, comparison: Comparison) -> list[Evidence]:
    """Turn each mismatch into a fault of the method that is to blame, and keep the other evidence."""
    evidence: list[Evidence] = []
    for found in comparison:
        try:
            evidence.append(blamed(case, found) if isinstance(found, Mismatch) else found)
        except NoVerdict as why:
            assert isinstance(found, Mismatch)
            evidence.append(why.of(found.method, found.region))
    return evidence


def same_answers(
    case: Case,
    reading: Reading,
    alone: Array,
    single: Callable[[int], tuple[Call, int]],
    wording: Wording,
    source: str = "on its own it is",
    region: Region = "ordinary",
    floor: float | None = None,
) -> list[Evidence]:
    """The evidence on whether a call, such as one on a batch, gave the same values as simpler calls did.

    `reading` has the values under test, and `alone` those of the simpler calls. For the flat index of a
    value, `single` gives its simpler call and its flat index in that call's answer. `source` has the words
    that lead up to the simpler value in a message. An error is relative to that value, or to `floor` if that
    is larger.
    """
    row, expected = METHODS[reading.call.method], np.ravel(alone).astype(float)
    if floor is None:
        floor = _usual_floor(case, row, expected)

    def derivation(index: int, _: float) -> Derivation:
        call, place = single(index)
        return Derivation(f"alone.ravel()[{place}]", {"alone": call})

    # Bounds whose two ends are the same array are taken to be an exact law's. These are not, hence the copy.
    bounds = Bounds(expected, expected.copy(), floor, source, stated_by=(row.name,), derivation=derivation)
    found = compare(case, reading, bounds, region=region, wording=wording)
    evidence = [each for each in found if not isinstance(each, Mismatch)]
    # One fault is enough, and it is the method's own, since no other method took part. NaN beside a
    # number counts as a disagreement of size 1, since the simpler call shows that a value exists.
    first = next((each for each in found if isinstance(each, Mismatch)), None)
    if first:
        evidence.append(replace(first, kind="inconsistent", size=min(first.size, 1), values=1).fault())
    return evidence


def _usual_floor(case: Case, row: Method, expected: Array) -> float:
    """The size below which two calls' values are compared by their difference, and not by their ratio."""
    if row.located:  # A mean or a quantile may pass through 0, where a relative error means nothing.
        largest = float(np.abs(expected[np.isfinite(expected)]).max(initial=0))
        return float(largest * case.precision.sqrt_eps**0.5)
    # A tail is often worked out as 1 minus the other, so its rounding error is relative to 1.
    return 1.0 if row.log or row.unitless or row.role == "tail" else 0.0
