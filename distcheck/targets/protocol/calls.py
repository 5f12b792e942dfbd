"""A call in the protocol's terms: the requests that make it up, and the shape of what they bring back."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from distcheck.catalog import FAMILIES, Multivariate
from distcheck.domains import Count, Relative
from distcheck.model.calls import Call
from distcheck.model.methods import METHODS
from distcheck.targets.protocol.lines import Request

Shape = tuple[int, ...]


def whole_parameters(family: str) -> list[str]:
    return [
        name
        for name, domain in FAMILIES[family].parameters.items()
        if isinstance(domain, Count) or (isinstance(domain, Relative) and domain.whole)
    ]


def has_scalar_answer(family: str, statistic: str) -> bool:
    return not METHODS[statistic].event_axes or not issubclass(FAMILIES[family], Multivariate)


def event_shape(family: str, call: Call) -> Shape:
    """That of a vector parameter if there is one, or else that of a matrix."""
    if not issubclass(FAMILIES[family], Multivariate):
        return ()
    return min(filter(None, map(np.shape, call.inputs.values())), key=len)


def answer_shape(family: str, call: Call) -> Shape:
    event = event_shape(family, call)
    if call.method == "sample":
        return (len(call.seeds) * call.repeats * call.size, *event)
    if call.x is not None:
        return call.x.shape[: call.x.ndim - len(event)]
    return event * (METHODS[call.method].event_axes or 0)


def requests(family: str, call: Call, method: str, inputs: Sequence[str]) -> Iterator[Request]:
    """`method` is the program's word for the call's, and `inputs` are the names of those that it takes."""
    name, values = call.implementation, tuple(call.inputs[name] for name in inputs)
    count, entries = math.prod(answer_shape(family, call)), math.prod(event_shape(family, call))
    if not count:
        return
    if call.method == "sample":
        for seed in call.seeds:
            yield Request("seed", name, (seed,), 0)
            yield from [Request(method, name, (*values, call.size), call.size * entries)] * call.repeats
    elif call.x is None:
        yield Request(method, name, values, count)
    elif call.each:
        yield from (Request(method, name, (*values, point), 1) for point in call.x.reshape(count, entries))
    else:
        yield Request(method, name, (*values, call.x), count)
