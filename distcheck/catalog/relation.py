"""The kinds of statement that tie families together. Each instance joins the catalog when it is made.

The statements themselves are in `relations/` and `conjugates.py`. The checks of relations and of conjugacy go
through RELATIONS and PAIRS, and test each statement on a target's own implementations of the families.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from distcheck.catalog.family import Array, Family
from distcheck.domains import Domain, Params
from distcheck.errors import already_defined

RELATIONS: dict[str, "Relation"] = {}
PAIRS: dict[str, "Pair"] = {}


@dataclass(frozen=True)
class Side:
    """A family, and its parameters as a function of the relation's, which come by keyword."""

    family: type[Family]
    params: Callable[..., Params]


@dataclass(frozen=True, kw_only=True)
class Relation:
    """A theorem about some families, with parameters of its own from which theirs follow."""

    name: str
    """An identifier: the check is called `relations.limit.<name>` or the like."""
    statement: str
    parameters: Mapping[str, Domain]
    """Ranges that keep every side ordinary, in float32 too. Expressions can use these names."""

    def __post_init__(self) -> None:
        # A file may be imported twice, so the same statement may come again under its name.
        if RELATIONS.get(self.name, self).statement != self.statement:
            raise already_defined("relation", self.name)
        RELATIONS[self.name] = self


@dataclass(frozen=True, kw_only=True)
class Identity(Relation):
    """If X follows `left`, then the one-to-one image `point` of X follows `right`."""

    left: Side
    right: Side
    point: str = "x"
    """NumPy source for the image of each point of `x`."""
    log_jacobian: str = "0"
    """NumPy source for log |d point / dx|."""
    decreasing: bool = False
    """Whether the map reverses the order of points, and so swaps the two tails."""


@dataclass(frozen=True, kw_only=True)
class Construction(Relation):
    """The function `combine` of `count` independent draws from `parts` has the law `result`."""

    parts: Side
    count: Callable[..., int] = lambda **params: 1
    combine: str
    """NumPy source for one result per row of `x`, which holds `count` draws a row on axis 1. A mixture takes
    its second stage from `rng`, a NumPy Generator."""
    result: Side


@dataclass(frozen=True, kw_only=True)
class Limit(Relation):
    """At each step n, the cdfs of `approximant` and `limit` differ nowhere by more than `bound`.

    All three take `n` beside the relation's parameters.
    """

    steps: tuple[int, ...]
    approximant: Side
    limit: Side
    bound: Callable[..., float]
    theorem: str
    """Who proved the bound, and its formula."""
    total_variation: bool = False
    """Whether the bound holds in total variation too, which lets two mass functions be compared."""


@dataclass(frozen=True, kw_only=True)
class Pair:
    """A prior and a likelihood for which the posterior is of the prior's family.

    The *unknown*, theta, is what the prior is a law of. The functions here work on floats and arrays.
    """

    prior: type[Family]
    likelihood: type[Family]
    link: Callable[..., Params]
    """The likelihood's parameters, from the unknown `theta` and the constants by keyword."""
    update: Callable[..., Params]
    """The posterior's parameters, from `prior`, `data` (observations on axis 0) and the known constants."""
    constants: Callable[[np.random.Generator, Params], Params] = lambda rng, prior: {}
    """Picks round values for the likelihood's other parameters, given the prior's."""
    known: tuple[str, ...] = ()
    """The constants that an update receives."""
    parameters: Mapping[str, Domain] = field(default_factory=dict)
    """The prior's ranges, narrowed so that simulated data stay well within what floats resolve."""

    def __post_init__(self) -> None:
        if PAIRS.get(self.name, self).update.__code__ != self.update.__code__:
            raise already_defined("conjugate pair", self.name)
        PAIRS[self.name] = self

    @property
    def name(self) -> str:
        return f"{self.prior.__name__}-{self.likelihood.__name__}"

    def simulate(self, rng: np.random.Generator, theta: Any, constants: Params, size: int) -> Array:
        """`size` observations at one value of the unknown."""
        likelihood: Any = self.likelihood
        return np.asarray(likelihood.draw(rng, size, **self.link(theta, **constants)))
