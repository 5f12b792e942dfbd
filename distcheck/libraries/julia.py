"""The samplers of Julia's standard library, and Distributions.jl.

Each row of STANDARD and DISTRIBUTIONS says how to call one family of the catalog. Its strings are templates
of Julia source, in which a name in braces stands for a value: a parameter of the family, the point `{x}`, the
number of draws `{size}`, or the distribution object `{dist}`. A `conversion` derives the library's parameters
from the catalog's. An `Exclusion` has a NumPy condition for the calls that are outside the library's range,
and the reason.

OTHERS has the rest, for an audit of the whole library. Each row there is in Julia's own parameters. It states
its exact law in the language of `reference=`, or else only its support.
"""

from dataclasses import replace
from typing import Any

from distcheck.domains import Domain, count, positive, real
from distcheck.libraries.conventions import FINITE_LOGIT, LOGIT, SCALE, WIDTH, from_zero, in_own_parameters
from distcheck.libraries.library import Library
from distcheck.libraries.ranges import LOCATION, SHARE, SPREAD
from distcheck.libraries.templates import only, spelled
from distcheck.model.implementation import Conversion, Exclusion, Implementation, Runtime
from distcheck.model.methods import QUANTILES
from distcheck.model.spaces import covariance, vector
from distcheck.model.words import NotJudged

METHODS = {
    **spelled(
        "@({dist}, {x})", "logpdf pdf cdf logcdf", sf="ccdf", logsf="logccdf", ppf="quantile", isf="cquantile"
    ),
    **spelled("@({dist})", "mean median mode skewness kurtosis entropy", variance="var", covariance="cov"),
    "sample": "rand({dist}, {size})",
}
"""The template of each method. `spelled` puts Julia's name of the function in place of `@`."""
UNIVARIATE = " ".join(method for method in METHODS if method != "covariance")
FUNCTIONS = "logpdf pdf cdf logcdf sf logsf ppf isf sample"
VECTOR = "logpdf pdf mean variance covariance sample"

CLOSED_KL = (
    "Binomial Poisson Geometric NegativeBinomial Normal Exponential Beta Gamma Chisq LogNormal Laplace "
    "InverseGamma MvNormal Chi Lindley LogUniform LogitNormal NormalCanon"
)
"""The types for which kldivergence has a formula."""

INT64 = Exclusion("(low <= -2.0**63) | (high >= 2.0**63)", "the ends are passed as Int, which has 64 bits")
OVERFLOW = Exclusion("sigma > 1e306", "scaling a standard draw could overflow, and that is not randn's doing")


def sampler(family: str, name: str, draw: str, **more: Any) -> Implementation:
    return Implementation(f"Random.{name}", family, {"sample": draw}, **more)


def bind(
    family: str | None, build: str, methods: dict[str, str] | None = None, name: str = "", **more: Any
) -> Implementation:
    """The row of the distribution that the source `build` makes, by default with all univariate methods."""
    name, methods = name or build.partition("(")[0], methods or only(METHODS, UNIVARIATE)
    if name in CLOSED_KL.split():
        methods = methods | {"kl": "kldivergence({dist}, {other})"}
    return Implementation(f"Distributions.{name}", family, methods, build, requires="Distributions", **more)


def other(
    build: str, reference: str, methods: dict[str, str] | None = None, name: str = "", **ranges: Domain
) -> Implementation:
    """A row in Julia's own parameters, with its exact law. `ranges` has those that are not the usual ones."""
    return in_own_parameters(bind(None, build, methods, name), reference, **ranges)


def on_support(
    build: str, support: str, methods: dict[str, str], name: str = "", **ranges: Domain
) -> Implementation:
    """A row whose law no reference states. Its support is source in the expressions of the line protocol."""
    return replace(other(build, "", methods, name, **ranges), support=support)


def refuses(when: str, message: str, *methods: str) -> Exclusion:
    return Exclusion(when, f"Distributions.jl refuses it on purpose: {message}", methods)


def having(statistics: str) -> dict[str, str]:
    """The templates of the densities, the tails, the quantiles, the sampler and these statistics."""
    return only(METHODS, f"{FUNCTIONS} {statistics}")


def without(names: str) -> dict[str, str]:
    """The templates of all univariate methods but these."""
    return {method: METHODS[method] for method in UNIVARIATE.split() if method not in names.split()}


STANDARD = (
    sampler("Uniform", "rand", "{low} .+ {width} .* rand({size})", conversion=WIDTH),
    sampler("DiscreteUniform", "rand(range)", "rand({low}:{high}, {size})", limits=(INT64,)),
    sampler("Normal", "randn", "{mu} .+ {sigma} .* randn({size})", limits=(OVERFLOW,)),
    sampler("Exponential", "randexp", "randexp({size}) ./ {rate}"),
    sampler("Bernoulli", "randsubseq", "(v -> (v[randsubseq(eachindex(v), {p})] .= 1; v))(zeros({size}))"),
)

