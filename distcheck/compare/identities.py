"""Identities among an implementation's own values, written as NumPy source."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from distcheck.calling.instance import Reading
from distcheck.compare.blame import culprit
from distcheck.compare.case import Case
from distcheck.evidence.numbers import error
from distcheck.model.calls import Claim
from distcheck.model.ledger import Details, Evidence, Judged, NoVerdict
from distcheck.model.source import evaluate
from distcheck.model.words import apart


def agree(
    case: Case, left: str, right: str, terms: dict[str, Reading], floor: float, tolerance: float | None = None
) -> Iterator[Evidence]:
    """That two expressions in the `terms` are equal, point by point. The first term is the one in question.

    The error is relative to the right side, or to `floor` if that is larger. By default each term may be off
    by as much as is not yet wrong.
    """
    precision, methods = case.precision, [reading.call.method for reading in terms.values()]
    stated = case.subject.precision_of(*methods).stated
    tolerance = (tolerance or len(terms) * precision.wrong) + 2 * stated  # a term may be squared
    scope = {name: np.atleast_1d(reading.got) for name, reading in terms.items()}
    got, expected = evaluate(left, **scope), evaluate(right, **scope)
    errors = error(got, expected, precision, floor)
    # A joint density may be left in doubt by its total, and another form of it must not hide that.
    basis = () if case.subject.is_joint else tuple(methods[1:])
    yield Judged(methods[0], int(np.count_nonzero(~np.isnan(errors))), basis)
    broken = np.nan_to_num(errors) > tolerance
    if not broken.any():
        return
    index = int(np.nanargmax(errors))
    calls = {
        name: reading.call if reading.call.x is None else replace(reading.call, x=reading.x[[index]])
        for name, reading in terms.items()
    }
    labels = {name: case.label(c.method, None if c.x is None else c.x[0]) for name, c in calls.items()}
    first, second = (
        re.sub(r"(?:np\.)?(\w+)", lambda m: labels.get(m[1], m[1]), side) for side in (left, right)
    )
    seen, other = apart(got[index], expected[index])
    reach = tolerance / 2 * max(abs(expected[index]) if math.isfinite(expected[index]) else 1, floor)
    claim = Claim(calls, f"np.sum(({left}) - ({right}))", -reach, reach)
    points = [call.x for call in calls.values() if call.x is not None]
    message = f"{first} is {seen} {case.where}, but {second} is {other}."
    details = Details(
        message, claim, x=points[0][0] if points else None, got=got[index], expected=expected[index]
    )
    try:
        blamed = culprit(case, [*dict.fromkeys(methods)][::-1], np.concatenate(points) if points else None)
    except NoVerdict as why:
        yield why.of(methods[0])
    else:
        yield case.fault(blamed, "inconsistent", details, errors[index], values=int(broken.sum()))
