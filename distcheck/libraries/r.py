"""The distributions of R's stats package.

Each row of BINDINGS says how to call one family, and gives its name in the catalog, its name in R and its
arguments. Its strings are templates of R source, in which a name in braces stands for a value: a parameter of
the family, the points `{x}`, or the number of draws `{size}`. A `conversion` derives the library's parameters
from the catalog's. An `Exclusion` has a NumPy condition for the calls that are outside the library's range,
and the reason.

OTHERS has the rest, for an audit of the whole library. Each row there is in R's own parameters. It states its
exact law in the language of `reference=`, or else only its support.
"""

from dataclasses import replace
from typing import Any

from distcheck.domains import Domain, count, positive, real
from distcheck.libraries.conventions import from_zero, in_own_parameters
from distcheck.libraries.library import Library
from distcheck.libraries.templates import only
from distcheck.model.implementation import Conversion, Exclusion, Implementation, Runtime

INTEGER_MAX = 2**31 - 1
"""R's integers have 32 bits."""
EFFORT = 0.5
"""The share of the usual number of draws that we take from R's samplers."""


def methods(name: str, args: str) -> dict[str, str]:
    """The templates of a family whose functions are `name` after d, p, q and r, as in dnorm and pnorm."""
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


def bind(family: str, name: str, args: str, **more: Any) -> Implementation:
    return Implementation(f"stats::{name}", family, methods(name, args), effort=EFFORT, **more)


def other(
    name: str, args: str, reference: str, ranges: dict[str, Domain], only_these: str = "", **more: Any
) -> Implementation:
    """A row in R's own parameters. A noncentral one calls the central functions with `ncp`."""
    templates = only(methods(name, args), only_these) if only_these else methods(name, args)
    if "ncp" in ranges:
        label, title = f"{name}(ncp)", f"noncentral_{name}"
    else:
        label = title = name
    row = Implementation(
        f"stats::{label}",
        None,
        templates,
        effort=EFFORT,
        title=title,
        inverts_cdf=True,  # R's source has no formula for any of these quantiles.
        **more,
    )
    return in_own_parameters(row, reference, **ranges)


NCP = positive(0.1, 20)
"""R documents that its noncentral code is meant for moderate values of `ncp`."""
BY_LOWER_TAIL = Exclusion(
    "True",
    "R documents that its noncentral code computes the lower tail only, so that the upper tail cancels",
    ("sf", "logsf"),
    warns=True,
)
"""The help pages say so of pt and pbeta, and that pf calls pbeta. Of pchisq they say so from an ncp of 80."""
TUKEY = {"ppf": 1e-3, "isf": 1e-3}
"""The relative error that qtukey is allowed.

It documents 4 decimal places, and its quantiles are seldom below 0.1.
"""
OTHERS = (
    # The masses of these two count partitions, which no reference states.
    other("signrank", "{n}", "", {"n": count(1, 60)}, support="integers(0, n * (n + 1) / 2)"),
    other("wilcox", "{m}, {n}", "", {"m": count(1, 30), "n": count(1, 30)}, support="integers(0, m * n)"),
    other(
        "tukey",
        "{means}, {df}",
        "StudentizedRange(means, df)",
        {"means": count(2, 20), "df": positive(2, 100)},
        only_these="cdf logcdf sf logsf ppf isf",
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
        "beta",
        "{alpha}, {beta}, ncp = {ncp}",
        "NoncentralBeta(alpha, beta, ncp)",
        {"ncp": NCP},
        limits=(BY_LOWER_TAIL,),
    ),
    other(
        "chisq",
        "{df}, ncp = {ncp}",
        "NoncentralChiSquared(df, ncp)",
        {"ncp": NCP},
        limits=(replace(BY_LOWER_TAIL, when="ncp >= 80"),),
    ),
    other(
        "f",
        "{d1}, {d2}, ncp = {ncp}",
        "NoncentralF(d1, d2, ncp)",
        {"ncp": NCP},
        limits=(BY_LOWER_TAIL,),
    ),
    other(
        "t",
        "{df}, ncp = {ncp}",
        "NoncentralT(df, ncp)",
        {"ncp": real(-5, 5)},
        limits=(
            BY_LOWER_TAIL,
            # With fewer degrees of freedom, enough mass lies that far out for the total to show it.
            Exclusion(
                "df < 1",
                "R documents that its noncentral dt comes from pt, whose upper tail cancels",
                ("pdf", "logpdf"),
                warns=True,
            ),
        ),
    ),
)

BINDINGS = (
    bind("Binomial", "binom", "{n}, {p}"),
    bind("Poisson", "pois", "{rate}"),
    Implementation("stats::geom", "Geometric", from_zero(methods("geom", "{p}")), effort=EFFORT),
    bind("NegativeBinomial", "nbinom", "{r}, {p}"),
    bind(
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
        limits=(
            Exclusion("high - low >= 2**53", "sample.int documents n up to the largest integer of a double"),
            Exclusion("high - low + 1 > 4.5e15", "R's do_sample refuses an n above 4.5e15", warns=True),
        ),
        effort=EFFORT,
    ),
    Implementation(
        "base::sample.int(prob)",
        "Categorical",
        {"sample": "sample.int(length({probs}), {size}, replace = TRUE, prob = {probs}) - 1"},
        effort=EFFORT,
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
        effort=EFFORT,
    ),
    bind("Normal", "norm", "{mu}, {sigma}"),
    bind("Exponential", "exp", "{rate}"),
    bind("Uniform", "unif", "{low}, {high}"),
    bind("Beta", "beta", "{alpha}, {beta}"),
    bind("Gamma", "gamma", "{shape}, rate = {rate}"),
    bind("StudentT", "t", "{df}"),
    bind("ChiSquared", "chisq", "{df}"),
    bind("F", "f", "{d1}, {d2}"),
    bind("LogNormal", "lnorm", "{mu}, {sigma}"),
    bind("Cauchy", "cauchy", "{loc}, {scale}"),
    bind("Logistic", "logis", "{loc}, {scale}"),
    bind("Weibull", "weibull", "{shape}, {scale}"),
    Implementation(
        "stats::rWishart",
        "Wishart",
        {"sample": "rWishart({size}, {df}, {scale})"},
        limits=(Exclusion("df < np.shape(scale)[0]", "rWishart refuses fewer degrees of freedom than rows"),),
        effort=EFFORT,
    ),
)

MEMBERS = """{
  quantiles <- ls("package:stats", pattern = "^q")
  sub("^q", "stats::", quantiles[sapply(sub("^q", "p", quantiles), exists)])
}"""
"""R source that lists the package's families: the names that have both a q function and a p function."""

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
