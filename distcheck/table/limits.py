"""Applies the limits that an implementation documents, such as "only for shape < 1e6", to a call.

A call beyond a limit is not made. The exception is a limit that only `warns`. A trial that `waives` such
limits makes the call and logs that it did, so that a fault there can be reported as a warning.
"""

from typing import Any

from distcheck.domains import Params
from distcheck.model.ledger import Waived
from distcheck.model.precision import Array
from distcheck.table.caller import Caller


def beyond_limits(caller: Caller, method: str, constants: Params, **points: Array) -> tuple[Any, str]:
    """Whether a limit leaves the call out, or a mask of the points that it leaves out; and the reason.

    The condition of a limit may use the parameters, the `constants` and the arrays in `points`.
    """
    subject = caller.subject
    beyond: Any = False
    reason = ""
    if not subject.implementation.limits:
        return beyond, reason
    # An implementation that is not audited only helps to judge another, so it is kept within all its limits.
    may_waive = caller.trial.waives and subject.audited
    for limit, covered in subject.limits_met(method, caller.params | constants, **points):
        if limit.warns and may_waive:
            caller.log(Waived(method, limit.reason))
        else:
            beyond, reason = beyond | covered, f"it states a limit: {limit.reason}"
    return beyond, reason
