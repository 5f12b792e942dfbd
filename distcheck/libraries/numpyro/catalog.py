"""The catalog's families in numpyro.distributions.

Each row of BINDINGS says how to call one family, and gives its name in the catalog, the call that builds it
and the methods that it has. Its strings are templates of Python source, in which a name in braces stands for
a value: a parameter of the family, the points `{x}`, or the distribution object `{dist}`. A `conversion`
derives the library's parameters from the catalog's. An `Exclusion` has a NumPy condition for the calls that
are outside the library's range, and the reason.
"""

from dataclasses import replace
from typing import Any

from distcheck.libraries.conventions import (
    AROUND,
    COMPLEMENT,
    FINITE_LOGIT,
    LOGITS,
    both_forms,
    from_zero,
)
from distcheck.libraries.jax.runtime import GEOMETRIC_RANGE, POISSON_RANGE, REJECTION, integer_limits
from distcheck.libraries.templates import names_in_braces, only, spelled
from distcheck.model.implementation import Exclusion, Implementation

PRINCIPAL = '''
def principal(angle):
    """The same angle in [-pi, pi], which is the documented support."""
    return jnp.where(abs(angle) > np.pi, (angle + np.pi) % (2 * np.pi) - np.pi, angle)
'''
"""Source that the template of the von Mises density calls."""

METHODS = {
    **spelled("{dist}.@({x})", "cdf", logpdf="log_prob", logcdf="log_cdf", ppf="icdf"),
    **spelled("{dist}.@", "mean variance mode"),
    "entropy": "{dist}.entropy()",
    "kl": "D.kl_divergence({dist}, {other})",
    "sample": "{dist}.sample({rng}, ({size},))",
}
"""The template of each method. `spelled` puts NumPyro's name of the method in place of `@`."""
SAMPLERS = {"rsample": "{dist}.sample({rng})"}
"""The variant of the sampler that is differentiated. It makes one draw, and JAX maps it over many keys."""
REPARAMETERIZED = (
    *("Normal", "Exponential", "Uniform", "Beta", "Gamma", "StudentT", "ChiSquared", "LogNormal", "Laplace"),
    *(
        "Cauchy",
        "Logistic",
        "Gumbel",
        "Weibull",
        "Pareto",
        "InverseGamma",
        "HalfNormal",
    ),
    *("MultivariateNormal", "Dirichlet"),
)
"""The families whose classes list all of their parameters in `reparametrized_params`."""
MOMENTS = "mean variance"
USUAL = f"{MOMENTS} entropy"
EVERY = f"{USUAL} cdf ppf"

CDF_OF_SAMPLES = Exclusion(
    "outside",
    "NumPyro documents the argument of cdf as samples from the distribution",
    ("cdf", "logcdf"),
    warns=True,
)
CDF_EVERYWHERE = ("Uniform", "DiscreteUniform", "TruncatedNormal")
"""The classes whose cdf is written to handle points outside the support too."""

EXPANDED = ("Bernoulli", "Categorical", "Normal", "Uniform", "MultivariateNormal")
"""One class implements `expand` for every family, and each family that we try costs a compilation. So we
try only these, which have every kind of value between them."""

# Rows share these sets of fields: a law of vectors, a law with a number of trials n, and one that is both.
VECTOR: dict[str, Any] = {"differentiable": False}
TRIALS: dict[str, Any] = {"integers": ("n",), "limits": integer_limits("n", methods=())}
# These samplers make one categorical draw for each trial, and so must know the count when they compile.
TALLIES = TRIALS | VECTOR | {"static": ("n",), "batched": False, "effort": 0.01}


def bind(family: str, call: str, methods: str, **more: Any) -> Implementation:
    """The row of a class, which has log_prob and sample beside `methods`."""
    name = call.partition("(")[0]
    chosen = only(METHODS, f"logpdf sample {methods}")
    if family == "Geometric":
        chosen = from_zero(chosen)
    more = {
        "batched": True,
        "expands": name in EXPANDED,
        "differentiable": True,
        "requires": f"D.{name}",
        **more,
    }
    if family in REPARAMETERIZED:
        more |= {"reparameterized": names_in_braces(call), "variants": SAMPLERS}
    if "cdf" in chosen and name not in CDF_EVERYWHERE:
        more["limits"] = (*more.get("limits", ()), CDF_OF_SAMPLES)
    return Implementation(f"numpyro.distributions.{name}", family, chosen, f"D.{call}", **more)


def by_probability(
    family: str, call: str, methods: str, **more: Any
) -> tuple[Implementation, Implementation]:
    """The two rows of a class that takes either probabilities or logits, at the `@` in `call`."""
    by_probs, by_logits = both_forms(bind(family, call, methods, **more), "probs=@", "logits=@")
    # Under jit, NumPyro's validation cannot refuse an infinite logit, so a limit has to leave it out.
    infinite = "min(probs) == 0" if by_logits.conversion is LOGITS else FINITE_LOGIT.when
    finite_only = Exclusion(infinite, "NumPyro constrains logits to be finite")
    return by_probs, replace(by_logits, limits=(*by_probs.limits, finite_only))


def correlations(family: str, sampler: str = "onion") -> Implementation:
    """The row of LKJ or LKJCholesky with one of its samplers. Compiling needs a constant dimension."""
    name = family if sampler == "onion" else f"{family}({sampler})"
    methods = {
        "logpdf": f"D.{family}({{x}}.shape[-1], {{eta}}).log_prob({{x}})",
        "sample": f"D.{family}({{dimension}}, {{eta}}, {sampler!r}).sample({{rng}}, ({{size}},))",
    }
    if sampler != "onion":  # The density does not depend on the sampler.
        del methods["logpdf"]
    return Implementation(
        f"numpyro.distributions.{name}",
        family,
        methods,
        differentiable="logpdf" in methods,
        requires=f"D.{family}",
        effort=REJECTION / 4,
        static=("dimension",),
    )


