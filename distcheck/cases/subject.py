"""An implementation as checks see it."""

from __future__ import annotations

from typing import Any

import numpy as np

from distcheck.cases.backoff import Backoff
from distcheck.cases.conversion import compiled
from distcheck.catalog import FAMILIES, PAIRS, Family, Multivariate
from distcheck.domains import Covariance, Domain, Params, Scalar, Vector
from distcheck.evidence.precision import Array, Precision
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
        self.space = Space({n: _narrowed(d, own.get(n)) for n, d in domains.items()}, implementation.dtype)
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

    def beyond_limits(self, method: str, params: Params, x: Array | None = None) -> tuple[Any, str]:
        """Whether a documented limit leaves the call out, or which of its points; and the reason."""
        beyond, reason = np.False_, ""
        for limit in self.implementation.limits:
            code = compiled(limit.when)
            if (limit.methods and method not in limit.methods) or (x is None and "x" in code.co_names):
                continue
            scope = {
                name: np.array(v) if isinstance(v, list) else np.float64(v) for name, v in params.items()
            }
            hit = np.asarray(eval(code, {"np": np, "x": x, **scope}))
            if hit.any():
                beyond, reason = beyond | (hit if "x" in code.co_names else np.True_), limit.reason
        return beyond, reason
