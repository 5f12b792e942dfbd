"""The rest of torch.distributions. A class that is not named here takes its ranges from its constraints.

RECIPES maps the name of a family to what its constraints do not tell us. A `Recipe` has the arguments to call
it with, and a range for each name in them. The arguments are a template of Python source, in which a name in
braces stands for a parameter that the search varies. Where a recipe has templates for methods too, `{x}` is
the points and `{dist}` is the distribution object. A remark in parentheses after a name makes one more recipe
for the same family. `T` makes a tensor, and `D` is torch.distributions.
"""

from distcheck.domains import Domain, positive, real
from distcheck.libraries.conventions import AT_POINTS
from distcheck.libraries.library import Recipe
from distcheck.libraries.ranges import (
    LOCATION,
    LOCATIONS,
    LOGITS,
    SHARE,
    SPREAD,
    SPREADS,
)
from distcheck.libraries.torch.catalog import CLAMPED_PROBS, METHODS
from distcheck.model.implementation import Exclusion, Implementation
from distcheck.model.spaces import simplex, vector

NORMAL = "D.Normal({mu}, {sigma})"
TEMPERATURE = positive(2, 5)
"""At a lower temperature, some of the draws lie so near to 1 that float32 rounds them to it."""
TANH_EDGE = Exclusion(
    "abs(x) == 1",
    "TanhTransform documents NaN and inf there unless it is given cache_size=1",
    AT_POINTS,
    warns=True,
)


def transformed(
    transform: str, base: str = NORMAL, limits: tuple[Exclusion, ...] = (), **ranges: Domain
) -> Recipe:
    """The law `base` under one of torch's transforms. `ranges` adds to those of a normal base."""
    base_ranges = {"mu": real(-2, 2), "sigma": positive(0.3, 1.5)} if base == NORMAL else {}
    return Recipe(f"{base}, D.{transform}", base_ranges | ranges, broadcasts=True, limits=limits)


def one_hot(name: str) -> Implementation:
    """Judge a class of one-hot vectors as the catalog's Categorical, by converting to and from indices."""
    methods = {
        "logpdf": "{dist}.log_prob(T(np.equal.outer({x}, np.arange(len({probs})))))",
        "sample": f"{METHODS['sample']} @ T(np.arange(len({{probs}})))",
        "entropy": METHODS["entropy"],
    }
    build = f"D.{name}(probs=T({{probs}}))"
    return Implementation(
        f"torch.distributions.{name}",
        "Categorical",
        methods,
        build,
        limits=CLAMPED_PROBS,
        requires=f"D.{name}",
    )


RECIPES = {
    "GeneralizedPareto": Recipe(domains={"concentration": real(-1, 1)}),
    "ContinuousBernoulli": Recipe(),
    "ContinuousBernoulli(logits)": Recipe("logits={logits}", {"logits": real(-10, 10)}, broadcasts=True),
    "RelaxedBernoulli": Recipe(
        "{temperature}, {probs}", {"temperature": TEMPERATURE, "probs": SHARE}, broadcasts=True
    ),
    "RelaxedOneHotCategorical": Recipe(
        "{temperature}, {probs}", {"temperature": TEMPERATURE, "probs": simplex(3)}
    ),
    "LogisticNormal": Recipe(
        "{loc}, {scale}", {"loc": vector(real(-1, 1), 2), "scale": vector(positive(0.3, 1.5), 2)}
    ),
    "LowRankMultivariateNormal": Recipe(domains={"cov_factor": vector(vector(real(-2, 2), 2), 3)}),
    "Independent": Recipe(f"{NORMAL}, 1", {"mu": LOCATIONS, "sigma": SPREADS}),
    "MixtureSameFamily": Recipe(
        f"D.Categorical(logits={{logits}}), {NORMAL}", {"logits": LOGITS, "mu": LOCATIONS, "sigma": SPREADS}
    ),
    "MixtureSameFamily(counts)": Recipe(
        "D.Categorical({probs}), D.Poisson({rates})",
        {"probs": simplex(3), "rates": vector(positive(0.5, 30), 3)},
    ),
    "TransformedDistribution(affine)": transformed(
        "AffineTransform({shift}, -{stretch})", shift=LOCATION, stretch=SPREAD
    ),
    "TransformedDistribution(exp)": transformed("ExpTransform()"),
    "TransformedDistribution(sigmoid)": transformed("SigmoidTransform()"),
    "TransformedDistribution(softplus)": transformed("SoftplusTransform()"),
    "TransformedDistribution(tanh)": transformed(
        "TanhTransform()", limits=(TANH_EDGE,), mu=real(-1, 1), sigma=positive(0.2, 0.8)
    ),
    "TransformedDistribution(power)": transformed(
        "PowerTransform({power})",
        "D.Gamma({shape}, {rate})",
        shape=positive(1, 10),
        rate=SPREAD,
        power=SPREAD,
    ),
}

OTHERS = (one_hot("OneHotCategorical"), one_hot("OneHotCategoricalStraightThrough"))
