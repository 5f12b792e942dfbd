"""The catalog's families in jax.scipy.stats and jax.random.

Each row of DENSITIES and SAMPLERS says how to call one family, and gives its name in the catalog, its name in
JAX and its arguments. Its strings are templates of Python source, in which a name in braces stands for a
value: a parameter of the family, the points `{x}`, the key `{rng}`, or the shape `{dims}` of the draws. A
`conversion` derives the library's parameters from the catalog's. An `Exclusion` has a NumPy condition for the
calls that are outside the library's range, and the reason.
"""

from typing import Any

from distcheck.libraries.conventions import LOGITS, MEDIAN, RATIO, SCALE, STANDARD_BOUNDS, WIDTH
from distcheck.libraries.jax.runtime import GEOMETRIC_RANGE, POISSON_RANGE, REJECTION, integer_limits
from distcheck.libraries.templates import spelled
from distcheck.model.implementation import Exclusion, Implementation

LIKE_SCIPY: dict[str, Any] = {"batched": True, "differentiable": True, "validates": ("parameters", "levels")}
"""The usual fields of jax.scipy.stats. Each function is documented as an implementation of SciPy's, which
gives NaN for invalid parameters and levels."""


def continuous(
    family: str, name: str, args: str, methods: str = "", x: str = "{x}", **more: Any
) -> Implementation:
    """The row of a continuous family in jax.scipy.stats, which has logpdf and pdf beside `methods`."""
    templates = spelled(f"stats.{name}.@({x}, {args})", f"logpdf pdf {methods}")
    more = LIKE_SCIPY | more
    return Implementation(f"jax.scipy.stats.{name}", family, templates, requires=f"stats.{name}", **more)


def discrete(family: str, name: str, args: str, methods: str = "", **more: Any) -> Implementation:
    """The row of a discrete family, which has logpmf and pmf, `methods`, and any templates in `extra`."""
    templates = spelled(f"stats.{name}.@({{x}}, {args})", methods, logpdf="logpmf", pdf="pmf")
    templates |= more.pop("extra", {})
    more = LIKE_SCIPY | more
    return Implementation(f"jax.scipy.stats.{name}", family, templates, requires=f"stats.{name}", **more)


def sampler(family: str, name: str, args: str = "", form: str = "@", **more: Any) -> Implementation:
    """The row of a sampler. If JAX has only the standard law, `form` shifts and scales its draw, `@`."""
    args_first = f"{args}, " if args else ""
    draw = f"jax.random.{name}({{rng}}, {args_first}shape={{dims}})"
    more.setdefault("batched", True)
    more.setdefault("requires", f"jax.random.{name}")
    return Implementation(f"jax.random.{name}", family, {"sample": form.replace("@", draw)}, **more)


TAILS = "cdf sf logcdf logsf"
SHIFTED = "{loc} + {scale} * @"
ONE_AT_A_TIME: dict[str, Any] = {"batched": False, "differentiable": False}
"""The fields of a family that is called with one set of parameters, and is not differentiated."""


def between_counts(reason: str) -> tuple[Exclusion]:
    """A limit that makes it only a warning if a mass function is wrong between whole numbers."""
    return (Exclusion("x != np.floor(x)", reason, ("logpdf", "pdf"), warns=True),)


WHOLE_K = between_counts("JAX documents this mass function for integers k")
ANY_K = between_counts("JAX documents this formula for any k, and does not say that k is whole")

