"""jStat. Templates are JavaScript."""

from typing import Any

from distcheck.domains import Domain, count, positive
from distcheck.libraries.conventions import SCALE
from distcheck.libraries.library import Library
from distcheck.libraries.ranges import LOCATION, SHAPE, SPREAD
from distcheck.libraries.templates import only
from distcheck.model.implementation import Exclusion, Implementation, Runtime

ALL = "pdf cdf ppf mean median mode variance sample"


def law(family: str | None, name: str, args: str, methods: str = ALL, **more: Any) -> Implementation:
    templates = {
        "pdf": f"jStat.{name}.pdf({{x}}, {args})",
        "cdf": f"jStat.{name}.cdf({{x}}, {args})",
        "ppf": f"jStat.{name}.inv({{x}}, {args})",
        **{method: f"jStat.{name}.{method}({args})" for method in ("mean", "median", "mode", "variance")},
        "sample": f"range({{size}}, () => jStat.{name}.sample({args}))",
    }
    return Implementation(f"jStat.{name}", family, only(templates, methods), effort=0.5, **more)


def other(
    name: str, args: str, methods: str, support: str, domains: dict[str, Domain], **more: Any
) -> Implementation:
    return law(None, name, args, methods, title=name, support=support, domains=domains, **more)


def undefined(**when: str) -> tuple[Exclusion, ...]:
    return tuple(
        Exclusion(condition, f"jStat declines to give a {method} here, by returning undefined", (method,))
        for method, condition in when.items()
    )


BINDINGS = (
    law("Binomial", "binomial", "{n}, {p}", "pdf cdf"),
    law("Poisson", "poisson", "{rate}", "pdf cdf mean variance sample"),
    law("NegativeBinomial", "negbin", "{r}, {p}", "pdf cdf"),
    law("Hypergeometric", "hypgeom", "{N}, {K}, {n}", "pdf cdf"),
    law("Normal", "normal", "{mu}, {sigma}"),
    law("Exponential", "exponential", "{rate}"),
    law("Uniform", "uniform", "{low}, {high}", "pdf cdf ppf mean median variance sample"),
    law("Beta", "beta", "{alpha}, {beta}"),
    law(
        "Gamma",
        "gamma",
        "{shape}, {scale}",
        "pdf cdf ppf mean mode variance sample",
        conversion=SCALE,
        limits=undefined(mode="shape <= 1"),
    ),
    law("StudentT", "studentt", "{df}", limits=undefined(mean="df <= 1", variance="df <= 1")),
    law("ChiSquared", "chisquare", "{df}"),
    law(
        "F",
        "centralF",
        "{d1}, {d2}",
        "pdf cdf ppf mean mode variance sample",
        limits=undefined(mean="d2 <= 2", mode="d1 <= 2", variance="d2 <= 4"),
    ),
    law("LogNormal", "lognormal", "{mu}, {sigma}"),
    law("Laplace", "laplace", "{loc}, {scale}", "pdf cdf mean median mode variance sample"),
    law("Cauchy", "cauchy", "{loc}, {scale}", "pdf cdf ppf median mode sample"),
    law("Weibull", "weibull", "{scale}, {shape}"),
    law(
        "Pareto",
        "pareto",
        "{xm}, {alpha}",
        "pdf cdf ppf mean median mode variance",
        limits=undefined(mean="alpha <= 1", variance="alpha <= 2"),
    ),
    law(
        "InverseGamma",
        "invgamma",
        "{shape}, {scale}",
        "pdf cdf ppf mean mode variance sample",
        limits=undefined(mean="shape <= 1", variance="shape <= 2"),
    ),
    law("Triangular", "triangular", "{low}, {high}, {peak}"),
)

OTHERS = (
    other(
        "arcsine",
        "{low}, {low} + {width}",
        ALL,
        "interval(low, low + width)",
        {"low": LOCATION, "width": SPREAD},
    ),
    other(
        "kumaraswamy",
        "{a}, {b}",
        "pdf cdf ppf mean median mode",
        "interval(0, 1)",
        {"a": SHAPE, "b": SHAPE},
    ),
    other("noncentralt", "{df}, {ncp}", "pdf cdf", "interval(-inf, inf)", {"df": SHAPE, "ncp": LOCATION}),
    other(
        "tukey",
        "{means}, {df}",
        "cdf ppf",
        "interval(0, inf)",
        {"means": count(2, 20), "df": positive(2, 100)},
        accuracy={"ppf": 1e-3},
        limits=(
            Exclusion(
                "(x < 1e-3) | (x > 1 - 1e-3)",
                "tukey.inv gives up on purpose when its secant method fails to converge",
                ("ppf",),
                warns=True,
            ),
        ),
    ),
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
