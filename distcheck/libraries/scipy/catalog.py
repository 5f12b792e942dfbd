"""The catalog's families in scipy.stats: classic, multivariate, and as random variable classes.

Each row of BINDINGS says how to call one family, and gives its name in the catalog, its name in SciPy and its
arguments. Its strings are templates of Python source, in which a name in braces stands for a value: a
parameter of the family, the points `{x}`, or the distribution object `{dist}`. A `conversion` derives the
library's parameters from the catalog's. An `Exclusion` has a NumPy condition for the calls that are outside
the library's range, and the reason.

`spelled` makes the templates of several methods from one, by putting SciPy's name of each in place of `@`.
"""

import math
from dataclasses import replace
from functools import partial
from typing import Any

from distcheck.domains import PositiveOrInfinite
from distcheck.libraries.conventions import (
    AROUND,
    MEDIAN,
    RATIO,
    SCALE,
    STANDARD_BOUNDS,
    WIDTH,
)
from distcheck.libraries.numpy import NEGATIVE_BINOMIAL_RANGE, POISSON_RANGE, URN_RANGE
from distcheck.libraries.scipy.fits import with_fit
from distcheck.libraries.templates import only, spelled
from distcheck.model.implementation import Conversion, Exclusion, Implementation

TAILS = "cdf sf logcdf logsf ppf isf"
UNVERIFIED_EXPECTATION = Exclusion(
    "True", "expect documents that its integral or sum may not be accurate", ("expect",), warns=True
)
REFUSED = ("parameters", "levels")
"""SciPy documents a `badvalue`, NaN, for what violates a restriction on the arguments of a classic family,
and NaN for parameters outside the domain of a random variable class. Its laws of vectors promise neither."""
OF_NUMBERS: dict[str, Any] = {"broadcasts": True, "validates": REFUSED}
"""The fields that the rows of those two kinds share."""


def densities(discrete: bool) -> dict[str, str]:
    """SciPy's names for our two densities."""
    return {"logpdf": "logpmf", "pdf": "pmf"} if discrete else {"logpdf": "logpdf", "pdf": "pdf"}


def classic_methods(subject: str, args: str, discrete: bool) -> dict[str, str]:
    """The templates of a classic family such as "stats.gamma", or of a frozen one if `args` is empty."""
    args_first = f"{args}, " if args else ""
    args_last = f", {args}" if args else ""
    return {
        **spelled(f"{subject}.@({{x}}{args_last})", TAILS, **densities(discrete)),
        **spelled(f"{subject}.@({args})", "mean std median entropy", variance="var"),
        **spelled(f"{subject}.stats({args_first}moments='@')", skewness="s", kurtosis="k"),
        "moment": f"{subject}.moment({{x}}{args_last})",
        "interval": f"{subject}.interval({{x}}{args_last})",
        "support": f"{subject}.support({args})",
        "sample": f"{subject}.rvs({args_first}size={{dims}}, random_state={{rng}})",
    }


def variable_methods(discrete: bool) -> dict[str, str]:
    """The templates of an object of the random variable classes, such as stats.Normal."""
    tails = {"sf": "ccdf", "logsf": "logccdf", "ppf": "icdf", "isf": "iccdf"}
    return {
        **spelled("{dist}.@({x})", "cdf logcdf", **densities(discrete), **tails),
        **spelled("{dist}.@()", "mean variance median mode entropy skewness", std="standard_deviation"),
        "kurtosis": "{dist}.kurtosis(convention='excess')",
        "support": "{dist}.support()",
        "sample": "{dist}.sample({size}, rng={rng})",
    }


# The classic families are called unfrozen, because freezing costs several times as much as a call.
def classic(family: str, name: str, args: str, discrete: bool, **more: Any) -> Implementation:
    methods = classic_methods(f"stats.{name}", args, discrete)
    methods["expect"] = f"stats.{name}({args}).expect({{x}})"  # Unfrozen, it takes the shapes as a tuple.
    more["limits"] = (*more.get("limits", ()), UNVERIFIED_EXPECTATION)
    row = Implementation(f"scipy.stats.{name}", family, methods, batched=True, **OF_NUMBERS, **more)
    return row if discrete else with_fit(row, f"stats.{name}")


continuous, discrete = partial(classic, discrete=False), partial(classic, discrete=True)