DISTRIBUTIONS = (
    bind("Bernoulli", "Bernoulli({p})"),
    bind("Binomial", "Binomial({n}, {p})"),
    bind("Poisson", "Poisson({rate})"),
    bind(
        "Geometric",
        "Geometric({p})",
        from_zero(only(METHODS, UNIVARIATE)) | {"sample": "rand({dist}, {size}) .+ 1"},
    ),
    bind("NegativeBinomial", "NegativeBinomial({r}, {p})", without("entropy")),
    bind(
        "Hypergeometric",
        "Hypergeometric({K}, Int({others}), {n})",
        conversion=Conversion({"others": "N - K"}, {"N": "K + others"}),
    ),
    bind("BetaBinomial", "BetaBinomial({n}, {alpha}, {beta})"),
    bind("DiscreteUniform", "DiscreteUniform({low}, {high})", limits=(INT64,)),
    bind("Categorical", "DiscreteNonParametric(0:length({probs})-1, {probs})"),
    bind("Normal", "Normal({mu}, {sigma})"),
    bind("Exponential", "Exponential({scale})", conversion=SCALE),
    bind("Uniform", "Uniform({low}, {high})"),
    bind(
        "Beta",
        "Beta({alpha}, {beta})",
        limits=(
            refuses("(alpha <= 1) | (beta <= 1)", "mode is defined only when both shapes exceed 1", "mode"),
        ),
    ),
    bind("Gamma", "Gamma({shape}, {scale})", conversion=SCALE),
    bind("StudentT", "TDist({df})"),
    bind("ChiSquared", "Chisq({df})"),
    bind("F", "FDist({d1}, {d2})"),
    bind("LogNormal", "LogNormal({mu}, {sigma})"),
    bind("Laplace", "Laplace({loc}, {scale})"),
    bind("Cauchy", "Cauchy({loc}, {scale})"),
    bind("Logistic", "Logistic({loc}, {scale})"),
    bind("Gumbel", "Gumbel({loc}, {scale})"),
    bind("Weibull", "Weibull({shape}, {scale})"),
    bind("Pareto", "Pareto({alpha}, {xm})"),
    bind("InverseGamma", "InverseGamma({shape}, {scale})"),
    bind("InverseGaussian", "InverseGaussian({mu}, {lam})", without("entropy")),
    bind(
        "TruncatedNormal",
        "truncated(Normal({mu}, {sigma}), {low}, {high})",
        without("skewness kurtosis"),
        name="Truncated(Normal)",
    ),
    bind("Triangular", "TriangularDist({low}, {high}, {peak})"),
    # Its var is the circular variance, which is not the catalog's.
    bind(
        "VonMises",
        "VonMises({mu}, {kappa})",
        only(METHODS, "logpdf pdf cdf mean median mode entropy sample"),
        limits=(refuses("kappa == 0", "its constructor requires a concentration above 0"),),
    ),
    bind("Multinomial", "Multinomial({n}, {probs})", only(METHODS, f"{VECTOR} entropy")),
    bind("MultivariateNormal", "MvNormal({mu}, {cov})", only(METHODS, f"{VECTOR} entropy mode")),
    bind(
        "Dirichlet",
        "Dirichlet({alpha})",
        only(METHODS, f"{VECTOR} entropy mode"),
        limits=(refuses("np.min(alpha) <= 1", "it has a mode only when alpha[i] > 1 for all i", "mode"),),
    ),
    bind(
        "DirichletMultinomial",
        "DirichletMultinomial({n}, {alpha})",
        only(METHODS, VECTOR),
        limits=(refuses("n == 0", "n must be a positive integer"),),
    ),
    bind(
        "Wishart",
        "Wishart({df}, {scale})",
        only(METHODS, "mean variance entropy mode")
        | spelled("@({dist}, Matrix(reshape({x}, size({scale}))))", "logpdf pdf")
        | {"sample": "stack(rand({dist}, {size}))"},
        limits=(refuses("df <= len(scale) + 1", "mode is only defined when df > p + 1", "mode"),),
    ),
    bind("Bernoulli", "BernoulliLogit({logit})", conversion=LOGIT, limits=(FINITE_LOGIT,)),
)

