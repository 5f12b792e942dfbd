"""The families that TensorFlow Probability has in the catalog's parameters.

Each row of BINDINGS says how to call one family. It gives the family's name in the catalog, the call that
builds it, the methods that it has, and the points outside its support, at which TFP promises nothing. Its
strings are templates of Python source, in which a name in braces stands for a value: a parameter of the
family, the points `{x}`, or the distribution object `{dist}`. An `Exclusion` has a NumPy condition for the
calls that are outside the library's range, and the reason.
"""

from dataclasses import replace
from typing import Any

from distcheck.libraries.conventions import (
    AROUND,
    AT_POINTS,
    COMPLEMENT,
    both_forms,
    from_zero,
)
from distcheck.libraries.jax.runtime import REJECTION
from distcheck.libraries.templates import only, spelled
from distcheck.model.implementation import Conversion, Exclusion, Implementation

METHODS = {
    **spelled("{dist}.@({x})", "cdf", logpdf="log_prob", pdf="prob", logcdf="log_cdf", ppf="quantile"),
    **spelled("{dist}.@({x})", sf="survival_function", logsf="log_survival_function"),
    **spelled("{dist}.@()", "mean variance covariance mode entropy"),
    "kl": "tfd.kl_divergence({dist}, {other})",
    "sample": "{dist}.sample({size}, seed={rng})",
}
"""The template of each method. `spelled` puts TFP's name of the method in place of `@`."""
MOMENTS = "mean variance"
TAILS = f"{MOMENTS} cdf logcdf sf logsf"
EVERY = f"{TAILS} ppf entropy mode"
VECTOR: dict[str, Any] = {"differentiable": False}
"""The fields of a family that has a vector or a matrix among its parameters."""

NOT_A_COUNT = "(x < 0) | (x != np.floor(x))"
NOT_A_TALLY = f"np.any({NOT_A_COUNT}, axis=-1) | (np.sum(x, axis=-1) != n)"
"""The condition that a vector is not made of counts that total n."""
ABOVE_ZERO = Exclusion("x == 0", "TFP documents this support as above 0", AT_POINTS)
OPEN_LEVELS = Exclusion(
    "(x == 0) | (x == 1)",
    "the quantile of Student's t gives NaN on purpose unless 0 < p < 1",
    ("ppf",),
    warns=True,
)
FULL_RANK = Exclusion("df < len(scale)", "TFP documents df as at least the dimension")

ROOT = '''
from tensorflow_probability.substrates.jax import tf2jax


def root(matrix):
    """The Cholesky factor, as a linear operator."""
    return tf2jax.linalg.LinearOperatorLowerTriangular(jnp.linalg.cholesky(matrix))
'''


def bind(
    family: str,
    call: str,
    methods: str,
    *,
    outside: str = "",
    limits: tuple[Exclusion, ...] = (),
    **more: Any,
) -> Implementation:
    """The row of a class, which has log_prob, prob and sample beside `methods`.

    `outside` is a NumPy condition that holds for the points `x` outside its support.
    """
    name = call.partition("(")[0]
    chosen = only(METHODS, f"logpdf pdf sample {methods}")
    if family == "Geometric":
        chosen = from_zero(chosen)
    if outside:
        reason = "without validate_args, TFP documents that invalid inputs may silently give wrong outputs"
        limits = (*limits, Exclusion(outside, reason, AT_POINTS, warns=True))
    more = {"batched": True, "differentiable": True, "requires": f"tfd.{name}", **more}
    return Implementation(f"tfp.distributions.{name}", family, chosen, f"tfd.{call}", limits=limits, **more)


def by_probability(
    family: str, call: str, methods: str, *, infinite_logit: bool = False, **more: Any
) -> tuple[Implementation, Implementation]:
    """The two rows of a class that takes either probabilities or logits, at the `@` in `call`.

    With `infinite_logit`, TFP documents that the logit may be infinite, so no limit leaves that out.
    """
    by_probs, by_logits = both_forms(bind(family, call, methods, **more), "probs=@", "logits=@")
    if infinite_logit:
        by_logits = replace(by_logits, limits=by_probs.limits)
    return by_probs, by_logits


def nan_when(when: str, *methods: str) -> Exclusion:
    return Exclusion(when, "TFP documents the statistic as NaN there", methods)


def by_operators(family: str, call: str, methods: str, **more: Any) -> Implementation:
    """The row of a class that takes each matrix as a linear operator, which `root` makes."""
    return bind(family, call, methods, helpers=ROOT, **VECTOR, **more)


