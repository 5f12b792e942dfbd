"""What an object answers after some use, against what a new one answers."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from distcheck.calling.pacing import PATIENT_LIMIT
from distcheck.calling.sampler import Sampler
from distcheck.compare.case import Case
from distcheck.compare.elements import points
from distcheck.evidence.numbers import error
from distcheck.evidence.precision import Array
from distcheck.model.calls import Call, CallFailed, Claim
from distcheck.model.ledger import Details, Evidence, Fault, Invalid, Judged, NoVerdict
from distcheck.model.methods import POINTWISE, STATISTICS
from distcheck.model.words import apart, assignments, entry
from distcheck.search.sweep import irregular

USED = (*POINTWISE, *STATISTICS, "moment", "sample")


def first_uses(case: Case) -> dict[str, tuple[Call, Array]]:
    """For each method, a call that a new object answers, and its answer."""
    uses = {}
    for method in case.subject.offered(*USED):
        with contextlib.suppress(NoVerdict):  # the other checks say why
            if method == "sample":
                call = case.call(method, size=8, seeds=(0,))
                uses[method] = call, Sampler(case).take(call)
                continue
            if method in POINTWISE:
                reading = case.values(method, points(case, method)[0], refusable=True)
            else:
                reading = case.statistic(method, True, order=2 if method == "moment" else 0)
            if reading.got.size and reading.answered.all():
                uses[method] = reading.call, reading.got
    return uses


def second_object(case: Case) -> list[Call]:
    """Uses of an object whose parameters all differ from this one's."""
    space = case.subject.space
    for point in (irregular(space), space.start()):
        with contextlib.suppress(Invalid):
            other = Case.of(case.trial, case.subject, space.exact(point))
            if other.inputs != case.inputs:
                return [call for call, _ in first_uses(other).values()]
    return []


def _changed(case: Case, call: Call, alone: Array) -> Fault | None:
    """A fault if the call, after those that it has `before` it, does not give what it gave alone."""
    try:
        got = case.ask(call, alone.shape, case.place_of(call), PATIENT_LIMIT + 10 * _seconds(case, call))
    except CallFailed as failure:
        claim, index, seen, right = Claim({"got": call}), (), f"fails ({str(failure)[:200]})", "answers"
    else:
        same = (error(got, alone, case.precision) <= case.precision.wrong) | (np.isnan(got) & np.isnan(alone))
        if same.all():
            return None
        index = tuple(np.argwhere(~same)[0].tolist())
        measure = f"np.allclose(used, alone, {case.precision.wrong:.3g}, 0, True)"
        claim = Claim({"alone": replace(call, before=()), "used": call}, measure, 1, 1)
        seen, right = (f"is {value}" for value in apart(got[index], alone[index]))
    first = call.before[0]
    if first.inputs != call.inputs:
        use = f"once a second one, with {assignments(first.inputs)}, has been built and used"
    else:
        use = f"after a call of {', '.join(case.label(earlier.method) for earlier in call.before)}"
    name = (
        case.label(call.method) + entry(index)
        if call.x is None
        else case.label(call.method, call.x[index[:1] or 0])
    )
    message = f"{name} {right} on a new object {case.where}, but {seen} {use}."
    return case.fault(call.method, "inconsistent", Details(message, claim, call))


def _seconds(case: Case, call: Call) -> float:
    return sum(case.subject.pacer.expected_seconds(each.method, each.count) for each in (call, *call.before))


def _varied(call: Call) -> Call:
    """With other arguments, which a result that was kept for too long would not fit."""
    return (
        call if call.x is None else replace(call, x=call.x - 1 if call.method == "moment" else call.x[::-1])
    )


def compare(case: Case, call: Call, alone: Array, own: list[Call], beside: list[Call]) -> Iterator[Evidence]:
    """A call after the object's `own` uses, in either order, and after those of a second object."""
    if not np.allclose(case.answer(call, alone.shape), alone, case.precision.wrong, 0, equal_nan=True):
        raise NoVerdict("inconclusive", "two new objects gave different answers")
    for uses in (own, [_varied(use) for use in reversed(own)], beside):
        # A sampler may keep spare draws for its next call, so its own earlier calls are left to independence.
        history = tuple(use for use in uses if not use.method == call.method == "sample")
        if not history:
            continue
        yield Judged(call.method)
        if fault := _changed(case, replace(call, before=history), alone):
            singly = (_changed(case, replace(call, before=(use,)), alone) for use in history)
            yield next(filter(None, singly), fault)
            return
