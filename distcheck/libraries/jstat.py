"""jStat, a statistics library for JavaScript.

Each row of BINDINGS says how to call one family, and gives its name in the catalog, its name in jStat, its
arguments and, unless it has all, its methods. Its strings are templates of JavaScript source, in which a name
in braces stands for a value: a parameter of the family, the point `{x}`, or the number of draws `{size}`. A
`conversion` derives the library's parameters from the catalog's. An `Exclusion` has a NumPy condition for the
calls that are outside the library's range, and the reason.

OTHERS has the rest, for an audit of the whole library. Each row there is in jStat's own parameters, and
states its exact law in the language of `reference=`.
"""

from typing import Any

from distcheck.domains import count, positive
from distcheck.libraries.conventions import SCALE, in_own_parameters
from distcheck.libraries.library import Library
from distcheck.libraries.ranges import LOCATION
from distcheck.libraries.templates import only
from distcheck.model.implementation import Exclusion, Implementation, Runtime

ALL = "pdf cdf ppf mean median mode variance sample"


def bind(family: str | None, name: str, args: str, methods: str = ALL, **more: Any) -> Implementation:
    templates = {
        "pdf": f"jStat.{name}.pdf({{x}}, {args})",
        "cdf": f"jStat.{name}.cdf({{x}}, {args})",
        "ppf": f"jStat.{name}.inv({{x}}, {args})",
        **{method: f"jStat.{name}.{method}({args})" for method in ("mean", "median", "mode", "variance")},
        "sample": f"range({{size}}, () => jStat.{name}.sample({args}))",
    }
    return Implementation(f"jStat.{name}", family, only(templates, methods), effort=0.5, **more)


def undefined(**when: str) -> tuple[Exclusion, ...]:
    """Limits from a condition for each method, under which jStat gives `undefined` for it."""
    return tuple(
        Exclusion(condition, f"jStat declines to give a {method} here, by returning undefined", (method,))
        for method, condition in when.items()
    )


BINDINGS = (
    bind("Binomial", "binomial", "{n}, {p}", "pdf cdf"),
    bind("Poisson", "poisson", "{rate}", "pdf cdf mean variance sample"),
    bind("NegativeBinomial", "negbin", "{r}, {p}", "pdf cdf"),
    bind("Hypergeometric", "hypgeom", "{N}, {K}, {n}", "pdf cdf"),
    bind("Normal", "normal", "{mu}, {sigma}"),
    bind("Exponential", "exponential", "{rate}"),
    bind("Uniform", "uniform", "{low}, {high}", "pdf cdf ppf mean median variance sample"),
    bind("Beta", "beta", "{alpha}, {beta}"),
    bind(
        "Gamma",
        "gamma",
        "{shape}, {scale}",
        "pdf cdf ppf mean mode variance sample",
        conversion=SCALE,
        limits=undefined(mode="shape <= 1"),
    ),
    bind("StudentT", "studentt", "{df}", limits=undefined(mean="df <= 1", variance="df <= 1")),
    bind("ChiSquared", "chisquare", "{df}"),
    bind(
        "F",
        "centralF",
        "{d1}, {d2}",
        "pdf cdf ppf mean mode variance sample",
        limits=undefined(mean="d2 <= 2", mode="d1 <= 2", variance="d2 <= 4"),
    ),
    bind("LogNormal", "lognormal", "{mu}, {sigma}"),
    bind("Laplace", "laplace", "{loc}, {scale}", "pdf cdf mean median mode variance sample"),
    bind("Cauchy", "cauchy", "{loc}, {scale}", "pdf cdf ppf median mode sample"),
    bind("Weibull", "weibull", "{scale}, {shape}"),
    bind(
        "Pareto",
        "pareto",
        "{xm}, {alpha}",
        "pdf cdf ppf mean median mode variance",
        limits=undefined(mean="alpha <= 1", variance="alpha <= 2"),
    ),
    bind(
        "InverseGamma",
        "invgamma",
        "{shape}, {scale}",
        "pdf cdf ppf mean mode variance sample",
        limits=undefined(mean="shape <= 1", variance="shape <= 2"),
    ),
    bind("Triangular", "triangular", "{low}, {high}, {peak}"),
)

TUKEY = bind(
    None,
    "tukey",
    "{means}, {df}",
    "cdf ppf",
    accuracy={"ppf": 1e-3},
    limits=(
        Exclusion(
            "(x < 1e-3) | (x > 1 - 1e-3)",
            "tukey.inv gives up on purpose when its secant method fails to converge",
            ("ppf",),
            warns=True,
        ),
    ),
)
OTHERS = (
    in_own_parameters(bind(None, "arcsine", "{low}, {high}"), "Arcsine(low, high)"),
    in_own_parameters(
        bind(None, "kumaraswamy", "{a}, {b}", "pdf cdf ppf mean median mode"), "Kumaraswamy(a, b)"
    ),
    in_own_parameters(
        bind(None, "noncentralt", "{df}, {ncp}", "pdf cdf"), "NoncentralT(df, ncp)", ncp=LOCATION
    ),
    in_own_parameters(TUKEY, "StudentizedRange(means, df)", means=count(2, 20), df=positive(2, 100)),
)

LIBRARY = Library(
    Runtime(
        'const jStat = require(require.resolve("jstat", { paths: ["."] }));',
        language="javascript",
        seed="jStat.setRandom((Math.random = uniforms({seed})))",
    ),
    BINDINGS,
    packages={"jstat": "jstat"},
    notes=(
        "jStat has no seeded generator, so it is given one of 53 bits through setRandom.",
        "Math.random is replaced too: from a rate of 10, poisson.sample ignores setRandom.",
        "A result of undefined is read as NaN, and one of false as 0.",
        "kumaraswamy.variance is not judged: it says that it is not yet implemented.",
        "tukey.inv documents 4 decimal places, which is taken as a relative error of 1e-3.",
    ),
    prefix="jStat.",
    members='Object.keys(jStat).filter((name) => jStat[name]?.cdf).map((name) => "jStat." + name)',
    others=OTHERS,
)
