"""The samplers of Julia's standard library, and Distributions.jl. Templates are Julia."""

from typing import Any

from distcheck.adapters.conventions import SCALE, WIDTH, from_zero
from distcheck.adapters.table import Adapter, Binding, Conversion, Exclusion, only, spelled

METHODS = {
    **spelled(
        "@({dist}, {x})", "logpdf pdf cdf logcdf", sf="ccdf", logsf="logccdf", ppf="quantile", isf="cquantile"
    ),
    **spelled("@({dist})", "mean median mode skewness kurtosis entropy", variance="var", covariance="cov"),
    "sample": "rand({dist}, {size})",
}
UNIVARIATE = " ".join(method for method in METHODS if method != "covariance")
VECTOR = "logpdf pdf mean variance covariance sample"

INT64 = Exclusion("(low <= -2.0**63) | (high >= 2.0**63)", "the ends are passed as Int, which has 64 bits")
OVERFLOW = Exclusion("sigma > 1e306", "scaling a standard draw could overflow, and that is not randn's doing")


def sampler(family: str, name: str, draw: str, **more: Any) -> Binding:
    return Binding(f"Random.{name}", family, {"sample": draw}, **more)


def law(family: str, build: str, methods: dict[str, str] | None = None, **more: Any) -> Binding:
    name = build.partition("(")[0]
    methods = methods or only(METHODS, UNIVARIATE)
    return Binding(f"Distributions.{name}", family, methods, build, requires="Distributions", **more)


def without(names: str) -> dict[str, str]:
    return {method: METHODS[method] for method in UNIVARIATE.split() if method not in names.split()}


STANDARD = (
    sampler("Uniform", "rand", "{low} .+ {width} .* rand({size})", conversion=WIDTH),
    sampler("DiscreteUniform", "rand(range)", "rand({low}:{high}, {size})", limits=(INT64,)),
    sampler("Normal", "randn", "{mu} .+ {sigma} .* randn({size})", limits=(OVERFLOW,)),
    sampler("Exponential", "randexp", "randexp({size}) ./ {rate}"),
    sampler("Bernoulli", "randsubseq", "(v -> (v[randsubseq(eachindex(v), {p})] .= 1; v))(zeros({size}))"),
)

DISTRIBUTIONS = (
    law("Bernoulli", "Bernoulli({p})"),
    law("Binomial", "Binomial({n}, {p})"),
    law("Poisson", "Poisson({rate})"),
    law(
        "Geometric",
        "Geometric({p})",
        from_zero(only(METHODS, UNIVARIATE)) | {"sample": "rand({dist}, {size}) .+ 1"},
    ),
    law("NegativeBinomial", "NegativeBinomial({r}, {p})", without("entropy")),
    law(
        "Hypergeometric",
        "Hypergeometric({K}, Int({others}), {n})",
        conversion=Conversion({"others": "N - K"}, {"N": "K + others"}),
    ),
    law("BetaBinomial", "BetaBinomial({n}, {alpha}, {beta})"),
    law("DiscreteUniform", "DiscreteUniform({low}, {high})", limits=(INT64,)),
    law("Categorical", "DiscreteNonParametric(0:length({probs})-1, {probs})"),
    law("Normal", "Normal({mu}, {sigma})"),
    law("Exponential", "Exponential({scale})", conversion=SCALE),
    law("Uniform", "Uniform({low}, {high})"),
    law("Beta", "Beta({alpha}, {beta})"),
    law("Gamma", "Gamma({shape}, {scale})", conversion=SCALE),
    law("StudentT", "TDist({df})"),
    law("ChiSquared", "Chisq({df})"),
    law("F", "FDist({d1}, {d2})"),
    law("LogNormal", "LogNormal({mu}, {sigma})"),
    law("Laplace", "Laplace({loc}, {scale})"),
    law("Cauchy", "Cauchy({loc}, {scale})"),
    law("Logistic", "Logistic({loc}, {scale})"),
    law("Gumbel", "Gumbel({loc}, {scale})"),
    law("Weibull", "Weibull({shape}, {scale})"),
    law("Pareto", "Pareto({alpha}, {xm})"),
    law("InverseGamma", "InverseGamma({shape}, {scale})"),
    law("InverseGaussian", "InverseGaussian({mu}, {lam})", without("entropy")),
    law("TruncatedNormal", "truncated(Normal({mu}, {sigma}), {low}, {high})", without("skewness kurtosis")),
    law("Triangular", "TriangularDist({low}, {high}, {peak})"),
    # Its var is the circular variance, which is not the catalog's.
    law(
        "VonMises", "VonMises({mu}, {kappa})", only(METHODS, "logpdf pdf cdf mean median mode entropy sample")
    ),
    law("Multinomial", "Multinomial({n}, {probs})", only(METHODS, f"{VECTOR} entropy")),
    law("MultivariateNormal", "MvNormal({mu}, {cov})", only(METHODS, f"{VECTOR} entropy mode")),
    law("Dirichlet", "Dirichlet({alpha})", only(METHODS, f"{VECTOR} entropy")),
    law("DirichletMultinomial", "DirichletMultinomial({n}, {alpha})", only(METHODS, VECTOR)),
    law(
        "Wishart",
        "Wishart({df}, {scale})",
        only(METHODS, "mean variance entropy")
        | spelled("@({dist}, Matrix(reshape({x}, size({scale}))))", "logpdf pdf")
        | {"sample": "stack(rand({dist}, {size}))"},
    ),
)

ADAPTER = Adapter(
    language="julia",
    setup="using Random",
    packages={"Distributions": "Distributions"},
    seed="Random.seed!({seed})",
    bindings=STANDARD + DISTRIBUTIONS,
    notes=(
        "The standard library's samplers of a standard law are shifted and scaled.",
        "randsubseq keeps each index with probability p, so the kept ones are Bernoulli successes.",
    ),
)
