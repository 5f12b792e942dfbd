"""Laws with a thousand entries or a million categories, at which products overflow and long sums drift.

Each is made by repeating a small law of the same family. That keeps a reproducer short and, where the
family's formulas would be too slow at that size, it gives the exact values from those of the small law.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from distcheck.catalog.family import Array, Law, View
from distcheck.catalog.reference import Reference
from distcheck.catalog.vectors import law
from distcheck.domains import Params

SMALL = 4
"""The dimension of the small law."""
VECTOR_COPIES, CATEGORY_COPIES = 2**8, 2**18
"""How often the small law is repeated. Dividing by these, or by their square roots, rounds nothing."""


class Large(NamedTuple):
    """A large law."""

    words: str
    copies: int
    period: Params
    """Its parameters, with each vector cut down to the part that repeats, and each matrix to one block."""
    x: Array
    """Points at which to call its density."""
    log_density: Callable[[], Array]
    """The exact values at those points."""
    entropy: Callable[[], Array | None]
    views: tuple[View, ...] = ()
    """Statistics by which its draws are tested."""


def repeated(period: Params, copies: int) -> Params:
    """Parameters with each vector repeated, and each matrix repeated along the diagonal."""

    def whole(value: Array) -> Array:
        return np.tile(value, copies) if value.ndim == 1 else np.kron(np.eye(copies), value)

    return {name: whole(np.array(value)) if np.ndim(value) else value for name, value in period.items()}


def _scaled(params: Params, **factors: float) -> Params:
    return params | {name: (np.array(params[name]) * factor).tolist() for name, factor in factors.items()}


def _by_formulas(shrinks: float = 1, **factors: float) -> Callable[[Law, Array], Large]:
    """A law of vectors whose own formulas are quick enough. `shrinks` is the factor for its points."""

    def enlarge(small: Law, x: Array) -> Large:
        period, points = _scaled(small.params, **factors), np.tile(x * shrinks, VECTOR_COPIES)
        reference = Reference(small.family, repeated(period, VECTOR_COPIES))
        return Large(
            f"{SMALL * VECTOR_COPIES:,} entries",
            VECTOR_COPIES,
            period,
            points,
            log_density=lambda: reference.at("logpdf", points),
            entropy=lambda: reference.statistic("entropy"),
        )

    return enlarge


def _independent_blocks(small: Law, x: Array) -> Large:
    """A law of vectors whose blocks are independent, so that their log densities and entropies add up."""
    reference = Reference.of(small)
    return Large(
        f"{SMALL * VECTOR_COPIES:,} entries",
        VECTOR_COPIES,
        small.params,
        np.tile(x, VECTOR_COPIES),
        log_density=lambda: VECTOR_COPIES * reference.at("logpdf", x),
        entropy=lambda: VECTOR_COPIES * np.asarray(reference.statistic("entropy")),
    )


def _categories(small: Law, _: Array) -> Large:
    """A category is a block, which is uniform, and a place within the block, which follows the small law."""
    reference, size = Reference.of(small), SMALL * CATEGORY_COPIES
    x = np.array([0, size // 2 + 1, size - 2, size - 1])
    blocks = law("DiscreteUniform", low=0, high=CATEGORY_COPIES - 1)
    return Large(
        f"{size:,} categories",
        CATEGORY_COPIES,
        _scaled(small.params, probs=1 / CATEGORY_COPIES),
        x,
        log_density=lambda: reference.at("logpdf", x % SMALL) - math.log(CATEGORY_COPIES),
        entropy=lambda: np.asarray(reference.statistic("entropy")) + math.log(CATEGORY_COPIES),
        views=(
            View(f"the category // {SMALL}", f"x // {SMALL}", blocks),
            View(f"the category % {SMALL}", f"x % {SMALL}", small),
        ),
    )


_ROOT = math.sqrt(VECTOR_COPIES)
ENLARGED: dict[str, Callable[[Law, Array], Large]] = {
    "Categorical": _categories,
    "Dirichlet": _by_formulas(shrinks=1 / VECTOR_COPIES),
    "DirichletMultinomial": _by_formulas(n=VECTOR_COPIES),
    "Multinomial": _by_formulas(n=VECTOR_COPIES, probs=1 / VECTOR_COPIES),
    "MultivariateHypergeometric": _by_formulas(n=VECTOR_COPIES),
    "MultivariateNormal": _independent_blocks,
    "VonMisesFisher": _by_formulas(shrinks=1 / _ROOT, mu=1 / _ROOT),
}
"""For each family that people use at such sizes, what makes the large law from a small one and its points."""
