"""The catalog's families in jax.scipy.stats and jax.random."""

from typing import Any

from distcheck.libraries.conventions import LOGITS, MEDIAN, RATIO, SCALE, STANDARD_BOUNDS, WIDTH
from distcheck.libraries.jax.runtime import GEOMETRIC_RANGE, POISSON_RANGE, REJECTION, whole_numbers
from distcheck.libraries.templates import spelled
from distcheck.model.implementation import Exclusion, Implementation


def stats(
    family: str, name: str, args: str, methods: str = "", x: str = "{x}", **more: Any
) -> Implementation:
    """A continuous family, which has logpdf and pdf beside `methods`."""
    templates = spelled(f"stats.{name}.@({x}, {args})", f"logpdf pdf {methods}")
    more = {"batched": True, "differentiable": True} | more
    return Implementation(f"jax.scipy.stats.{name}", family, templates, requires=f"stats.{name}", **more)


def mass(family: str, name: str, args: str, methods: str = "", **more: Any) -> Implementation:
    templates = spelled(f"stats.{name}.@({{x}}, {args})", methods, logpdf="logpmf", pdf="pmf")
    templates |= more.pop("extra", {})
    more = {"batched": True, "differentiable": True} | more
    return Implementation(f"jax.scipy.stats.{name}", family, templates, requires=f"stats.{name}", **more)


def sampler(family: str, name: str, args: str = "", form: str = "@", **more: Any) -> Implementation:
    """Where JAX has only the standard law, `form` shifts and scales its draw, which is `@`."""
    draw = f"jax.random.{name}({{rng}}, {args and args + ', '}shape={{dims}})"
    more.setdefault("batched", True)
    more.setdefault("requires", f"jax.random.{name}")
    return Implementation(f"jax.random.{name}", family, {"sample": form.replace("@", draw)}, **more)


TAILS = "cdf sf logcdf logsf"
SHIFTED = "{loc} + {scale} * @"
ONE_AT_A_TIME: dict[str, Any] = {"batched": False, "differentiable": False}


def between_counts(reason: str) -> tuple[Exclusion]:
    return (Exclusion("x != np.floor(x)", reason, ("logpdf", "pdf"), warns=True),)


WHOLE_K = between_counts("JAX documents this mass function for integers k")
ANY_K = between_counts("JAX documents this formula for any k, and does not say that k is whole")

DENSITIES = (
    mass("Bernoulli", "bernoulli", "{p}", "cdf ppf"),
    mass("Binomial", "binom", "{n}, {p}", limits=WHOLE_K),
    mass("Poisson", "poisson", "{rate}", "cdf", extra={"entropy": "stats.poisson.entropy({rate})"}),
    mass("Geometric", "geom", "{p}", limits=ANY_K),
    mass("NegativeBinomial", "nbinom", "{r}, {p}", limits=ANY_K),
    mass("BetaBinomial", "betabinom", "{n}, {alpha}, {beta}", limits=WHOLE_K),
    mass(
        "Multinomial",
        "multinomial",
        "{n}, {probs}",
        integers=("n", "x"),
        limits=whole_numbers("n", ()),
        padded=False,  # It sums over every axis, so one point affects another.
        **ONE_AT_A_TIME,
    ),
    stats("Normal", "norm", "{mu}, {sigma}", f"{TAILS} ppf isf"),
    stats("Exponential", "expon", "scale={scale}", f"{TAILS} ppf", conversion=SCALE),
    stats("Uniform", "uniform", "{low}, {width}", "cdf ppf", conversion=WIDTH),
    stats("Beta", "beta", "{alpha}, {beta}", TAILS),
    stats("Gamma", "gamma", "{shape}, scale={scale}", TAILS, conversion=SCALE),
    stats("StudentT", "t", "{df}"),
    stats("ChiSquared", "chi2", "{df}", TAILS),
    stats("Laplace", "laplace", "{loc}, {scale}", "cdf"),
    stats("Cauchy", "cauchy", "{loc}, {scale}", f"{TAILS} ppf isf"),
    stats("Logistic", "logistic", "{loc}, {scale}", "cdf sf ppf isf"),
    stats(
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
    stats("Pareto", "pareto", "{alpha}, scale={xm}", f"{TAILS} ppf"),
    stats("TruncatedNormal", "truncnorm", "{a}, {b}, {mu}, {sigma}", TAILS, conversion=STANDARD_BOUNDS),
    stats("VonMises", "vonmises", "{kappa}", x="{x} - {mu}"),
    stats("MultivariateNormal", "multivariate_normal", "{mu}, {cov}", **ONE_AT_A_TIME),
    stats("Dirichlet", "dirichlet", "{alpha}", x="jnp.moveaxis({x}, -1, 0)", **ONE_AT_A_TIME),
)

SAMPLERS = (
    sampler(
        "Bernoulli",
        "bernoulli",
        "{p}",
        after={"sample": "1 * {value}"},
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
            *whole_numbers("max(abs(low), abs(high) + 1)"),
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
    sampler("Gamma", "gamma", "{shape}", "@ / {rate}", effort=REJECTION),
    sampler("StudentT", "t", "{df}", effort=REJECTION),
    sampler("ChiSquared", "chisquare", "{df}", effort=REJECTION),
    sampler("F", "f", "{d1}, {d2}", effort=REJECTION),
    sampler("LogNormal", "lognormal", "{sigma}", "{median} * @", conversion=MEDIAN),
    sampler("Laplace", "laplace", form=SHIFTED),
    sampler("Cauchy", "cauchy", form=SHIFTED),
    sampler("Logistic", "logistic", form=SHIFTED),
    sampler("Gumbel", "gumbel", form=SHIFTED),
    sampler("Weibull", "weibull_min", "{scale}, {shape}", batched=False),
    sampler("Pareto", "pareto", "{alpha}", "{xm} * @"),
    sampler("InverseGaussian", "wald", "{ratio}", "{lam} * @", conversion=RATIO),
    sampler(
        "TruncatedNormal", "truncated_normal", "{a}, {b}", "{mu} + {sigma} * @", conversion=STANDARD_BOUNDS
    ),
    sampler("Triangular", "triangular", "{low}, {peak}, {high}"),
    sampler("MultivariateNormal", "multivariate_normal", "{mu}, {cov}"),
    sampler("Dirichlet", "dirichlet", "{alpha}", effort=REJECTION / 4),
)
