"""The catalog's families in torch.distributions.

Each row of BINDINGS says how to call one family, and gives its name in the catalog, the call that builds it
and the methods that it has. Its strings are templates of Python source, in which a name in braces stands for
a value: a parameter of the family, the points `{x}`, or the distribution object `{dist}`. An `Exclusion` has
a NumPy condition for the calls that are outside the library's range, and the reason. In the source, `T` makes
a tensor and `D` is torch.distributions.
"""

from dataclasses import replace
from typing import Any

from distcheck.libraries.conventions import AROUND, COMPLEMENT, both_forms, from_zero, zero_is_outside
from distcheck.libraries.templates import names_in_braces, only, spelled, wrapped
from distcheck.libraries.torch.runtime import DTYPES, samplers
from distcheck.model.implementation import Exclusion, Implementation

METHODS = {
    **spelled("{dist}.@(T({x}))", "cdf", logpdf="log_prob", ppf="icdf"),
    **spelled("{dist}.@", "mean variance mode", std="stddev"),
    "entropy": "{dist}.entropy()",
    "kl": "D.kl_divergence({dist}, {other})",
    "sample": "{dist}.sample(({size},))",
}
"""The template of each method. `spelled` puts torch's name of the method in place of `@`."""
SUPPORT = {
    "support": 'T([float(getattr({dist}.support, "lower_bound", -np.inf)), '
    'float(getattr({dist}.support, "upper_bound", np.inf))])'
}
"""The ends of the constraint that an object states as its support. A constraint may lack either bound."""
WITHOUT_ENDS = ("Bernoulli", "Geometric", "VonMises")
"""The families whose constraint has no bounds, or whose values we move."""
USUAL = "mean variance mode entropy kl"
WITH_CDF = f"{USUAL} cdf"
EVERY = f"{USUAL} cdf ppf"
OF_VECTORS = ("Categorical", "MultivariateNormal", "Dirichlet", "Wishart")
"""The families that have a vector or a matrix among their parameters."""
WITHOUT_RSAMPLE = (
    *("Bernoulli", "Binomial", "Geometric", "NegativeBinomial", "Categorical", "Poisson", "VonMises"),
)
"""The families whose draws have no derivatives."""
REFUSED = ("parameters",)
"""torch documents that it validates parameters by their constraints, unless that is turned off."""
POSITIVE = (zero_is_outside("torch"),)


def clamped(least: str, *methods: str) -> tuple[Exclusion, ...]:
    """Limits for a class that clamps its probabilities. `least` is source for their distance from 0 or 1."""
    reason = "torch's clamp_probs documents that it keeps probabilities between eps and 1 - eps"
    return tuple(
        Exclusion(f"{least} < np.finfo('{dtype}').eps", reason, methods, dtype, warns=True)
        for dtype in DTYPES
    )


def floored(shape: str) -> tuple[Exclusion, ...]:
    """Limits for a sampler that uses Gamma draws, which torch raises to the smallest normal number, tiny.

    `shape` is source for their shape. A share of about tiny ** shape of the true draws lie below tiny, and
    the limit holds once that is more than one draw in 10,000.
    """
    reason = "torch raises Gamma draws to the smallest normal number on purpose"
    return tuple(
        Exclusion(f"np.finfo('{dtype}').tiny ** ({shape}) > 1e-4", reason, ("sample",), dtype, warns=True)
        for dtype in DTYPES
    )


CLAMPED_P = clamped("min(p, 1 - p)", "logpdf", "entropy", "grad")
CLAMPED_PROBS = clamped("min(probs)", "logpdf", "kl")


def bind(family: str, call: str, methods: str, **more: Any) -> Implementation:
    """The row of a class, which has log_prob and sample beside `methods`. Its inputs become tensors."""
    name = f"torch.distributions.{call.partition('(')[0]}"
    build = "D." + wrapped(call, "T(@)")
    chosen = only(METHODS, f"logpdf sample {methods}")
    if family not in (*OF_VECTORS, *WITHOUT_ENDS):
        chosen |= SUPPORT
    if family == "Geometric":
        chosen = from_zero(chosen)
    return Implementation(
        name,
        family,
        chosen,
        build,
        batched=True,
        broadcasts=family not in OF_VECTORS,
        expands=True,
        differentiable=True,
        reparameterized=() if family in WITHOUT_RSAMPLE else names_in_braces(call),
        variants={} if family in WITHOUT_RSAMPLE else samplers(),
        validates=REFUSED,
        **more,
    )


def in_both_forms(
    binding: Implementation, clamps: tuple[Exclusion, ...]
) -> tuple[Implementation, Implementation]:
    """The row by probabilities, for which the limits in `clamps` hold too, and the row by logits."""
    by_probs, by_logits = both_forms(binding, "probs=T(@)", "logits=T(@)")
    return replace(by_probs, limits=(*by_probs.limits, *clamps)), by_logits


