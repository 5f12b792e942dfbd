"""How to build the classes of numpyro.distributions that `catalog.py` does not bind.

A class that is not named here takes its ranges from its constraints.

RECIPES maps the name of a family to what its constraints do not tell us. A `Recipe` has the arguments to call
it with, and a range for each name in them. The arguments are a template of Python source, in which a name in
braces stands for a parameter that the search varies. Where a recipe has templates for methods too, `{x}` is
the points and `{dist}` is the distribution object. A remark in parentheses after a name makes one more recipe
for the same family. `D` is numpyro.distributions.
"""

import math

from distcheck.domains import Domain, Real, Support, positive, probability, real
from distcheck.libraries.jax.runtime import GEOMETRIC_RANGE, POISSON_RANGE, REJECTION, integer_limits
from distcheck.libraries.library import Recipe
from distcheck.libraries.numpyro.catalog import METHODS
from distcheck.libraries.ranges import (
    ANGLE,
    CHOLESKY,
    LINE,
    LOCATION,
    LOCATIONS,
    LOGITS,
    SHAPE,
    SHARE,
    SPREAD,
    SPREADS,
    TRIANGLE,
)
from distcheck.model.implementation import Exclusion
from distcheck.model.spaces import covariance, ordered, simplex, vector

NORMAL, GAMMA = "D.Normal({mu}, {sigma})", "D.Gamma({shape}, {rate})"
NORMAL_RANGES = {"mu": real(-1, 1), "sigma": positive(1, 3)}
GAMMA_RANGES = {"shape": positive(0.5, 5), "rate": positive(0.3, 2)}
LOW, HIGH = real(-1.5, 1.5), real(2, 10)
POSITIVE_LOW, POSITIVE_HIGH = positive(0.1, 2), positive(2.5, 12)
"""The ordinary ranges of two bounds do not overlap, so that the bounds are always in order."""
SCALE, RATE, GATE = positive(0.01, 100), positive(0.1, 100), probability(0.01, 0.99)
MEAN_AND_CONCENTRATION = {"mean": positive(0.1, 100), "concentration": positive(0.1, 100)}
EITHER = "D.Categorical(jnp.array([{p}, 1 - {p}]))"
COUNTS = Support(0, math.inf, discrete=True)

# A negative binomial draw is taken to lie within ten standard deviations and 40 scales of its mean.
GAMMA_POISSON_RANGE = integer_limits("(concentration + 10 * np.sqrt(concentration) + 40) * (1 + 1 / rate)")
BY_MEAN_RANGE = integer_limits(
    "(concentration + 10 * np.sqrt(concentration) + 40) * (1 + mean / concentration)"
)
MOSTLY_ZERO = Exclusion(
    "concentration * np.log1p(mean / concentration) < 0.5",
    "its sampler draws all values anew until none is 0, which takes too long if most of the base is 0",
    ("sample",),
)
NESTED = REJECTION / 8
"""The share of the usual draws for a sampler that repeats another one, or that inverts a cdf by bisection."""
NAN_FOR_CAUCHY = {"mean variance": "its source gives NaN for any truncated Cauchy"}
WISHART = {"df": positive(2, 20), "scale": covariance(2)}
HELPERS = '''
def lower(x):
    """A lower triangular 2 by 2 matrix, from its three entries."""
    return jnp.insert(x, 1, 0, axis=-1).reshape(*x.shape[:-1], 2, 2)
'''
"""Source that is run before the templates below, which call what it defines."""


def by_entries(args: str, ranges: dict[str, Domain], support: Support, logpdf: str, draws: str) -> Recipe:
    """A law of matrices, judged as the law of a vector of their free entries.

    `draws` is source that picks those entries from sampled matrices, for which it writes `DRAWS`. These
    samplers are slow, so they get the same reduced share of the usual draws as a rejection sampler.
    """
    methods = {"logpdf": logpdf, "sample": draws.replace("DRAWS", METHODS["sample"])}
    return Recipe(args, ranges, support=support, templates=methods, effort=REJECTION)


def wishart_factors(args: str) -> Recipe:
    """A law of 2 by 2 Cholesky factors, judged as that of their three entries."""
    return by_entries(args, WISHART, CHOLESKY, "{dist}.log_prob(lower({x}))", f"DRAWS{TRIANGLE}")


def matrix(args: str, ranges: dict[str, Domain]) -> Recipe:
    """A law of 2 by 2 matrices, judged as that of their four entries."""
    logpdf = "{dist}.log_prob({x}.reshape(*{x}.shape[:-1], 2, 2))"
    return by_entries(args, ranges, vector(LINE, 4), logpdf, "DRAWS.reshape(-1, 4)")


