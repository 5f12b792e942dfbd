"""The rest of TensorFlow Probability, for an audit of the whole library.

Each row gives the call that builds a distribution, its exact law in the language of `reference=`, and the
methods that it has. A name in braces is a parameter, which has the usual range for that name unless the row
gives another.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from distcheck.domains import Domain, positive, real
from distcheck.libraries.conventions import in_own_parameters
from distcheck.libraries.jax.runtime import REJECTION
from distcheck.libraries.ranges import LINE, LOCATION, POSITIVE, SPREAD
from distcheck.libraries.templates import only
from distcheck.libraries.tfp.catalog import EVERY, MOMENTS, OPEN_LEVELS, TAILS, VECTOR, bind, nan_when
from distcheck.model.implementation import Exclusion, Implementation
from distcheck.model.spaces import ordered, simplex

CDF = "cdf logcdf sf logsf"
BIJECTORS = "from tensorflow_probability.substrates.jax import bijectors as tfb"
TAIL_INDEX = real(-0.9, 0.9)
TEMPERATURE = positive(1, 5)
CUTPOINTS = ordered(LOCATION, 3)


def law(
    call: str, reference: str, methods: str = "", ranges: Mapping[str, Domain] | None = None, **more: Any
) -> Implementation:
    """The row of a class, which has log_prob, prob and sample beside `methods`."""
    row = bind("", call, methods, outside="outside", **{"effort": REJECTION, **more})
    return in_own_parameters(row, reference, **(ranges or {}))


def wrapper(
    base: str,
    call: str,
    reference: str,
    methods: str,
    ranges: Mapping[str, Domain] | None = None,
    **more: Any,
) -> Implementation:
    """The row of a class that makes one law of others. `base` tells its rows apart."""
    row = law(call, reference, methods, ranges, batched=False, **more)
    return replace(row, name=f"{row.name}({base})")


def first_entry(call: str, reference: str, **ranges: Domain) -> Implementation:
    """The row of a law of vectors that the catalog lacks, which is judged by the first entry of its draws."""
    row = law(call, reference, "", ranges, batched=False, **VECTOR)
    return replace(row, templates={"sample": row.templates["sample"] + "[:, 0]"})


_BATES = law("Bates({n}, {low}, {high})", "low + (high - low) * Bates(n)", f"{MOMENTS} mode")

FAMILIES = (
    # Jit refuses its density, its cdf and its sampler.
    replace(_BATES, templates=only(_BATES.templates, f"{MOMENTS} mode"), differentiable=False),
    # Its density has a hypergeometric function that is too slow in ball arithmetic to serve as a reference.
    law(
        "BetaQuotient({a}, {b}, {c}, {d})", "", "mean", support=POSITIVE, limits=(nan_when("c <= 1", "mean"),)
    ),
    law("Chi({df})", "Chi(df)", f"{TAILS} ppf entropy kl"),
    law("ContinuousBernoulli(probs={p})", "ContinuousBernoulli(p)", f"{EVERY} kl"),
    law(
        "DoublesidedMaxwell({loc}, {scale})",
        "loc + mixture([-Maxwell(scale), Maxwell(scale)], [1, 1])",
        MOMENTS,
    ),
    law("ExpGamma({shape}, {rate})", "ExpGamma(shape, -log(rate), 1)", f"{TAILS} ppf kl"),
    law("ExpInverseGamma({shape}, {scale})", "log(InverseGamma(shape, scale))", f"{TAILS} ppf kl"),
    law("ExponentiallyModifiedGaussian({mu}, {sigma}, {rate})", "ExGaussian(mu, sigma, 1 / rate)", TAILS),
    law(
        "GammaGamma({a}, {b}, {scale})",
        "BetaPrime(a, b, scale)",
        MOMENTS,
        limits=(nan_when("b <= 1", "mean"), nan_when("b <= 2", "variance")),
    ),
    law(
        "GeneralizedExtremeValue({loc}, {scale}, {xi})",
        "GeneralizedExtremeValue(loc, scale, xi)",
        EVERY,
        {"xi": TAIL_INDEX},
    ),
    law("GeneralizedNormal({loc}, {scale}, {power})", "GeneralizedNormal(loc, scale, power)", EVERY),
    law(
        "GeneralizedPareto({loc}, {scale}, {xi})",
        "GeneralizedPareto(loc, scale, xi)",
        f"{TAILS} ppf entropy",
        {"xi": TAIL_INDEX},
    ),
    law("HalfCauchy({loc}, {scale})", "loc + HalfCauchy(scale)", EVERY),
    law("HalfStudentT({df}, {loc}, {scale})", "loc + HalfStudentT(df, scale)", f"{TAILS} entropy"),
    # TFP documents its density as an approximation of the exponential integral, which we allow 0.1%.
    # The two formulas of the reference are one function. The second is faster, but cancels far out.
    law(
        "Horseshoe({scale})",
        "log(hyperu(1, 1, (x / scale) ** 2 / 2)) if abs(x) > 30 * scale "
        "else (x / scale) ** 2 / 2 + log(exp1((x / scale) ** 2 / 2))",
        f"{MOMENTS} mode",
        support=LINE,
        accuracy={"logpdf": 1e-3, "pdf": 1e-3},
        differentiable=False,
    ),
    law(
        "JohnsonSU({gamma}, {delta}, {loc}, {scale})",
        "JohnsonSU(gamma, delta, loc, scale)",
        f"{TAILS} ppf",
        {"gamma": LOCATION},
    ),
    law(
        "Kumaraswamy({a}, {b})", "Kumaraswamy(a, b)", EVERY, limits=(nan_when("(a <= 1) | (b <= 1)", "mode"),)
    ),
    law("LogitNormal({mu}, {sigma})", "LogitNormal(mu, sigma)", f"{CDF} ppf kl"),
    law(
        "LogLogistic({loc}, {scale})", "LogLogistic(1 / scale, exp(loc))", EVERY, {"scale": positive(0.1, 2)}
    ),
    law("Moyal({loc}, {scale})", "Moyal(loc, scale)", f"{EVERY} kl"),
    law("NoncentralChi2({df}, {nc})", "NoncentralChiSquared(df, nc)", TAILS),
    law(
        "NormalInverseGaussian({loc}, {scale}, {alpha}, {beta})",
        "NormalInverseGaussian(alpha * scale, beta * scale, loc, scale)",
        MOMENTS,
        {"alpha": positive(1, 10), "beta": real(-0.9, 0.9)},
    ),
    law(
        "PERT({low}, {peak}, {high})",
        "PERT(low, peak, high)",
        EVERY,
        {"peak": real(0.55, 0.95)},
        limits=(Exclusion("(peak == low) | (peak == high)", "PERT documents low < peak < high"),),
    ),
    law(
        "RelaxedBernoulli({temperature}, probs={p})",
        "RelaxedBernoulli(temperature, p)",
        CDF,
        {"temperature": TEMPERATURE},
    ),
    law("SigmoidBeta({a}, {b})", "logit(Beta(a, b))", f"{CDF} ppf mode"),
    law(
        "SinhArcsinh({loc}, {scale}, {skew}, {tail})",
        "SinhArcsinh(loc, 2 * scale / sinh(arcsinh(2) * tail), skew, tail)",
        f"{CDF} ppf",
        {"skew": real(-2, 2), "tail": SPREAD},
    ),
    law(
        "TruncatedCauchy({loc}, {scale}, {low}, {high})",
        "TruncatedCauchy(loc, scale, low, high)",
        f"{TAILS} ppf mode",
    ),
    law(
        "TwoPieceNormal({loc}, {scale}, {skew})",
        "TwoPieceNormal(loc, scale / skew, scale * skew)",
        f"{TAILS} ppf mode",
        {"skew": SPREAD},
    ),
    law(
        "TwoPieceStudentT({df}, {loc}, {scale}, {skew})",
        "loc + mixture([-HalfStudentT(df, scale / skew), HalfStudentT(df, scale * skew)], [1 / skew, skew])",
        f"{TAILS} ppf mode",
        {"skew": SPREAD},
        limits=(OPEN_LEVELS,),
    ),
    # Discrete families.
    law(
        "FiniteDiscrete(jnp.array([-2.0, 1.0, 5.0]), probs={probs})",
        "mixture([-2, 1, 5], probs)",
        f"{MOMENTS} entropy mode",
        {"probs": simplex(3)},
        batched=False,
        **VECTOR,
    ),
    law(
        "OrderedLogistic({cuts}, {loc})",
        "OrderedLogistic(loc, cuts)",
        "entropy mode kl",
        {"cuts": CUTPOINTS},
        integers=("x",),
        **VECTOR,
    ),
    law("ProbitBernoulli(probits={z})", "Bernoulli(ndtr(z))", f"{MOMENTS} entropy mode kl", {"z": LOCATION}),
    law("Skellam({rate1}, {rate2})", "Skellam(rate1, rate2)", MOMENTS),
    law(
        "StoppingRatioLogistic({cuts}, {loc})",
        "Categorical([expit(cuts[0] - loc), expit(loc - cuts[0]) * expit(cuts[1] - loc), "
        "expit(loc - cuts[0]) * expit(loc - cuts[1])])",
        "mode kl",
        {"cuts": ordered(LOCATION, 2)},
        integers=("x",),
        **VECTOR,
    ),
    law(
        "ZeroInflatedNegativeBinomial(inflated_loc_probs={weight}, total_count={n}, probs={p})",
        "ZeroInflatedNegativeBinomial(weight, n, 1 - p)",
        TAILS,
    ),
    # Laws of vectors.
    first_entry("PowerSpherical(jnp.array([1.0, 0.0, 0.0]), {kappa})", "2 * Beta(1 + kappa, 1) - 1"),
    first_entry(
        "RelaxedOneHotCategorical({temperature}, probs=jnp.stack([{p}, 1 - {p}]))",
        "RelaxedBernoulli(temperature, p)",
        temperature=TEMPERATURE,
    ),
    first_entry(
        "ExpRelaxedOneHotCategorical({temperature}, probs=jnp.stack([{p}, 1 - {p}]))",
        "log(RelaxedBernoulli(temperature, p))",
        temperature=TEMPERATURE,
    ),
)

WEIGHTS = "tfd.Categorical(probs=jnp.stack([{weight}, 1 - {weight}]))"
"""The template of the law by which a mixture picks one of its two parts."""

WRAPPERS = (
    wrapper(
        "Poisson",
        "Inflated(tfd.Poisson({rate}), inflated_loc_probs={weight}, inflated_loc=2.0)",
        "mixture([2, Poisson(rate)], [weight, 1 - weight])",
        TAILS,
    ),
    wrapper(
        "heavy tail",
        f"Mixture({WEIGHTS}, [tfd.Normal({{mu}}, {{sigma}}), tfd.StudentT({{df}}, 0.0, 1.0)])",
        "mixture([Normal(mu, sigma), StudentT(df)], [weight, 1 - weight])",
        TAILS,
    ),
    wrapper(
        "Normal",
        f"MixtureSameFamily({WEIGHTS}, tfd.Normal(jnp.stack([{{mu}}, {{loc}}]), {{sigma}}))",
        "mixture([Normal(mu, sigma), Normal(loc, sigma)], [weight, 1 - weight])",
        TAILS,
    ),
    wrapper(
        "Poisson",
        f"MixtureSameFamily({WEIGHTS}, tfd.Poisson(jnp.stack([{{rate1}}, {{rate2}}])))",
        "mixture([Poisson(rate1), Poisson(rate2)], [weight, 1 - weight])",
        TAILS,
    ),
    wrapper(
        "Exponential",
        "QuantizedDistribution(tfd.Exponential({rate}))",
        "Geometric(-expm1(-rate))",
        CDF,
        {"rate": positive(0.05, 3)},
    ),
    wrapper(
        "heavy tail",
        "QuantizedDistribution(tfd.Cauchy({loc}, {scale}), low=0.0, high=2.0)",
        "Categorical([arctan2(scale, loc) / pi, (arctan2(scale, loc - 1) - arctan2(scale, loc)) / pi, "
        "arctan2(scale, 1 - loc) / pi])",
        CDF,
    ),
    wrapper(
        "Softplus of Normal",
        "TransformedDistribution(tfd.Normal({mu}, {sigma}), tfb.Softplus())",
        "softplus(Normal(mu, sigma))",
        f"{CDF} ppf",
        helpers=BIJECTORS,
    ),
    wrapper(
        "reflected Pareto",
        "TransformedDistribution(tfd.Pareto({alpha}), tfb.Scale(-{scale}))",
        "-Pareto(alpha, scale)",
        f"{TAILS} mode",
        helpers=BIJECTORS,
    ),
    wrapper(
        "reflected Poisson",
        "TransformedDistribution(tfd.Poisson({rate}), tfb.Scale(-jnp.ones_like({rate})))",
        "-Poisson(rate)",
        f"{TAILS} mode",
        helpers=BIJECTORS,
    ),
)

OTHERS = FAMILIES + WRAPPERS

LEFT_OUT = {
    "JointDistributionCoroutine JointDistributionCoroutineAutoBatched JointDistributionNamed "
    "JointDistributionNamedAutoBatched JointDistributionSequential JointDistributionSequentialAutoBatched "
    "Blockwise": "it joins several distributions into a model, and is no law of its own",
    "BatchBroadcast BatchConcat BatchReshape Independent Masked Sample": (
        "it rearranges or masks the batches of another distribution, and is no law of its own"
    ),
    "Autoregressive HiddenMarkovModel LinearGaussianStateSpaceModel MarkovChain": (
        "it is a law of sequences, which its user builds from other distributions"
    ),
    "GaussianProcess GaussianProcessRegressionModel StudentTProcess StudentTProcessRegressionModel "
    "VariationalGaussianProcess": "it is a process, whose law depends on a kernel that its user chooses",
    "Deterministic VectorDeterministic": "it has one value",
    "Empirical": "it is an estimate from data, and no family with parameters",
    "PoissonLogNormalQuadratureCompound": "its law is a quadrature rule, which no reference states",
    "LambertWDistribution LambertWNormal": "its density needs Lambert's W, which a reference cannot call",
    "FlatDirichlet MatrixTLinearOperator MultivariateNormalDiag MultivariateNormalDiagPlusLowRank "
    "MultivariateNormalDiagPlusLowRankCovariance": (
        "it is a special case of a family of vectors, to which the search cannot be confined"
    ),
    "DeterminantalPointProcess PlackettLuce": "it is a law of subsets or orders, which no reference states",
}
