"""Many cases to a round trip: answers are fetched before a check asks for them."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from distcheck.calling.caller import Caller, key_of
from distcheck.calling.pacing import LIMIT
from distcheck.model.calls import Call, CallFailed

C = TypeVar("C", bound=Caller)


def fetch_ahead(cases: Sequence[C], calls_of: Callable[[C], Iterable[Call]]) -> None:
    """This only saves time. A call that gets no answer here is made alone, and judged there as any other."""
    ordinary = [case for case in cases if case.region == "ordinary"]
    planned = [
        (case, call)
        for case in ordinary
        for call in calls_of(case)
        if call.method not in case.trial.overtime and case.subject.pacer.is_quick(call.method)
    ]
    if not planned:
        return
    subject = ordinary[0].subject
    try:
        answers = subject.target.call_each([call for _, call in planned], LIMIT)
    except CallFailed:
        subject.pacer.timings.one_by_one = True  # or the next hang would be waited for twice as well
        return
    for (case, call), answer in zip(planned, answers, strict=False):
        if not isinstance(answer[0], CallFailed):
            case.ahead[key_of(call)] = answer