def correlations(family: str, name: str) -> Implementation:
    """The row of a law of correlation matrices or of their factors. Compiling needs a constant dimension."""
    limit = Exclusion("eta < 1", "with validate_args, TFP requires a concentration of at least 1", warns=True)
    row = bind(family, f"{name}()", "", outside="outside", limits=(limit,), effort=REJECTION / 4)
    templates = {
        "logpdf": f"tfd.{name}({{x}}.shape[-1], {{eta}}).log_prob({{x}})",
        "sample": f"tfd.{name}({{dimension}}, {{eta}}).sample({{size}}, seed={{rng}})",
    }
    return replace(row, templates=templates, build="", static=("dimension",), batched=False)


BINDINGS = (
    *by_probability("Bernoulli", "Bernoulli(@)", f"{TAILS} entropy mode kl", outside="(x != 0) & (x != 1)"),
    *by_probability(
        "Binomial", "Binomial({n}, @)", f"{TAILS} mode", outside=f"{NOT_A_COUNT} | (x > n)", effort=REJECTION
    ),
    *by_probability(
        "Geometric",
        "Geometric(@)",
        f"{TAILS} entropy mode",
        outside=f"{NOT_A_COUNT} | (x < 1)",
        infinite_logit=True,
    ),
    *by_probability(
        "NegativeBinomial",
        "NegativeBinomial({r}, @, require_integer_total_count=False)",
        f"{TAILS} mode",
        outside=NOT_A_COUNT,
        conversion=COMPLEMENT,
        infinite_logit=True,
        effort=REJECTION,
    ),
    *by_probability(
        "Categorical",
        "Categorical(@)",
        "entropy mode kl",
        outside=f"{NOT_A_COUNT} | (x >= len(probs))",
        integers=("x",),
        **VECTOR,
    ),
    *by_probability(
        "Multinomial",
        "Multinomial({n}, @)",
        f"{MOMENTS} covariance",
        outside=NOT_A_TALLY,
        effort=REJECTION / 4,
        **VECTOR,
    ),
    bind(
        "Poisson",
        "Poisson({rate})",
        f"{TAILS} mode",
        outside=NOT_A_COUNT,
        limits=(Exclusion("rate == 0", "Poisson documents its rate as positive"),),
        effort=REJECTION,
    ),
    bind(
        "BetaBinomial",
        "BetaBinomial({n}, {alpha}, {beta})",
        MOMENTS,
        outside=f"{NOT_A_COUNT} | (x > n)",
        effort=REJECTION,
    ),
    bind(
        "Zipf",
        "Zipf({s})",
        f"{TAILS} mode",
        outside=f"{NOT_A_COUNT} | (x < 1)",
        limits=(
            Exclusion("s < 2", "Zipf documents its draws as int32, which such a tail passes", ("sample",)),
        ),
        effort=REJECTION,
    ),
    bind(
        "DirichletMultinomial",
        "DirichletMultinomial({n}, {alpha})",
        f"{MOMENTS} covariance",
        outside=NOT_A_TALLY,
        effort=REJECTION / 4,
        **VECTOR,
    ),
    bind("Normal", "Normal({mu}, {sigma})", f"{EVERY} kl"),
    bind("Exponential", "Exponential({rate})", f"{TAILS} ppf entropy kl", outside="x < 0"),
    bind("Uniform", "Uniform({low}, {high})", f"{TAILS} ppf entropy kl"),
    bind(
        "Beta",
        "Beta({alpha}, {beta})",
        f"{EVERY} kl",
        outside="(x < 0) | (x > 1)",
        limits=(nan_when("(alpha <= 1) | (beta <= 1)", "mode"),),
        effort=REJECTION,
    ),
    bind(
        "Gamma",
        "Gamma({shape}, {rate})",
        f"{EVERY} kl",
        outside="x < 0",
        limits=(nan_when("shape <= 1", "mode"),),
        effort=REJECTION,
    ),
    bind("StudentT", "StudentT({df}, 0.0, 1.0)", EVERY, limits=(OPEN_LEVELS,), effort=REJECTION),
    bind(
        "ChiSquared",
        "Chi2({df})",
        f"{EVERY} kl",
        outside="x < 0",
        limits=(nan_when("df <= 2", "mode"),),
        effort=REJECTION,
    ),
    bind("LogNormal", "LogNormal({mu}, {sigma})", f"{EVERY} kl", outside="x < 0"),
    bind("Laplace", "Laplace({loc}, {scale})", f"{EVERY} kl"),
    bind("Cauchy", "Cauchy({loc}, {scale})", f"{EVERY} kl"),
    bind("Logistic", "Logistic({loc}, {scale})", EVERY),
    bind("Gumbel", "Gumbel({loc}, {scale})", f"{EVERY} kl"),
    bind("Weibull", "Weibull({shape}, {scale})", f"{EVERY} kl", outside="x < 0"),
    bind("Pareto", "Pareto({alpha}, {xm})", f"{TAILS} mode kl", outside="x < xm"),
    bind(
        "InverseGamma",
        "InverseGamma({shape}, {scale})",
        EVERY,
        outside="x < 0",
        limits=(ABOVE_ZERO, nan_when("shape <= 1", "mean"), nan_when("shape <= 2", "variance")),
        effort=REJECTION,
    ),
    bind("InverseGaussian", "InverseGaussian({mu}, {lam})", TAILS, outside="x < 0", limits=(ABOVE_ZERO,)),
    bind("HalfNormal", "HalfNormal({sigma})", f"{EVERY} kl", outside="x < 0"),
    bind(
        "TruncatedNormal",
        "TruncatedNormal({mu}, {sigma}, {low}, {high})",
        EVERY,
        limits=(
            Exclusion(
                "np.isinf(low) | np.isinf(high)", "with validate_args, TFP requires finite bounds", warns=True
            ),
        ),
    ),
    bind("Triangular", "Triangular({low}, {high}, {peak})", f"{TAILS} entropy"),
    bind(
        "VonMises",
        "VonMises({mu}, {kappa})",
        "entropy mode kl",
        after={"sample": "around({value}, {mu})"},
        helpers=AROUND,
        effort=REJECTION,
    ),
    bind(
        "MultivariateNormal",
        "MultivariateNormalTriL({mu}, jnp.linalg.cholesky({cov}))",
        f"{MOMENTS} covariance entropy mode kl",
        **VECTOR,
    ),
    bind(
        "Dirichlet",
        "Dirichlet({alpha})",
        f"{MOMENTS} covariance entropy mode kl",
        outside="np.any(x < 0, axis=-1) | (abs(np.sum(x, axis=-1) - 1) > 1e-5)",
        limits=(nan_when("min(alpha) <= 1", "mode"),),
        effort=REJECTION / 4,
        **VECTOR,
    ),
    bind(
        "Wishart",
        "WishartTriL({df}, jnp.linalg.cholesky({scale}))",
        f"{MOMENTS} entropy mode",
        outside="np.linalg.eigvalsh(x)[..., 0] <= 0",
        limits=(FULL_RANK,),
        effort=REJECTION / 4,
        **VECTOR,
    ),
    by_operators(
        "MultivariateT",
        "MultivariateStudentTLinearOperator({df}, {mu}, root({shape}))",
        f"{MOMENTS} covariance entropy mode",
        effort=REJECTION,
    ),
    by_operators(
        "MatrixNormal",
        "MatrixNormalLinearOperator({mu}, root({rows}), root({columns}))",
        f"{MOMENTS} entropy mode kl",
    ),
    correlations("LKJ", "LKJ"),
    correlations("LKJCholesky", "CholeskyLKJ"),
    bind(
        "VonMisesFisher",
        "VonMisesFisher({mu}, {kappa})",
        "mean covariance entropy mode",
        outside="outside",
        limits=(
            Exclusion("len(mu) > 5", "VonMisesFisher documents that it supports 2 to 5 dimensions"),
            Exclusion(
                "(len(mu) == 5) & (kappa < 0.01)", "VonMisesFisher documents that it is unstable there"
            ),
        ),
        effort=REJECTION / 4,
        **VECTOR,
    ),
)

