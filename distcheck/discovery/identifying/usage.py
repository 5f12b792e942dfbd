"""How people name the families of the catalog and their parameters. This is all data."""

OTHER_NAMES = {
    "Normal": "gaussian gauss norm randn",
    "LogNormal": "lognorm lnorm logn loggaussian",
    "Exponential": "exp expon expo",
    "Gamma": "gam",
    "StudentT": "t student students studentst studentt tdist",
    "ChiSquared": "chi2 chisq chisquare",
    "F": "fisher fishersnedecor snedecor",
    "Binomial": "binom bino",
    "NegativeBinomial": "nbinom negbin negbinom negbinomial nbin pascal polya",
    "Poisson": "pois poiss",
    "Geometric": "geom",
    "Hypergeometric": "hyper hypergeom",
    "Uniform": "unif rectangular",
    "DiscreteUniform": "randint uniformdiscrete",
    "Logistic": "logis",
    "LogLogistic": "llogis",
    "Triangular": "triang triangle",
    "Laplace": "doubleexponential",
    "Cauchy": "lorentz lorentzian",
    "Weibull": "weibullmin wbl weib",
    "Gumbel": "gumbelr gumbelmax extremevalue",
    "GumbelMin": "gumbell lev sev",
    "GeneralizedExtremeValue": "genextreme",
    "GeneralizedPareto": "genpareto gpa",
    "GeneralizedNormal": "gennorm ged exponentialpower",
    "GeneralizedGamma": "gengamma",
    "InverseGamma": "invgamma",
    "InverseGaussian": "wald invgauss inversenormal",
    "TruncatedNormal": "truncnorm truncnormal truncatedgaussian",
    "TruncatedExponential": "truncexpon",
    "HalfNormal": "halfnorm",
    "SkewNormal": "skewnorm",
    "BetaBinomial": "betabinom",
    "Logarithmic": "logser",
    "PowerFunction": "power powerlaw",
    "NoncentralChiSquared": "ncx2 noncentralchisquare",
    "NoncentralT": "nct noncentralstudent",
    "InverseChiSquared": "inversechisquare",
    "ExGaussian": "exponnorm emg",
    "Zipf": "zeta",
}
"""Spellings that packages use for a family, beside its names in the catalog."""

NAMESAKES = {
    "Pareto": ("Lomax", "GeneralizedPareto"),
    "Gumbel": ("GumbelMin",),
    "Zipf": ("Zipfian",),
    "PowerFunction": ("Pareto",),
    "Uniform": ("DiscreteUniform",),
    "Erlang": ("Gamma",),
    "Burr": ("Dagum",),
    "ExpGamma": ("Gamma",),
}
"""Other laws that go by the name of a family."""

COMMON = (
    *("Normal", "Exponential", "Gamma", "Weibull", "LogNormal", "Beta", "Uniform", "Laplace", "Logistic"),
    *("Cauchy", "StudentT", "Gumbel", "Pareto", "Lomax", "Rayleigh", "HalfNormal", "LogLogistic"),
    *("InverseGamma", "InverseGaussian", "ChiSquared", "Kumaraswamy", "Triangular", "Frechet"),
    *("Poisson", "Binomial", "Bernoulli", "Geometric", "NegativeBinomial"),
)
"""The families that are tried whatever the name is."""