NONCENTRAL = positive(0.1, 20)
URN = "{successes}, {failures}, {n}, {odds}"
URN_RANGES = {"successes": count(5, 30), "failures": count(6, 30), "n": count(1, 10), "odds": SPREAD}
AT_INTEGERS = {
    method: template if method in QUANTILES else template.replace("{x}", "Int({x})")
    for method, template in having("mean variance mode").items()
}
"""The templates of the noncentral hypergeometric laws, which need their points as integers."""

OTHERS = (
    other("Arcsine({low}, {high})", "Arcsine(low, high)"),
    other(
        "BetaPrime({alpha}, {beta})",
        "BetaPrime(alpha, beta, 1)",
        having("mean variance median mode skewness"),
    ),
    other("Biweight({mu}, {sigma})", "SymmetricBeta(3, mu, sigma)", without("entropy")),
    other("Chi({df})", "Chi(df)"),
    other("Cosine({mu}, {sigma})", "RaisedCosine(mu, sigma)", without("entropy")),
    other("Epanechnikov({mu}, {sigma})", "Epanechnikov(mu, sigma)", without("entropy")),
    other("Erlang({n}, {sigma})", "Erlang(n, 1 / sigma)"),
    other("Frechet({alpha}, {sigma})", "Frechet(alpha, sigma)"),
    other(
        "GeneralizedExtremeValue({mu}, {sigma}, {xi})",
        "GeneralizedExtremeValue(mu, sigma, xi)",
        name="GeneralizedExtremeValue(xi>0)",
        xi=positive(0.01, 1),
    ),
    other(
        "GeneralizedExtremeValue({mu}, {sigma}, -{xi})",
        "GeneralizedExtremeValue(mu, sigma, -xi)",
        name="GeneralizedExtremeValue(xi<0)",
        xi=positive(0.01, 0.9),
    ),
    other(
        "GeneralizedPareto({mu}, {sigma}, {xi})",
        "GeneralizedPareto(mu, sigma, xi)",
        without("mode entropy"),
        xi=real(-0.9, 1),
    ),
    other(
        "JohnsonSU({mu}, {sigma}, {gamma}, {delta})",
        "JohnsonSU(gamma, delta, mu, sigma)",
        having("mean variance median"),
        gamma=LOCATION,
        delta=positive(0.7, 5),
    ),
    other("Kolmogorov()", "Kolmogorov()", having("mean variance median mode")),
    other("Kumaraswamy({a}, {b})", "Kumaraswamy(a, b)"),
    other("Levy({mu}, {sigma})", "Levy(mu, sigma)"),
    other("Lindley({theta})", "Lindley(theta)"),
    other("LogitNormal({mu}, {sigma})", "LogitNormal(mu, sigma)", having("median")),
    other("LogLogistic({sigma}, {beta})", "LogLogistic(beta, sigma)", without("skewness kurtosis")),
    other(
        "LogUniform({sigma}, {sigma} + {width})",
        "LogUniform(sigma, sigma + width)",
        without("skewness kurtosis"),
    ),
    other(
        "NoncentralBeta({alpha}, {beta}, {ncp})",
        "NoncentralBeta(alpha, beta, ncp)",
        having("median"),
        ncp=NONCENTRAL,
    ),
    other(
        "NoncentralChisq({df}, {ncp})",
        "NoncentralChiSquared(df, ncp)",
        without("mode entropy"),
        ncp=NONCENTRAL,
    ),
    other(
        "NoncentralF({d1}, {d2}, {ncp})", "NoncentralF(d1, d2, ncp)", having("mean variance"), ncp=NONCENTRAL
    ),
    other("NoncentralT({df}, {ncp})", "NoncentralT(df, ncp)", having("mean variance"), ncp=LOCATION),
    other("NormalCanon({mu}, {precision})", "Normal(mu / precision, 1 / sqrt(precision))"),
    other(
        "NormalInverseGaussian({mu}, abs({beta}) + {excess}, {beta}, {sigma})",
        "NormalInverseGaussian((abs(beta) + excess) * sigma, beta * sigma, mu, sigma)",
        only(METHODS, "logpdf pdf mean variance skewness kurtosis sample"),
        beta=LOCATION,
    ),
    other(
        "PGeneralizedGaussian({mu}, {sigma}, {power})",
        "GeneralizedNormal(mu, sigma, power)",
        power=positive(0.5, 8),
    ),
    other("Rayleigh({sigma})", "Rayleigh(sigma)"),
    other("Rician({nu}, {sigma})", "Rice(nu, sigma)", having("mean variance mode"), nu=SPREAD),
    other("Semicircle({sigma})", "Semicircle(0, sigma)", without("kurtosis")),
    other(
        "SkewedExponentialPower({mu}, {sigma}, {power}, {p})",
        "mu + 2 * sigma * power ** (1 / power) "
        "* mixture([-HalfGeneralizedNormal(power, p), HalfGeneralizedNormal(power, 1 - p)], [p, 1 - p])",
        without("entropy"),
        power=positive(0.5, 8),
    ),
    other(
        "SkewNormal({mu}, {sigma}, {alpha})",
        "SkewNormal(mu, sigma, alpha)",
        only(METHODS, "logpdf pdf mean variance skewness kurtosis sample"),
        alpha=real(-10, 10),
    ),
    other("SymTriangularDist({mu}, {sigma})", "Triangular(mu - sigma, mu, mu + sigma)"),
    other("Triweight({mu}, {sigma})", "SymmetricBeta(4, mu, sigma)", without("entropy")),
    other(
        "Skellam({first}, {second})",
        "Skellam(first, second)",
        only(METHODS, "logpdf pdf cdf mean variance skewness kurtosis sample"),
    ),
    other("PoissonBinomial({probs})", "PoissonBinomial(probs)", probs=vector(SHARE, 5)),
    other(
        f"FisherNoncentralHypergeometric({URN})",
        "FisherNoncentralHypergeometric(successes + failures, successes, n, odds)",
        AT_INTEGERS,
        "",
        **URN_RANGES,
    ),
    on_support(
        f"WalleniusNoncentralHypergeometric({URN})",
        "integers(max(n - failures, 0), min(successes, n))",
        AT_INTEGERS,
        "",
        **URN_RANGES,
    ),
    on_support(
        "MvLogNormal({mu}, {cov} / 9)",
        "vector(interval(0, inf), 2)",
        only(METHODS, f"{VECTOR} entropy mode"),
        mu=vector(LOCATION, 2),
        cov=covariance(2),
    ),
    on_support(
        "MvNormalCanon({h}, {precision})",
        "vector(interval(-inf, inf), 2)",
        only(METHODS, f"{VECTOR} entropy"),
        h=vector(LOCATION, 2),
        precision=covariance(2),
    ),
    bind(
        "MultivariateT",
        "MvTDist({df}, {mu}, {shape})",
        only(METHODS, f"{VECTOR} entropy mode"),
        name="GenericMvTDist",
        limits=(Exclusion("df <= 1", "it gives one NaN for a mean that does not exist", ("mean",)),),
    ),
    bind(
        "VonMisesFisher",
        "VonMisesFisher({mu}, {kappa})",
        only(METHODS, "logpdf pdf sample"),
        limits=(refuses("kappa == 0", "kappa must be positive"),),
    ),
)