_CATEGORICAL, _CATEGORICAL_BY_LOGITS = by_probability(
    "Categorical", "Categorical(@)", "entropy", integers=("x",)
)
_NEGATIVE_BINOMIAL = by_probability(
    "NegativeBinomial",
    "NegativeBinomial({r}, @)",
    f"{MOMENTS} cdf",
    conversion=COMPLEMENT,
    limits=integer_limits("(r + 10 * np.sqrt(r) + 40) / p"),
    effort=REJECTION,
)
_VON_MISES = bind(
    "VonMises",
    "VonMises({mu}, {kappa})",
    methods="",
    after={"sample": "around({value}, {mu})"},
    helpers=AROUND + "\n" + PRINCIPAL,
    limits=(Exclusion("kappa == 0", "VonMises constrains its concentration to be positive"),),
    effort=REJECTION,
)

BINDINGS = (
    *by_probability("Bernoulli", "Bernoulli(@)", USUAL),
    *by_probability("Binomial", "Binomial({n}, @)", MOMENTS, effort=REJECTION, **TRIALS),
    *by_probability("Geometric", "Geometric(@)", USUAL, limits=GEOMETRIC_RANGE),
    *by_probability("Multinomial", "Multinomial({n}, @)", MOMENTS, **TALLIES),
    *_NEGATIVE_BINOMIAL,
    replace(_CATEGORICAL, templates=only(METHODS, "logpdf sample entropy kl")),
    _CATEGORICAL_BY_LOGITS,
    bind("Poisson", "Poisson({rate})", f"{MOMENTS} cdf", limits=POISSON_RANGE, effort=REJECTION),
    bind("BetaBinomial", "BetaBinomial({alpha}, {beta}, {n})", MOMENTS, effort=REJECTION, **TRIALS),
    bind(
        "DiscreteUniform",
        "DiscreteUniform({low}, {high})",
        EVERY,
        integers=("low", "high"),
        limits=(
            *integer_limits("max(abs(low), abs(high) + 1, high - low + 1)", methods=()),
            Exclusion(
                "x < 1",
                "icdf documents the formula a + u (b - a + 1) - 1, with no rounding",
                ("ppf",),
                warns=True,
            ),
        ),
        differentiable=False,
    ),
    bind("DirichletMultinomial", "DirichletMultinomial({alpha}, {n})", MOMENTS, **TALLIES),
    bind("Normal", "Normal({mu}, {sigma})", f"{EVERY} logcdf kl"),
    bind("Exponential", "Exponential({rate})", EVERY),
    bind("Uniform", "Uniform({low}, {high})", EVERY),
    bind("Beta", "Beta({alpha}, {beta})", f"{USUAL} cdf kl", effort=REJECTION),
    bind("Gamma", "Gamma({shape}, {rate})", f"{USUAL} cdf kl", effort=REJECTION),
    bind("StudentT", "StudentT({df})", f"{USUAL} cdf", effort=REJECTION),
    bind("ChiSquared", "Chi2({df})", f"{USUAL} cdf kl", effort=REJECTION),
    bind("LogNormal", "LogNormal({mu}, {sigma})", EVERY),
    bind("Laplace", "Laplace({loc}, {scale})", EVERY),
    bind("Cauchy", "Cauchy({loc}, {scale})", EVERY),
    bind("Logistic", "Logistic({loc}, {scale})", EVERY),
    bind("Gumbel", "Gumbel({loc}, {scale})", f"{MOMENTS} cdf ppf"),
    bind("Weibull", "Weibull({scale}, {shape})", f"{USUAL} cdf"),
    bind("Pareto", "Pareto({xm}, {alpha})", EVERY),
    bind("InverseGamma", "InverseGamma({shape}, {scale})", f"{USUAL} cdf", effort=REJECTION),
    bind("HalfNormal", "HalfNormal({sigma})", f"{MOMENTS} cdf ppf"),
    bind("TruncatedNormal", "TruncatedNormal({mu}, {sigma}, low={low}, high={high})", f"{MOMENTS} cdf ppf"),
    replace(_VON_MISES, templates={**_VON_MISES.templates, "logpdf": "{dist}.log_prob(principal({x}))"}),
    bind("MultivariateNormal", "MultivariateNormal({mu}, {cov})", f"{USUAL} kl"),
    bind("Dirichlet", "Dirichlet({alpha})", f"{USUAL} kl", effort=REJECTION / 4),
    bind("Wishart", "Wishart({df}, {scale})", USUAL, effort=REJECTION / 4, **VECTOR),
    bind(
        "InverseWishart", "InverseWishart({df}, {scale})", f"{MOMENTS} mode", effort=REJECTION / 4, **VECTOR
    ),
    bind(
        "MultivariateT",
        "MultivariateStudentT({df}, {mu}, jnp.linalg.cholesky({shape}))",
        MOMENTS,
        effort=REJECTION,
    ),
    bind(
        "MatrixNormal",
        "MatrixNormal({mu}, jnp.linalg.cholesky({rows}), jnp.linalg.cholesky({columns}))",
        "mean",
    ),
    correlations("LKJ"),
    correlations("LKJCholesky"),
    correlations("LKJCholesky", "cvine"),
)
