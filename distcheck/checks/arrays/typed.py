"""Checks what an array library makes of 32-bit integers.

No law of probability is at stake, and such libraries follow NumPy, where integers wrap around. So every fault
here is given the region "tail", which makes it only a warning.
"""

import contextlib
import functools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from distcheck.checks.registry import check
from distcheck.model.calls import Call, CallFailed
from distcheck.model.ledger import Evidence, Invalid
from distcheck.model.methods import DENSITIES, STATISTICS
from distcheck.table.instance import Reading
from distcheck.table.subject import Subject
from distcheck.verdicts.case import Case
from distcheck.verdicts.judging import same_answers
from distcheck.verdicts.mismatch import Wording

LARGEST_INT32 = np.iinfo(np.int32).max
MOST_POINTS = 8
FORMULAS = (*DENSITIES, "mean", "variance", "skewness", "kurtosis")
"""The methods that are products and powers of their arguments, and not special functions or sums."""


def _is_array_library(subject: Subject) -> bool:
    return subject.implementation.batched and not subject.implementation.declared and subject.is_univariate


def _sees_types(subject: Subject) -> bool:
    """Whether integers reach the library as integers. A compiled call has its arguments cast beforehand."""
    return _is_array_library(subject) and subject.in_catalog and not subject.implementation.compiles


def _with_whole_inputs(case: Case) -> Case:
    """The case with its inputs rounded to whole numbers, as far as that leaves it an ordinary one."""
    for name, value in case.inputs.items():
        if not np.ndim(value) and 1 <= abs(value) < LARGEST_INT32 and not isinstance(value, int):
            with contextlib.suppress(Invalid):
                other = Case(case.trial, case.subject, case.inputs | {name: float(round(value))})
                case = other if other.region == "ordinary" else case
    return case


def _judge_as_integers(case: Case, method: str) -> Iterator[Evidence]:
    """Call a method with floats, and again with every whole number as an int32, and compare the answers."""
    if method in STATISTICS:
        reading = case.statistic(method, refusable=True)
    else:
        x = np.unique(np.round(case.points[0].x))
        x = x[(case.support.low <= x) & (x <= case.support.high) & (np.abs(x) < LARGEST_INT32)]
        if not len(x):
            return
        reading = case.values(method, x[:: len(x) // MOST_POINTS + 1], refusable=True)
    if not reading.answered.all():
        return
    whole = {
        n: np.int32(v)
        for n, v in case.inputs.items()
        if not np.ndim(v) and abs(v) < LARGEST_INT32 and v % 1 == 0
    }
    x32 = None if reading.call.x is None else reading.x.astype(np.int32)
    call = replace(reading.call, inputs=case.inputs | whole, x=x32)

    def single(index: int) -> tuple[Call, int]:
        with_floats = reading.call if x32 is None else replace(reading.call, x=reading.x[[index]])
        return with_floats, 0

    with contextlib.suppress(CallFailed):  # It may refuse the type.
        got = case.ask(call, reading.got.shape)
        wording = Wording(f"with every whole number as an int32, {case.where}")
        yield from same_answers(
            case,
            Reading.of(call, got),
            reading.got,
            single,
            wording,
            source="with floats it is",
            region="tail",
        )


@check("arrays.integers", needs=[FORMULAS], when=_sees_types, cases=7)
def integers_give_what_floats_give(case: Case) -> Iterator[Evidence]:
    """Parameters and points give the same as 32-bit integers, whose products and powers soon overflow."""
    yield from case.each(FORMULAS, functools.partial(_judge_as_integers, _with_whole_inputs(case)))
