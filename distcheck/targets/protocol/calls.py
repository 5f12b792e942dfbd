"""A call in the protocol's terms: the requests that make it up, and the shape of what they bring back."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from distcheck.catalog import FAMILIES, Multivariate
from distcheck.catalog.reference import Reference
from distcheck.domains import Count, Domain, Params, Relative, Shaped
from distcheck.model.calls import Call
from distcheck.model.implementation import Implementation
from distcheck.model.methods import METHODS
from distcheck.search.space import Space
from distcheck.targets.protocol import expressions
from distcheck.targets.protocol.lines import Request

Shape = tuple[int, ...]
OTHER = "other_"
"""The prefix of an input that belongs to the second law of a divergence."""


def values_of(call: Call) -> Params:
    return call.inputs | {OTHER + name: value for name, value in call.other.items()}


@dataclass(frozen=True)
class Layout:
    """What the arrays of one implementation look like."""

    parameters: Mapping[str, Domain]
    event: Shape | None
    """The shape of one value. None where it follows from the length of a parameter."""

    @classmethod
    def of(cls, implementation: Implementation) -> Layout:
        family, domains = implementation.family, implementation.domains
        if not family:
            return cls(
                domains,
                expressions.support(str(implementation.support), Space(domains, "float64").example()).event,
            )
        law = FAMILIES[family]
        if not issubclass(law, Multivariate):
            return cls({**law.parameters, **domains}, ())
        if "vector" in expressions.sorts(law.parameters).values():
            return cls(law.parameters, None)
        return cls(law.parameters, Reference(law, Space(law.parameters, "float64").example()).spec().event())

    @property
    def whole(self) -> list[str]:
        """The inputs that are whole numbers."""
        return [
            prefix + name
            for name, domain in self.parameters.items()
            for prefix in ("", OTHER)
            if isinstance(domain.by if isinstance(domain, Shaped) else domain, Count)
            or (isinstance(domain, Relative) and domain.whole)
        ]

    def event_shape(self, call: Call) -> Shape:
        """The shape of one value. If not fixed, it is that of a vector parameter, or else of a matrix."""
        if self.event is not None:
            return self.event
        return min(filter(None, map(np.shape, call.inputs.values())), key=len)

    def answer_shape(self, call: Call) -> Shape:
        event = self.event_shape(call)
        if call.method == "sample":
            return (len(call.seeds) * call.repeats * call.size, *event)
        if call.x is not None:
            return call.x.shape[: call.x.ndim - len(event)]
        return event * (METHODS[call.method].event_axes or 0)

    def requests(self, call: Call, method: str, inputs: Sequence[str]) -> Iterator[Request]:
        """`method` is the program's word for the method, and `inputs` names the inputs that it takes."""
        name, values = call.implementation, tuple(map(values_of(call).__getitem__, inputs))
        count, entries = math.prod(self.answer_shape(call)), math.prod(self.event_shape(call))
        if not count:
            return
        if call.method == "sample":
            for seed in call.seeds:
                yield Request("seed", name, (seed,), 0)
                yield from [Request(method, name, (*values, call.size), call.size * entries)] * call.repeats
        elif call.x is None:
            yield Request(method, name, values, count)
        elif call.each:
            for point in call.x.reshape(count, entries):
                yield Request(method, name, (*values, point), 1)
        else:
            yield Request(method, name, (*values, call.x), count)
