"""`distcheck.exact`, which gives users a family or a reference as an object with the usual methods.

`ExactLaw` is the public face of `Exact`, the reference that audits compare with. It checks its arguments, and
takes and returns plain numbers and arrays.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from distcheck import catalog
from distcheck.catalog import Family, Undefined
from distcheck.catalog.family import family_named
from distcheck.catalog.references import referenced
from distcheck.domains import (
    Count,
    Covariance,
    Domain,
    Matrix,
    Params,
    Real,
    Shaped,
    Simplex,
    Support,
    Vector,
)
from distcheck.errors import UsageError
from distcheck.laws.exact import Exact
from distcheck.model.methods import BY_LABEL, ORDERS, Method
from distcheck.model.spaces import as_support
from distcheck.model.words import assignments
from distcheck.toolkit.quantiles import nearest_quantile


class ExactLaw:
    """A family of the catalog, or a reference expression, at given parameters.

    Each value is the float nearest to the exact one, or has at least 11 digits if it takes an integral.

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


def _checked_parameter(owner: str, name: str, domain: Domain, value: Any) -> Any:
    """A parameter as a Python number or as lists. One of the wrong form is a usage error."""
    if isinstance(domain, Covariance):
        axes, form = 2, "a square matrix"
    elif isinstance(domain, Matrix):
        axes, form = 2, "a matrix"
    elif isinstance(domain, Vector | Simplex | Shaped):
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
        raise UsageError(f"the parameter {name} of {owner} must be {form}, and not {value!r:.60}")
    return int(value) if isinstance(value, int | np.integer) else array.tolist()


def _domain_of(value: Any) -> Domain:
    """The widest domain that has a value of this form. A whole number is not moved to allow for rounding."""
    if isinstance(value, int | np.integer):
        return Count(least=-math.inf)
    if isinstance(value, list | tuple | np.ndarray) and np.ndim(value):
        return Shaped("vector", Real(), (len(value),))
    return Real(boundary=(-math.inf, math.inf))


def _family_of_expression(text: str, support: Any, params: Params) -> type[Family]:
    domains = {name: _domain_of(value) for name, value in params.items()}
    plain = {name: _checked_parameter("the reference", name, domains[name], params[name]) for name in params}
    fixed = as_support(support(**params) if callable(support) else support)
    if support is not None and fixed is None:
        raise UsageError(
            f"support={support!r:.60} is no support: give distcheck.interval or distcheck.integers"
        )
    return referenced(text, domains, plain, (lambda _: fixed) if fixed else None)


def exact(law: str, /, *, support: Support | Callable[..., Support] | None = None, **params: Any) -> ExactLaw:
    """An exact law: a family of the catalog, as in `exact("Gamma", shape=2, rate=0.5).cdf([1, 2])`.

    It may also be an expression, as `reference=` takes one: `exact("exp(s * Gamma(3, 1))", s=0.5)`, or a log
    density with its support, `exact("-x**p", support=distcheck.interval(0, math.inf), p=3)`.
    """
    is_a_name = not isinstance(law, str) or (law.isidentifier() and support is None)
    kind = family_named(law) if is_a_name else _family_of_expression(law, support, params)
    if params.keys() != kind.parameters.keys():
        given = ", ".join(params) or "none"
        raise UsageError(f"{law} has the parameters {', '.join(kind.parameters)}, but was given {given}")
    plain = {
        name: _checked_parameter(law, name, domain, params[name]) for name, domain in kind.parameters.items()
    }
    by_row = (
        plain[name] for name, domain in kind.parameters.items() if not getattr(domain, "of_columns", False)
    )
    lengths = {len(value) for value in by_row if isinstance(value, list)}
    found = Exact.of(catalog.Law(kind, plain), "float64") if len(lengths) <= 1 or not is_a_name else None
    if found is None or not found.valid:
        raise UsageError(f"{assignments(plain)} are not valid parameters of {law}")
    return ExactLaw(found)