OTHER_FORMS = (
    bind(
        "MultivariateNormal",
        "MultivariateNormalFullCovariance({mu}, {cov})",
        f"{MOMENTS} covariance entropy mode",
        **VECTOR,
    ),
    by_operators(
        "MultivariateNormal",
        "MultivariateNormalLinearOperator({mu}, root({cov}))",
        f"{MOMENTS} covariance entropy mode",
    ),
    by_operators(
        "Wishart",
        "WishartLinearOperator({df}, root({scale}))",
        f"{MOMENTS} entropy mode",
        outside="outside",
        limits=(FULL_RANK,),
        effort=REJECTION / 4,
    ),
    bind(
        "Multinomial",
        "OneHotCategorical(probs={probs})",
        f"{MOMENTS} covariance entropy",
        outside="outside",
        conversion=Conversion({"probs": "probs"}, {"probs": "probs", "n": "1"}),
        **VECTOR,
    ),
    bind(
        "VonMisesFisher",
        "SphericalUniform(len({mu}), dtype={mu}.dtype)",
        "mean covariance entropy",
        outside="outside",
        conversion=Conversion({"mu": "mu"}, {"mu": "mu", "kappa": "0"}),
        batched=False,
        **VECTOR,
    ),
)
"""Other forms of the families of vectors and matrices, for an audit of the whole library."""
