"""An implementation as one unit of work sees it."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from distcheck.calling.conversion import to_inputs
from distcheck.calling.pacing import Pacer
from distcheck.catalog import FAMILIES, PAIRS, Family, Multivariate
from distcheck.domains import Params, Support
from distcheck.evidence.precision import Array, Precision
from distcheck.model.implementation import OF_POINTS, Implementation
from distcheck.model.methods import DENSITIES, METHODS
from distcheck.model.source import as_lists, compiled, evaluate
from distcheck.search.space import Space
from distcheck.targets.target import Target


class Subject:
    def __init__(
        self, target: Target, implementation: Implementation, persistent: bool = True, audited: bool = True
    ) -> None:
        """One that is not `audited` only stands in for its family, in a law that involves several."""
        self.target, self.implementation, self.audited = target, implementation, audited
        self.precision = Precision.of(implementation.dtype)
        self.pair = PAIRS[implementation.pair] if implementation.pair else None
        self.family: type[Family] | None = FAMILIES[implementation.family] if implementation.family else None
        domains = dict(self.family.parameters) if self.family else {}
        if self.pair:
            self.family, domains = self.pair.prior, {**self.pair.prior.parameters, **self.pair.parameters}
        self.space = Space.of({**domains, **implementation.domains}, implementation.dtype)
        self.pacer = Pacer(target, implementation.name, persistent)
        self.methods = set(implementation.methods)
        if self.family is None and (density := next((m for m in DENSITIES if m in self.methods), None)):
            # All else is judged by its integrals, and a ratio of two has twice its error.
            self.precision = self.precision_of(density, density)
        self.takes_arrays: dict[str, bool] = {}
        self._siblings: dict[str, Subject] = {}

    @property
    def is_distribution(self) -> bool:
        return self.pair is None

    @property
    def is_posterior(self) -> bool:
        return self.implementation.posterior

    @property
    def in_catalog(self) -> bool:
        return self.is_distribution and self.family is not None

    @property
    def is_whole_family(self) -> bool:
        """Whether it takes all parameters of a catalog family, so that laws among families apply to it."""
        return self.in_catalog and not self.implementation.conversion.fixes_a_parameter

    @property
    def is_vector(self) -> bool:
        return issubclass(self.family, Multivariate) if self.family else bool(self.example_support.sides)

    @property
    def is_joint(self) -> bool:
        """Whether it is a law of vectors with no reference."""
        return self.family is None and self.is_vector

    @property
    def is_univariate(self) -> bool:
        return self.is_distribution and not self.is_vector

    @cached_property
    def discrete(self) -> bool:
        if self.family:
            return self.family.discrete
        return self.example_support.discrete

    @cached_property
    def example_support(self) -> Support:
        """Of a family outside the catalog."""
        return self.target.support(self.implementation.name, self.space.example())

    @cached_property
    def numbers(self) -> list[float]:
        """Those in its Python source, at which it may change its method."""
        return self.target.numbers(self.implementation.name, self.space.example())

    def precision_of(self, *methods: str) -> Precision:
        """What a comparison of these methods is held to, given the errors that they state."""
        accuracy = self.implementation.accuracy
        stated = accuracy and sum(accuracy.get(method, 0) for method in methods)
        return replace(self.precision, stated=self.precision.stated + stated) if stated else self.precision

    def label(self, method: str) -> str:
        return METHODS[method].label(self.discrete)

    def offered(self, *methods: str) -> list[str]:
        """Those of the methods that it has, and that have a meaning for its kind of event."""
        offered = (method for method in methods if method in self.methods)
        return [m for m in offered if not self.is_vector or METHODS[m].event_axes is not None]

    def stating(self, *methods: str) -> list[str]:
        """Those of the methods that can state its law, whether they are judged themselves or not."""
        return [*self.offered(*methods), *(m for m in methods if m in self.implementation.given)]

    def sibling(self, family: type[Family], method: str) -> Subject | None:
        """The implementation that stands for a family in a law that involves several."""
        if self.family is family and self.is_distribution:
            return self if method in self.methods else None
        for other in self.target.implementations.values():
            # A user's other classes are separate work, each audited on its own.
            if other.family == family.__name__ and method in other.methods and not other.declared:
                if other.name not in self._siblings:
                    self._siblings[other.name] = Subject(self.target, other, persistent=False, audited=False)
                return self._siblings[other.name]
        return None

    def inputs(self, params: Params) -> Params:
        """What the library receives for the catalog's parameters."""
        return self.space.rounded(to_inputs(self.implementation.conversion, as_lists(params)))

    def flushes(self, values: Array) -> Array:
        """Which values the platform would read as zero, though they are not."""
        if self.implementation.subnormals:
            return np.zeros(values.shape, dtype=bool)
        return np.asarray((values != 0) & (np.abs(values) < self.precision.tiny))

    def beyond_limits(
        self, method: str, params: Params, waived: dict[str, str] | None = None, **points: Array
    ) -> tuple[Any, str]:
        """Whether a stated limit leaves the call out, or which of its points; and the reason.

        Given `waived`, a limit that only warns leaves nothing out, and its reason is entered there.
        `points` has `x`, and for each whether it is `outside` the support or on a continuous `edge`.
        """
        beyond: Any = False
        reason = ""
        if not self.implementation.limits:
            return beyond, reason
        scope = {name: np.float64(value) for name, value in params.items()} | points
        variables = {*OF_POINTS, *(self.pair.known if self.pair else ())}
        for limit in self.implementation.limits:
            names = set(compiled(limit.when).co_names)
            if (limit.methods and method not in limit.methods) or (names & variables) - set(scope):
                continue
            hit = evaluate(limit.when, **scope)
            if not np.any(hit):
                continue
            if limit.warns and waived is not None and self.audited:
                waived.setdefault(method, limit.reason)
            else:
                hit = np.any(hit, axis=-1) if np.ndim(hit) > 1 else hit
                beyond = beyond | (hit if names & {*OF_POINTS} else True)
                reason = f"it states a limit: {limit.reason}"
        return beyond, reason
