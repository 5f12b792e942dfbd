"""Judges the reply to one call with invalid input, for the checks of this package.

To raise or to give NaN is to refuse. Any other reply is an error in a user's code, which has declared that it
validates. In a library it is a warning, since there the promise is our reading of its documentation.

Invalid input can make a loop endless, and each case would wait for that again. So the checks derive all of it
from one case, the example.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from distcheck.model.calls import Call, CallFailed, Claim, Crashed, Stalled
from distcheck.model.ledger import Details, Evidence, Fault, Judged
from distcheck.model.methods import POINTWISE
from distcheck.model.precision import Array
from distcheck.model.source import evaluate
from distcheck.model.words import assignments, short
from distcheck.results import Region
from distcheck.table.pace import LIMIT, PATIENT_LIMIT
from distcheck.verdicts.case import Case


class BadCall(NamedTuple):
    """A call that should be refused."""

    call: Call
    reason: str
    """What is wrong with it, such as "rate is negative"."""
    also_right: Array | None = None
    """An answer that is accepted beside a refusal."""


def reply(case: Case, call: Call) -> Array | None:
    """The answer to a call, or None if it raised. Raises Stalled or Crashed.

    The call goes straight to the target, so that a hang here is not taken for one at the case's parameters.
    """
    subject = case.subject
    limit = PATIENT_LIMIT if subject.implementation.declared else LIMIT
    try:
        answer = subject.target.call(
            call, limit + 10 * subject.pace.expected_seconds(call.method, call.count)
        )
    except (Stalled, Crashed):
        raise
    except CallFailed:
        return None
    return np.asarray(answer, dtype=float)


def _region(case: Case) -> Region:
    return "ordinary" if case.subject.implementation.declared else "tail"


def _accepted(case: Case, bad: BadCall) -> str:
    """NumPy source for which values of the answer `got` are a refusal, or are right all the same."""
    # One NaN in a statistic of vectors, or among the draws, is enough for a user to notice.
    source = "np.isnan(got)" if bad.call.method in POINTWISE else "np.isnan(got).any()"
    if bad.also_right is not None:
        source += f" | np.isclose(got, also_right, rtol={case.precision.error_tolerance:.1g}, atol=0)"
    return source


def _no_reply(case: Case, bad: BadCall, failure: CallFailed) -> Fault:
    hangs, method = isinstance(failure, Stalled), bad.call.method
    message = (
        f"{case.label(method)} {'hangs' if hangs else 'crashes'} at {assignments(bad.call.inputs)}, where it "
        f"should raise or give NaN, since {bad.reason}: {failure}."
    )
    seconds = PATIENT_LIMIT * 2 / 3 if case.subject.implementation.declared else LIMIT * 2 / 3
    claim = Claim({"got": bad.call}, seconds=seconds, may_raise=True)
    details = Details(message, claim, failure=str(failure)[:300])
    return case.fault(method, "hang" if hangs else "crash", details, region=_region(case))


def _plausible_reply(case: Case, bad: BadCall, got: Array, accepted: str, index: int) -> Fault:
    call = bad.call
    x = call.x[index] if call.x is not None and call.method in POINTWISE and len(call.x) == got.size else None
    name = "A draw" if call.method == "sample" else case.label(call.method, x)
    message = (
        f"{name} is {short(got.flat[index])} at {assignments(call.inputs)}, but it should raise or give NaN, "
        f"since {bad.reason}."
    )
    constants = {} if bad.also_right is None else {"also_right": bad.also_right}
    claim = Claim({"got": call}, f"np.all({accepted})", low=1, high=1, constants=constants, may_raise=True)
    slip = f"nothing checks whether {bad.reason}"
    details = Details(message, claim, x=x, got=got.flat[index], mix_up=slip)
    return case.fault(call.method, "wrong", details, region=_region(case))


def judge_refusals(case: Case, bad_calls: Iterable[BadCall]) -> Iterator[Evidence]:
    """Make calls of one method, up to the first that is not refused."""
    for bad in bad_calls:
        yield Judged(bad.call.method)
        try:
            got = reply(case, bad.call)
        except (Stalled, Crashed) as failure:
            yield _no_reply(case, bad, failure)
            return
        if got is None:
            continue
        if bad.also_right is not None:  # A single value may come in any shape.
            fits = bad.also_right.size == got.size
            bad = bad._replace(also_right=bad.also_right.reshape(got.shape) if fits else None)
        source = _accepted(case, bad)
        accepted = np.ravel(evaluate(source, got=got, also_right=bad.also_right))
        if not accepted.all():
            yield _plausible_reply(case, bad, got, source, index=int(np.argmin(accepted)))
            return
