"""How to build the classes of numpyro.distributions whose families are not in the catalog.

A class that is not named here takes its ranges from its constraints.

RECIPES maps the name of a family to what its constraints do not tell us. A `Recipe` has the arguments to call
it with, and a range for each name in them. The arguments are a template of Python source, in which a name in
braces stands for a parameter that the search varies. Where a recipe has templates for methods too, `{x}` is
the points and `{dist}` is the distribution object. A remark in parentheses after a name makes one more recipe
for the same family. `D` is numpyro.distributions.
"""

import math

from distcheck.domains import Domain, Real, Support, positive, real
from distcheck.libraries.jax.runtime import REJECTION
from distcheck.libraries.library import Recipe
from distcheck.libraries.numpyro.catalog import METHODS
from distcheck.libraries.ranges import (
    ANGLE,
    CHOLESKY,
    LINE,
    LOCATION,
    LOCATIONS,
    LOGITS,
    POSITIVE,
    SHAPE,
    SHARE,
    SPREAD,
    SPREADS,
    TRIANGLE,
    WINDOW,
)
from distcheck.model.implementation import Exclusion
from distcheck.model.spaces import covariance, interval, ordered, vector

NORMAL, GAMMA = "D.Normal({mu}, {sigma})", "D.Gamma({shape}, {rate})"
NORMAL_RANGES = {"mu": real(-1, 1), "sigma": positive(1, 3)}
GAMMA_RANGES = {"shape": positive(0.5, 5), "rate": positive(0.3, 2)}
POSITIVE_WINDOW = {"low": positive(0.1, 2), "width": positive(0.5, 10)}
BETWEEN = "low={low}, high={low} + {width}"
MEAN_AND_CONCENTRATION = {"mean": positive(0.5, 100), "concentration": SHAPE}
HURDLE = interval(0, math.inf, atoms=[0])
"""The support of a law that has a probability at 0 and a density above it."""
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


MIXTURE = Recipe(
    f"D.Categorical(logits={{logits}}), {NORMAL}", {"logits": LOGITS, "mu": LOCATIONS, "sigma": SPREADS}
)

RECIPES = {
    # Parameters that bound each other, or that state no constraint.
    "LogUniform": Recipe(
        "{low}, {low} * {ratio}", {"low": positive(0.01, 100), "ratio": positive(1.5, 1000)}
    ),
    "DoublyTruncatedPowerLaw": Recipe(
        f"{{alpha}}, {BETWEEN}",
        {"alpha": Real(-4, 4, example=1.5, boundary=(-1,), single=None), **POSITIVE_WINDOW},
    ),
    "LowerTruncatedPowerLaw": Recipe(domains={"alpha": real(-10, -1.5)}),
    "OrderedLogistic": Recipe(domains={"cutpoints": ordered(LOCATION, 3)}),
    "BetaNegativeBinomial": Recipe(
        domains={"concentration1": positive(2, 20), "concentration0": positive(2, 20)}
    ),
    "RelaxedBernoulliLogits": Recipe(domains={"temperature": positive(2, 5)}),
    "Kumaraswamy": Recipe(
        limits=(Exclusion("True", "its KL to a Beta is a Taylor series of 10 terms", ("kl",), warns=True),)
    ),
    # Truncated laws.
    "LeftTruncatedDistribution": Recipe(f"{NORMAL}, {{low}}", {**NORMAL_RANGES, "low": WINDOW["low"]}),
    "RightTruncatedDistribution": Recipe(f"{NORMAL}, {{high}}", {**NORMAL_RANGES, "high": WINDOW["low"]}),
    "TwoSidedTruncatedDistribution": Recipe(
        f"D.Logistic({{mu}}, {{sigma}}), {BETWEEN}", NORMAL_RANGES | WINDOW
    ),
    "TruncatedCauchy": Recipe(
        f"{{mu}}, {{sigma}}, {BETWEEN}",
        NORMAL_RANGES | WINDOW,
        unjudged={"mean variance": "its source gives NaN for any truncated Cauchy"},
    ),
    "LeftTruncatedGamma": Recipe(f"{GAMMA}, {{low}}", {**GAMMA_RANGES, "low": POSITIVE_WINDOW["low"]}),
    "RightTruncatedGamma": Recipe(f"{GAMMA}, {{high}}", {**GAMMA_RANGES, "high": positive(1, 10)}),
    "TwoSidedTruncatedGamma": Recipe(f"{GAMMA}, {BETWEEN}", GAMMA_RANGES | POSITIVE_WINDOW),
    "TruncatedPolyaGamma": Recipe(
        limits=(
            Exclusion(
                "True",
                "its source sums only num_gamma_variates = 8 terms of an infinite series",
                ("sample",),
                warns=True,
            ),
        )
    ),
    # Extra zeros.
    "ZeroInflatedProbs": Recipe("D.Geometric({p}), {gate}", {"p": SHARE, "gate": SHARE}),
    "ZeroInflatedLogits": Recipe(
        "D.Poisson({rate}), {logit}", {"rate": positive(0.5, 100), "logit": LOCATION}
    ),
    "ZeroInflatedNegativeBinomial2": Recipe(
        "{mean}, {concentration}, gate={gate}", {**MEAN_AND_CONCENTRATION, "gate": SHARE}
    ),
    "HurdleProbs": Recipe("D.Geometric({p}), {gate}", {"p": SHARE, "gate": SHARE}),
    "HurdleLogits": Recipe("D.Poisson({rate}), {logit}", {"rate": positive(0.5, 100), "logit": LOCATION}),
    "HurdleNegativeBinomial2": Recipe(
        "{gate}, {mean}, {concentration}", {"gate": SHARE, **MEAN_AND_CONCENTRATION}
    ),
    "HurdleGamma": Recipe(support=HURDLE),
    "HurdleLogNormal": Recipe(support=HURDLE),
    # Laws that are made of others.
    "FoldedDistribution": Recipe(NORMAL, {"mu": LOCATION, "sigma": SPREAD}, support=POSITIVE),
    "Independent": Recipe(f"{NORMAL}, 1", {"mu": LOCATIONS, "sigma": SPREADS}),
    "MixtureSameFamily": MIXTURE,
    "MixtureGeneral": Recipe(
        f"D.Categorical(jnp.array([{{p}}, 1 - {{p}}])), [{NORMAL}, D.Laplace(-1.0, {{scale}})]",
        {"p": SHARE, "mu": LOCATION, "sigma": SPREAD, "scale": SPREAD},
    ),
    "TransformedDistribution(affine)": transformed(
        "AffineTransform({shift}, -{stretch})", shift=LOCATION, stretch=SPREAD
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
