"""Checks that invalid levels and points are refused, at valid parameters.

A point outside the support is not invalid: its density is 0, which the checks of the support judge.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from distcheck.checks.consistency.objects import first_uses
from distcheck.checks.registry import check
from distcheck.checks.validation.refusal import BadCall, judge_refusals
from distcheck.model.calls import Call
from distcheck.model.ledger import Evidence
from distcheck.model.methods import DENSITIES, METHODS, POINTWISE, QUANTILES
from distcheck.model.precision import Array
from distcheck.table.subject import Subject
from distcheck.verdicts.case import Case

BAD_LEVELS = (-0.5, 1.5, -0.001, 1.001)
"""Code may fairly take a level that is off by a rounding error for 0 or 1, so none is nearer than these."""


def _validates_levels(subject: Subject) -> bool:
    return subject.is_univariate and "levels" in subject.implementation.validates


@check("validation.levels", needs=[QUANTILES], when=_validates_levels, cases=1)
def invalid_levels_are_refused(case: Case) -> Iterator[Evidence]:
    """A quantile function raises or gives NaN at a level below 0 or above 1."""
    if not case.is_example:
        return
    uses = first_uses(case, QUANTILES)

    def bad_calls(call: Call) -> Iterator[BadCall]:
        for level in case.precision.snapped(BAD_LEVELS):
            x, nowhere = np.array([level]), np.zeros(1, dtype=bool)
            if not any(case.subject.limits_met(call.method, case.params, x=x, outside=nowhere, edge=nowhere)):
                yield BadCall(replace(call, x=x), "a level lies outside 0 to 1")

    yield from case.each(uses, lambda method: judge_refusals(case, bad_calls(uses[method][0])))


def _bad_points(case: Case, call: Call, valid_answer: Array) -> Iterator[BadCall]:
    """Calls at a point that is NaN, beside a valid one, and at a vector with an entry too many."""
    assert call.x is not None
    row, x = METHODS[call.method], call.x[[0, 0]].astype(float)
    x.reshape(2, -1)[0, -1] = math.nan
    # A density may take such a point for one outside the support.
    outside = (-math.inf if row.log else 0.0) if call.method in DENSITIES else math.nan
    reason = f"a {'level' if row.role == 'quantile' else 'point'} is NaN"
    yield BadCall(replace(call, x=x), reason, also_right=np.array([outside, valid_answer[0]]))
    if len(case.event) == 1:
        longer = np.append(call.x[:1], call.x[:1, -1:], axis=1)
        yield BadCall(
            replace(call, x=longer), "a point has an entry too many", also_right=np.array([outside])
        )


def _judge_points(case: Case) -> Iterator[Evidence]:
    uses = first_uses(case, POINTWISE)
    return case.each(uses, lambda method: judge_refusals(case, _bad_points(case, *uses[method])))


def _validates_points(subject: Subject) -> bool:
    return subject.is_distribution and "points" in subject.implementation.validates


@check("validation.points", needs=[POINTWISE], when=_validates_points, cases=1)
def invalid_points_are_refused(case: Case) -> Iterator[Evidence]:
    """A method raises or gives NaN at a point that is NaN, or at a vector of the wrong length."""
    if case.is_example:
        yield from _judge_points(case)


def _follows_numpy(subject: Subject) -> bool:
    """Whether it is a continuous law of an array library, where NaN is expected to spread with no promise."""
    implementation = subject.implementation
    is_array_library = implementation.batched and not implementation.declared
    return is_array_library and subject.is_univariate and not subject.discrete


@check("arrays.nan", needs=[POINTWISE], when=_follows_numpy, cases=1)
def nan_is_not_hidden(case: Case) -> Iterator[Evidence]:
    """A point that is NaN gives NaN or is refused, and does not pass for a number."""
    yield from _judge_points(case)
