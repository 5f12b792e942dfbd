"""The rest of scipy.stats. A family that is not named here takes its ranges from its own metadata.

RECIPES maps the name of a family to what that metadata does not tell us. A `Recipe` has the arguments to call
it with, and a range for each name in them. The arguments are a template of Python source, in which a name in
braces stands for a parameter that the search varies. Where a recipe has templates for methods too, `{x}` is
the points and `{dist}` is the distribution object. A remark in parentheses after a name makes one more recipe
for the same family.
"""

from collections.abc import Mapping
from typing import Any

from distcheck.domains import Domain, count, positive, probability, real
from distcheck.libraries.library import Recipe
from distcheck.libraries.ranges import (
    LOCATION,
    SHAPE,
    SHARE,
    SPREAD,
    WINDOW,
)
from distcheck.libraries.scipy.catalog import RVS
from distcheck.model.implementation import Exclusion, Implementation
from distcheck.model.spaces import interval, vector

HELPERS = """
import functools

made = functools.cache(lambda family: stats.make_distribution(family))
"""
"""Source that is run before the templates below, which call what it defines."""
TILT = real(-0.95, 0.95)
"""The ratio b / a of two shapes, which must keep |b| below a."""
URN = {"M": count(40, 100), "n": count(1, 40), "N": count(1, 40)}
"""The size M of an urn is never below the n marked items in it, or the N that are drawn."""
ENDS = {"a": positive(0.01, 100), "ratio": positive(1.1, 1000)}
"""The lower end of a support, and the ratio of the upper end to it."""
ONLY_LEVELS = ("levels",)
"""What is validated in a family that accepts more than the kinds of its ranges here."""
NORMAL = "stats.Normal(mu={mu}, sigma={sigma})"
NORMAL_RANGES = {"mu": LOCATION, "sigma": SPREAD}


def elementwise(args: str, domains: Mapping[str, Domain], **fields: Any) -> Recipe:
    """A recipe whose arguments can be worked out from arrays of parameters just as from numbers."""
    return Recipe(args, domains, broadcasts=True, **fields)


def one_entry(name: str, entry: str) -> Recipe:
    """Judge random 3 by 3 matrices by one entry of each draw.

    `entry` is source that makes a number uniform on [-1, 1] of each flattened draw in the array `@`.
    """
    draws = f"stats.{name}.rvs(3, size={{size}}, random_state={{rng}}).reshape({{size}}, -1)"
    return Recipe("3", support=interval(-1, 1), templates={"sample": entry.replace("@", draws)}, effort=0.05)


def raw_moments(name: str, args: str, **ranges: Domain) -> Recipe:
    """A recipe for the raw moments of a family, since its row in the catalog stops at the fourth."""
    return Recipe(args, ranges, templates={"moment": f"stats.{name}.moment({{x}}, {args})"})


