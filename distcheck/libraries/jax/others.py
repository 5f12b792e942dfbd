"""The rest of jax.random and jax.scipy.stats, and the samplers of integers in narrower types.

Each row of OTHERS says how to call one function, in an audit of the whole library. Its strings are templates
of Python source, in which a name in braces stands for a parameter or for the points `{x}`. Most rows are in
JAX's own parameters, and state their exact law in the language of `reference=`.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from distcheck.domains import Domain, Scale, count, positive, probability
from distcheck.libraries.conventions import in_own_parameters
from distcheck.libraries.jax import catalog
from distcheck.libraries.jax.runtime import REJECTION
from distcheck.model.implementation import Conversion, Exclusion, Implementation
from distcheck.model.spaces import interval

POWER = positive(0.3, 20)


def density(name: str, args: str, reference: str, methods: str = "", **ranges: Domain) -> Implementation:
    """The row of a family in jax.scipy.stats, with its exact law."""
    return in_own_parameters(catalog.continuous("", name, args, methods), reference, **ranges)


def sampler(
    name: str, args: str, reference: str, form: str = "@", effort: float = 1, **ranges: Domain
) -> Implementation:
    """The row of a sampler, with its exact law. `form` picks what is judged from its draws, `@`."""
    row = catalog.sampler("", name, args, form, effort=effort, batched=False)
    return in_own_parameters(row, reference, **ranges)


def with_dtype(name: str, dtype: str, **more: Any) -> Implementation:
    """One of the samplers of the catalog's families, asked for integers of another type."""
    usual = next(each for each in catalog.SAMPLERS if each.name == f"jax.random.{name}")
    draw = usual.templates["sample"].replace("shape={dims}", f"shape={{dims}}, dtype=jnp.{dtype}")
    return replace(usual, name=f"{usual.name}({dtype})", templates={"sample": draw}, batched=False, **more)


def randint(dtype: str) -> Implementation:
    """The row of randint in a narrow type, with its low end in the lower half of that type's range."""
    # JAX documents a bias over ranges that are wider than 2**24.
    least, most = np.iinfo(dtype).min, min(np.iinfo(dtype).max, 2**24)
    middle = (least + most) // 2
    limit = Exclusion(f"(low < {least}) | (high > {most})", f"randint is tried only within {least} to {most}")
    return with_dtype(
        "randint",
        dtype,
        domains={"low": count(least, middle), "high": count(middle + 1, most)},
        limits=(limit,),
    )


def as_int16(name: str, largest: str, **domains: Any) -> Implementation:
    """The row of a sampler of counts in int16. `largest` is source for the largest draw to be expected."""
    limit = Exclusion(f"{largest} >= 2**15", "its draws are asked for as int16")
    return with_dtype(name, "int16", domains=domains, limits=(limit,))


OTHERS = (
    density("gennorm", "{beta}", "GeneralizedNormal(0, 1, beta)", "cdf", beta=POWER),
    density("gumbel_l", "{loc}, {scale}", "GumbelMin(loc, scale)", f"{catalog.TAILS} ppf"),
    # The catalog's WrappedCauchy has its peak in the middle of its support, and this one at both ends.
    replace(
        density(
            "wrapcauchy", "{c}", "-log((1 - c) ** 2 + 4 * c * sin(x / 2) ** 2)", c=probability(0.01, 0.99)
        ),
        support=interval(0, 2 * math.pi),
    ),
    replace(sampler("rayleigh", "{sigma}", "Rayleigh(sigma)", sigma=Scale()), batched=True),
    catalog.sampler(
        "Bernoulli",
        "rademacher",
        form="(@ + 1) // 2",
        conversion=Conversion({}, {"p": "0.5"}),
        batched=False,
    ),
    sampler("maxwell", "", "Maxwell(1)"),
    sampler(
        "double_sided_maxwell", "{loc}, {scale}", "loc + mixture([-Maxwell(scale), Maxwell(scale)], [1, 1])"
    ),
    sampler("generalized_normal", "{p}", "GeneralizedNormal(0, 1, p)", effort=REJECTION, p=POWER),
    sampler("loggamma", "{a}", "ExpGamma(a, 0, 1)", effort=REJECTION, a=positive(0.01, 100)),
    # One coordinate of a point in a ball has the volume of the slice there as its density.
    replace(
        sampler(
            "ball", "3, {p}", "2 / p * log1p(-abs(x) ** p)", "@[:, 1]", REJECTION / 4, p=positive(0.5, 10)
        ),
        support=interval(-1, 1),
    ),
    # One entry of a random direction in three dimensions is uniform.
    sampler("orthogonal", "3", "Uniform(-1, 1)", "@[:, 1, 1]", REJECTION),
    sampler("bits", "dtype=jnp.uint8", "DiscreteUniform(0, 255)"),
    *map(randint, ("int8", "uint8", "int16", "uint16", "uint32")),
    as_int16("poisson", "rate + 10 * np.sqrt(rate)", rate=positive(0.01, 1000)),
    as_int16("geometric", "40 / p", p=probability(0.01, 0.99)),
)
