"""R's stats package. Templates are R."""

from typing import Any

from distcheck.domains import Domain, count, positive, real
from distcheck.libraries.conventions import from_zero
from distcheck.libraries.library import Library
from distcheck.libraries.ranges import SHAPE
from distcheck.libraries.templates import only
from distcheck.model.implementation import Conversion, Exclusion, Implementation, Runtime

INTEGER_MAX = 2**31 - 1


def methods(name: str, args: str) -> dict[str, str]:
    return {
        "pdf": f"d{name}({{x}}, {args})",
        "logpdf": f"d{name}({{x}}, {args}, log = TRUE)",
        "cdf": f"p{name}({{x}}, {args})",
        "logcdf": f"p{name}({{x}}, {args}, log.p = TRUE)",
        "sf": f"p{name}({{x}}, {args}, lower.tail = FALSE)",
        "logsf": f"p{name}({{x}}, {args}, lower.tail = FALSE, log.p = TRUE)",
        "ppf": f"q{name}({{x}}, {args})",
        "isf": f"q{name}({{x}}, {args}, lower.tail = FALSE)",
        "sample": f"r{name}({{size}}, {args})",
    }


def dpqr(family: str, name: str, args: str, effort: float = 0.5, **more: Any) -> Implementation:
    return Implementation(f"stats::{name}", family, methods(name, args), effort=effort, **more)


def other(
    name: str, args: str, support: str, domains: dict[str, Domain], only_these: str = "", **more: Any
) -> Implementation:
    """A family outside the catalog. A noncentral one has the functions of the central one, with `ncp`."""
    templates = only(methods(name, args), only_these) if only_these else methods(name, args)
    label, title = (f"{name}(ncp)", f"noncentral_{name}") if "ncp" in domains else (name, name)
    return Implementation(
        f"stats::{label}", None, templates, effort=0.5, title=title, domains=domains, support=support, **more
    )


NCP = positive(0.1, 20)
"""R documents that its noncentral code is meant for moderate values of `ncp`."""
TUKEY = {"ppf": 1e-3, "isf": 1e-3}
"""qtukey documents 4 decimal places. Its quantiles are seldom below 0.1, so that is this relative error."""
OTHERS = (
    other("signrank", "{n}", "integers(0, n * (n + 1) / 2)", {"n": count(1, 60)}),
    other("wilcox", "{m}, {n}", "integers(0, m * n)", {"m": count(1, 30), "n": count(1, 30)}),
    other(
        "tukey",
        "{means}, {df}",
        "interval(0, inf)",
        {"means": count(2, 20), "df": positive(2, 100)},
        "cdf logcdf sf logsf ppf isf",
        accuracy=TUKEY,
        limits=(
            Exclusion(
                "(x < 1e-3) | (x > 1 - 1e-3)",
                "qtukey documents a simple secant method, and warns when that fails to converge",
                ("ppf", "isf"),
                warns=True,
            ),
        ),
    ),
    other(
        "beta", "{alpha}, {beta}, ncp = {ncp}", "interval(0, 1)", {"alpha": SHAPE, "beta": SHAPE, "ncp": NCP}
    ),
    other("chisq", "{df}, ncp = {ncp}", "interval(0, inf)", {"df": SHAPE, "ncp": NCP}),
    other("f", "{d1}, {d2}, ncp = {ncp}", "interval(0, inf)", {"d1": SHAPE, "d2": SHAPE, "ncp": NCP}),
    other(
        "t",
        "{df}, ncp = {ncp}",
        "interval(-inf, inf)",
        {"df": SHAPE, "ncp": real(-5, 5)},
        limits=(Exclusion("df < 1", "R documents cancellation in the noncentral upper tail", warns=True),),
    ),
)

BINDINGS = (
    dpqr("Binomial", "binom", "{n}, {p}"),
    dpqr("Poisson", "pois", "{rate}"),
    Implementation("stats::geom", "Geometric", from_zero(methods("geom", "{p}")), effort=0.5),
    dpqr("NegativeBinomial", "nbinom", "{r}, {p}"),
    dpqr(
        "Hypergeometric",
        "hyper",
        "{K}, {others}, {n}",
        conversion=Conversion({"others": "N - K"}, {"N": "K + others"}),
        limits=(
            Exclusion(
                f"(K >= {INTEGER_MAX}) | (N - K >= {INTEGER_MAX}) | (n >= {INTEGER_MAX})",
                "rhyper documents that it is slow past the largest integer",
                ("sample",),
            ),
        ),
    ),
    Implementation(
        "base::sample.int",
        "DiscreteUniform",
        {"sample": "{low} + (sample.int({count}, {size}, replace = TRUE) - 1)"},
        conversion=Conversion({"count": "high - low + 1"}, {"high": "low + count - 1"}),
        limits=(Exclusion("high - low + 1 > 4.5e15", "sample.int documents that n is at most 4.5e15"),),
        effort=0.5,
    ),
    Implementation(
        "base::sample.int(prob)",
        "Categorical",
        {"sample": "sample.int(length({probs}), {size}, replace = TRUE, prob = {probs}) - 1"},
        effort=0.5,
    ),
    Implementation(
        "stats::multinom",
        "Multinomial",
        {
            "pdf": "dmultinom({x}, {n}, {probs})",
            "logpdf": "dmultinom({x}, {n}, {probs}, log = TRUE)",
            "sample": "rmultinom({size}, {n}, {probs})",
        },
        limits=(Exclusion(f"n > {INTEGER_MAX}", "size is documented as an integer, which has 32 bits"),),
        effort=0.5,
    ),
    dpqr("Normal", "norm", "{mu}, {sigma}"),
    dpqr("Exponential", "exp", "{rate}"),
    dpqr("Uniform", "unif", "{low}, {high}"),
    dpqr("Beta", "beta", "{alpha}, {beta}"),
    dpqr("Gamma", "gamma", "{shape}, rate = {rate}"),
    dpqr("StudentT", "t", "{df}"),
    dpqr("ChiSquared", "chisq", "{df}"),
    dpqr("F", "f", "{d1}, {d2}"),
    dpqr("LogNormal", "lnorm", "{mu}, {sigma}"),
    dpqr("Cauchy", "cauchy", "{loc}, {scale}"),
    dpqr("Logistic", "logis", "{loc}, {scale}"),
    dpqr("Weibull", "weibull", "{shape}, {scale}"),
    Implementation(
        "stats::rWishart",
        "Wishart",
        {"sample": "rWishart({size}, {df}, {scale})"},
        limits=(Exclusion("df < np.shape(scale)[0]", "rWishart refuses fewer degrees of freedom than rows"),),
        effort=0.5,
    ),
)

MEMBERS = """{
  quantiles <- ls("package:stats", pattern = "^q")
  sub("^q", "stats::", quantiles[sapply(sub("^q", "p", quantiles), exists)])
}"""

LIBRARY = Library(
    Runtime(language="r", seed="set.seed({seed})"),
    BINDINGS,
    notes=(
        "R's geometric law counts failures, and sample.int counts from 1: both are shifted by one.",
        "Draws come from R's default generator, whose uniforms have 32 bits.",
    ),
    prefix="stats::",
    members=MEMBERS,
    left_out={
        "birthday": "its functions are documented as approximations, and are not those of one law",
        "smirnov": "its values are fractions on a lattice, which no support describes",
    },
    others=OTHERS,
)