LEFT_OUT = {
    "InverseWishart LKJ LKJCholesky MatrixBeta MatrixFDist MatrixNormal MatrixTDist": (
        "it is a law of matrices, and it has no binding yet"
    ),
    "KSDist KSOneSided": "it has only a cdf, which nothing can be compared with",
    "Chernoff StudentizedRange": "each value is a nested integral, too slow for a verdict",
    "EdgeworthMean EdgeworthSum EdgeworthZ": "it is an approximation, and no law",
    "MvLogitNormal Soliton": "it has no binding yet",
    "Dirac": "it has one value",
    "MixtureModel UnivariateGMM Product OrderStatistic JointOrderStatistics": (
        "it is made of other distributions, and no binding chooses those"
    ),
}
MEMBERS = """begin
    found = String[]
    for name in (isdefined(Main, :Distributions) ? names(Distributions) : Symbol[])
        isdefined(Distributions, name) && !Base.isdeprecated(Distributions, name) || continue
        T = Base.unwrap_unionall(getfield(Distributions, name))
        is_law = T isa DataType && T.name.wrapper <: Distribution && !isabstracttype(T)
        is_law && nameof(T) == name && push!(found, "Distributions.$name")  # and not an alias
    end
    found
end"""
"""Julia source that lists the concrete types of Distributions.jl, if that is installed."""

LIBRARY = Library(
    Runtime("using Random", language="julia", seed="Random.seed!({seed})"),
    STANDARD + DISTRIBUTIONS,
    packages={"Distributions": "Distributions"},
    notes=(
        "The standard library's samplers of a standard law are shifted and scaled.",
        "randsubseq keeps each index with probability p, so the kept ones are Bernoulli successes.",
        NotJudged("Not judged: the mode of SkewNormal, which its source calls an approximation."),
        "The noncentral hypergeometric laws get Int points. At a float, Fisher's overflows the stack.",
        "kldivergence is judged where it has a formula. Elsewhere it is a quadrature or a mean of draws.",
    ),
    prefix="Distributions.",
    members=MEMBERS,
    left_out=LEFT_OUT,
    others=OTHERS,
)
