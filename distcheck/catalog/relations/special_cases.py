"""Families that are another family at particular parameters.

Each `Identity` joins the catalog when it is made. It says that if X has the law `left`, then `point` of X has
the law `right`. `point` is NumPy source over `x` and the relation's parameters, and is `x` itself by default.
`log_jacobian` is source for the log of the size of its derivative. `side` names a family, and gives any of
its parameters as a constant or as a function of the relation's. The rest take the relation's values of the
same names.
"""

import math

from distcheck.catalog.relation import Identity
from distcheck.catalog.relations.common import (
    CHANCE,
    CHANCES,
    FEW,
    LOCATION,
    OTHER_SHAPE,
    SCALE,
    SHAPE,
    TRIALS,
    side,
)

Identity(
    name="bernoulli_is_binomial",
    statement="Bernoulli(p) is Binomial(1, p).",
    parameters={"p": CHANCE},
    left=side("Bernoulli"),
    right=side("Binomial", n=1),
)

Identity(
    name="bernoulli_is_categorical",
    statement="Bernoulli(p) is a Categorical with two outcomes.",
    parameters={"p": CHANCE},
    left=side("Bernoulli"),
    right=side("Categorical", probs=lambda p: [1 - p, p]),
)

Identity(
    name="bernoulli_is_hypergeometric",
    statement="A Hypergeometric with one draw is a Bernoulli.",
    parameters={"good": TRIALS, "bad": TRIALS},
    left=side("Bernoulli", p=lambda good, bad: good / (good + bad)),
    right=side("Hypergeometric", N=lambda good, bad: good + bad, K=lambda good: good, n=1),
)

Identity(
    name="bernoulli_is_beta_binomial",
    statement="A BetaBinomial with one trial is a Bernoulli.",
    parameters={"alpha": SHAPE, "beta": OTHER_SHAPE},
    left=side("Bernoulli", p=lambda alpha, beta: alpha / (alpha + beta)),
    right=side("BetaBinomial", n=1),
)

Identity(
    name="categorical_is_multinomial",
    statement="A Categorical outcome, as a vector of indicators, is a Multinomial with one trial.",
    parameters={"probs": CHANCES},
    left=side("Categorical"),
    right=side("Multinomial", n=1),
    point="1.0 * (x[..., None] == np.arange(len(probs)))",
)

Identity(
    name="binomial_is_multinomial",
    statement="A Binomial is a Multinomial with two categories.",
    parameters={"n": TRIALS, "p": CHANCE},
    left=side("Binomial"),
    right=side("Multinomial", probs=lambda p: [p, 1 - p]),
    point="np.stack([x, n - x], -1)",
)

Identity(
    name="beta_binomial_is_dirichlet_multinomial",
    statement="A BetaBinomial is a DirichletMultinomial with two categories.",
    parameters={"n": TRIALS, "alpha": SHAPE, "beta": OTHER_SHAPE},
    left=side("BetaBinomial"),
    right=side("DirichletMultinomial", alpha=lambda alpha, beta: [alpha, beta]),
    point="np.stack([x, n - x], -1)",
)

Identity(
    name="discrete_uniform_is_beta_binomial",
    statement="DiscreteUniform(0, n) is BetaBinomial(n, 1, 1).",
    parameters={"n": TRIALS},
    left=side("DiscreteUniform", low=0, high=lambda n: n),
    right=side("BetaBinomial", alpha=1.0, beta=1.0),
)

Identity(
    name="discrete_uniform_is_categorical",
    statement="A Categorical with equal probabilities is a DiscreteUniform.",
    parameters={"k": FEW},
    left=side("DiscreteUniform", low=0, high=lambda k: k - 1),
    right=side("Categorical", probs=lambda k: [1 / k] * k),
)

Identity(
    name="geometric_is_negative_binomial",
    statement="The failures before a first success are NegativeBinomial(1, p).",
    parameters={"p": CHANCE},
    left=side("Geometric"),
    right=side("NegativeBinomial", r=1),
    point="x - 1",
)

