"""The rest of torch.distributions. A class that is not named here takes its ranges from its constraints."""

from distcheck.adapters.rest import Recipe, Whole
from distcheck.adapters.rest.ranges import LOCATION, MATRICES, SHARE, SPREAD
from distcheck.adapters.table import Binding
from distcheck.adapters.torch import METHODS
from distcheck.domains import Domain, positive, real
from distcheck.model.spaces import simplex, vector

NORMAL = "D.Normal({mu}, {sigma})"


def transformed(transform: str, base: str = NORMAL, **ranges: Domain) -> Recipe:
    own = {"mu": real(-2, 2), "sigma": positive(0.3, 1.5)} if base == NORMAL else {}
    return Recipe(f"{base}, D.{transform}", own | ranges)


def one_hot(name: str) -> Binding:
    """A Categorical, with each category as the vector that stands for it."""
    methods = {
        "logpdf": "{dist}.log_prob(T(np.equal.outer({x}, np.arange(len({probs})))))",
        "sample": f"{METHODS['sample']} @ T(np.arange(len({{probs}})))",
        "entropy": METHODS["entropy"],
    }
    return Binding(f"torch.distributions.{name}", "Categorical", methods, f"D.{name}(probs=T({{probs}}))")


RECIPES = {
    "GeneralizedPareto": Recipe(ranges={"concentration": real(-1, 1)}),
    "RelaxedBernoulli": Recipe("{temperature}, {probs}", {"temperature": positive(1, 5), "probs": SHARE}),
    "RelaxedOneHotCategorical": Recipe(
        "{temperature}, {probs}", {"temperature": positive(1, 5), "probs": simplex(3)}
    ),
    "LogisticNormal": Recipe(
        "{loc}, {scale}", {"loc": vector(real(-1, 1), 2), "scale": vector(positive(0.3, 1.5), 2)}
    ),
    "LowRankMultivariateNormal": Recipe(
        "{loc}, {factor}, {diagonal}",
        {
            "loc": vector(LOCATION, 3),
            "factor": vector(vector(real(-2, 2), 2), 3),
            "diagonal": vector(SPREAD, 3),
        },
    ),
    "Independent": Recipe(f"{NORMAL}, 1", {"mu": vector(LOCATION, 3), "sigma": vector(SPREAD, 3)}),
    "MixtureSameFamily": Recipe(
        f"D.Categorical(logits={{logits}}), {NORMAL}",
        {"logits": vector(real(-2, 2), 3), "mu": vector(LOCATION, 3), "sigma": vector(SPREAD, 3)},
    ),
    "TransformedDistribution(affine)": transformed(
        "AffineTransform({shift}, -{stretch})", shift=LOCATION, stretch=SPREAD
    ),
    "TransformedDistribution(exp)": transformed("ExpTransform()"),
    "TransformedDistribution(sigmoid)": transformed("SigmoidTransform()"),
    "TransformedDistribution(softplus)": transformed("SoftplusTransform()"),
    "TransformedDistribution(tanh)": transformed("TanhTransform()", mu=real(-1, 1), sigma=positive(0.2, 0.8)),
    "TransformedDistribution(power)": transformed(
        "PowerTransform({power})",
        "D.Gamma({shape}, {rate})",
        shape=positive(1, 10),
        rate=SPREAD,
        power=SPREAD,
    ),
}

WHOLE = Whole(
    "torch.distributions",
    "D",
    RECIPES,
    left_out={"LKJCholesky": MATRICES},
    bindings=(one_hot("OneHotCategorical"), one_hot("OneHotCategoricalStraightThrough")),
)
