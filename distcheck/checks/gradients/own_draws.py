"""Checks the derivatives of a log density at the very array that the sampler has just returned.

That is how a score-function estimator calls it. An object may recognise the array and reuse what it worked
out while drawing, as a transform with a cache does, and so lose a part of the derivative. A copy of the array
has the same values and is not recognised, so under one seed the two must give the same derivatives.

The implementation's variants AT_OWN_DRAWS and AT_COPIED_DRAWS give the log density at its draws. Each is
called as a differentiable sampler is, so its answer has a row for each draw: the value, then its derivatives.
"""

from collections.abc import Iterator

import numpy as np

from distcheck.checks.gradients.pathwise import CALL_SECONDS
from distcheck.checks.gradients.slopes import movable
from distcheck.checks.registry import check
from distcheck.model.calls import CallFailed, Claim
from distcheck.model.implementation import AT_COPIED_DRAWS, AT_OWN_DRAWS
from distcheck.model.ledger import Details, Evidence, Judged, NoVerdict
from distcheck.model.source import evaluate
from distcheck.model.words import apart
from distcheck.table.subject import Subject
from distcheck.verdicts.case import Case

DRAWS = 128
GAPS = "np.abs(own[:, 1:] - copied[:, 1:]).max(axis=1) / np.maximum(np.abs(copied[:, 1:]).max(axis=1), unit)"
"""NumPy source for the relative gap between the derivatives, at each draw."""
TYPICAL_GAP = "np.nanmedian(gaps)"
"""A cache is meant to save the few draws at which an inverse loses its digits, so only the median counts."""


def _judge_by(case: Case, wrt: str) -> Iterator[Evidence]:
    for method in ("sample", "logpdf", "grad"):
        case.require(method)
    value = case.inputs[wrt]
    calls = {
        name: case.call("sample", of=variant, wrt=wrt, size=DRAWS, seeds=(0,))
        for name, variant in (("own", AT_OWN_DRAWS), ("copied", AT_COPIED_DRAWS))
    }
    try:
        answers = {
            name: case.ask(call, (DRAWS, 1 + np.size(value)), limit=CALL_SECONDS)
            for name, call in calls.items()
        }
    except CallFailed:  # The checks of the sampler and of the gradients each report their own failures.
        raise NoVerdict("unopposed", "its log density could not be differentiated at its draws") from None
    own, copied = answers.values()
    tolerance = case.precision.error_tolerance
    if not np.nanmedian(np.abs(own[:, 0] - copied[:, 0]) / np.abs(copied[:, 0]).clip(1)) < tolerance / 100:
        raise NoVerdict("unopposed", "rounding its draws changes their log density")
    unit = 1 / max(float(np.abs(value).max()), 1)  # A derivative may pass through 0.
    gaps = evaluate(GAPS, unit=unit, **answers)
    gap = float(evaluate(TYPICAL_GAP, gaps=gaps))
    yield Judged("grad", int(np.isfinite(gaps).sum()))
    if gap > tolerance:
        row = int(np.nanargmin(np.abs(gaps - gap)))
        column = 1 + int(np.argmax(np.abs(own[row, 1:] - copied[row, 1:])))
        seen, right = apart(own[row, column], copied[row, column])
        message = (
            f"The derivative of {case.label('logpdf')} by {wrt} is {seen} {case.where} at a draw that the "
            f"same object has just made, but at a copy of that draw it is {right}."
        )
        claim = Claim(calls, TYPICAL_GAP, high=tolerance, constants={"unit": unit}, steps={"gaps": GAPS})
        details = Details(message, claim, got=own[row, column], expected=copied[row, column])
        yield case.fault("grad", "inconsistent", details, size=gap)


def _may_recognise_its_draws(subject: Subject) -> bool:
    return AT_OWN_DRAWS in subject.implementation.variants


@check("gradients.own_draws", needs=["grad", "sample"], when=_may_recognise_its_draws, cases=2)
def own_draws_have_the_same_gradients(case: Case) -> Iterator[Evidence]:
    """The log density has the same derivatives at the object's own latest draws as at a copy of them."""
    for wrt in movable(case):
        try:
            yield from _judge_by(case, wrt)
        except NoVerdict as why:
            yield why.of("grad")
