"""The law of one component of a vector.

Each `Construction` joins the catalog when it is made. It says that `combine` of independent draws from
`parts` has the law `result`. `combine` is NumPy source over the relation's parameters and the array `x`,
which holds one draw in each row. `side` names a family, and gives any of its parameters as a constant or as a
function of the relation's. The rest take the relation's values of the same names.
"""

import math

import numpy as np

from distcheck.catalog.relation import Construction
from distcheck.catalog.relations.common import CHANCES, COVARIANCE, LOCATIONS, SHAPES, TRIALS, side
from distcheck.domains import Count

PLACE = Count(1, 6, example=1, single=None)
"""The index of the component. It is taken modulo the dimension, so that it reaches every one."""


def _at(values: list[float], i: int) -> float:
    return values[i % len(values)]


def _rest(values: list[float], i: int) -> float:
    return math.fsum(values) - _at(values, i)


Construction(
    name="dirichlet_marginal",
    statement="Each component of a Dirichlet is Beta.",
    parameters={"alpha": SHAPES, "i": PLACE},
    parts=side("Dirichlet"),
    combine="x[:, 0, i % len(alpha)]",
    result=side("Beta", alpha=lambda alpha, i: _at(alpha, i), beta=lambda alpha, i: _rest(alpha, i)),
)

Construction(
    name="multinomial_marginal",
    statement="Each count of a Multinomial is Binomial.",
    parameters={"n": TRIALS, "probs": CHANCES, "i": PLACE},
    parts=side("Multinomial"),
    combine="x[:, 0, i % len(probs)]",
    result=side("Binomial", p=lambda probs, i: _at(probs, i)),
)

Construction(
    name="dirichlet_multinomial_marginal",
    statement="Each count of a DirichletMultinomial is BetaBinomial.",
    parameters={"n": TRIALS, "alpha": SHAPES, "i": PLACE},
    parts=side("DirichletMultinomial"),
    combine="x[:, 0, i % len(alpha)]",
    result=side("BetaBinomial", alpha=lambda alpha, i: _at(alpha, i), beta=lambda alpha, i: _rest(alpha, i)),
)

Construction(
    name="multivariate_normal_marginal",
    statement="Each component of a MultivariateNormal is Normal.",
    parameters={"mu": LOCATIONS, "cov": COVARIANCE, "i": PLACE},
    parts=side("MultivariateNormal"),
    combine="x[:, 0, i % len(mu)]",
    result=side(
        "Normal", mu=lambda mu, i: _at(mu, i), sigma=lambda cov, i: math.sqrt(_at(np.diag(cov).tolist(), i))
    ),
)
