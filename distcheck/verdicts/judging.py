"""What most checks do: hold a method to a law, and blame the right method for each mismatch."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from distcheck.laws.law import Bounds, Derivation, Law, Points
from distcheck.model.calls import Call
from distcheck.model.ledger import Evidence, NoVerdict
from distcheck.model.methods import METHODS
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
    """That one way of calling a method gives what a simpler way gave.

    For the flat index of a value, `single` gives the simpler call and the value's flat index in its answer.
    """
    row, expected = METHODS[reading.call.method], np.ravel(alone).astype(float)
    if floor is None and row.located:  # These pass through 0.
        floor = float(np.abs(expected[np.isfinite(expected)]).max(initial=0)) * case.precision.sqrt_eps**0.5
    elif floor is None:
        floor = float(row.log or row.unitless or row.role == "tail")

    def derivation(index: int, _: float) -> Derivation:
        call, place = single(index)
        return Derivation(f"alone.ravel()[{place}]", {"alone": call})

    bounds = Bounds(expected, expected.copy(), floor, source, (row.name,), derivation=derivation)
    found = compare(case, reading, bounds, region=region, wording=wording)
    evidence = [each for each in found if not isinstance(each, Mismatch)]
    # NaN beside a number is a disagreement like any other, since the simpler call shows that a value exists.
    for first in [each for each in found if isinstance(each, Mismatch)][:1]:
        evidence.append(replace(first, kind="inconsistent", size=min(first.size, 1), values=1).fault())
    return evidence