# The 5 further items keep N above the number drawn, which is at most 5.
Identity(
    name="hypergeometric_is_symmetric",
    statement="A Hypergeometric stays the same when the numbers of marked and drawn items are swapped.",
    parameters={"marked": TRIALS, "drawn": FEW, "spare": TRIALS},
    left=side(
        "Hypergeometric",
        N=lambda marked, spare: marked + spare + 5,
        K=lambda marked: marked,
        n=lambda drawn: drawn,
    ),
    right=side(
        "Hypergeometric",
        N=lambda marked, spare: marked + spare + 5,
        K=lambda drawn: drawn,
        n=lambda marked: marked,
    ),
)

Identity(
    name="beta_is_dirichlet",
    statement="A Beta is a Dirichlet with two components.",
    parameters={"alpha": SHAPE, "beta": OTHER_SHAPE},
    left=side("Beta"),
    right=side("Dirichlet", alpha=lambda alpha, beta: [alpha, beta]),
    point="np.stack([x, 1 - x], -1)",
)

Identity(
    name="uniform_is_beta",
    statement="A Uniform, scaled to the unit interval, is Beta(1, 1).",
    parameters={"high": SCALE},
    left=side("Uniform", low=0.0),
    right=side("Beta", alpha=1.0, beta=1.0),
    point="x / high",
    log_jacobian="-np.log(high)",
)

Identity(
    name="triangular_is_beta",
    statement="A Triangular that peaks at its upper end, scaled to the unit interval, is Beta(2, 1).",
    parameters={"high": SCALE},
    left=side("Triangular", low=0.0, peak=lambda high: high),
    right=side("Beta", alpha=2.0, beta=1.0),
    point="x / high",
    log_jacobian="-np.log(high)",
)

Identity(
    name="exponential_is_gamma",
    statement="An Exponential is a Gamma with shape 1.",
    parameters={"rate": SCALE},
    left=side("Exponential"),
    right=side("Gamma", shape=1.0),
)

Identity(
    name="exponential_is_weibull",
    statement="An Exponential is a Weibull with shape 1.",
    parameters={"rate": SCALE},
    left=side("Exponential"),
    right=side("Weibull", shape=1.0, scale=lambda rate: 1 / rate),
)

Identity(
    name="chi_squared_is_gamma",
    statement="ChiSquared(df) is Gamma(df / 2, 1 / 2).",
    parameters={"df": SHAPE},
    left=side("ChiSquared"),
    right=side("Gamma", shape=lambda df: df / 2, rate=0.5),
)

Identity(
    name="gamma_is_wishart",
    statement="A Gamma is a Wishart in one dimension.",
    parameters={"shape": SHAPE, "rate": SCALE},
    left=side("Gamma"),
    right=side("Wishart", df=lambda shape: 2 * shape, scale=lambda rate: [[0.5 / rate]]),
    point="x[..., None, None]",
)

Identity(
    name="normal_is_multivariate_normal",
    statement="A Normal is a MultivariateNormal in one dimension.",
    parameters={"mu": LOCATION, "sigma": SCALE},
    left=side("Normal"),
    right=side("MultivariateNormal", mu=lambda mu: [mu], cov=lambda sigma: [[sigma**2]]),
    point="x[..., None]",
)

Identity(
    name="half_normal_is_truncated_normal",
    statement="A HalfNormal is a Normal truncated at its mean of 0.",
    parameters={"sigma": SCALE},
    left=side("HalfNormal"),
    right=side("TruncatedNormal", mu=0.0, low=0.0, high=math.inf),
)

Identity(
    name="cauchy_is_student_t",
    statement="A standardised Cauchy is StudentT(1).",
    parameters={"loc": LOCATION, "scale": SCALE},
    left=side("Cauchy"),
    right=side("StudentT", df=1.0),
    point="(x - loc) / scale",
    log_jacobian="-np.log(scale)",
)
