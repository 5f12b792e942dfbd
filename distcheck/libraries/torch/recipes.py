"""The rest of torch.distributions. A class that is not named here takes its ranges from its constraints.

RECIPES maps the name of a family to what its constraints do not tell us. A `Recipe` has the arguments to call
it with, and a range for each name in them. The arguments are a template of Python source, in which a name in
braces stands for a parameter that the search varies. Where a recipe has templates for methods too, `{x}` is
the points and `{dist}` is the distribution object. A remark in parentheses after a name makes one more recipe
for the same family. `T` makes a tensor, and `D` is torch.distributions.
"""

from distcheck.domains import Domain, Real, positive, probability, real
from distcheck.libraries.conventions import AT_POINTS, zero_is_outside
from distcheck.libraries.library import Recipe
from distcheck.libraries.ranges import LOCATION, LOCATIONS, LOGITS, SHARE, SPREAD, SPREADS
from distcheck.libraries.torch.catalog import CLAMPED_PROBS, METHODS, clamped, floored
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
ABOVE_ZERO = zero_is_outside("torch")
SAME_KL = "under any transform it is that of the base, and so it is judged only under ExpTransform"
NAN_FOR_INFINITY = "GeneralizedPareto gives NaN for it on purpose"
HELPERS = '''
def with_temperature(temperature, probs):
    """The two arguments of a batch. Its temperatures need a last axis, to divide the vectors of scores."""
    if not temperature.dim():
        return temperature, probs
    temperatures, probs = torch.broadcast_tensors(temperature[..., None], probs)
    return temperatures[..., :1], probs
'''
"""Source that is run before the templates below, which call what it defines."""


def as_uniform(probs: str) -> Exclusion:
    """The limit of a ContinuousBernoulli whose parameter, given as source, is near 1/2."""
    reason = (
        "ContinuousBernoulli takes the uniform law on purpose for probs within its `lims`, 0.499 to 0.501"
    )
    return Exclusion(f"abs({probs} - 0.5) < 0.00101", reason, ("cdf", "ppf", "sample", "grad"), warns=True)


def transformed(
    transform: str, base: str = NORMAL, limits: tuple[Exclusion, ...] = (), **ranges: Domain
) -> Recipe:
    """The law `base` under one of torch's transforms. `ranges` adds to those of a normal base."""
    base_ranges = {"mu": real(-2, 2), "sigma": positive(0.3, 1.5)} if base == NORMAL else {}
    unjudged = {} if transform == "ExpTransform()" else {"kl": SAME_KL}
    return Recipe(
        f"{base}, D.{transform}",
        base_ranges | ranges,
        unjudged=unjudged,
        batched=True,
        limits=limits,
    )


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
    "GeneralizedPareto": Recipe(
        domains={
            "scale": positive(0.01, 100),
            "concentration": Real(-1, 1, example=0.15, boundary=(0,), single=None),
        },
        limits=(
            Exclusion("concentration >= 1", NAN_FOR_INFINITY, ("mean",), warns=True),
            Exclusion("concentration >= 0.5", NAN_FOR_INFINITY, ("variance", "std"), warns=True),
        ),
    ),
    "HalfCauchy": Recipe(domains={"scale": positive(0.01, 100)}),
    "ContinuousBernoulli": Recipe(
        domains={"probs": probability(0.001, 0.999)},
        limits=(as_uniform("probs"), *clamped("min(probs, 1 - probs)")),
    ),
    "ContinuousBernoulli(logits)": Recipe(
        "logits={logits}",
        {"logits": real(-10, 10)},
        batched=True,
        limits=(as_uniform("1 / (1 + np.exp(-logits))"), *clamped("np.exp(-abs(logits))")),
    ),
    # These two take the shape of a batch from their probabilities, so the recipes broadcast for them.
    "RelaxedBernoulli": Recipe(
        "*torch.broadcast_tensors({temperature}, {probs})",
        {"temperature": TEMPERATURE, "probs": SHARE},
        batched=True,
        limits=clamped("min(probs, 1 - probs)"),
    ),
    "RelaxedOneHotCategorical": Recipe(
        "*with_temperature({temperature}, {probs})",
        {"temperature": TEMPERATURE, "probs": simplex(3)},
        unjudged={"grad": "derivatives are taken in a batch, in which its log_prob has the wrong shape"},
        batched=True,
    ),
    "LogisticNormal": Recipe(
        "{loc}, {scale}",
        {"loc": vector(real(-1, 1), 2), "scale": vector(positive(0.3, 1.5), 2)},
        batched=True,
    ),
    "LowRankMultivariateNormal": Recipe(
        domains={"cov_factor": vector(vector(real(-2, 2), 2), 3)}, batched=True
    ),
    "Independent": Recipe(f"{NORMAL}, 1", {"mu": LOCATIONS, "sigma": SPREADS}, batched=True),
    "MixtureSameFamily": Recipe(
        f"D.Categorical(logits={{logits}}), {NORMAL}", {"logits": LOGITS, "mu": LOCATIONS, "sigma": SPREADS}
    ),
    "MixtureSameFamily(counts)": Recipe(
        "D.Categorical({probs}), D.Poisson({rates})",
        {"probs": simplex(3), "rates": vector(positive(0.5, 30), 3)},
        limits=CLAMPED_PROBS,
    ),
    "MixtureSameFamily(heavy tail)": Recipe(
        "D.Categorical({probs}), D.StudentT({df}, {mu})",
        {"probs": simplex(3), "df": vector(positive(1, 30), 3), "mu": LOCATIONS},
        limits=(*CLAMPED_PROBS, *floored("min(df) / 2")),
    ),
    "TransformedDistribution(affine)": transformed(
        "AffineTransform({shift}, -{stretch})", shift=LOCATION, stretch=SPREAD
    ),
    "TransformedDistribution(exp)": transformed("ExpTransform()", limits=(ABOVE_ZERO,)),
    "TransformedDistribution(sigmoid)": transformed("SigmoidTransform()"),
    "TransformedDistribution(softplus)": transformed("SoftplusTransform()", limits=(ABOVE_ZERO,)),
    "TransformedDistribution(tanh)": transformed(
        "TanhTransform()", limits=(TANH_EDGE,), mu=real(-1, 1), sigma=positive(0.2, 0.8)
    ),
    "TransformedDistribution(power)": transformed(
        "PowerTransform({power})",
        "D.Gamma({shape}, {rate})",
        limits=(ABOVE_ZERO, *floored("shape")),
        shape=positive(1, 10),
        rate=SPREAD,
        power=SPREAD,
    ),
    # A transform with a cache takes a short cut at the tensor that it has last seen.
    "TransformedDistribution(cached power)": transformed(
        "PowerTransform({power}, cache_size=1)",
        "D.LogNormal({mu}, {sigma})",
        limits=(ABOVE_ZERO,),
        mu=real(-1, 1),
        sigma=positive(0.3, 1.5),
        power=positive(0.3, 3),
    ),
    "TransformedDistribution(heavy tail)": transformed(
        "PowerTransform(-{power})",
        "D.Pareto({xm}, {alpha})",
        limits=(ABOVE_ZERO,),
        xm=SPREAD,
        alpha=positive(0.5, 10),
        power=SPREAD,
    ),
    "TransformedDistribution(counts)": transformed(
        "AffineTransform(1, 1)", "D.Poisson({rate})", rate=positive(0.1, 100)
    ),
}

OTHERS = (one_hot("OneHotCategorical"), one_hot("OneHotCategoricalStraightThrough"))
