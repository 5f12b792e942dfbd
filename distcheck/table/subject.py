"""An implementation under audit, with everything about it that its checks share.

An `Implementation` is a fixed record. Its `Subject` adds the catalog's family, the space of parameters to
search, the table of answers so far (`rows`) and what is known of its speed (`pace`).
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from distcheck.catalog import PAIRS, Family, Multivariate
from distcheck.catalog.balls import NoLaw
from distcheck.catalog.family import family_named
from distcheck.catalog.references import referenced
from distcheck.declare.conditions import names_in, where_true
from distcheck.domains import Params, Support
from distcheck.errors import UsageError
from distcheck.model.implementation import OF_POINTS, Exclusion, Implementation
from distcheck.model.methods import DENSITIES, METHODS
from distcheck.model.precision import Array, Precision
from distcheck.model.source import as_lists
from distcheck.search.space import Point, Space
from distcheck.table.conversion import to_inputs
from distcheck.table.pace import Pace
from distcheck.table.rows import Rows
from distcheck.targets.target import Target


def _family_of(target: Target, implementation: Implementation) -> type[Family] | None:
    """The exact law of an implementation, if the catalog has it or its declaration states it."""
    if implementation.family:
        return family_named(implementation.family, built_in=not implementation.declared)
    if not implementation.reference:
        return None
    space = Space.of(implementation.domains, implementation.dtype)

    def support_at(params: Params) -> Support:
        try:
            return target.support(implementation.name, params)
        except UsageError as error:
            if space.region(params) == "ordinary":
                raise
            raise NoLaw(str(error)) from None  # A user's function need not provide for other parameters.

    try:
        return referenced(implementation.reference, implementation.domains, space.example(), support_at)
    except UsageError as error:
        raise UsageError(
            f"{implementation.name}: {str(error).removeprefix(implementation.name).lstrip()}"
        ) from None


class Subject:
    """One implementation of a target. Get it from `subject_of`, so that all checks have the same one.

    A subject that is not `audited` only helps to judge another, as the second family of a relation does.
    """

    def __init__(
        self,
        target: Target,
        implementation: Implementation,
        audited: bool = True,
        family: type[Family] | None = None,
    ) -> None:
        """`family` is for a law that is at hand. Otherwise the implementation's record says which it is."""
        self.target, self.implementation, self.audited = target, implementation, audited
        self.precision = Precision.of(implementation.dtype)
        self.pair = PAIRS[implementation.pair] if implementation.pair else None
        """The conjugate pair, if this is an update and not a distribution. `family` is then the prior."""
        self.family: type[Family] | None = family or _family_of(target, implementation)
        domains = dict(self.family.parameters) if self.family else {}
        if self.pair:
            self.family, domains = self.pair.prior, {**self.pair.prior.parameters, **self.pair.parameters}
        self.space = Space.of({**domains, **implementation.domains}, implementation.dtype)
        self.rows, self.pace = Rows(), Pace()
        self.methods = set(implementation.methods) - set(implementation.generic)
        """The methods that checks may call as often as they like."""
        if implementation.chain:  # All checks of draws but that of chains take them to be independent.
            self.methods.discard("sample")
        densities = [method for method in DENSITIES if method in self.methods]
        density_error = implementation.accuracy.get(densities[0], 0) if densities else 0
        if self.family is None and density_error:
            # With no reference, other methods are judged by integrals of the density. A ratio of two of those
            # has twice the error that the density states.
            self.precision = self.precision.stating(2 * density_error)
        self.takes_arrays: dict[str, bool] = {}
        """For each method, once that is known, whether it accepts an array of points."""
        self._inputs: dict[str, Params] = {}
        self._siblings: dict[str, Subject] = {}

    @property
    def is_distribution(self) -> bool:
        return self.pair is None and not self.implementation.kernel

    @property
    def is_posterior(self) -> bool:
        return self.implementation.posterior and not self.implementation.kernel

    @cached_property
    def in_catalog(self) -> bool:
        return self.is_distribution and self.family is not None

    @property
    def is_whole_family(self) -> bool:
        """Whether it takes all parameters of a catalog family, so that laws among families apply to it."""
        return bool(self.implementation.family) and not self.implementation.conversion.fixes_a_parameter

    @property
    def is_costly(self) -> bool:
        """Whether it gets fewer cases: each takes integrals, or it is one of a library's hundred families."""
        return self.family is None or self.family.costly or bool(self.implementation.title)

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
        """The support at the example parameters, for a family outside the catalog."""
        return self.target.support(self.implementation.name, self.space.example())

    @cached_property
    def numbers(self) -> list[float]:
        """The numbers in its Python source, at which it may switch to another algorithm."""
        return self.target.numbers(self.implementation.name, self.space.example())

    def precision_of(self, *methods: str) -> Precision:
        """The precision for a comparison of these methods, loosened by the errors that they document."""
        accuracy = self.implementation.accuracy
        stated = sum(accuracy.get(method, 0) for method in methods) if accuracy else 0
        return self.precision.stating(stated) if stated else self.precision

    def label(self, method: str) -> str:
        return METHODS[self.implementation.stand_ins.get(method, method)].label(self.discrete)

    def offered(self, *methods: str) -> list[str]:
        """Those of the methods that it has, leaving out for vectors those that only a number has."""
        offered = (method for method in methods if method in self.methods)
        return [m for m in offered if not self.is_vector or METHODS[m].event_axes is not None]

    def stating(self, *methods: str) -> list[str]:
        """Those of the methods that it offers, and then those given only to state its documented law."""
        return [*self.offered(*methods), *(m for m in methods if m in self.implementation.given)]

    def sibling(self, family: type[Family], method: str) -> Subject | None:
        """The target's implementation of a family that has the method, for a check of several families."""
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
        """The inputs at a point of the search. They are kept, since an exact conversion is slow."""
        key = repr(point)
        if key not in self._inputs:
            self._inputs[key] = self.inputs(self.space.exact(point))
        return self._inputs[key]

    def can_hold(self, inputs: Params) -> bool:
        """False if an input overflowed the dtype, which makes it NaN, or would be read as zero."""
        least = 0 if self.implementation.subnormals else self.precision.tiny
        for value in inputs.values():
            for number in np.ravel(value).tolist() if isinstance(value, list) else [value]:
                if math.isnan(number) or 0 < abs(number) < least:
                    return False
        return True

    def flushes(self, values: Array) -> Array:
        """Which values the platform would read as zero, though they are not."""
        if self.implementation.subnormals:
            return np.zeros(values.shape, dtype=bool)
        return np.asarray((values != 0) & (np.abs(values) < self.precision.tiny))

    def limits_met(self, method: str, params: Params, **points: Array) -> Iterator[tuple[Exclusion, Any]]:
        """Each documented limit that excludes a call, with True or a mask of the points that it excludes.

        `points` has `x`, and masks for which are `outside` the support or on the `edge` of a continuous one.
        """
        variables = {*OF_POINTS, *(self.pair.known if self.pair else ())}
        for limit in self.implementation.limits:
            if limit.methods and method not in limit.methods:
                continue
            if (names_in(limit.when) & variables) - {*params, *points}:  # This call lacks a variable of it.
                continue
            covered = where_true(limit.when, params, points)
            if np.count_nonzero(covered):
                yield limit, covered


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
