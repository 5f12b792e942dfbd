"""What an array library makes of narrow integers and of NaN.

No law is at stake, and such libraries follow NumPy, where integers wrap. So every finding is a warning.
"""

import contextlib
import functools
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from distcheck.checks.registry import check
from distcheck.model.calls import Call, CallFailed, Claim
from distcheck.model.ledger import Details, Evidence, Invalid, Judged
from distcheck.model.methods import DENSITIES, METHODS, POINTWISE, STATISTICS
from distcheck.model.source import evaluate
from distcheck.model.words import short
from distcheck.table.instance import Reading
from distcheck.table.subject import Subject
from distcheck.verdicts.arguments import mixed_points
from distcheck.verdicts.case import Case
from distcheck.verdicts.judging import same_answers
from distcheck.verdicts.mismatch import Wording

LARGEST = np.iinfo(np.int32).max
POINTS = 8
FORMULAS = (*DENSITIES, "mean", "variance", "skewness", "kurtosis")
"""The methods that are products and powers of their arguments, and not special functions or sums."""


def _is_array_library(subject: Subject) -> bool:
    return subject.implementation.batched and not subject.implementation.declared and subject.is_univariate


def _sees_types(subject: Subject) -> bool:
    """A compiled call gets its arguments in the types that its templates name."""
    return _is_array_library(subject) and subject.in_catalog and not subject.implementation.compiles


def _rounded(case: Case) -> Case:
    """With every input a whole number that can be one and stay ordinary."""
    for name, value in case.inputs.items():
        if not np.ndim(value) and 1 <= abs(value) < LARGEST and not isinstance(value, int):
            with contextlib.suppress(Invalid):
                other = Case(case.trial, case.subject, case.inputs | {name: float(round(value))})
                case = other if other.region == "ordinary" else case
    return case


def _as_integers(case: Case, method: str) -> Iterator[Evidence]:
    if method in STATISTICS:
        reading = case.statistic(method, refusable=True)
    else:
        x = np.unique(np.round(case.points[0].x))
        x = x[(case.support.low <= x) & (x <= case.support.high) & (np.abs(x) < LARGEST)]
        if not len(x):
            return
        reading = case.values(method, x[:: len(x) // POINTS + 1], refusable=True)
    if not reading.answered.all():
        return
    whole = {
        n: np.int32(v) for n, v in case.inputs.items() if not np.ndim(v) and abs(v) < LARGEST and v % 1 == 0
    }
    x32 = None if reading.call.x is None else reading.x.astype(np.int32)
    call = replace(reading.call, inputs=case.inputs | whole, x=x32)

    def single(index: int) -> tuple[Call, int]:
        return reading.call if x32 is None else replace(reading.call, x=reading.x[[index]]), 0

    with contextlib.suppress(CallFailed):  # It may refuse the type.
        got = case.ask(call, reading.got.shape)
        how = f"with every whole number as an int32, {case.where}"
        yield from same_answers(
            case, Reading.of(call, got), reading.got, single, Wording(how), "with floats it is", "tail"
        )


@check("arrays.integers", needs=[FORMULAS], when=_sees_types, cases=7)
def integers_give_what_floats_give(case: Case) -> Iterator[Evidence]:
    """Parameters and points give the same as 32-bit integers, whose products and powers soon overflow."""
    yield from case.each(FORMULAS, functools.partial(_as_integers, _rounded(case)))


def _at_nan(case: Case, method: str) -> Iterator[Evidence]:
    call = case.call(method, np.array([math.nan, *mixed_points(case, method)[0][:1]]))
    case.require(method)
    with contextlib.suppress(CallFailed):  # It may refuse the point.
        got = float(case.ask(call, (call.count,), "tail")[0])
        yield Judged(method)
        # A density may take NaN for a point outside the support.
        source = "np.isnan(got[0])"
        if method in DENSITIES:
            source += f" | ({METHODS[method].plain('got[0]')} == 0)"
        if not evaluate(source, got=[got]):
            message = f"{case.label(method)}(nan) is {short(got)} {case.where}, which hides the NaN."
            yield case.fault(
                method, "wrong", Details(message, Claim({"got": call}, source, 1, 1)), region="tail"
            )


@check(
    "arrays.nan",
    needs=[POINTWISE],
    when=lambda subject: _is_array_library(subject) and not subject.discrete,
    cases=1,
)
def nan_is_not_hidden(case: Case) -> Iterator[Evidence]:
    """A point that is NaN gives NaN or is refused, and does not pass for a number."""
    yield from case.each(POINTWISE, functools.partial(_at_nan, case))
