"""An implementation under audit, with its table and what has been learnt of its pace."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from distcheck.catalog import FAMILIES, PAIRS, Family, Multivariate
from distcheck.domains import Params, Support
from distcheck.model.implementation import OF_POINTS, Exclusion, Implementation
from distcheck.model.methods import DENSITIES, METHODS
from distcheck.model.precision import Array, Precision
from distcheck.model.source import as_lists, compiled, evaluate
from distcheck.search.space import Point, Space
from distcheck.table.conversion import to_inputs
from distcheck.table.pace import Pace
from distcheck.table.rows import Rows
from distcheck.targets.target import Target


class Subject:
    def __init__(self, target: Target, implementation: Implementation, audited: bool = True) -> None:
        """One that is not `audited` only stands in for its family, in a law that involves several."""
        self.target, self.implementation, self.audited = target, implementation, audited
        self.precision = Precision.of(implementation.dtype)
        self.pair = PAIRS[implementation.pair] if implementation.pair else None
        self.family: type[Family] | None = FAMILIES[implementation.family] if implementation.family else None
        domains = dict(self.family.parameters) if self.family else {}
        if self.pair:
            self.family, domains = self.pair.prior, {**self.pair.prior.parameters, **self.pair.parameters}
        self.space = Space.of({**domains, **implementation.domains}, implementation.dtype)
        self.rows, self.pace = Rows(), Pace()
        self.methods = set(implementation.methods)
        if self.family is None and (density := next((m for m in DENSITIES if m in self.methods), None)):
            # All else is judged by its integrals, and a ratio of two has twice its error.
            self.precision = self.precision_of(density, density)
        self.takes_arrays: dict[str, bool] = {}
        self._inputs: dict[str, Params] = {}
        self._siblings: dict[str, Subject] = {}

    @property
    def is_distribution(self) -> bool:
        return self.pair is None

    @property
    def is_posterior(self) -> bool:
        return self.implementation.posterior

    @cached_property
    def in_catalog(self) -> bool:
        return self.is_distribution and self.family is not None

    @property
    def is_whole_family(self) -> bool:
        """Whether it takes all parameters of a catalog family, so that laws among families apply to it."""
        return self.in_catalog and not self.implementation.conversion.fixes_a_parameter

    @cached_property
    def is_vector(self) -> bool:
        return issubclass(self.family, Multivariate) if self.family else bool(self.example_support.sides)

    @cached_property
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
        return self.precision.stating(stated) if stated else self.precision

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
                    self._siblings[other.name] = Subject(self.target, other, audited=False)
                return self._siblings[other.name]
        return None

    def forget(self) -> None:
        """Free the memory of the table. What is known of the pace stays."""
        self.rows.clear()
        self._siblings.clear()
        self._inputs.clear()

    def inputs(self, params: Params) -> Params:
        """What the library receives for the catalog's parameters."""
        return self.space.rounded(to_inputs(self.implementation.conversion, as_lists(params)))

    def inputs_at(self, point: Point) -> Params:
        """The same at a point of the search. Every check asks for it, and an exact conversion is slow."""
        key = repr(point)
        if key not in self._inputs:
            self._inputs[key] = self.inputs(self.space.exact(point))
        return self._inputs[key]

    def can_hold(self, inputs: Params) -> bool:
        """False if an input overflowed the dtype, or if the platform would read it as zero."""
        least = 0 if self.implementation.subnormals else self.precision.tiny
        for value in inputs.values():
            for number in np.ravel(value).tolist() if isinstance(value, list) else [value]:
                if number != number or 0 < abs(number) < least:
                    return False
        return True

    def flushes(self, values: Array) -> Array:
        """Which values the platform would read as zero, though they are not."""
        if self.implementation.subnormals:
            return np.zeros(values.shape, dtype=bool)
        return np.asarray((values != 0) & (np.abs(values) < self.precision.tiny))

    def limits_met(self, method: str, params: Params, **points: Array) -> Iterator[tuple[Exclusion, Any]]:
        """Each stated limit that covers a call, with True or with the points that it covers.

        `points` has `x`, and for each whether it is `outside` the support or on a continuous `edge`.
        """
        variables = {*OF_POINTS, *(self.pair.known if self.pair else ())}
        for limit in self.implementation.limits:
            if limit.methods and method not in limit.methods:
                continue
            names = set(compiled(limit.when).co_names)
            if (names & variables) - {*params, *points}:
                continue
            covered = evaluate(limit.when, **{name: np.float64(v) for name, v in params.items()} | points)
            if np.count_nonzero(covered):
                covered = np.any(covered, axis=-1) if np.ndim(covered) > 1 else covered
                yield limit, covered if names & {*OF_POINTS} else True


_SUBJECTS: dict[Target, dict[str, Subject]] = {}


def subject_of(target: Target, name: str) -> Subject:
    """The one subject that all checks of an implementation share. Only the latest one keeps its table."""
    subjects = _SUBJECTS.setdefault(target, {})
    if name not in subjects:
        subjects[name] = Subject(target, target.implementations[name])
    for others in _SUBJECTS.values():
        for other in others.values():
            if other is not subjects[name] and other.rows:
                other.forget()
    return subjects[name]


def forget_subjects() -> None:
    _SUBJECTS.clear()
