"""Tells a fault of a gradient alone from one that it inherits from a wrong value.

Automatic differentiation gives the derivative of the formula as it is written. If that formula is wrong, a
report lists the gradient's fault as a consequence, since there is only one thing to mend.
"""

import contextlib
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from distcheck.laws.law import Bounds, Points
from distcheck.model.ledger import Evidence, Fault, Invalid, NoVerdict
from distcheck.results import Region
from distcheck.table.instance import Reading
from distcheck.verdicts.against import against
from distcheck.verdicts.case import Case
from distcheck.verdicts.mismatch import Mismatch
from distcheck.verdicts.values import compare

STEP = 1 / 16
"""The relative distance at which a value is tried beside a case."""


class Inherited(Fault):
    """A fault of a derivative at a point where the value is wrong too."""


def fault_of(case: Case, second: Case | None, mismatch: Mismatch, region: Region) -> Fault:
    """The fault for a wrong derivative. `second` is the other law of a divergence."""
    call = mismatch.reading.call
    if not any(_is_wrong(*laws, mismatch, region) for laws in _at_and_beside(case, second, call.wrt)):
        return mismatch.fault()
    return Inherited(**vars(mismatch.fault(details=lambda: replace(mismatch.details(), follows=call.of))))


def _at_and_beside(case: Case, second: Case | None, wrt: str) -> Iterator[tuple[Case, Case | None]]:
    """The laws, and then the same with the variable moved, if it is a parameter that is a number.

    A wrong formula may give the right value at a round number, as scale**2 does for 2 * scale at 2.
    """
    yield case, second
    name = wrt.removeprefix("other_")
    law = second if second and name != wrt else case
    if name in law.inputs and not np.ndim(law.inputs[name]):
        value = case.precision.snap(law.inputs[name] * (1 - STEP) or STEP)
        with contextlib.suppress(Invalid):
            moved = Case(law.trial, law.subject, law.inputs | {name: value})
            yield (moved, second) if name == wrt else (case, moved)


def _is_wrong(case: Case, second: Case | None, mismatch: Mismatch, region: Region) -> bool:
    """Whether the value is off at the point of the mismatch, by enough to explain that."""
    try:
        if second:
            call = case.call("kl", other=second.inputs)
            exact = np.array([case.exact.reference.kl(second.exact.reference)])
            found = compare(case, Reading.of(call, case.answer(call)), Bounds(exact, exact, floor=1.0))
        else:
            x = mismatch.x
            point = None if x is None else Points(np.array([x], float), region, np.zeros(1), refusable=True)
            found = against(case, mismatch.reading.call.of, case.exact, point)
    except NoVerdict:
        return False
    kinds = {each.kind for each in found if isinstance(each, Mismatch)}
    return bool(kinds if mismatch.kind == "imprecise" else kinds - {"imprecise"})


def own_faults_first(evidence: Iterator[Evidence]) -> Iterator[Evidence]:
    """The same evidence, with inherited faults last.

    A finding tells only the first fault of its kind. If that were an inherited one, a report would list the
    finding as a consequence, and so hide a fault that mending the value would leave.
    """
    inherited: list[Evidence] = []
    try:
        for each in evidence:
            if isinstance(each, Inherited):
                inherited.append(each)
            else:
                yield each
    except NoVerdict:
        yield from inherited
        raise
    yield from inherited