def transformed(transform: str, **ranges: Domain) -> Recipe:
    """A normal law under one of NumPyro's transforms, whose own parameters have `ranges`."""
    return Recipe(
        f"{NORMAL}, D.transforms.{transform}", {"mu": real(-2, 2), "sigma": positive(0.3, 1.5), **ranges}
    )


def power_tail_range(scale: str, power: str) -> tuple[Exclusion, Exclusion]:
    """The limits of JAX's integers for counts whose tail is at most about (x * power / scale) ** -power."""
    return integer_limits(f"{scale} / {power} * np.exp(10 / {power})")


def censored(base: str, ranges: dict[str, Domain], tail: str) -> Recipe:
    """A base whose observations are all censored, so that log_prob is documented as the method `tail`."""
    limit = Exclusion("outside", "an observation must lie in the support of the base")
    return Recipe(f"{base}, True", ranges, templates={tail: METHODS["logpdf"]}, limits=(limit,))


RECIPES = {
    # Continuous families.
    "AsymmetricLaplace": Recipe(domains={"scale": SCALE, "asymmetry": positive(0.1, 10)}),
    "AsymmetricLaplaceQuantile": Recipe(domains={"scale": SCALE, "quantile": probability(0.01, 0.99)}),
    "BetaProportion": Recipe(domains={"concentration": positive(2, 1000)}, effort=REJECTION),
    "Dagum": Recipe(domains={"scale": SCALE}),
    "DoublyTruncatedPowerLaw": Recipe(
        domains={
            "alpha": Real(-4, 4, example=1.5, boundary=(-1,), single=None),
            "low": POSITIVE_LOW,
            "high": positive(2.5, 100),
        }
    ),
    "Gompertz": Recipe(domains={"concentration": positive(0.01, 100), "rate": SCALE}),
    "HalfCauchy": Recipe(domains={"scale": SCALE}),
    "Kumaraswamy": Recipe(
        limits=(
            Exclusion("True", "its KL to a Beta is a Taylor series of 10 terms", ("kl",), warns=True),
            Exclusion("x == 1", "its source keeps x ** a below 1 on purpose", ("logpdf",), warns=True),
        )
    ),
    "LogUniform": Recipe(domains={"low": positive(1e-4, 2), "high": positive(2.5, 1e4)}),
    "LowerTruncatedPowerLaw": Recipe(domains={"alpha": real(-10, -1.5)}),
    "RelaxedBernoulliLogits": Recipe(domains={"temperature": positive(2, 5)}),
    "TruncatedPolyaGamma": Recipe(
        limits=(
            Exclusion(
                "True",
                "its source sums only num_gamma_variates = 8 terms of an infinite series",
                ("sample",),
                warns=True,
            ),
            Exclusion(
                "True",
                "its source sums only num_log_prob_terms = 7 terms of an infinite series",
                ("logpdf",),
                warns=True,
            ),
        )
    ),
    # Discrete families.
    "BetaNegativeBinomial": Recipe(
        domains={"concentration1": positive(2, 20), "concentration0": positive(2, 20)},
        limits=power_tail_range("(n + 10) * (concentration1 + 10)", "concentration0"),
        effort=NESTED,
    ),
    "GammaPoisson": Recipe(
        domains={"concentration": positive(0.1, 100), "rate": SCALE},
        limits=GAMMA_POISSON_RANGE,
        effort=REJECTION / 2,
    ),
    "NegativeBinomial2": Recipe(domains=MEAN_AND_CONCENTRATION, limits=BY_MEAN_RANGE, effort=REJECTION / 2),
    "OrderedLogistic": Recipe(domains={"predictor": real(-10, 10), "cutpoints": ordered(LOCATION, 3)}),
    # Truncated laws. NumPyro truncates only gamma laws, and symmetric ones on the whole line.
    "LeftTruncatedDistribution": Recipe(f"{NORMAL}, {{low}}", {**NORMAL_RANGES, "low": LOW}),
    "LeftTruncatedDistribution(heavy tail)": Recipe(
        "D.Cauchy({mu}, {sigma}), {low}", {**NORMAL_RANGES, "low": LOW}, unjudged=NAN_FOR_CAUCHY
    ),
    "RightTruncatedDistribution": Recipe(f"{NORMAL}, {{high}}", {**NORMAL_RANGES, "high": LOW}),
    "RightTruncatedDistribution(Laplace)": Recipe(
        "D.Laplace({mu}, {sigma}), {high}", {**NORMAL_RANGES, "high": LOW}
    ),
    "TwoSidedTruncatedDistribution": Recipe(
        "D.Logistic({mu}, {sigma}), {low}, {high}",
        {**NORMAL_RANGES, "low": LOW, "high": HIGH},
        differentiable=True,
    ),
    "TruncatedCauchy": Recipe(
        "{mu}, {sigma}, low={low}, high={high}",
        {**NORMAL_RANGES, "low": LOW, "high": HIGH},
        unjudged=NAN_FOR_CAUCHY,
    ),
    "LeftTruncatedGamma": Recipe(f"{GAMMA}, {{low}}", {**GAMMA_RANGES, "low": POSITIVE_LOW}, effort=NESTED),
    "RightTruncatedGamma": Recipe(
        f"{GAMMA}, {{high}}", {**GAMMA_RANGES, "high": positive(1, 10)}, effort=NESTED
    ),
    "TwoSidedTruncatedGamma": Recipe(
        f"{GAMMA}, {{low}}, {{high}}",
        {**GAMMA_RANGES, "low": POSITIVE_LOW, "high": POSITIVE_HIGH},
        effort=NESTED,
    ),
    # Censored observations. These classes draw from their base, so only log_prob is their own.
    "LeftCensoredDistribution": censored(NORMAL, {"mu": LOCATION, "sigma": SPREAD}, "logcdf"),
    "RightCensoredDistribution": censored(
        "D.Weibull({scale}, {shape})", {"scale": SCALE, "shape": positive(0.5, 10)}, "logsf"
    ),
    "RightCensoredDistribution(counts)": censored("D.Poisson({rate})", {"rate": RATE}, "logsf"),
    "RightCensoredDistribution(heavy tail)": censored("D.HalfCauchy({scale})", {"scale": SCALE}, "logsf"),
    # A waiting time that is known only to lie between two whole numbers has a geometric law.
    "IntervalCensoredDistribution": Recipe(
        "D.Exponential({rate}), False, False",
        {"rate": positive(0.01, 3)},
        support=COUNTS,
        templates={"logpdf": "{dist}.log_prob(jnp.stack([{x}, {x} + 1], -1))"},
        limits=(Exclusion("outside", "only an interval between two counts stands for a count"),),
    ),
    # Extra zeros.
    "ZeroInflatedPoisson": Recipe(domains={"gate": GATE, "rate": RATE}, limits=POISSON_RANGE),
    "ZeroInflatedNegativeBinomial2": Recipe(
        "{mean}, {concentration}, gate={gate}",
        {**MEAN_AND_CONCENTRATION, "gate": GATE},
        limits=BY_MEAN_RANGE,
        effort=REJECTION / 2,
    ),
    "ZeroInflatedProbs": Recipe(
        "D.Geometric({p}), {gate}", {"p": SHARE, "gate": GATE}, limits=GEOMETRIC_RANGE
    ),
    "ZeroInflatedProbs(heavy tail)": Recipe(
        "D.BetaNegativeBinomial(3.0, {tail}, 2.0), {gate}",
        {"tail": positive(1, 10), "gate": GATE},
        limits=power_tail_range("150", "tail"),
        effort=NESTED,
    ),
    "ZeroInflatedLogits": Recipe(
        "D.Poisson({rate}), {gate_logits}", {"rate": RATE, "gate_logits": LOCATION}, limits=POISSON_RANGE
    ),
    "HurdlePoisson": Recipe(domains={"gate": GATE, "rate": RATE}, limits=POISSON_RANGE, effort=NESTED),
    "HurdleNegativeBinomial2": Recipe(
        "{gate}, {mean}, {concentration}",
        {"gate": GATE, **MEAN_AND_CONCENTRATION},
        limits=(*BY_MEAN_RANGE, MOSTLY_ZERO),
        effort=NESTED,
    ),
    "HurdleProbs": Recipe(
        "D.Geometric({p}), {gate}", {"p": SHARE, "gate": GATE}, limits=GEOMETRIC_RANGE, effort=NESTED
    ),
    "HurdleProbs(heavy tail)": Recipe("D.HalfCauchy({scale}), {gate}", {"scale": SCALE, "gate": GATE}),
    "HurdleLogits": Recipe(
        "D.Poisson({rate}), {gate_logits}",
        {"rate": RATE, "gate_logits": LOCATION},
        limits=POISSON_RANGE,
        effort=NESTED,
    ),
    # Laws that are made of others.
    "FoldedDistribution": Recipe(NORMAL, {"mu": LOCATION, "sigma": SPREAD}),
    "FoldedDistribution(heavy tail)": Recipe("D.Cauchy({mu}, {sigma})", {"mu": LOCATION, "sigma": SPREAD}),
    "Independent": Recipe(f"{NORMAL}, 1", {"mu": LOCATIONS, "sigma": SPREADS}),
    "MixtureSameFamily": Recipe(
        f"D.Categorical(logits={{logits}}), {NORMAL}", {"logits": LOGITS, "mu": LOCATIONS, "sigma": SPREADS}
    ),
    "MixtureSameFamily(counts)": Recipe(
        "D.Categorical({probs}), D.Poisson({rates})",
        {"probs": simplex(3), "rates": vector(positive(0.5, 30), 3)},
        limits=integer_limits("max(rates) + 10 * np.sqrt(max(rates))"),
        effort=REJECTION,
    ),
    "MixtureGeneral": Recipe(
        f"{EITHER}, [{NORMAL}, D.Laplace(-1.0, {{scale}})]",
        {"p": SHARE, "mu": LOCATION, "sigma": SPREAD, "scale": SPREAD},
    ),
    "MixtureGeneral(heavy tail)": Recipe(
        f"{EITHER}, [{NORMAL}, D.StudentT({{df}})]",
        {"p": SHARE, "mu": LOCATION, "sigma": SPREAD, "df": positive(1, 30)},
        effort=REJECTION,
    ),
    "TransformedDistribution(affine)": transformed(
        "AffineTransform({shift}, -{stretch})", shift=LOCATION, stretch=SPREAD
    ),
    "TransformedDistribution(heavy tail)": Recipe(
        "D.Pareto({xm}, {alpha}), D.transforms.PowerTransform(-{power})",
        {"xm": SPREAD, "alpha": positive(0.5, 10), "power": SPREAD},
    ),
    "TransformedDistribution(sigmoid)": transformed("SigmoidTransform()"),
    "TransformedDistribution(softplus)": transformed("SoftplusTransform()"),
    "GaussianCopula": Recipe(
        f"{NORMAL}, jnp.array([[1, {{rho}}], [{{rho}}, 1]])", {**NORMAL_RANGES, "rho": real(-0.9, 0.9)}
    ),
    # Angles.
    "SineBivariateVonMises": Recipe(
        "{phi}, {psi}, {first}, {second}, weighted_correlation={rho}",
        {"phi": ANGLE, "psi": ANGLE, "first": SHAPE, "second": SHAPE, "rho": real(-0.9, 0.9)},
        unjudged={"mean": "it is the circular mean"},
        effort=REJECTION / 4,
    ),
    "SineSkewed": Recipe(
        "D.VonMises({mu}, {kappa}).expand([1]).to_event(1), jnp.array([{skewness}])",
        {"mu": ANGLE, "kappa": SHAPE, "skewness": real(-0.9, 0.9)},
        unjudged={"mean": "it is documented as that of the base distribution"},
    ),
    # Vectors.
    "LowRankMultivariateNormal": Recipe(domains={"cov_factor": vector(vector(real(-2, 2), 2), 3)}),
    "CirculantNormal": Recipe(
        "jnp.arange(4.0), covariance_rfft=jnp.asarray({spectrum})", {"spectrum": SPREADS}
    ),
    "GaussianRandomWalk": Recipe("{scale}, 4", {"scale": SPREAD}),
    "CAR": Recipe(
        "{loc}, {correlation}, {precision}, jnp.array([[0.0, 1, 0], [1, 0, 1], [0, 1, 0]])",
        {"loc": LOCATIONS, "correlation": real(-0.9, 0.9), "precision": SPREAD},
    ),
    "EulerMaruyama": Recipe(
        "jnp.array([0, 0.5, 1.5]), lambda state, time: (-{pull} * state, {sigma}), D.Normal()",
        {"pull": positive(0.1, 1), "sigma": SPREAD},
    ),
    # We judge the first two of three entries. Their density is sqrt(3) times that on the plane of sum 0.
    "ZeroSumNormal": Recipe(
        "{scale}, (3,)",
        {"scale": SPREAD},
        support=vector(LINE, 2),
        templates={
            "logpdf": "{dist}.log_prob(jnp.append({x}, -{x}.sum(-1, keepdims=True), -1)) + np.log(3) / 2",
            "sample": f"{METHODS['sample']}[:, :2]",
            "mean": "{dist}.mean[:2]",
            "variance": "{dist}.variance[:2]",
        },
    ),
    # Matrices.
    "GaussianStateSpace": matrix(
        "2, {transition}, {noise}", {"transition": vector(vector(real(-1, 1), 2), 2), "noise": covariance(2)}
    ),
    "WishartCholesky": wishart_factors("{df}, {scale}"),
    "InverseWishartCholesky": wishart_factors("{df}, {scale}"),
}
