"""Checks that a pickled or deep-copied object answers as the first one does.

Each method is first called on a new object. The same call is then made on a copy, and on an object from which
a copy was taken. A class need not support copying, so an exception in the copying itself is no fault.
"""

import contextlib
import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from distcheck.checks.consistency.objects import USED, first_uses
from distcheck.checks.registry import check, share_for_own_code
from distcheck.laws.rounding import nudged
from distcheck.model.calls import Call, CallFailed, Claim
from distcheck.model.ledger import Details, Evidence, Fault, NoVerdict
from distcheck.model.precision import Array
from distcheck.table.instance import Reading
from distcheck.table.subject import Subject
from distcheck.verdicts.case import Case
from distcheck.verdicts.judging import same_answers
from distcheck.verdicts.mismatch import Wording

SLIP = "copying loses or changes a part of the object's state"
"""Every fault here names this slip, by which a report lists those of all methods under one cause."""


class Copying(NamedTuple):
    """One way to copy an object."""

    words: str
    """These complete "an object that was ..."."""
    source: str
    """Python source for a copy of the object `@`."""

    @property
    def copy(self) -> str:
        """The value of `Call.copied` with which the copy answers."""
        return self.source.replace("@", "{dist}")

    @property
    def original(self) -> str:
        """The value with which the first object answers, once it has been copied."""
        return f"(lambda first: [{self.source.replace('@', 'first')}, first][1])({{dist}})"

    @property
    def trial_run(self) -> str:
        """The value with which a copy is made and dropped, and a new object answers."""
        return f"[{self.copy}, {{new}}][1]"


WAYS = (Copying("deep-copied", "copy.deepcopy(@)"), Copying("pickled", "pickle.loads(pickle.dumps(@))"))


def _can_be_copied(case: Case, call: Call, way: Copying) -> bool:
    """Whether copying raises nothing. A new object is known to answer the call, so nothing else can fail."""
    x = call.x[:1] if call.x is not None and call.each else call.x
    try:
        case.ask(replace(call, x=x, copied=way.trial_run), shape=None)
    except CallFailed:
        return False
    except NoVerdict as why:
        if why.reason == "absent":  # Some classes refuse with NotImplementedError.
            return False
        raise
    return True


def _require_steady(case: Case, call: Call, alone: Array) -> None:
    """Raises NoVerdict unless new objects give the same answer, even if their parameters move by a few ulps.

    A copy may be rebuilt from parameters that were converted and converted back. That may fairly move a mode
    or a quantile of counts at a tie.
    """
    calls, space = [call], case.subject.space
    for name, value in case.inputs.items():
        if not (space.is_whole(name) or (name in space.domains and space.is_whole_array(name))):
            versions = (version for pair in nudged(value, case.precision) for version in pair)
            calls += [replace(call, inputs=case.inputs | {name: version}) for version in versions]
    for each in calls:
        with contextlib.suppress(CallFailed):  # A parameter on its boundary can move only one way.
            again = case.ask(each, alone.shape)
            if not np.allclose(again, alone, rtol=case.precision.error_tolerance, atol=0, equal_nan=True):
                raise NoVerdict("inconclusive", "new objects differ too, at most by rounding the parameters")


def _with_slip(fault: Fault) -> Fault:
    return replace(fault, details=lambda: replace(fault.details(), mix_up=SLIP))


def _compare(case: Case, call: Call, alone: Array, got: Array, where: str) -> list[Evidence]:
    """The evidence on whether a call that involves copying gave the answer `alone` of a new object."""
    fresh, source = replace(call, copied="", before=()), "on a new object it is"
    evidence = same_answers(case, Reading.of(call, got), alone, lambda i: (fresh, i), Wording(where), source)
    if any(isinstance(each, Fault) for each in evidence):
        _require_steady(case, fresh, alone)
    return [_with_slip(each) if isinstance(each, Fault) else each for each in evidence]


def _judge_way(case: Case, call: Call, alone: Array, way: Copying) -> list[Evidence]:
    """The evidence on a copy and then on its original. There is none if the object cannot be copied so."""
    evidence: list[Evidence] = []
    first = f"an object that was {'used and then ' if call.before else ''}{way.words}"
    for source, whom in ((way.copy, f"the copy of {first}"), (way.original, first)):
        copied, where = replace(call, copied=source), f"{case.where} on {whom}"
        try:
            got = case.ask(copied, alone.shape)
        except (CallFailed, NoVerdict) as failure:
            if isinstance(failure, NoVerdict) and failure.reason != "absent":
                raise
            if not _can_be_copied(case, call, way):
                return []
            label = case.label(call.method)
            message = f"{label} answers on a new object, but fails {where}: {str(failure)[:200]}"
            details = Details(message, Claim({"got": copied}), mix_up=SLIP)
            return [case.fault(call.method, "inconsistent", details)]
        evidence += _compare(case, copied, alone, got, where)
        if any(isinstance(each, Fault) for each in evidence):
            break
    return evidence


def _judge_copies(case: Case, call: Call, alone: Array, history: tuple[Call, ...]) -> Iterator[Evidence]:
    """Copy a new object and then one that was used, in each way, until a fault shows."""
    was_copied = False
    for before, way in itertools.product([(), history] if history else [()], WAYS):
        evidence = _judge_way(case, replace(call, before=before), alone, way)
        was_copied |= bool(evidence)
        yield from evidence
        if any(isinstance(each, Fault) for each in evidence):
            return
    if not was_copied:
        raise NoVerdict("unopposed", "its objects can be neither pickled nor deep-copied")


def _has_objects_to_copy(subject: Subject) -> bool:
    """A library that compiles has only traced objects, and a posterior is built by simulation."""
    implementation = subject.implementation
    in_python = implementation.runtime.language == "python" and not implementation.compiles
    return subject.is_distribution and bool(implementation.build) and in_python and not subject.is_posterior


def _history(case: Case, call: Call, alone: Array, uses: list[Call]) -> tuple[Call, ...]:
    """The calls with which an object is used before it is copied, so that it has filled its caches.

    There are none if using the object changes this answer, which is for `consistency.objects` to report.
    """
    history = tuple(use for use in uses if not use.method == call.method == "sample")
    if history and case.subject.implementation.has_objects and not case.brief:
        with contextlib.suppress(CallFailed):
            if np.array_equal(case.ask(replace(call, before=history), alone.shape), alone, equal_nan=True):
                return history
    return ()


@check("consistency.copies", needs=[USED], when=_has_objects_to_copy, cases=1, screens=share_for_own_code)
def copies_answer_alike(case: Case) -> Iterator[Evidence]:
    """A pickled or deep-copied object answers as the first does, and copying leaves the first as it was."""
    uses = first_uses(case)
    # A copy may hold its own copy of a global generator, which our seed does not reach.
    if not case.subject.implementation.takes_generator:
        uses.pop("sample", None)
    calls, is_own_code = [call for call, _ in uses.values()], case.subject.implementation.declared

    def judge_method(method: str) -> Iterator[Evidence]:
        call, alone = uses[method]
        # A library has many objects with many methods, so each is used only by the method that is judged.
        return _judge_copies(case, call, alone, _history(case, call, alone, calls if is_own_code else [call]))

    yield from case.each(uses, judge_method)
