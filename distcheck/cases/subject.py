"""An implementation as checks see it."""

from __future__ import annotations

from typing import Any

import numpy as np

from distcheck.cases.backoff import Backoff
from distcheck.cases.conversion import to_inputs
from distcheck.catalog import FAMILIES, PAIRS, Family, Multivariate
from distcheck.catalog.reference import DENSITIES
from distcheck.domains import Covariance, Domain, Params, Scalar, Vector
from distcheck.evidence.precision import Array, Precision
from distcheck.model.calls import POINTWISE
from distcheck.model.source import as_lists, compiled, evaluate
from distcheck.search.space import Space
from distcheck.targets.target import Implementation, Target


def _narrowed(domain: Domain, own: Domain | None) -> Domain:
    """A user's range for a vector or a matrix is that of its entries."""
    if isinstance(domain, Vector | Covariance) and isinstance(own, Scalar):
        return type(domain)(own)
    return own or domain


class Subject:
    def __init__(self, target: Target, implementation: Implementation) -> None:
        self.target, self.implementation = target, implementation
        self.precision = Precision.of(implementation.dtype)
        self.pair = PAIRS[implementation.pair] if implementation.pair else None
        self.family: type[Family] | None = FAMILIES[implementation.family] if implementation.family else None
        domains = dict(self.family.parameters if self.family else implementation.domains)
        if self.pair:
            self.family, domains = self.pair.prior, {**self.pair.prior.parameters, **self.pair.parameters}
        own = implementation.domains
        self.space = Space.of({n: _narrowed(d, own.get(n)) for n, d in domains.items()}, implementation.dtype)
        self.backoff = Backoff()
        self.methods = set(implementation.methods)
        self.takes_arrays: dict[str, bool] = {}

    @property
    def is_distribution(self) -> bool:
        return self.pair is None

    @property
    def in_catalog(self) -> bool:
        return self.is_distribution and self.family is not None

    @property
    def is_vector(self) -> bool:
        return self.family is not None and issubclass(self.family, Multivariate)

    @property
    def is_univariate(self) -> bool:
        return self.is_distribution and not self.is_vector

    def offered(self, *methods: str) -> list[str]:
        return [method for method in methods if method in self.methods]

    @property
    def pointwise(self) -> tuple[str, ...]:
        """The methods that take a point. Vectors are judged by their density alone."""
        return POINTWISE if self.is_univariate else DENSITIES

    def inputs(self, params: Params) -> Params:
        """What the library receives for the catalog's parameters."""
        return self.space.rounded(to_inputs(self.implementation.conversion, as_lists(params)))

    def flushes(self, values: Array) -> Array:
        """Which values the platform would read as zero, though they are not."""
        if self.implementation.subnormals:
            return np.zeros(values.shape, dtype=bool)
        return np.asarray((values != 0) & (np.abs(values) < self.precision.tiny))

    def beyond_limits(self, method: str, params: Params, x: Array | None = None) -> tuple[Any, str]:
        """Whether a documented limit leaves the call out, or which of its points; and the reason."""
        beyond: Any = False
        reason = ""
        for limit in self.implementation.limits:
            by_point = "x" in compiled(limit.when).co_names
            if (limit.methods and method not in limit.methods) or (by_point and x is None):
                continue
            hit = evaluate(limit.when, x=x, **{name: np.float64(value) for name, value in params.items()})
            if np.any(hit):
                beyond, reason = beyond | (hit if by_point else True), f"it documents a limit: {limit.reason}"
        return beyond, reason
