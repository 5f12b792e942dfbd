"""Checks that using a distribution object does not change its later answers.

This finds stale caches, and state that is shared between objects. Each method is first called on a new
object. The same call is then made with a history, which is a list of other calls in its `before`.
"""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from distcheck.checks.registry import check
from distcheck.model.calls import Call, CallFailed, Claim
from distcheck.model.ledger import Details, Evidence, Fault, Invalid, Judged, NoVerdict
from distcheck.model.methods import POINTWISE, STATISTICS, having
from distcheck.model.precision import Array
from distcheck.model.words import assignments
from distcheck.search.sweep import irregular
from distcheck.table.instance import Reading
from distcheck.table.pace import PATIENT_LIMIT
from distcheck.table.sampler import Sampler
from distcheck.table.subject import Subject
from distcheck.verdicts.arguments import mixed_points
from distcheck.verdicts.case import Case
from distcheck.verdicts.judging import same_answers
from distcheck.verdicts.mismatch import Wording

AT_POINTS = (*POINTWISE, *having("hazard"))
USED = (*AT_POINTS, *STATISTICS, "moment", "sample")


def first_uses(case: Case, methods: Sequence[str] = USED) -> dict[str, tuple[Call, Array]]:
    """For each method, a call that a new object answers, and its answer."""
    uses = {}
    for method in case.subject.offered(*methods):
        with contextlib.suppress(NoVerdict):  # The other checks report why.
            if method == "sample":
                call = case.call(method, size=8, seeds=(0,))
                uses[method] = call, Sampler(case).take(call)
                continue
            if method in AT_POINTS:
                reading = case.values(method, mixed_points(case, method)[0], refusable=True)
            else:
                reading = case.statistic(method, refusable=True, order=2 if method == "moment" else 0)
            if reading.got.size and reading.answered.all():
                uses[method] = reading.call, reading.got
    return uses


def _second_object(case: Case) -> list[Call]:
    """Calls on an object with other parameters than this case's. The list is empty if none can be built."""
    space = case.subject.space
    for point in (irregular(space), space.start()):
        with contextlib.suppress(Invalid):
            other = Case.of(case.trial, case.subject, space.exact(point))
            if other.inputs != case.inputs:
                return [call for call, _ in first_uses(other).values()]
    return []


def _describe_history(case: Case, call: Call) -> str:
    first = call.before[0]
    if first.inputs != call.inputs:
        return f"once a second object, with {assignments(first.inputs)}, has been built and used"
    return f"after a call of {', '.join(case.label(earlier.method) for earlier in call.before)}"


def _fault_if_changed(case: Case, call: Call, alone: Array) -> Fault | None:
    """A fault if the call, after its history, does not give the answer `alone` that a new object gave."""
    where, fresh = f"{case.where} {_describe_history(case, call)}", replace(call, before=())
    try:
        got = case.ask(call, alone.shape, limit=PATIENT_LIMIT + 10 * _expected_seconds(case, call))
    except CallFailed as failure:
        message = (
            f"{case.label(call.method)} answers on a new object, but fails {where}: {str(failure)[:200]}"
        )
        return case.fault(call.method, "inconsistent", Details(message, Claim({"got": call})))
    reading, wording = Reading.of(call, got), Wording(where)
    evidence = same_answers(
        case, reading, alone, lambda i: (fresh, i), wording, source="on a new object it is", floor=0
    )
    return next((replace(each, size=1) for each in evidence if isinstance(each, Fault)), None)


def _expected_seconds(case: Case, call: Call) -> float:
    return sum(case.subject.pace.expected_seconds(each.method, each.count) for each in (call, *call.before))


def _varied(call: Call) -> Call:
    """The call with other arguments, so that a result which was wrongly cached from it would show."""
    if call.x is None:
        return call
    return replace(call, x=call.x - 1 if call.method == "moment" else call.x[::-1])


def _judge_after_use(
    case: Case, call: Call, alone: Array, own: list[Call], beside: list[Call]
) -> Iterator[Evidence]:
    """Repeat a call after the object's `own` calls, in either order, and after those of one `beside` it."""
    again = case.answer(call, alone.shape)
    if not np.allclose(again, alone, rtol=case.precision.error_tolerance, atol=0, equal_nan=True):
        raise NoVerdict("inconclusive", "two new objects gave different answers")
    for uses in (own, [_varied(use) for use in reversed(own)], beside):
        # A sampler may keep spare draws for its next call, so its own earlier calls are left to independence.
        history = tuple(use for use in uses if not use.method == call.method == "sample")
        if not history:
            continue
        yield Judged(call.method)
        if fault := _fault_if_changed(case, replace(call, before=history), alone):
            # If one earlier call is enough to cause the fault, that makes the simpler counterexample.
            singly = (_fault_if_changed(case, replace(call, before=(use,)), alone) for use in history)
            yield next(filter(None, singly), fault)
            return


def _has_objects(subject: Subject) -> bool:
    return subject.is_distribution and subject.implementation.has_objects


@check("consistency.objects", needs=[USED], when=_has_objects, cases=2)
def use_changes_no_object(case: Case) -> Iterator[Evidence]:
    """An object answers as a new one does: a second time, after its other methods, and beside another."""
    uses, beside = first_uses(case), _second_object(case)
    own = [call for call, _ in uses.values()]
    yield from case.each(uses, lambda method: _judge_after_use(case, *uses[method], own, beside))
