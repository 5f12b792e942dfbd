"""Serves the calls of many cases in few round trips: as one call on arrays, or as a list of plain calls.

This only saves time. A call that cannot be served here is handed back, and its case makes it alone.
"""

import itertools
import math
from collections import defaultdict, deque
from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from distcheck.model.calls import Answer, Call, CallFailed
from distcheck.results import Region
from distcheck.table.pace import LIMIT
from distcheck.table.subject import Subject

MOST_VALUES = 2**18
"""The points or draws of one round trip, so that memory stays flat."""
MOST_BROADCAST_POINTS = 400
"""A call on more points gains nothing from broadcasting, since its fixed cost is small beside theirs."""
FEWEST_BROADCAST_CASES = 3


class Request(NamedTuple):
    subject: Subject
    call: Call
    region: Region
    broadcasts: bool


Served = Iterator[tuple[int, Answer | None]]


def serve(requests: dict[int, Request]) -> Served:
    groups: defaultdict[Hashable, dict[int, Request]] = defaultdict(dict)
    for index, request in requests.items():
        groups[request.broadcasts and _broadcast_group(request)][index] = request
    plain = groups.pop(False, {})
    for group in groups.values():
        answers = _broadcast(list(group.values())) if len(group) >= FEWEST_BROADCAST_CASES else None
        if answers:
            yield from zip(group, answers, strict=True)
        else:
            plain |= group
    yield from _one_after_another(deque(sorted(plain.items())))


def _broadcast_group(request: Request) -> Hashable:
    """What calls must share to be joined, or False for a call that cannot be."""
    call = request.call
    special = call.each or call.batch or call.of or call.before or call.observe or call.double
    if special or call.count > MOST_BROADCAST_POINTS or not request.subject.pace.can_broadcast(call.method):
        return False
    if call.x is not None and call.x.ndim > 1:
        return False
    # An integer and a float may take different paths through the code, so neither is cast to the other.
    types = *map(type, call.inputs.values()), None if call.x is None else call.x.dtype
    return call.implementation, call.method, types


def _broadcast(requests: list[Request]) -> list[Answer] | None:
    """Each case's part of one call on arrays of parameters. None if that call fails in any way."""
    subject, first = requests[0].subject, requests[0].call
    calls = [request.call for request in requests]
    counts = [call.count for call in calls]
    inputs = {name: np.repeat([call.inputs[name] for call in calls], counts) for name in first.inputs}
    x = None if first.x is None else np.concatenate([call.x for call in calls])
    try:
        answer = subject.target.call(replace(first, inputs=inputs, x=x), LIMIT)
    except CallFailed:
        answer = None
    seconds, whole = subject.target.seconds / len(calls), np.shape(answer) == (sum(counts),)
    subject.pace.broadcast_took(first.method, seconds if whole else math.inf)
    if not whole:
        return None
    ends = itertools.pairwise([0, *itertools.accumulate(counts)])
    return [(answer[start:end], seconds) for start, end in ends]


def _can_share(request: Request) -> bool:
    return request.subject.pace.can_share(request.call, request.region)


def _one_after_another(queue: deque[tuple[int, Request]]) -> Served:
    """Each answer goes to its case before more is sent, since a slow call can rule out later ones."""
    while queue:
        batch: list[tuple[int, Request]] = []
        values = 0
        while queue and values < MOST_VALUES and _can_share(queue[0][1]):
            batch.append(queue.popleft())
            values += batch[-1][1].call.count
        if not batch:
            yield queue.popleft()[0], None
            continue
        try:
            answers = batch[0][1].subject.target.call_each([request.call for _, request in batch], LIMIT)
        except CallFailed:  # The process was lost, and only separate calls can show in which of them.
            answers = []
            for _, request in batch:
                request.subject.pace.separate(request.call.method, request.region)
        queue.extendleft(reversed(batch[len(answers) :]))
        yield from ((index, answer) for (index, _), answer in zip(batch, answers, strict=False))
