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
"""Fewer calls than this are not joined, and are sent as plain calls."""


class Request(NamedTuple):
    """A call that one case is waiting for."""

    subject: Subject
    call: Call
    region: Region
    broadcasts: bool
    """Whether it may be joined with others into one call on arrays of parameters."""


Served = Iterator[tuple[int, Answer | None]]
"""The number of each request with its answer, or with None if its case must make the call alone."""


def serve(requests: dict[int, Request]) -> Served:
    groups: defaultdict[Hashable, dict[int, Request]] = defaultdict(dict)
    plain: dict[int, Request] = {}
    for index, request in requests.items():
        key = _broadcast_group(request) if request.broadcasts else None
        if key is None:
            plain[index] = request
        else:
            groups[key][index] = request
    for group in groups.values():
        answers = _broadcast(list(group.values())) if len(group) >= FEWEST_BROADCAST_CASES else None
        if answers:
            yield from zip(group, answers, strict=True)
        else:
            plain |= group
    yield from _one_after_another(deque(sorted(plain.items())))


def _broadcast_group(request: Request) -> Hashable | None:
    """What calls must share to be joined, or None for a call that cannot be."""
    call = request.call
    special = call.each or call.batch or call.of or call.before or call.observe or call.double or call.copied
    if special or call.count > MOST_BROADCAST_POINTS or not request.subject.pace.can_broadcast(call.method):
        return None
    if call.x is not None and call.x.ndim > 1:
        return None
    # An integer and a float may take different paths through the code, so neither is cast to the other.
    types = *map(type, call.inputs.values()), None if call.x is None else call.x.dtype
    return call.implementation, call.method, call.part, types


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
    seconds = subject.target.seconds / len(calls)
    succeeded = np.shape(answer) == (sum(counts),)
    # An infinite time ends the broadcasting of this method.
    subject.pace.broadcast_took(first.method, seconds if succeeded else math.inf)
    if not succeeded:
        return None
    ends = itertools.pairwise([0, *itertools.accumulate(counts)])
    return [(answer[start:end], seconds) for start, end in ends]


def _can_share(request: Request) -> bool:
    return request.subject.pace.can_share(request.call, request.region)


def _one_after_another(queue: deque[tuple[int, Request]]) -> Served:
    """Send the calls as lists. The target may answer only the first few, and the rest are sent again.

    Each answer goes to its case before more is sent, since a slow call can rule out later ones.
    """
    while queue:
        batch: list[tuple[int, Request]] = []
        values = 0
        while queue and values < MOST_VALUES and _can_share(queue[0][1]):
            batch.append(queue.popleft())
            values += batch[-1][1].call.count
        if not batch:
            yield queue.popleft()[0], None
            continue
        target = batch[0][1].subject.target
        try:
            answers = target.call_each([request.call for _, request in batch], LIMIT)
        except CallFailed:  # The process was lost, and only separate calls can show in which of them.
            answers = []
            for _, request in batch:
                request.subject.pace.separate(request.call.method, request.region)
        queue.extendleft(reversed(batch[len(answers) :]))
        yield from ((index, answer) for (index, _), answer in zip(batch, answers, strict=False))
