"""The words that people use for the methods of a distribution and for their arguments.

Every entry is a *spelling*: a name in lower case, without underscores or other separators.
"""

from __future__ import annotations

import re

from distcheck.model.methods import METHODS


def spelling(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


def words_of(name: str) -> list[str]:
    """The words of a name in snake case or camel case, such as "weibull" and "cdf" in "weibullCDF"."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+", name)]


def short_names(name: str) -> set[str]:
    """The names that select a distribution: "laws.Gate(logits)" also goes by "Gate" and by "laws.Gate"."""
    if not re.fullmatch(r"[\w.]+(\([A-Za-z_][\w, ]*\))?", name):
        return {name}
    plain = name.partition("(")[0]
    return {name, plain, plain.rpartition(".")[2]}


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _by_spelling(table: dict[str, str]) -> dict[str, str]:
    return {name: method for method, names in table.items() for name in names.split()}


_UNCALLED = ("grad", "rsample", "update", "covariance", "expect")
METHOD_NAMES = {
    name: method.name
    for method in METHODS.values()
    if method.name not in _UNCALLED
    for name in (method.name, *method.aliases)
} | _by_spelling(
    {
        "logpdf": "lpdf lpmf lnpdf lnprob logprobability logmass logprobabilitydensity",
        "pdf": "probability mass dens probabilitydensity probabilitymass densityfunction "
        "probabilitydensityfunction probabilitymassfunction",
        "cdf": "cumulative cumulativedistribution cumulativeprobability distributionfunction "
        "cumulativedistributionfunction cumulativedensity cumulativedensityfunction",
        "sf": "surv survivor complementarycdf reliability",
        "logcdf": "lcdf",
        "logsf": "lccdf logsurv",
        "ppf": "quantilefunction percentpoint percentpointfunction cdfinv cdfinverse qf "
        "inversecumulativeprobability inversecumulativedistribution",
        "isf": "invsf inversesf inversesurvival inversesurvivalfunction",
        "mean": "expectation expectedvalue",
        "std": "sd",
        "kurtosis": "excesskurtosis exkurtosis kurt",
        "sample": "random draw draws rand rnd samples simulate variate variates randomsample randomvariate "
        "generate randomsamples",
        "kl": "kldivergence",
    }
)
"""Our name for the method that each spelling stands for."""
AMBIGUOUS_NAMES = _by_spelling(
    {
        "pdf": "d df",
        "cdf": "p ff",
        "ppf": "q inv inverse percentile",
        "sample": "r",
        "logpdf": "loglikelihood logdf",
        "logcdf": "logff",
    }
)
"""Spellings that stand for a method in some packages, and for something else in others."""
CAPITALISED = {"Hf": "cumhazard"}
"""Names that stand for another method if their owner has them in lower case too, as H does beside h."""
UNMISTAKABLE = re.compile(r"(pdf|pmf|cdf|ppf|logprob|logdensity|^rvs|^isf|^logsf|^quantilefunction)$")
"""Only a distribution has a method of such a name. A table of data has a `quantile` and a `sample` too."""
VERBS = ("compute", "get", "calculate", "calc", "evaluate", "eval")
"""Words that may stand before the name of a method, as in `computeCDF`."""
LETTERS = {"d": "pdf", "p": "cdf", "q": "ppf", "r": "sample"}
"""The letters that R puts before the name of a family."""
FILLERS = _set("distribution distributions distr dist gen rv law standard std random variable continuous")
"""Words in the name of a distribution that say nothing of its family."""
SAMPLING_MODULES = _set("random rand rng sampling samplers variates")
"""In a module of such a name, a function that is named for a family is a sampler even if it takes no size."""
SKIPPED_MODULES = _set("test tests testing conftest setup examples benchmarks docs scripts cli sandbox")
"""Modules of a package that are not imported, since importing one often runs a program."""

POINTS = _set(
    "x xs xx q p k ks n t y z u v value values val point points pt data obs sample level levels prob probs "
    "probability quantile quantiles alpha time count counts resids pits xvals theta angle r"
)
COORDINATES = (("x", "y"), ("u", "v"), ("x1", "x2"), ("u1", "u2"))
"""If a density or a cdf begins with such a pair, the second is a part of the point, and no parameter."""
NOT_NUMBERS = _set(
    "path file filename fname filepath url name title text doc document page folder directory dir out "
    "output config model dataset frame table func function fn callback dist distribution distributions "
    "base components bijector transform kernel estimator endog exog bijectors copula marginals"
)
"""Code that needs an argument of such a name cannot be called with a number, and is not tried."""
SIZES = _set(
    "size nsamples numsamples samplesize sampleshape numberofsamples ndraws numdraws nobs nsim num count "
    "samples draws nsample"
)
"""What samplers call the number of draws. They also use `n` and `shape`, which may be parameters instead."""
GENERATORS = _set("rng randomstate generator gen prng rand random rs")
SEEDS = _set("seed randomseed key rngkey prngkey")
PACKED = _set("parameters params para paras pars")
"""An argument of such a name holds all the parameters, as a sequence."""
PARAMETER_LISTS = ("parameternames", "paramnames", "parameterdescription")
"""Members that give the names of the parameters, where a signature does not."""
LOG_FLAGS = _set("log logp givelog")
LOWER_FLAGS = _set("lowertail lower")
UPPER_FLAGS = _set("uppertail upper tail complement")
DISPLAY_FLAGS = _set("showplot plot show verbose printresults")
"""Flags that we turn off."""
OPTIONS = re.compile(
    r"tol|eps|iter|grid|terms|steps|points|digits|accura|prec$|^max|^dim|axis|ddof|seed|batch"
)
"""An optional number whose name has one of these tunes the computation, and is no parameter of the law."""

KINDS = _by_spelling(
    {
        "location": "loc location mu mean m center centre shift offset x0 median mulog meanlog logmean xi "
        "logit logits logscale lograte logsigma logstd threshold",
        "scale": "scale sigma sd std stddev stdev s rate var variance sigma2 precision tau width spread "
        "radius xm xmin sdlog sigmalog logsd theta omega temperature",
        "shape": "shape alpha beta gamma delta kappa lam lambda lambd lamb lmbda nu df dof a b c k r eta "
        "concentration concentration0 concentration1 power skew skewness shape1 shape2 df1 df2 dfn dfd nc "
        "nonc ncp",
        "probability": "p prob probs probability q psi pi weight w rho frac fraction successprob",
        "count": "n trials ntrials numtrials totalcount size nsample ngood nbad draws successes",
        "lower": "low lower lo min minimum left lb lowerbound start l ltrunc",
        "upper": "high upper hi max maximum xmax right ub upperbound stop end u rtrunc",
        "middle": "mode peak",
    }
)
"""What kind of parameter each spelling usually names. This only decides which values are tried first."""
