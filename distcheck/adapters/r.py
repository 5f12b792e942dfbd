"""R's stats package. Templates are R."""

from typing import Any

from distcheck.adapters.conventions import from_zero
from distcheck.adapters.table import Adapter, Binding, Conversion, Exclusion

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


def dpqr(family: str, name: str, args: str, effort: float = 0.5, **more: Any) -> Binding:
    return Binding(f"stats::{name}", family, methods(name, args), effort=effort, **more)


BINDINGS = (
    dpqr("Binomial", "binom", "{n}, {p}"),
    dpqr("Poisson", "pois", "{rate}"),
    Binding("stats::geom", "Geometric", from_zero(methods("geom", "{p}")), effort=0.5),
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
    Binding(
        "base::sample.int",
        "DiscreteUniform",
        {"sample": "{low} + (sample.int({count}, {size}, replace = TRUE) - 1)"},
        conversion=Conversion({"count": "high - low + 1"}, {"high": "low + count - 1"}),
        limits=(Exclusion("high - low + 1 > 4.5e15", "sample.int documents that n is at most 4.5e15"),),
        effort=0.5,
    ),
    Binding(
        "base::sample.int(prob)",
        "Categorical",
        {"sample": "sample.int(length({probs}), {size}, replace = TRUE, prob = {probs}) - 1"},
        effort=0.5,
    ),
    Binding(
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
    Binding(
        "stats::rWishart",
        "Wishart",
        {"sample": "rWishart({size}, {df}, {scale})"},
        limits=(Exclusion("df < np.shape(scale)[0]", "rWishart refuses fewer degrees of freedom than rows"),),
        effort=0.5,
    ),
)

ADAPTER = Adapter(
    language="r",
    setup="",
    seed="set.seed({seed})",
    bindings=BINDINGS,
    notes=(
        "R's geometric law counts failures, and sample.int counts from 1: both are shifted by one.",
        "Draws come from R's default generator, whose uniforms have 32 bits.",
    ),
)
