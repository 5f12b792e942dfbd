"""The standard library: the samplers of random.Random, and statistics.NormalDist.

Each row of BINDINGS says how to call one family of the catalog. Its strings are templates of Python source,
in which a name in braces stands for a value: a parameter of the family, the points `{x}`, the seeded
generator `{rng}`, the number of draws `{size}`, or the object `{dist}`. A `conversion` derives the library's
parameters from the catalog's. An `Exclusion` has a NumPy condition for the calls that are outside the
library's range, and the reason.
"""

from typing import Any

from distcheck.libraries.conventions import ANGLES, AROUND, SCALE
from distcheck.libraries.library import Library
from distcheck.libraries.templates import spelled
from distcheck.model.implementation import Exclusion, Implementation, Runtime

EFFORT = 0.1
"""The share of the usual number of draws that we take. It is small because each draw is a Python call."""


def sampler(family: str, name: str, args: str, factor: str = "", **more: Any) -> Implementation:
    """The row of the method `name` of random.Random. `factor` is source that goes before each draw."""
    draws = f"[{factor}{{rng}}.{name}({args}) for _ in range({{size}})]"
    return Implementation(
        f"random.{name}", family, {"sample": draws}, requires=f"random.{name}", effort=EFFORT, **more
    )


BINDINGS = (
    sampler("Binomial", "binomialvariate", "{n}, {p}"),
    sampler("DiscreteUniform", "randint", "{low}, {high}"),
    Implementation(
        "random.choices",
        "Categorical",
        {"sample": "{rng}.choices(range(len({probs})), list(map(float, {probs})), k={size})"},
        effort=EFFORT,
    ),
    sampler("Normal", "gauss", "{mu}, {sigma}"),
    sampler("Normal", "normalvariate", "{mu}, {sigma}"),
    sampler("Exponential", "expovariate", "{rate}"),
    sampler("Uniform", "uniform", "{low}, {high}"),
    sampler("Beta", "betavariate", "{alpha}, {beta}"),
    sampler("Gamma", "gammavariate", "{shape}, {scale}", conversion=SCALE),
    sampler("LogNormal", "lognormvariate", "{mu}, {sigma}"),
    sampler("Weibull", "weibullvariate", "{scale}, {shape}"),
    sampler("Pareto", "paretovariate", "{alpha}", factor="{xm} * "),
    sampler("Triangular", "triangular", "{low}, {high}, {peak}"),
    sampler(
        "VonMises",
        "vonmisesvariate",
        "{mu}, {kappa}",
        after={"sample": "around({value}, {mu}, 0, 2 * np.pi)"},
        helpers=AROUND,
    ),
    Implementation(
        "statistics.NormalDist",
        "Normal",
        {
            **spelled("np.vectorize({dist}.@, 'd')({x})", "pdf cdf", ppf="inv_cdf"),
            **spelled("{dist}.@", "mean median mode variance"),
            "sample": "{dist}.samples({size}, seed={rng}.getrandbits(64))",
        },
        build="statistics.NormalDist({mu}, {sigma})",
        limits=(Exclusion("(x <= 0) | (x >= 1)", "inv_cdf checks that 0 < p < 1", ("ppf",)),),
        effort=EFFORT,
    ),
)

LIBRARY = Library(
    Runtime("import random\nimport statistics", seed="random.Random({seed})"),
    BINDINGS,
    packages={"random": "random"},
    notes=("paretovariate starts at 1, so its draws are scaled.", ANGLES),
)
