"""Mixtures, in which one draw serves as a parameter of a second.

Each `Construction` joins the catalog when it is made. It says that `combine` of independent draws from
`parts` has the law `result`. `combine` is NumPy source over the relation's parameters and the array `x`,
which holds one draw in each row, and it makes the second draw with the generator `rng`. `side` names a
family, and gives any of its parameters as a constant or as a function of the relation's. The rest take the
relation's values of the same names.
"""

import math

from distcheck.catalog.relation import Construction
from distcheck.catalog.relations.common import (
    CHANCE,
    LOCATION,
    OTHER_SHAPE,
    SCALE,
    SHAPE,
    SHAPES,
    TRIALS,
    side,
)
from distcheck.domains import Positive

Construction(
    name="gamma_poisson_mixture",
    statement="A Poisson whose rate is Gamma is NegativeBinomial.",
    parameters={"r": SHAPE, "p": CHANCE},
    parts=side("Gamma", shape=lambda r: r, rate=lambda p: p / (1 - p)),
    combine="rng.poisson(x[:, 0])",
    result=side("NegativeBinomial"),
)

Construction(
    name="exponential_poisson_mixture",
    statement="A Poisson whose rate is Exponential is one less than a Geometric.",
    parameters={"p": CHANCE},
    parts=side("Exponential", rate=lambda p: p / (1 - p)),
    combine="rng.poisson(x[:, 0]) + 1",
    result=side("Geometric"),
)

Construction(
    name="beta_binomial_mixture",
    statement="A Binomial whose p is Beta is BetaBinomial.",
    parameters={"n": TRIALS, "alpha": SHAPE, "beta": OTHER_SHAPE},
    parts=side("Beta"),
    combine="rng.binomial(n, x[:, 0])",
    result=side("BetaBinomial"),
)

Construction(
    name="dirichlet_multinomial_mixture",
    statement="A Multinomial whose probabilities are Dirichlet is DirichletMultinomial.",
    parameters={"n": TRIALS, "alpha": SHAPES},
    parts=side("Dirichlet"),
    combine="rng.multinomial(n, x[:, 0] / x[:, 0].sum(1, keepdims=True))",
    result=side("DirichletMultinomial"),
)

Construction(
    name="thinned_poisson",
    statement="Keeping each of a Poisson number of events with probability p leaves a Poisson.",
    parameters={"rate": SHAPE, "p": CHANCE},
    parts=side("Poisson"),
    combine="rng.binomial(x[:, 0].astype(int), p)",
    result=side("Poisson", rate=lambda rate, p: rate * p),
)

Construction(
    name="thinned_binomial",
    statement="Keeping each Binomial success with probability q leaves Binomial(n, p q).",
    parameters={"n": TRIALS, "p": CHANCE, "q": CHANCE},
    parts=side("Binomial"),
    combine="rng.binomial(x[:, 0].astype(int), q)",
    result=side("Binomial", p=lambda p, q: p * q),
)

Construction(
    name="normal_normal_mixture",
    statement="A Normal whose mean is Normal is Normal, and the variances add.",
    parameters={"mu": LOCATION, "sigma": SCALE, "noise": SCALE},
    parts=side("Normal"),
    combine="rng.normal(x[:, 0], noise)",
    result=side("Normal", sigma=lambda sigma, noise: math.hypot(sigma, noise)),
)

Construction(
    name="inverse_gamma_normal_mixture",
    statement="A centred Normal whose variance is InverseGamma(df / 2, df / 2) is StudentT.",
    parameters={"df": Positive(1, 50, example=3, single=None)},
    parts=side("InverseGamma", shape=lambda df: df / 2, scale=lambda df: df / 2),
    combine="rng.normal(0, np.sqrt(x[:, 0]))",
    result=side("StudentT"),
)

Construction(
    name="exponential_normal_mixture",
    statement="A centred Normal whose variance is Exponential is Laplace.",
    parameters={"scale": SCALE},
    parts=side("Exponential", rate=lambda scale: 0.5 / scale**2),
    combine="rng.normal(0, np.sqrt(x[:, 0]))",
    result=side("Laplace", loc=0.0),
)
