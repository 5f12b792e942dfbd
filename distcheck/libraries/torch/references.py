"""The exact law of each of torch's other families of numbers, in the language of `reference=`.

The names in a law are the arguments of torch's class, or those of the family's recipe if that computes them.
The families of vectors have no reference, and their methods are held to each other.
"""

from distcheck.libraries.tensors import WEIGHTS_BY_LOGITS, mixture_of

REFERENCES = {
    "ContinuousBernoulli": "ContinuousBernoulli(probs)",
    "ContinuousBernoulli(logits)": "ContinuousBernoulli(expit(logits))",
    "GeneralizedPareto": "GeneralizedPareto(loc, scale, concentration)",
    "HalfCauchy": "HalfCauchy(scale)",
    "Kumaraswamy": "Kumaraswamy(concentration1, concentration0)",
    "RelaxedBernoulli": "RelaxedBernoulli(temperature, probs)",
    # Laws that are made of others.
    "MixtureSameFamily": mixture_of("Normal(mu[@], sigma[@])", WEIGHTS_BY_LOGITS),
    "MixtureSameFamily(counts)": mixture_of("Poisson(rates[@])", "probs"),
    "MixtureSameFamily(heavy tail)": mixture_of("StudentT(df[@]) + mu[@]", "probs"),
    "TransformedDistribution(affine)": "Normal(shift - stretch * mu, stretch * sigma)",
    "TransformedDistribution(cached power)": "LogNormal(power * mu, power * sigma)",
    "TransformedDistribution(counts)": "Poisson(rate) + 1",
    "TransformedDistribution(exp)": "LogNormal(mu, sigma)",
    "TransformedDistribution(heavy tail)": "Pareto(alpha, xm) ** -power",
    "TransformedDistribution(power)": "Gamma(shape, rate) ** power",
    "TransformedDistribution(sigmoid)": "LogitNormal(mu, sigma)",
    "TransformedDistribution(softplus)": "softplus(Normal(mu, sigma))",
    "TransformedDistribution(tanh)": "tanh(Normal(mu, sigma))",
}