RECIPES = {
    # Shapes that bound each other.
    "genhyperbolic": elementwise("{p}, {a}, {a} * {tilt}", {"p": real(-10, 10), "a": SHAPE, "tilt": TILT}),
    "norminvgauss": elementwise("{a}, {a} * {tilt}", {"a": SHAPE, "tilt": TILT}),
    "loguniform": elementwise("{a}, {a} * {ratio}", ENDS),
    "reciprocal": elementwise("{a}, {a} * {ratio}", ENDS),
    "trapezoid": elementwise(
        "{c}, {c} + (1 - {c}) * {share}", {"c": probability(0, 0.99), "share": probability()}
    ),
    "truncweibull_min": elementwise(
        "{c}, {a}, {a} + {width}", {"c": positive(0.3, 5), "a": real(0, 2), "width": positive(0.1, 10)}
    ),
    "nchypergeom_fisher": Recipe(domains=URN),
    "nchypergeom_wallenius": Recipe(domains=URN),
    "nhypergeom": Recipe(domains={"M": count(40, 100), "n": count(1, 20), "r": count(1, 20)}),
    # Near c = 0 the law spreads far beyond the floats.
    "gengamma": Recipe(domains={"c": positive(0.1, 10)}, validates=ONLY_LEVELS),
    "gengamma(negative c)": Recipe(domains={"c": real(-10, -0.1)}),
    # It documents that it only warns of a shape that is not whole.
    "erlang": Recipe(validates=ONLY_LEVELS),
    # This shape is a slope and not an exponent, so it stays ordinary over a wide range.
    "skewnorm": Recipe(domains={"a": real(-1000, 1000)}),
    # The power of a t test takes a df as large as the sample, and a noncentrality that grows with it.
    "nct": Recipe(domains={"df": positive(0.5, 1e5), "nc": real(-40, 40)}),
    "levy_stable": Recipe(
        limits=(
            Exclusion(
                "(abs(alpha - 1) < 0.005) & (beta != 0)",
                "levy_stable documents that it takes such an alpha for 1, where loc and scale act otherwise",
            ),
        )
    ),
    "pearson3": Recipe(
        limits=(
            Exclusion(
                "(skew != 0) & (abs(skew) < 1.6e-5)",
                "pearson3 goes over to the normal density there on purpose",
                warns=True,
            ),
            Exclusion(
                "(x == 0) | (x == 1)",
                "pearson3 states the whole line as its support",
                ("ppf", "isf"),
                warns=True,
            ),
            Exclusion("True", "pearson3 states the whole line as its support", ("support",), warns=True),
        )
    ),
    "truncpareto": Recipe(limits=(Exclusion("b == 0", "truncpareto documents that b is not 0"),)),
    "betanbinom": Recipe(
        limits=(Exclusion("a < 1", "its draws can pass 2**63, where NumPy documents a refusal", ("sample",)),)
    ),
    "norm(moment)": raw_moments("norm", "{loc}, {scale}", loc=LOCATION, scale=SPREAD),
    "gamma(moment)": raw_moments("gamma", "{a}", a=SHAPE),
    "weibull_min(moment)": raw_moments("weibull_min", "{c}", c=SHAPE),
    "truncnorm(moment)": raw_moments("truncnorm", "{low}, {low} + {width}", **WINDOW),
    # A vector of parameters, and random matrices.
    "poisson_binom": Recipe("{p}", {"p": vector(probability(0.01, 0.99), 5)}),
    "ortho_group": one_entry("ortho_group", "@[:, 0]"),
    "special_ortho_group": one_entry("special_ortho_group", "@[:, 8]"),
    # The squared modulus of an entry is Beta(1, 2), whose survival function makes it uniform.
    "unitary_group": one_entry("unitary_group", "2 * (1 - abs(@[:, 0]) ** 2) ** 2 - 1"),
    # Functions that make one law of others.
    "truncate": elementwise(f"{NORMAL}, {{low}}, {{low}} + {{width}}", NORMAL_RANGES | WINDOW),
    "truncate(heavy tail)": Recipe(
        "made(stats.t)(df={df}), {low}, np.inf", {"df": positive(0.5, 10), "low": WINDOW["low"]}, effort=0.05
    ),
    "Mixture(heavy tail)": Recipe(
        "[stats.Normal(mu=-1, sigma=1), made(stats.t)(df={df})], weights=[{p}, 1 - {p}]",
        {"df": positive(0.5, 10), "p": SHARE},
        unjudged={"mode": "it documents that it may return a local maximum"},
    ),
    "make_distribution(beta)": Recipe(
        build="made(stats.beta)(a={a}, b={b})", domains={"a": SHAPE, "b": SHAPE}, batched=True
    ),
    "make_distribution(counts)": Recipe(
        build="made(stats.nbinom)(n={n}, p={p})",
        domains={"n": count(1, 20), "p": SHARE},
        requires="stats.Binomial",
    ),
    "make_distribution(heavy tail)": Recipe(build="made(stats.lomax)(c={c})", domains={"c": SHAPE}),
    "Mixture": Recipe(
        f"[stats.Normal(mu=-1, sigma=1), {NORMAL}], weights=[{{p}}, 1 - {{p}}]",
        {**NORMAL_RANGES, "p": SHARE},
        unjudged={"mode": "it documents that it may return a local maximum"},
    ),
    # Its mode raises an IndexError for arrays of parameters.
    "order_statistic": Recipe(
        "stats.Normal(), r={r}, n={r} + {above}", {"r": count(1, 20), "above": count(0, 20)}
    ),
    "exp": elementwise("stats.Uniform(a={a}, b={a} + {width})", {"a": LOCATION, "width": SPREAD}),
    "log": elementwise("stats.Uniform(a={a}, b={a} + {width})", {"a": SPREAD, "width": SPREAD}),
    "abs": elementwise(NORMAL, NORMAL_RANGES),
    "make_distribution": Recipe(
        build="made(stats.weibull_min)(c={c})", domains={"c": SHAPE}, broadcasts=True
    ),
    "rv_histogram": Recipe(
        "({heights}, [0, 1, 2, 3, 4]), density=False", {"heights": vector(count(1, 20), 4)}
    ),
}

# In a random table of two rows and two columns, the first cell is hypergeometric.
RANDOM_TABLE = Implementation(
    "scipy.stats.random_table",
    "Hypergeometric",
    {"mean": "{dist}.mean()[0, 0]", "sample": f"{RVS['sample']}[:, 0, 0]"},
    build="stats.random_table([{K}, {N} - {K}], [{n}, {N} - {n}])",
    limits=(Exclusion("N > 10**6", "its samplers hold an array of the table's total, so it is kept small"),),
    requires="stats.random_table",
    effort=0.05,
)
