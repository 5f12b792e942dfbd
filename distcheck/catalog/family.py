"""The base classes of the catalog's families, which say what formulas a family has to give.

Each file in `families/` has one subclass, and `reference.py` turns its formulas into the floats that an
implementation is compared with. Formulas are in ball arithmetic. A *ball*, flint's `arb`, is a midpoint with
a radius that is proven to enclose the true value. A comparison of balls is true only if it holds for all
their values, so `not a > b` does not imply `a <= b`.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from flint import arb, arb_mat
from numpy.typing import NDArray

from distcheck.domains import Domain, Params
from distcheck.errors import UsageError, already_defined

Array = NDArray[Any]

INF = arb.pos_inf()
"""The value of a moment that diverges to one side, and the end of an unbounded support."""


class Undefined(Exception):
    """Raised for a moment that has no value, not even an infinite one, such as the mean of a Cauchy law."""


class Unanswerable(Exception):
    """Raised where a formula would take unbounded work. The point is then counted as inconclusive."""


FAMILIES: dict[str, type[Family]] = {}


def _root(value: Any) -> Any:
    """The square root of a variance, or of each entry in a vector or a matrix of them."""
    if isinstance(value, list | arb_mat):
        return [_root(entry) for entry in (value if isinstance(value, list) else value.tolist())]
    return value if value == INF else arb(value).sqrt()


def _home(family: type) -> str:
    """The file that defines a family. One file may be imported twice, under two module names."""
    return str(getattr(sys.modules.get(family.__module__), "__file__", family.__module__))


def _require_formulas(family: type[Family]) -> None:
    """Refuse a family that lacks a method without which no audit of it can run."""
    name = family.__name__
    if not issubclass(family, Continuous | Discrete | Multivariate):
        raise UsageError(f"the family {name} must derive from Continuous, Discrete or Multivariate")

    def has(method: str) -> bool:
        return any(method in vars(base) for base in family.__mro__ if base.__module__ != __name__)

    if issubclass(family, Multivariate):
        needed = ["logpdf", "contains", "points", "outside", "views", "cubature"]
        if not has("event"):
            needed.append("mean")
    else:
        needed = ["support", "logpdf", "tails"]
        if not has("bulk"):
            needed += ["mean", "variance"]
    if missing := [method for method in needed if not has(method)]:
        instead = "event" if issubclass(family, Multivariate) else "bulk"
        hint = f" (or {instead} in place of the moments)" if {"mean", "variance"} & {*missing} else ""
        raise UsageError(
            f"the family {name} must also define {', '.join(missing)}{hint}, as distcheck.catalog.family "
            "describes them. Code that has no exact formulas is audited with @distcheck.distribution instead"
        )


class Family:
    """A subclass with parameters joins the catalog under its own name.

    Parameters arrive as `arb`, lists of `arb`, and `arb_mat`. An instance lives at one working precision,
    so it may cache. Of `mean`, `variance`, `entropy`, `median`, `mode`, `skewness`, `kurtosis` (excess) and
    `kl(other)`, a family defines those that it knows; `mode` returns None where there is no single one.

    Vector families and those of a conjugate pair also have a static `draw(rng, size, **params)`, which
    simulates at moderate float parameters with NumPy.
    """

    parameters: ClassVar[dict[str, Domain]] = {}
    discrete: ClassVar[bool] = False
    memoryless: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        own = {name: value for name, value in vars(cls).items() if isinstance(value, Domain)}
        if own:
            cls.parameters = own
            taken = FAMILIES.get(cls.__name__)
            if taken and _home(taken) != _home(cls):
                raise already_defined("family", cls.__name__)
            _require_formulas(cls)
            FAMILIES[cls.__name__] = cls

    def __init__(self, **params: Any) -> None:
        vars(self).update(params)

    def valid(self) -> bool:
        """Whether the parameters meet the conditions that tie them together, such as low < high."""
        return True

    def logpdf(self, x: Any) -> arb:
        """The log density or log mass, for x in the support. On a continuous edge it is the limit."""
        raise NotImplementedError

    def std(self) -> Any:
        """The standard deviation, or None if the family has no formula for its variance."""
        variance = getattr(self, "variance", None)
        return None if variance is None else _root(variance())

    def kl(self, other: Self) -> arb:
        """The Kullback-Leibler divergence KL(self || other)."""
        raise NotImplementedError


class Univariate(Family):
    periodic: ClassVar[bool] = False
    """Whether values are angles, so that nothing is said about points outside the support."""

    def support(self) -> tuple[arb | int, arb | int]:
        """The least and the greatest value, at these very parameters."""
        raise NotImplementedError

    def tails(self, x: arb) -> tuple[arb, arb]:
        """P(X <= x) and P(X > x) for x in the support and below its top, each without cancellation."""
        raise NotImplementedError

    def moment(self, order: int) -> arb | None:
        """The raw moment, from the mean, variance, skewness and kurtosis. None if one of them is unknown."""
        names = ("mean", "variance", "skewness", "kurtosis")[:order]
        if not all(hasattr(self, name) for name in names):
            return None
        low, high = self.support()
        if low == high:
            return arb(low) ** order
        given = [arb(getattr(self, name)()) for name in names]
        if any(value == INF for value in given):
            return INF
        # Statistics above the order are not used, so zeros stand in for them.
        mean, variance, skewness, kurtosis = (*given, arb(0), arb(0), arb(0))[:4]
        central = 1, 0, variance, skewness * variance * variance.sqrt(), (kurtosis + 3) * variance * variance
        # These are products, since flint's power of a ball that contains 0 is NaN.
        powers = [math.prod([mean] * power, start=arb(1)) for power in range(order + 1)]
        return sum((math.comb(order, k) * central[k] * powers[order - k] for k in range(order + 1)), arb(0))

    def bulk(self) -> tuple[arb, arb]:
        """A rough centre and width, from which quantiles are searched. Override if moments may not exist."""
        moments: Any = self
        return moments.mean(), moments.variance().sqrt()


class Continuous(Univariate):
    """A law with a density on an interval."""

    pass


class Discrete(Univariate):
    """A law on whole numbers. Its methods are called at whole numbers only."""

    discrete = True


@dataclass(frozen=True)
class Law:
    """A family at given parameters, as plain numbers."""

    family: type[Family]
    params: Params


@dataclass(frozen=True)
class View:
    """A statistic of a vector whose univariate law is known exactly, so that draws can be tested by it."""

    name: str
    expression: str
    """NumPy source for one value per row of the draws `x`. NaN leaves a row out, which is sound only if
    the choice of rows is independent of the statistic."""
    law: Law
    sensitivity: float = 0.0
    """A bound on how far the statistic moves, divided by eps, when every component moves by a relative
    eps. Movement in proportion to the statistic itself is always allowed for."""
    component: int | None = None
    """For a marginal, its place in the flattened event."""
    underflow: float = 0.0
    """A bound on how far the statistic moves, divided by the smallest normal number, when every component
    moves by that number. Correct code may flush a smaller component to 0, or raise it to that number."""


class Multivariate(Family):
    """A law of vectors or matrices. `mean` and `variance` have the shape of one value, as lists.

    The methods below work in floats, on arrays with one value of the law in each row. They only choose where
    to look. Whatever is expected there comes from the exact formulas.
    """

    def event(self) -> tuple[int, ...]:
        """The shape of one value. Override if the mean may not exist."""
        moments: Any = self
        return np.array(moments.mean(), dtype=object).shape

    def contains(self, x: Array, eps: float) -> NDArray[np.bool_]:
        """Which rows are in the support, given a rounding error of `eps` relative to each component."""
        raise NotImplementedError

    def points(self, rng: np.random.Generator) -> tuple[Array, Array]:
        """Two arrays of rows to try the density at: typical ones with any valid edges, and ones far out."""
        raise NotImplementedError

    def outside(self) -> Array:
        """Rows plainly outside the support."""
        raise NotImplementedError

    def views(self, rng: np.random.Generator) -> Iterator[View]:
        """Every marginal, then statistics that right marginals with a wrong joint law would upset."""
        raise NotImplementedError

    def cubature(self, order: int) -> tuple[Array, Array] | None:
        """Nodes, and logs of weights, with which a weighted sum of the density is its integral.

        The rule also integrates the density times a quadratic. None if it would need over 5,000 nodes.
        """
        raise NotImplementedError
