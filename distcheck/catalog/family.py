"""The base classes of the catalog's families, which say what formulas a family has to give.

The subclasses are in `families/`, and `reference.py` turns their formulas into the floats that an
implementation is compared with. Formulas are in ball arithmetic. A *ball*, flint's `arb`, is a midpoint with
a radius that is proven to enclose the true value. A comparison of balls is true only if it holds for all
their values, so `not a > b` does not imply `a <= b`.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from flint import arb, arb_mat
from numpy.typing import NDArray

from distcheck.catalog.balls import INF
from distcheck.domains import Domain, Params
from distcheck.errors import UsageError, already_defined, unknown

Array = NDArray[Any]

PRECISIONS = (128, 384, 1280, 4096)
"""The working precisions, in bits. A value that the last leaves uncertain is NaN."""
FAMILIES: dict[str, type[Family]] = {}
"""Every family by its name. A plugin's family takes the place of the catalog's own of that name."""
BUILT_IN: dict[str, type[Family]] = {}
"""The catalog's own families, which its formulas and the libraries' bindings always mean."""


def _root(value: Any) -> Any:
    """The square root of a variance, or of each entry in a vector or a matrix of them."""
    if isinstance(value, list | arb_mat):
        return [_root(entry) for entry in (value if isinstance(value, list) else value.tolist())]
    return value if value is None or value == INF else arb(value).sqrt()


def _home(family: type) -> str:
    """The file that defines a family. One file may be imported twice, under two module names."""
    return str(getattr(sys.modules.get(family.__module__), "__file__", family.__module__))


def _require_formulas(family: type[Family]) -> None:
    """Refuse a family that lacks a method without which no audit of it can run."""
    name = family.__name__
    if not family.required:
        raise UsageError(f"the family {name} must derive from Defined, Continuous, Discrete or Multivariate")

    def has(method: str) -> bool:
        """Whether a class defines it other than the bases, which are those that say what is required."""
        return any(method in vars(base) for base in family.__mro__ if "required" not in vars(base))

    if missing := [" or ".join(group) for group in family.required if not any(map(has, group))]:
        raise UsageError(
            f"the family {name} must also define {', '.join(missing)}, as its base class describes. "
            "Code that has no exact formulas is audited with @distcheck.distribution instead"
        )


def _register(family: type[Family]) -> None:
    name = family.__name__
    taken = FAMILIES.get(name)
    if taken and taken is not BUILT_IN.get(name) and _home(taken) != _home(family):
        raise already_defined("family", name)
    _require_formulas(family)
    FAMILIES[name] = family
    if family.__module__.startswith(f"{__package__}."):
        BUILT_IN[name] = family


def _spelling(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "").replace(" ", "")


def own_name(name: str) -> str | None:
    """The catalog's name of the family that has this name or alias, in any case, or None if none has."""
    if name in FAMILIES:
        return name
    wanted = _spelling(name)
    return next((own for own, f in FAMILIES.items() if wanted in map(_spelling, (own, *f.aliases))), None)


def family_named(name: str, built_in: bool = False) -> type[Family]:
    """The family of this name or alias. With `built_in`, a plugin's does not displace the catalog's own."""
    own = own_name(name) if isinstance(name, str) else None
    if own is None:
        raise unknown("family", str(name), FAMILIES)
    return BUILT_IN.get(own, FAMILIES[own]) if built_in else FAMILIES[own]


class Family:
    """A subclass with parameters joins the catalog under its own name.

    Parameters arrive as `arb`, lists of `arb`, and `arb_mat`. An instance lives at one working precision,
    so it may cache. Of `mean`, `variance`, `entropy`, `median`, `mode`, `skewness`, `kurtosis` (excess) and
    `kl(other)`, a family defines those that it knows; `mode` returns None where there is no single one.

    Vector families and those of a conjugate pair also have a static `draw(rng, size, **params)`, which
    simulates at moderate float parameters with NumPy.
    """

    parameters: ClassVar[dict[str, Domain]] = {}
    aliases: ClassVar[tuple[str, ...]] = ()
    """Other names by which texts and libraries know the family."""
    required: ClassVar[tuple[tuple[str, ...], ...]] = ()
    """What a subclass must define: one name of each group."""
    discrete: bool = False
    memoryless: ClassVar[bool] = False
    precisions: ClassVar[tuple[int, ...]] = PRECISIONS
    certain_bits: ClassVar[int] = 54
    """How many bits a ball must have to stand for a float. This is one more than a float64 has."""
    costly: ClassVar[bool] = False
    """Whether each value takes an integral of its own, so that the family is tried at fewer cases."""

    def __init_subclass__(cls) -> None:
        own = {name: value for name, value in vars(cls).items() if isinstance(value, Domain)}
        if own or vars(cls).get("parameters") == {}:  # A family with no parameters says so.
            cls.parameters = own
            _register(cls)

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

    required = (
        ("logpdf",),
        ("contains",),
        ("points",),
        ("outside",),
        ("views",),
        ("cubature",),
        ("mean", "event"),
    )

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