def variable(name: str, args: str, discrete: bool = False, **more: Any) -> Implementation:
    """The row of a random variable class, which has the same name in SciPy as in the catalog."""
    build, methods = f"stats.{name}({args})", variable_methods(discrete)
    return Implementation(
        f"scipy.stats.{name}", name, methods, build, requires=f"stats.{name}", **OF_NUMBERS, **more
    )


def multivariate(family: str, name: str, args: str, **more: Any) -> Implementation:
    methods, after = MULTIVARIATE[name]
    build = f"stats.{name}({args})"
    return Implementation(
        f"scipy.stats.{name}", family, methods, build, after=after, requires=f"stats.{name}", **more
    )


RVS = {"sample": "{dist}.rvs(size={size}, random_state={rng})"}
MASS = spelled("{dist}.@({x})", logpdf="logpmf", pdf="pmf")
# These reshape the answer `{value}` of a density to one number for each vector, or for each matrix.
PER_VECTOR = dict.fromkeys(("logpdf", "pdf"), "{value}.reshape(np.shape({x})[:-1])")
PER_MATRIX = dict.fromkeys(("logpdf", "pdf"), "{value}.reshape(np.shape({x})[:-2])")
# The Wishart laws take their matrices along the last axis, and squeeze those of one entry.
STACKED = spelled("{dist}.@(np.reshape({x}, (-1, {dist}.dim, {dist}.dim)).transpose(1, 2, 0))", "logpdf pdf")
SCATTER = (
    STACKED | spelled("{dist}.@()", "mean mode entropy", variance="var") | RVS,
    PER_MATRIX
    | dict.fromkeys(("mean", "mode", "variance"), "np.atleast_2d({value})")
    | {"sample": "{value}.reshape({size}, {dist}.dim, {dist}.dim)"},
)
DENSITY = spelled("{dist}.@({x})", "logpdf pdf")
ENTROPY = {"entropy": "{dist}.entropy()"}
MATRICES = PER_MATRIX | {"sample": "{value}.reshape({size}, *{dist}.dims)"}

# Each of SciPy's names has two tables by method: the calls, and the source that is applied to their answers
# to restore the axes of length 1 that SciPy squeezes out.
MULTIVARIATE: dict[str, tuple[dict[str, str], dict[str, str]]] = {
    "multinomial": (MASS | spelled("{dist}.@()", "mean entropy", covariance="cov") | RVS, {}),
    "dirichlet_multinomial": (MASS | spelled("{dist}.@()", "mean", variance="var", covariance="cov"), {}),
    "multivariate_normal": (
        DENSITY | spelled("{dist}.@", "mean", covariance="cov") | ENTROPY | RVS,
        PER_VECTOR | {"sample": "{value}.reshape({size}, -1)"},
    ),
    "dirichlet": (
        spelled("{dist}.@(np.moveaxis({x}, -1, 0))", "logpdf pdf")
        | spelled("{dist}.@()", "mean entropy", variance="var")
        | RVS,
        PER_VECTOR,
    ),
    "normal_inverse_gamma": (
        spelled("{dist}.@(*np.moveaxis({x}, -1, 0))", "logpdf pdf")
        | spelled("np.array({dist}.@())", "mean", variance="var")
        | {"sample": f"np.column_stack({RVS['sample']})"},
        {},
    ),
    "wishart": SCATTER,
    "invwishart": SCATTER,
    "matrix_normal": (DENSITY | ENTROPY | RVS, MATRICES),
    "matrix_t": (DENSITY | RVS, MATRICES),
    "multivariate_hypergeom": (
        MASS | spelled("{dist}.@()", "mean", variance="var", covariance="cov") | RVS,
        {},
    ),
    "vonmises_fisher": (DENSITY | ENTROPY | RVS, {}),
    "uniform_direction": (RVS, {}),
}


def nearly_singular(name: str, *matrices: str) -> tuple[Exclusion, ...]:
    """The limits of a family that checks each of these matrices by its eigenvalues."""
    reason = f"{name}'s source takes eigenvalues below 2.2e-10 of the largest for zero"
    return tuple(Exclusion(f"np.linalg.cond({matrix}) > 4e9", reason, warns=True) for matrix in matrices)


