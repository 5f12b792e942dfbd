"""Breaks a `Call` into requests of the line protocol, and works out the shape of its answer.

The protocol carries only flat arrays of floats. A `Layout` supplies what they do not say: which parameters
are whole numbers, and the shape of an *event*, which is one value of the distribution.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from distcheck.catalog import Multivariate
from distcheck.catalog.family import family_named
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
    """All the parameters of a call. Those of the second law of a divergence have the prefix OTHER."""
    return call.inputs | {OTHER + name: value for name, value in call.other.items()}


@dataclass(frozen=True)
class Layout:
    """What the arrays of one implementation look like."""

    parameters: Mapping[str, Domain]
    event: Shape | None
    """The shape of one value, which is () for a number. None if it depends on the length of a parameter."""
    sized: type[Multivariate] | None = None
    """A family whose parameters are all numbers, one of which may give another shape than `event`."""

    @classmethod
    def of(cls, implementation: Implementation) -> Layout:
        family, domains = implementation.family, implementation.domains
        if implementation.reference:
            return cls(domains, event=())
        if not family:  # Outside the catalog, the declared support shows the shape.
            example = Space(domains, "float64").example()
            return cls(domains, event=expressions.support(str(implementation.support), example).event)
        law = family_named(family, built_in=True)
        if not issubclass(law, Multivariate):
            return cls({**law.parameters, **domains}, event=())
        if "vector" in expressions.kinds(law.parameters).values():
            return cls(law.parameters, event=None)
        example = Space(law.parameters, "float64").example()
        return cls(law.parameters, event=Reference(law, example).spec().event(), sized=law)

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
        if self.sized and call.inputs.keys() == self.parameters.keys():
            return tuple(Reference(self.sized, call.inputs).spec().event())
        if self.event is not None:
            return self.event
        shapes = [np.shape(value) for value in call.inputs.values()]
        return min((shape for shape in shapes if shape), key=len)

    def answer_shape(self, call: Call) -> Shape:
        event = self.event_shape(call)
        if call.method == "sample":
            return (len(call.seeds) * call.repeats * call.size, *event)
        if call.x is not None:
            return call.x.shape[: call.x.ndim - len(event)]
        # A mean has the event's shape, a covariance has it twice over, and an entropy is one number.
        return event * (METHODS[call.method].event_axes or 0)

    def requests(self, call: Call, method: str, inputs: Sequence[str]) -> Iterator[Request]:
        """Yield the requests that make up the call, in order.

        `method` is the program's word for the method, and `inputs` names the parameters that it takes.
        """
        name, given = call.implementation, values_of(call)
        values = tuple(given[parameter] for parameter in inputs)
        count, entries = math.prod(self.answer_shape(call)), math.prod(self.event_shape(call))
        if not count:
            return
        if call.method == "sample":
            for seed in call.seeds:
                yield Request("seed", name, (seed,), count=0)
                draw = Request(method, name, (*values, call.size), count=call.size * entries)
                yield from [draw] * call.repeats
        elif call.x is None:
            yield Request(method, name, values, count)
        elif call.each:
            for point in call.x.reshape(count, entries):
                yield Request(method, name, (*values, point), count=1)
        else:
            yield Request(method, name, (*values, call.x), count)