def by_probability(
    family: str, call: str, methods: str, clamps: tuple[Exclusion, ...] = (), **more: Any
) -> tuple[Implementation, Implementation]:
    """The two rows of a class that takes either probabilities or logits, at the `@` in `call`."""
    return in_both_forms(bind(family, call, methods, **more), clamps)


# Multinomial takes its count as one Python int, and its time and memory grow with that count.
MULTINOMIAL = Implementation(
    "torch.distributions.Multinomial",
    "Multinomial",
    only(METHODS, "logpdf sample mean variance entropy"),
    build="D.Multinomial({n}, @)",
    limits=(
        Exclusion("x.sum(-1) != n", "log_prob documents that each point may have its own total", ("logpdf",)),
    ),
    expands=True,
    validates=REFUSED,
    effort=0.02,
)

# LKJCholesky takes its dimension as one Python int, so that cannot be part of a batch.
LKJ_CHOLESKY = Implementation(
    "torch.distributions.LKJCholesky",
    "LKJCholesky",
    only(METHODS, "logpdf sample"),
    build="D.LKJCholesky({dimension}, T({eta}))",
    expands=True,
    differentiable=True,
    validates=REFUSED,
    effort=0.1,
)

BINDINGS = (
    *by_probability("Bernoulli", "Bernoulli(@)", USUAL, CLAMPED_P),
    *by_probability("Binomial", "Binomial({n}, @)", USUAL, CLAMPED_P),
    *by_probability("Geometric", "Geometric(@)", USUAL, clamped("min(p, 1 - p)", "entropy")),
    *by_probability(
        "NegativeBinomial",
        "NegativeBinomial({r}, @)",
        "mean variance mode",
        clamped("min(p, 1 - p)", "logpdf", "mean", "variance", "mode", "sample", "grad"),
        conversion=COMPLEMENT,
    ),
    *by_probability("Categorical", "Categorical(@)", "mode entropy kl", CLAMPED_PROBS),
    *in_both_forms(MULTINOMIAL, CLAMPED_PROBS),
    bind("Poisson", "Poisson({rate})", "mean variance mode kl"),
    bind("Normal", "Normal({mu}, {sigma})", EVERY),
    bind("Exponential", "Exponential({rate})", EVERY),
    bind("Uniform", "Uniform({low}, {high})", EVERY),
    bind("Beta", "Beta({alpha}, {beta})", USUAL, limits=floored("min(alpha, beta)")),
    bind("Gamma", "Gamma({shape}, {rate})", WITH_CDF, limits=floored("shape")),
    bind("StudentT", "StudentT({df})", "mean variance mode entropy", limits=floored("df / 2")),
    bind("ChiSquared", "Chi2({df})", WITH_CDF, limits=floored("df / 2")),
    bind(
        "F",
        "FisherSnedecor({d1}, {d2})",
        "mean variance mode",
        limits=(
            *POSITIVE,
            *floored("min(d1, d2) / 2"),
            Exclusion("d2 <= 2", "FisherSnedecor gives NaN for it on purpose", ("mean",), warns=True),
            Exclusion("d2 <= 4", "FisherSnedecor gives NaN for it on purpose", ("variance",), warns=True),
        ),
    ),
    bind("LogNormal", "LogNormal({mu}, {sigma})", EVERY, limits=POSITIVE),
    bind("Laplace", "Laplace({loc}, {scale})", EVERY),
    bind("Cauchy", "Cauchy({loc}, {scale})", EVERY),
    bind("Gumbel", "Gumbel({loc}, {scale})", EVERY),
    bind("Weibull", "Weibull({scale}, {shape})", "mean variance mode entropy cdf ppf", limits=POSITIVE),
    bind("Pareto", "Pareto({xm}, {alpha})", EVERY),
    bind("InverseGamma", "InverseGamma({shape}, {scale})", WITH_CDF, limits=(*POSITIVE, *floored("shape"))),
    bind("HalfNormal", "HalfNormal({sigma})", EVERY),
    bind(
        "VonMises",
        "VonMises({mu}, {kappa})",
        "mean mode",
        after={"sample": "around({value}, {mu})"},
        helpers=AROUND,
        limits=(Exclusion("kappa == 0", "VonMises constrains its concentration to be positive"),),
        effort=0.25,
    ),
    bind("MultivariateNormal", "MultivariateNormal({mu}, {cov})", USUAL),
    bind("Dirichlet", "Dirichlet({alpha})", USUAL, limits=floored("min(alpha)")),
    bind("Wishart", "Wishart({df}, {scale})", USUAL, effort=0.05),
    LKJ_CHOLESKY,
)
