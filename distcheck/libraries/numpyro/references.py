"""The exact law of each of NumPyro's other families of numbers, in the language of `reference=`.

The names in a law are the arguments of NumPyro's class, or those of the family's recipe if that computes
them. The families of vectors and matrices have no reference, and their methods are held to each other.
"""

from distcheck.libraries.tensors import WEIGHTS_BY_LOGITS, mixture_of

_BY_MEAN = "concentration, concentration / (concentration + mean)"
"""The catalog's parameters of a negative binomial law, from those of NegativeBinomial2."""
_POLYA_GAMMA_TERMS = " + ".join(
    f"{(-1) ** n * (2 * n + 1)} * exp(-{n * (n + 1) // 2} / x)" for n in range(17)
)
"""The series in the Polya-Gamma density. Up to the truncation at 2.5, the rest is below 1e-20 of the sum."""


def _with_zeros(law: str) -> str:
    """The law that is 0 with the probability `gate`, and otherwise follows the given one."""
    return f"mixture([0, {law}], [gate, 1 - gate])"


REFERENCES = {
    # Continuous families.
    "AsymmetricLaplace": "AsymmetricLaplace(loc, scale, asymmetry)",
    "AsymmetricLaplaceQuantile": (
        "AsymmetricLaplace(loc, scale / sqrt(quantile * (1 - quantile)), sqrt(quantile / (1 - quantile)))"
    ),
    "BetaProportion": "Beta(mean * concentration, (1 - mean) * concentration)",
    "Dagum": "Dagum(sharpness, concentration, scale)",
    "DoublyTruncatedPowerLaw": "TruncatedPareto(-alpha - 1, low, high)",
    "Gompertz": "Gompertz(concentration, 1 / rate)",
    "HalfCauchy": "HalfCauchy(scale)",
    "Kumaraswamy": "Kumaraswamy(concentration1, concentration0)",
    "Levy": "Levy(loc, scale)",
    "LogUniform": "LogUniform(low, high)",
    "LowerTruncatedPowerLaw": "Pareto(-alpha - 1, low)",
    "RelaxedBernoulliLogits": "RelaxedBernoulli(temperature, expit(logits))",
    "SoftLaplace": "HyperbolicSecant(loc, scale)",
    "TruncatedPolyaGamma": f"log({_POLYA_GAMMA_TERMS}) - 1.5 * log(x) - 1 / (8 * x)",
    # Discrete families.
    "BetaNegativeBinomial": "BetaNegativeBinomial(n, concentration0, concentration1)",
    "GammaPoisson": "NegativeBinomial(concentration, rate / (1 + rate))",
    "NegativeBinomial2": f"NegativeBinomial({_BY_MEAN})",
    "OrderedLogistic": "OrderedLogistic(predictor, cutpoints)",
    # Truncated laws.
    "LeftTruncatedDistribution": "TruncatedNormal(mu, sigma, low, inf)",
    "LeftTruncatedDistribution(heavy tail)": "TruncatedCauchy(mu, sigma, low, inf)",
    "RightTruncatedDistribution": "TruncatedNormal(mu, sigma, -inf, high)",
    "RightTruncatedDistribution(Laplace)": "truncate(Laplace(mu, sigma), -inf, high)",
    "TwoSidedTruncatedDistribution": "truncate(Logistic(mu, sigma), low, high)",
    "TruncatedCauchy": "TruncatedCauchy(mu, sigma, low, high)",
    "LeftTruncatedGamma": "truncate(Gamma(shape, rate), low, inf)",
    "RightTruncatedGamma": "truncate(Gamma(shape, rate), 0, high)",
    "TwoSidedTruncatedGamma": "truncate(Gamma(shape, rate), low, high)",
    # The likelihood of a censored observation is a tail of the base, or its mass between two points.
    "LeftCensoredDistribution": "Normal(mu, sigma)",
    "RightCensoredDistribution": "Weibull(shape, scale)",
    "RightCensoredDistribution(counts)": "Poisson(rate)",
    "RightCensoredDistribution(heavy tail)": "HalfCauchy(scale)",
    "IntervalCensoredDistribution": "Geometric(-expm1(-rate)) - 1",
    # Extra zeros.
    "ZeroInflatedPoisson": "ZeroInflatedPoisson(gate, rate)",
    "ZeroInflatedNegativeBinomial2": f"ZeroInflatedNegativeBinomial(gate, {_BY_MEAN})",
    "ZeroInflatedProbs": "ZeroInflatedNegativeBinomial(gate, 1, p)",
    "ZeroInflatedProbs(heavy tail)": _with_zeros("BetaNegativeBinomial(2, tail, 3)"),
    "ZeroInflatedLogits": "ZeroInflatedPoisson(expit(gate_logits), rate)",
    "HurdlePoisson": "HurdlePoisson(gate, rate)",
    "HurdleNegativeBinomial2": f"HurdleNegativeBinomial(gate, {_BY_MEAN})",
    "HurdleGamma": "HurdleGamma(gate, concentration, rate)",
    "HurdleLogNormal": "HurdleLogNormal(gate, loc, scale)",
    "HurdleProbs": "HurdleNegativeBinomial(gate, 1, p)",
    "HurdleProbs(heavy tail)": _with_zeros("HalfCauchy(scale)"),
    "HurdleLogits": "HurdlePoisson(expit(gate_logits), rate)",
    # Laws that are made of others.
    "FoldedDistribution": "FoldedNormal(mu, sigma)",
    "FoldedDistribution(heavy tail)": "FoldedCauchy(mu, sigma)",
    "MixtureSameFamily": mixture_of("Normal(mu[@], sigma[@])", WEIGHTS_BY_LOGITS),
    "MixtureSameFamily(counts)": mixture_of("Poisson(rates[@])", "probs"),
    "MixtureGeneral": "mixture([Normal(mu, sigma), Laplace(-1, scale)], [p, 1 - p])",
    "MixtureGeneral(heavy tail)": "mixture([Normal(mu, sigma), StudentT(df)], [p, 1 - p])",
    "TransformedDistribution(affine)": "Normal(shift - stretch * mu, stretch * sigma)",
    "TransformedDistribution(heavy tail)": "Pareto(alpha, xm) ** -power",
    "TransformedDistribution(sigmoid)": "LogitNormal(mu, sigma)",
    "TransformedDistribution(softplus)": "softplus(Normal(mu, sigma))",
}