# This one is called unfrozen, because freezing it at an infinite df gives a multivariate_normal.
_MULTIVARIATE_T = Implementation(
    "scipy.stats.multivariate_t",
    "MultivariateT",
    {
        **spelled("stats.multivariate_t.@({x}, {mu}, {shape}, {df})", "logpdf pdf"),
        "entropy": "stats.multivariate_t.entropy({mu}, {shape}, {df})",
        "sample": "stats.multivariate_t.rvs({mu}, {shape}, {df}, size={size}, random_state={rng})",
    },
    domains={"df": PositiveOrInfinite(0.5, example=6, boundary=(math.inf,))},
    after=PER_VECTOR | {"sample": "{value}.reshape({size}, -1)"},
    limits=nearly_singular("multivariate_t", "shape"),
    requires="stats.multivariate_t.entropy",
    effort=0.25,
)
_VON_MISES = continuous("VonMises", "vonmises", "{kappa}, loc={mu}")

BINDINGS = (
    discrete("Bernoulli", "bernoulli", "{p}"),
    discrete("Binomial", "binom", "{n}, {p}"),
    discrete("Poisson", "poisson", "{rate}", limits=(POISSON_RANGE,)),
    discrete("Geometric", "geom", "{p}"),
    discrete("NegativeBinomial", "nbinom", "{r}, {p}", limits=(NEGATIVE_BINOMIAL_RANGE,)),
    discrete("Hypergeometric", "hypergeom", "{N}, {K}, {n}", limits=(URN_RANGE,)),
    discrete("BetaBinomial", "betabinom", "{n}, {alpha}, {beta}"),
    discrete("DiscreteUniform", "randint", "{low}, {high} + 1"),
    discrete("Zipf", "zipf", "{s}"),
    Implementation(
        "scipy.stats.rv_discrete",
        "Categorical",
        classic_methods("{dist}", "", discrete=True),
        build="stats.rv_discrete(values=(range(len({probs})), {probs}))",
    ),
    continuous("Normal", "norm", "{mu}, {sigma}"),
    continuous("Exponential", "expon", "scale={scale}", conversion=SCALE),
    continuous("Uniform", "uniform", "{low}, {width}", conversion=WIDTH),
    continuous("Beta", "beta", "{alpha}, {beta}"),
    continuous("Gamma", "gamma", "{shape}, scale={scale}", conversion=SCALE),
    continuous("StudentT", "t", "{df}"),
    continuous("ChiSquared", "chi2", "{df}"),
    continuous("F", "f", "{d1}, {d2}"),
    continuous("LogNormal", "lognorm", "{sigma}, scale={median}", conversion=MEDIAN),
    continuous("Laplace", "laplace", "{loc}, {scale}"),
    continuous("Cauchy", "cauchy", "{loc}, {scale}"),
    continuous("Logistic", "logistic", "{loc}, {scale}"),
    continuous("Gumbel", "gumbel_r", "{loc}, {scale}"),
    continuous("Weibull", "weibull_min", "{shape}, scale={scale}"),
    continuous("Pareto", "pareto", "{alpha}, scale={xm}"),
    continuous("InverseGamma", "invgamma", "{shape}, scale={scale}"),
    continuous("InverseGaussian", "invgauss", "{ratio}, scale={lam}", conversion=RATIO),
    continuous("HalfNormal", "halfnorm", "scale={sigma}"),
    continuous(
        "TruncatedNormal", "truncnorm", "{a}, {b}, {mu}, {sigma}", conversion=STANDARD_BOUNDS, effort=0.25
    ),
    continuous(
        "Triangular",
        "triang",
        "{c}, {low}, {width}",
        conversion=Conversion(
            {"c": "(peak - low) / (high - low)", "width": "high - low"},
            {"peak": "low + c * width", "high": "low + width"},
        ),
    ),
    replace(
        _VON_MISES,
        templates=only(_VON_MISES.templates, f"logpdf pdf {TAILS} median entropy sample fit"),
        # Releases differ on whether draws lie around 0 or around loc.
        after={"sample": "around({value}, {mu}, -np.inf, np.inf)"},
        helpers=AROUND,
        limits=(
            Exclusion(
                "(x == 0) | (x == 1)",
                "vonmises is documented as circular: its support is the whole line, which has no ends",
                ("ppf", "isf"),
            ),
        ),
    ),
    multivariate(
        "Multinomial",
        "multinomial",
        "{n}, {probs}",
        limits=(
            Exclusion(
                "abs(1 - np.sum(probs[:-1]) - probs[-1]) > 1e-10 * probs[-1]",
                "multinomial documents that it replaces the last probability with what the others leave",
            ),
        ),
    ),
    multivariate(
        "NormalInverseGamma",
        "normal_inverse_gamma",
        "{mu}, {count}, {shape}, {scale}",
        limits=(
            Exclusion("shape <= 1", "normal_inverse_gamma documents its mean only for a above 1", ("mean",)),
            Exclusion("shape <= 2", "normal_inverse_gamma documents var only for a above 2", ("variance",)),
        ),
    ),
    multivariate("DirichletMultinomial", "dirichlet_multinomial", "{alpha}, {n}"),
    multivariate(
        "MultivariateNormal",
        "multivariate_normal",
        "{mu}, {cov}",
        limits=nearly_singular("multivariate_normal", "cov"),
    ),
    multivariate(
        "Dirichlet",
        "dirichlet",
        "{alpha}",
        limits=(
            Exclusion(
                "np.any((x == 0) & (np.asarray(alpha) < 1), axis=-1)",
                "dirichlet documents components above 0, and checks those whose alpha is below 1",
                ("logpdf", "pdf"),
            ),
        ),
    ),
    multivariate(
        "Wishart",
        "wishart",
        "{df}, {scale}",
        effort=0.02,
        limits=(
            Exclusion("df < len(scale)", "wishart documents df as at least the dimension"),
            Exclusion("df < len(scale) + 1", "wishart gives None for a mode below df = dim + 1", ("mode",)),
        ),
    ),
    multivariate(
        "InverseWishart",
        "invwishart",
        "{df}, {scale}",
        effort=0.01,
        limits=(
            Exclusion("df < len(scale)", "invwishart documents df as at least the dimension"),
            Exclusion("outside", "invwishart documents its points as positive definite", ("logpdf", "pdf")),
            Exclusion(
                "df <= len(scale) + 1", "invwishart gives None for a mean that does not exist", ("mean",)
            ),
            Exclusion(
                "df <= len(scale) + 3", "invwishart gives None for an infinite variance", ("variance",)
            ),
        ),
    ),
    _MULTIVARIATE_T,
    multivariate(
        "MatrixNormal",
        "matrix_normal",
        "{mu}, {rows}, {columns}",
        limits=nearly_singular("matrix_normal", "rows", "columns"),
        effort=0.1,
    ),
    multivariate(
        "MatrixT",
        "matrix_t",
        "{mu}, {rows}, {columns}, {df}",
        limits=nearly_singular("matrix_t", "rows", "columns"),
        effort=0.005,
    ),
    multivariate(
        "MultivariateHypergeometric",
        "multivariate_hypergeom",
        "{colors}, {n}",
        limits=(Exclusion("np.sum(colors) >= 10**9", URN_RANGE.reason, ("sample",)),),
        effort=0.25,
    ),
    multivariate(
        "VonMisesFisher",
        "vonmises_fisher",
        "{mu}, {kappa}",
        limits=(Exclusion("kappa == 0", "vonmises_fisher documents that kappa must be positive"),),
        effort=0.25,
    ),
    multivariate(
        "VonMisesFisher",
        "uniform_direction",
        "len({mu})",
        conversion=Conversion({"mu": "mu"}, {"mu": "mu", "kappa": "0"}),
        effort=0.25,
    ),
    variable("Normal", "mu={mu}, sigma={sigma}", batched=True),
    variable("Uniform", "a={low}, b={high}", batched=True),
    variable(
        "Binomial",
        "n={n}, p={p}",
        discrete=True,
        batched=True,
        effort=0.05,
        limits=(
            Exclusion("(p == 0) | (p == 1)", "Binomial documents 0 < p < 1"),
            Exclusion(
                "n == 0", "Binomial's source declares n as above 0, though its docstring lists 0", warns=True
            ),
        ),
    ),
    Implementation(
        "scipy.stats.Logistic",
        "Logistic",
        variable_methods(discrete=False),
        build="(stats.Logistic() * {scale} + {loc})",
        requires="stats.Logistic",
        broadcasts=True,
    ),
)
