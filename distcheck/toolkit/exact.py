"""`distcheck.exact`, which gives users a family of the catalog as an object with the usual methods.

`ExactLaw` is the public face of `Exact`, the reference that audits compare with. It checks its arguments, and
takes and returns plain numbers and arrays.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from distcheck import catalog
from distcheck.catalog import FAMILIES, Family, Undefined
from distcheck.domains import Covariance, Matrix, Params, Simplex, Vector
from distcheck.errors import UsageError, unknown
from distcheck.laws.exact import Exact
from distcheck.model.methods import BY_LABEL, ORDERS, Method
from distcheck.model.words import assignments
from distcheck.toolkit.quantiles import nearest_quantile


class ExactLaw:
    """A family of the catalog at given parameters. Each value is the float nearest to the exact one.

    It has the methods that a declared class may have, but for `sample`. NaN stands for a value that does not
    exist, or that the reference cannot work out.
    """

    def __init__(self, exact: Exact) -> None:
        self._exact = exact
        self.family: str = exact.family.__name__
        self.params: Params = dict(exact.params)

    def __repr__(self) -> str:
        params = "".join(f", {name}={value!r}" for name, value in self.params.items())
        return f"exact({self.family!r}{params})"

    def support(self) -> tuple[float, float]:
        self._require_scalars("support")
        return self._exact.support.low, self._exact.support.high

    def kl(self, other: "ExactLaw") -> float:
        if exact_of(other).family is not self._exact.family or self._exact.family.kl is Family.kl:
            raise UsageError(f"the catalog has no divergence from {self.family} to {other.family}")
        return self._exact.reference.kl(other._exact.reference)

    def moment(self, order: int) -> Any:
        if order not in ORDERS:
            raise UsageError(f"the catalog has raw moments of orders 1 to {ORDERS[-1]}, and not {order!r}")
        return self._statistic("moment", order)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        method = BY_LABEL.get(name)
        if method and method.role == "statistic":
            return lambda: self._statistic(method.name)
        if method and method.role in ("density", "tail", "quantile"):
            return lambda x: self._pointwise(method, np.asarray(x, dtype=float))
        raise AttributeError(f"an exact law has no {name}")

    def _require_scalars(self, name: str) -> None:
        if not self._exact.univariate:
            raise UsageError(f"{self.family} is a law of vectors, for which the catalog has no {name}")

    def _statistic(self, name: str, *order: int) -> Any:
        if name == "median" and self._exact.univariate:
            return nearest_quantile(self._exact, 0.5, upper=False)
        try:
            value = self._exact.reference.statistic(name, *order)
        except Undefined:
            value = None
        return math.nan if value is None else value[()]

    def _pointwise(self, method: Method, x: Any) -> Any:
        """A density, a tail or a quantile at each point of x. Indexing by () unwraps a 0-d array."""
        reference = self._exact.reference
        if method.role != "density":
            self._require_scalars(method.name)
        if method.role == "quantile":
            quantiles = [nearest_quantile(self._exact, q, method.upper) for q in x.ravel().tolist()]
            return np.reshape(quantiles, x.shape)[()]
        if self._exact.univariate:
            values = np.full(x.shape, math.nan)
            values[~np.isnan(x)] = reference.at(method.name, x[~np.isnan(x)])
            return values[()]
        event = self._exact.event
        if x.shape[x.ndim - len(event) :] != event:
            raise UsageError(f"a point of this {self.family} has the shape {event}, and not {x.shape}")
        rows = x.reshape(-1, *event)
        inside = reference.spec().contains(rows, 4 * self._exact.precision.eps)
        values = np.full(len(rows), -math.inf if method.log else 0.0)
        values[inside] = reference.at(method.name, rows[inside])
        return values.reshape(x.shape[: x.ndim - len(event)])[()]


def exact_of(law: object) -> Exact:
    """The reference inside a user's `ExactLaw`. Anything else is a usage error."""
    if not isinstance(law, ExactLaw):
        raise UsageError(
            f'{law!r:.60} is no exact law: make one as in distcheck.exact("Gamma", shape=2, rate=1)'
        )
    return law._exact


def family_named(name: str) -> type[Family]:
    if not isinstance(name, str) or name not in FAMILIES:
        raise unknown("family", str(name), FAMILIES)
    return FAMILIES[name]


def _checked_parameter(family: type[Family], name: str, value: Any) -> Any:
    """A parameter as a Python number or as lists. One of the wrong form is a usage error."""
    domain = family.parameters[name]
    if isinstance(domain, Covariance):
        axes, form = 2, "a square matrix"
    elif isinstance(domain, Matrix):
        axes, form = 2, "a matrix"
    elif isinstance(domain, Vector | Simplex):
        axes, form = 1, "a vector of numbers"
    else:
        axes, form = 0, "a number"
    try:
        array = np.asarray(value, dtype=float)
    except (TypeError, ValueError):
        array = np.array(math.nan)
    if (
        array.ndim != axes
        or np.isnan(array).any()
        or (isinstance(domain, Covariance) and len({*array.shape}) > 1)
    ):
        raise UsageError(f"the parameter {name} of {family.__name__} must be {form}, and not {value!r:.60}")
    return int(value) if isinstance(value, int | np.integer) else array.tolist()


def exact(family: str, /, **params: Any) -> ExactLaw:
    """The exact law of a family of the catalog: `exact("Gamma", shape=2, rate=0.5).cdf([1, 2])`."""
    kind = family_named(family)
    if params.keys() != kind.parameters.keys():
        given = ", ".join(params) or "none"
        raise UsageError(f"{family} has the parameters {', '.join(kind.parameters)}, but was given {given}")
    plain = {name: _checked_parameter(kind, name, params[name]) for name in kind.parameters}
    by_row = (
        plain[name] for name, domain in kind.parameters.items() if not getattr(domain, "of_columns", False)
    )
    lengths = {len(value) for value in by_row if isinstance(value, list)}
    law = Exact.of(catalog.Law(kind, plain), "float64") if len(lengths) <= 1 else None
    if law is None or not law.valid:
        raise UsageError(f"{assignments(plain)} are not valid parameters of {family}")
    return ExactLaw(law)
