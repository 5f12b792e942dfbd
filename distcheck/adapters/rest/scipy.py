"""The rest of scipy.stats. A family that is not named here takes its ranges from its own metadata."""

import math

from distcheck.adapters.rest import Recipe, Whole
from distcheck.adapters.rest.ranges import LOCATION, MATRICES, SHAPE, SHARE, SPREAD
from distcheck.adapters.scipy import RVS
from distcheck.adapters.table import spelled
from distcheck.domains import Domain, Positive, count, positive, probability, real
from distcheck.model.spaces import covariance, interval, sphere, vector

LINE = interval(-math.inf, math.inf)
TILT = real(-0.95, 0.95)
DEGREES = Positive(0.5, 100, 6, (math.inf,), None)
URN = {"M": count(40, 100), "n": count(1, 40), "N": count(1, 40)}
RATIO = {"a": positive(0.01, 100), "ratio": positive(1.1, 1000)}


def matrix(args: str, **ranges: Domain) -> Recipe:
    """A law of 2 by 2 matrices, judged as that of their four entries."""
    methods = spelled("np.reshape({dist}.@(np.reshape({x}, (-1, 2, 2))), np.shape({x})[:-1])", "logpdf pdf")
    methods["sample"] = f"{RVS['sample']}.reshape({{size}}, 4)"
    shapes = {"mean": vector(vector(LOCATION, 2), 2), "rows": covariance(2), "columns": covariance(2)}
    return Recipe(args, shapes | ranges, vector(LINE, 4), methods)


# Unfrozen, because freezing it at infinite degrees gives another class.
_T = "{loc}, {shape}, {df}"
MULTIVARIATE_T = spelled(
    f"np.reshape(stats.multivariate_t.@({{x}}, {_T}), np.shape({{x}})[:-1])", "logpdf pdf"
) | {
    "sample": f"stats.multivariate_t.rvs({_T}, size={{size}}, random_state={{rng}}).reshape({{size}}, 3)",
    "entropy": f"stats.multivariate_t.entropy({_T})",
}

RECIPES = {
    # Shapes that bound each other.
    "genhyperbolic": Recipe("{p}, {a}, {a} * {tilt}", {"p": real(-10, 10), "a": SHAPE, "tilt": TILT}),
    "norminvgauss": Recipe("{a}, {a} * {tilt}", {"a": SHAPE, "tilt": TILT}),
    "loguniform": Recipe("{a}, {a} * {ratio}", RATIO),
    "reciprocal": Recipe("{a}, {a} * {ratio}", RATIO),
    "trapezoid": Recipe(
        "{c}, {c} + (1 - {c}) * {share}", {"c": probability(0, 0.99), "share": probability()}
    ),
    "truncweibull_min": Recipe(
        "{c}, {a}, {a} + {width}", {"c": positive(0.3, 5), "a": real(0, 2), "width": positive(0.1, 10)}
    ),
    "nchypergeom_fisher": Recipe(ranges=URN),
    "nchypergeom_wallenius": Recipe(ranges=URN),
    "nhypergeom": Recipe(ranges={"M": count(40, 100), "n": count(1, 20), "r": count(1, 20)}),
    # A slope, and no exponent: the law settles as it grows.
    "skewnorm": Recipe(ranges={"a": real(-1000, 1000)}),
    # Arrays.
    "poisson_binom": Recipe("{p}", {"p": vector(probability(0.01, 0.99), 5)}),
    "multivariate_t": Recipe(
        _T,
        {"loc": vector(LOCATION, 3), "shape": covariance(3), "df": DEGREES},
        vector(LINE, 3),
        MULTIVARIATE_T,
    ),
    "multivariate_hypergeom": Recipe("{m}, {n}", {"m": vector(count(5, 30), 3), "n": count(1, 15)}),
    "vonmises_fisher": Recipe("{mu}, {kappa}", {"mu": sphere(3), "kappa": positive(0.1, 100)}),
    "matrix_normal": matrix("{mean}, {rows}, {columns}"),
    "matrix_t": matrix("{mean}, {rows}, {columns}, {df}", df=positive(1, 100)),
    # What makes one law of others.
    "truncate": Recipe(
        "stats.Normal(mu={mu}, sigma={sigma}), {low}, {low} + {width}",
        {"mu": LOCATION, "sigma": SPREAD, "low": real(-2, 2), "width": positive(0.1, 10)},
    ),
    "Mixture": Recipe(
        "[stats.Normal(mu=-1, sigma=1), stats.Normal(mu={mu}, sigma={sigma})], weights=[{p}, 1 - {p}]",
        {"mu": LOCATION, "sigma": SPREAD, "p": SHARE},
    ),
    "order_statistic": Recipe(
        "stats.Normal(), r={r}, n={r} + {above}", {"r": count(1, 20), "above": count(0, 20)}
    ),
    "exp": Recipe("stats.Uniform(a={a}, b={a} + {width})", {"a": LOCATION, "width": SPREAD}),
    "log": Recipe("stats.Uniform(a={a}, b={a} + {width})", {"a": SPREAD, "width": SPREAD}),
    "abs": Recipe("stats.Normal(mu={mu}, sigma={sigma})", {"mu": LOCATION, "sigma": SPREAD}),
    "make_distribution": Recipe(call="made(stats.weibull_min)(c={c})", ranges={"c": SHAPE}),
    "rv_histogram": Recipe(
        "({heights}, [0, 1, 2, 3, 4]), density=False", {"heights": vector(count(1, 20), 4)}
    ),
}

WHOLE = Whole(
    "scipy.stats",
    "stats",
    RECIPES,
    left_out={
        "invwishart random_correlation random_table": MATRICES,
        "ortho_group special_ortho_group unitary_group uniform_direction": (
            "it only draws, and nothing that it states could contradict the draws"
        ),
    },
    setup="import functools\n\nmade = functools.cache(lambda family: stats.make_distribution(family))",
)