FORMS = {
    "Gamma": (
        "Gamma(shape, shape / mean)",
        "Gamma((mean / sd) ** 2, mean / sd**2)",
        "exp(Gamma(shape, rate))",
    ),
    "Beta": (
        "Beta(mean * nu, (1 - mean) * nu)",
        "low + (high - low) * Beta(alpha, beta)",
        "Beta(mean * (mean * (1 - mean) / sd**2 - 1), (1 - mean) * (mean * (1 - mean) / sd**2 - 1))",
    ),
    "LogNormal": ("LogNormal(log(mean) - log1p((sd / mean) ** 2) / 2, sqrt(log1p((sd / mean) ** 2)))",),
    "Uniform": ("Uniform(loc, loc + width)", "Uniform(mean - radius, mean + radius)"),
    "Triangular": ("loc + scale * Triangular(0, p, 1)", "loc + scale * Triangular(-1, 0, 1)"),
    "Laplace": ("Laplace(loc, sd / sqrt(2))",),
    "Logistic": ("Logistic(loc, sd * sqrt(3) / pi)",),
    "Cauchy": ("Cauchy(loc, width / 2)",),
    "StudentT": ("sqrt((df - 2) / df) * StudentT(df)",),
    "GeneralizedNormal": ("GeneralizedNormal(0, sqrt(gamma(1 / power) / gamma(3 / power)), power)",),
    "Weibull": ("Weibull(shape, rate ** (-1 / shape))",),
    "Gompertz": ("Gompertz(a / b, 1 / b)",),
    "LogLogistic": ("exp(Logistic(loc, scale))",),
    "LogLaplace": ("exp(Laplace(loc, scale))",),
    "LogUniform": ("exp(Uniform(low, high))",),
    "InverseGaussian": ("InverseGaussian(mu * scale, scale)",),
    "TruncatedNormal": ("TruncatedNormal(loc, scale, loc + a * scale, loc + b * scale)",),
    "TruncatedExponential": ("truncate(loc + Exponential(1 / scale), low, high)",),
    "Geometric": ("Geometric(p) - 1",),
    "NegativeBinomial": (
        "NegativeBinomial(r, r / (r + mean))",
        "NegativeBinomial(r, p) + r",
        "NegativeBinomial(r, p) + 1",
        "NegativeBinomial(1 / alpha, 1 / (1 + alpha * mean))",
        "NegativeBinomial(alpha, beta / (1 + beta))",
    ),
    "ZeroInflatedNegativeBinomial": ("ZeroInflatedNegativeBinomial(1 - psi, r, r / (r + mean))",),
    "Hypergeometric": ("Hypergeometric(ngood + nbad, ngood, n)",),
}
"""Usual ways to state a family that are more than a function of one parameter for each of the catalog's."""

_LOCATION = dict.fromkeys(("loc", "location", "mu", "mean"), "@")
_SCALE = {"scale": "@", "rate": "1 / @"}
_RATE = {"rate": "@", "scale": "1 / @"}
_SD = {
    **dict.fromkeys(("scale", "sigma", "sd", "std", "stddev", "stdev"), "@"),
    **dict.fromkeys(("var", "variance", "sigma2"), "sqrt(@)"),
    "precision": "1 / sqrt(@)",
}
_SHAPE = {"shape": "@"}
_CHANCE = dict.fromkeys(("p", "prob", "probs"), "@")
_FREEDOM = dict.fromkeys(("df", "dof", "nu"), "@")
MEANINGS: dict[str, dict[str, dict[str, str]]] = {
    "Normal": {"mu": _LOCATION, "sigma": _SD},
    "LogNormal": {"mu": {"mu": "@", "meanlog": "@"}, "sigma": {"sigma": "@", "sdlog": "@"}},
    "Exponential": {"rate": _RATE | {"mean": "1 / @"}},
    "Gamma": {"shape": _SHAPE, "rate": _RATE},
    "Erlang": {"shape": _SHAPE, "rate": _RATE},
    "Weibull": {"shape": _SHAPE, "scale": _SCALE},
    "Beta": {"alpha": {"alpha": "@", "a": "@"}, "beta": {"beta": "@", "b": "@"}},
    "Uniform": {"low": {"low": "@"}, "high": {"high": "@"}},
    "Rayleigh": {"sigma": {"scale": "@", "sigma": "@"}},
    "HalfNormal": {"sigma": {"scale": "@", "sigma": "@"}},
    "HalfCauchy": {"scale": _SCALE},
    "ChiSquared": {"df": _FREEDOM},
    "StudentT": {"df": _FREEDOM},
    "Poisson": {"rate": dict.fromkeys(("rate", "lam", "mu", "mean"), "@")},
    "Bernoulli": {"p": _CHANCE},
    "Binomial": {"n": {"n": "@"}, "p": _CHANCE},
    **{name: {"loc": _LOCATION, "scale": _SCALE} for name in ("Laplace", "Logistic", "Cauchy", "Gumbel")},
}
"""The names that have only one meaning in a family, and the catalog's parameter that each gives.

Code in which such a name acts otherwise is wrong. Other families are absent since their texts disagree: the
"scale" of a Gompertz law is often a rate, and the "rate" of an inverse gamma law is a scale.
"""

OWN_MEANINGS = {
    "scale": "rate|inverse scale",
    "rate": "scale|mean",
    "sigma": "variance",
    "precision": "variance",
}
"""Words with which documentation may give such a name another meaning, which then holds."""