DENSITIES = (
    discrete("Bernoulli", "bernoulli", "{p}", "cdf ppf"),
    discrete("Binomial", "binom", "{n}, {p}", limits=WHOLE_K),
    discrete("Poisson", "poisson", "{rate}", "cdf", extra={"entropy": "stats.poisson.entropy({rate})"}),
    discrete("Geometric", "geom", "{p}", limits=ANY_K),
    discrete("NegativeBinomial", "nbinom", "{r}, {p}", limits=ANY_K),
    discrete("BetaBinomial", "betabinom", "{n}, {alpha}, {beta}", limits=WHOLE_K),
    discrete(
        "Multinomial",
        "multinomial",
        "{n}, {probs}",
        integers=("n", "x"),
        limits=integer_limits("n", methods=()),
        padded=False,  # It sums over every axis, so one point affects another.
        **ONE_AT_A_TIME,
    ),
    continuous("Normal", "norm", "{mu}, {sigma}", f"{TAILS} ppf isf"),
    continuous("Exponential", "expon", "scale={scale}", f"{TAILS} ppf", conversion=SCALE),
    continuous("Uniform", "uniform", "{low}, {width}", "cdf ppf", conversion=WIDTH),
    continuous("Beta", "beta", "{alpha}, {beta}", TAILS),
    continuous("Gamma", "gamma", "{shape}, scale={scale}", TAILS, conversion=SCALE),
    continuous("StudentT", "t", "{df}"),
    continuous("ChiSquared", "chi2", "{df}", TAILS),
    continuous("Laplace", "laplace", "{loc}, {scale}", "cdf"),
    continuous("Cauchy", "cauchy", "{loc}, {scale}", f"{TAILS} ppf isf"),
    continuous("Logistic", "logistic", "{loc}, {scale}", "cdf sf ppf isf"),
    continuous(
        "Gumbel",
        "gumbel_r",
        "{loc}, {scale}",
        f"{TAILS} ppf",
        limits=(
            Exclusion(
                "(x == 0) | (x == 1)",
                "gumbel_r.ppf gives NaN on purpose unless 0 < p < 1",
                ("ppf",),
                warns=True,
            ),
        ),
    ),
    continuous("Pareto", "pareto", "{alpha}, scale={xm}", f"{TAILS} ppf"),
    continuous("TruncatedNormal", "truncnorm", "{a}, {b}, {mu}, {sigma}", TAILS, conversion=STANDARD_BOUNDS),
    continuous("VonMises", "vonmises", "{kappa}", x="{x} - {mu}"),
    continuous("MultivariateNormal", "multivariate_normal", "{mu}, {cov}", **ONE_AT_A_TIME),
    continuous("Dirichlet", "dirichlet", "{alpha}", x="jnp.moveaxis({x}, -1, 0)", **ONE_AT_A_TIME),
)

SAMPLERS = (
    sampler(
        "Bernoulli",
        "bernoulli",
        "{p}",
        after={"sample": "1 * {value}"},  # Its draws are booleans.
        limits=(
            Exclusion(
                "0 < p < 1e-7", "bernoulli documents a bias below about 1e-7", dtype="float32", warns=True
            ),
        ),
    ),
    sampler("Binomial", "binomial", "{n}, {p}", effort=REJECTION),
    sampler("Poisson", "poisson", "{rate}", limits=POISSON_RANGE, effort=REJECTION),
    sampler("Geometric", "geometric", "{p}", limits=GEOMETRIC_RANGE),
    sampler(
        "DiscreteUniform",
        "randint",
        "minval={low}, maxval={high} + 1",
        integers=("low", "high"),
        limits=(
            *integer_limits("max(abs(low), abs(high) + 1)"),
            Exclusion("high - low > 2**24", "randint documents a bias over wide ranges", dtype="float32"),
            Exclusion("high - low > 2**56", "randint documents a bias over wide ranges", dtype="float64"),
        ),
    ),
    sampler("Categorical", "categorical", "{logits}", conversion=LOGITS),
    sampler("Categorical", "choice", "len({probs}), p={probs}", batched=False),
    Implementation(
        "jax.random.multinomial",
        "Multinomial",
        {"sample": "jax.random.multinomial({rng}, {n}, {probs}, shape=({size}, len({probs})))"},
        requires="jax.random.multinomial",
        effort=REJECTION / 4,
    ),
    sampler("Normal", "normal", form="{mu} + {sigma} * @"),
    sampler("Exponential", "exponential", form="@ / {rate}"),
    sampler("Uniform", "uniform", "minval={low}, maxval={high}"),
    sampler("Beta", "beta", "{alpha}, {beta}", effort=REJECTION),
    sampler("Gamma", "gamma", "{shape}", form="@ / {rate}", effort=REJECTION),
    sampler("StudentT", "t", "{df}", effort=REJECTION),
    sampler("ChiSquared", "chisquare", "{df}", effort=REJECTION),
    sampler("F", "f", "{d1}, {d2}", effort=REJECTION),
    sampler("LogNormal", "lognormal", "{sigma}", form="{median} * @", conversion=MEDIAN),
    sampler("Laplace", "laplace", form=SHIFTED),
    sampler("Cauchy", "cauchy", form=SHIFTED),
    sampler("Logistic", "logistic", form=SHIFTED),
    sampler("Gumbel", "gumbel", form=SHIFTED),
    sampler("Weibull", "weibull_min", "{scale}, {shape}", batched=False),
    sampler("Pareto", "pareto", "{alpha}", form="{xm} * @"),
    sampler("InverseGaussian", "wald", "{ratio}", form="{lam} * @", conversion=RATIO),
    sampler(
        "TruncatedNormal",
        "truncated_normal",
        "{a}, {b}",
        form="{mu} + {sigma} * @",
        conversion=STANDARD_BOUNDS,
    ),
    sampler("Triangular", "triangular", "{low}, {peak}, {high}"),
    sampler("MultivariateNormal", "multivariate_normal", "{mu}, {cov}"),
    sampler("Dirichlet", "dirichlet", "{alpha}", effort=REJECTION / 4),
)
