"""The rest of jax.random and jax.scipy.stats, and the samplers of integers in narrower types.

Each row of OTHERS says how to call one function, in an audit of the whole library. Its strings are templates
of Python source, in which a name in braces stands for a parameter or for the points `{x}`. distcheck has no
exact values for most of these families, so a row gives the ranges of the parameters and the support, and the
row of a sampler gives the log density that its draws must follow.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from distcheck.domains import count, positive, probability
from distcheck.libraries.conventions import RAYLEIGH, with_law
from distcheck.libraries.jax import catalog
from distcheck.libraries.jax.runtime import REJECTION
from distcheck.libraries.ranges import LINE, LOCATION, POSITIVE, SPREAD, UNIFORM_ENTRY
from distcheck.model.implementation import Conversion, Exclusion, Implementation
from distcheck.model.spaces import integers, interval

POWER = positive(0.3, 20)
LGAMMA = "jax.scipy.special.gammaln"


def density(name: str, methods: str = "", **more: Any) -> Implementation:
    """The row of a family in jax.scipy.stats, whose arguments are the keys of `domains` in their order."""
    args = ", ".join(f"{{{parameter}}}" for parameter in more["domains"])
    return replace(catalog.continuous("", name, args, methods, **more), family=None, title=name)


def sampler(name: str, args: str, logpdf: str, form: str = "@", **more: Any) -> Implementation:
    """The row of a sampler with its documented `logpdf`. `form` picks what is judged from its draws, `@`."""
    return with_law(catalog.sampler("", name, args, form, **more), logpdf)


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
    density("gennorm", "cdf", domains={"beta": POWER}, support=LINE),
    density("gumbel_l", f"{catalog.TAILS} ppf", domains={"loc": LOCATION, "scale": SPREAD}, support=LINE),
    density("wrapcauchy", domains={"c": probability(0.01, 0.99)}, support=interval(0, 2 * math.pi)),
    catalog.sampler("Weibull", "rayleigh", "{sigma}", conversion=RAYLEIGH),
    catalog.sampler(
        "Bernoulli",
        "rademacher",
        form="(@ + 1) // 2",
        conversion=Conversion({}, {"p": "0.5"}),
        batched=False,
    ),
    sampler("maxwell", "", "np.log(2 / np.pi) / 2 + 2 * jnp.log({x}) - {x} ** 2 / 2", support=POSITIVE),
    sampler(
        "double_sided_maxwell",
        "{loc}, {scale}",
        "2 * jnp.log(abs({x} - {loc})) - (({x} - {loc}) / {scale}) ** 2 / 2 "
        "- jnp.log(np.sqrt(2 * np.pi) * {scale} ** 3)",
        domains={"loc": LOCATION, "scale": SPREAD},
        support=LINE,
    ),
    sampler(
        "generalized_normal",
        "{p}",
        f"-abs({{x}}) ** {{p}} - np.log(2) - {LGAMMA}(1 + 1 / {{p}})",
        domains={"p": POWER},
        support=LINE,
        effort=REJECTION,
    ),
    sampler(
        "loggamma",
        "{a}",
        f"{{a}} * {{x}} - jnp.exp({{x}}) - {LGAMMA}({{a}})",
        domains={"a": positive(0.01, 100)},
        support=LINE,
        effort=REJECTION,
    ),
    # One coordinate of a point in a ball has the volume of the slice there as its density.
    sampler(
        "ball",
        "3, {p}",
        f"2 / {{p}} * jnp.log1p(-abs({{x}}) ** {{p}}) - np.log(2) + {LGAMMA}(1 + 3 / {{p}}) "
        f"- {LGAMMA}(1 + 1 / {{p}}) - {LGAMMA}(1 + 2 / {{p}})",
        form="@[:, 1]",
        domains={"p": positive(0.5, 10)},
        support=interval(-1, 1),
        effort=REJECTION / 4,
    ),
    sampler("orthogonal", "3", UNIFORM_ENTRY, form="@[:, 1, 1]", support=interval(-1, 1), effort=REJECTION),
    sampler("bits", "dtype=jnp.uint8", "0 * {x} - np.log(256)", support=integers(0, 255)),
    *map(randint, ("int8", "uint8", "int16", "uint16", "uint32")),
    as_int16("poisson", "rate + 10 * np.sqrt(rate)", rate=positive(0.01, 1000)),
    as_int16("geometric", "40 / p", p=probability(0.01, 0.99)),
)
