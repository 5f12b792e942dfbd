"""Special cases that tie the families which are given by a density to simpler ones.

A family that is composed from others needs none here, since its definition is the relation.
"""

from collections.abc import Callable
from typing import Any

from distcheck.catalog import families  # noqa: F401
from distcheck.catalog.family import BUILT_IN
from distcheck.catalog.relation import Identity, Side
from distcheck.domains import Positive

Values = Callable[[float], tuple[Any, ...]]
"""The parameters of a family in their order, from the one number `a` that the search varies."""

# fmt: off
_SPECIAL_CASES: tuple[tuple[str, str, Values, str, Values], ...] = (
    ("Burr", "with both shapes 1", lambda a: (1, 1, a), "Dagum", lambda a: (1, 1, a)),
    ("Dagum", "with k = 1", lambda a: (a, 1, 2), "LogLogistic", lambda a: (a, 2)),
    ("ExponentiatedWeibull", "with a power of 1", lambda a: (1, a, 2), "Weibull", lambda a: (a, 2)),
    ("GeneralizedExtremeValue", "of shape 0", lambda a: (3, a, 0), "Gumbel", lambda a: (3, a)),
    ("GeneralizedPareto", "of shape 1/4", lambda a: (0, a, 0.25), "Lomax", lambda a: (4, 4 * a)),
    ("Kappa", "with h = 1", lambda a: (1, -0.25, 3, a), "GeneralizedPareto", lambda a: (3, a, 0.25)),
    ("GeneralizedNormal", "with a power of 1", lambda a: (3, a, 1), "Laplace", lambda a: (3, a)),
    ("GeneralizedLogistic", "of shape 1", lambda a: (1, 3, a), "Logistic", lambda a: (3, a)),
    ("SkewNormal", "of shape 0", lambda a: (3, a, 0), "PowerNormal", lambda a: (1, 3, a)),
    ("PowerNormal", "with a power of 1", lambda a: (1, 3, a), "Normal", lambda a: (3, a)),
    ("PearsonIV", "with m = 1 and nu = 0", lambda a: (1, 0, 3, a), "Cauchy", lambda a: (3, a)),
    ("FoldedNormal", "of mean 0", lambda a: (0, a), "HalfNormal", lambda a: (a,)),
    ("Rice", "with nu = 0", lambda a: (0, a), "Rayleigh", lambda a: (a,)),
    ("Hoyt", "with q = 1", lambda a: (1, a), "Nakagami", lambda a: (1, a)),
    ("GompertzMakeham", "with a rate of 0", lambda a: (2 * a, 2, 0), "Gompertz", lambda a: (a, 0.5)),
    ("Chen", "of shape 1", lambda a: (a, 1), "Gompertz", lambda a: (a, 1)),
    ("Hypoexponential", "with equal rates", lambda a: (a, a), "Erlang", lambda a: (2, a)),
    ("Kumaraswamy", "with b = 1", lambda a: (a, 1), "PowerFunction", lambda a: (a, 1)),
    ("GaussHypergeometric", "with c = 0", lambda a: (a, 3, 0, 0.5), "Beta", lambda a: (a, 3)),
    ("Trapezoidal", "with no level part", lambda a: (0, a, a, 2 * a), "Triangular", lambda a: (0, a, 2 * a)),
    ("NoncentralChiSquared", "with nc = 0", lambda a: (a, 0), "ChiSquared", lambda a: (a,)),
    ("NoncentralBeta", "with nc = 0", lambda a: (a, 3, 0), "Beta", lambda a: (a, 3)),
    ("NoncentralF", "with nc = 0", lambda a: (a, 9, 0), "F", lambda a: (a, 9)),
    ("NoncentralT", "with nc = 0", lambda a: (a, 0), "StudentT", lambda a: (a,)),
    ("ConwayMaxwellPoisson", "with nu = 1", lambda a: (a, 1), "GeneralizedPoisson", lambda a: (a, 0)),
    ("GeneralizedPoisson", "with no offspring", lambda a: (a, 0), "Poisson", lambda a: (a,)),
    ("GeneralizedInverseGaussian", "with p = -1/2", lambda a: (-0.5, a, 1),
     "InverseGaussian", lambda a: (1, a)),
)
# fmt: on


def _side(name: str, values: Values) -> Side:
    family = BUILT_IN[name]
    return Side(family, lambda a: dict(zip(family.parameters, values(a), strict=True)))


for _name, _condition, _values, _other, _other_values in _SPECIAL_CASES:
    Identity(
        name=f"{_name}_as_{_other}".lower(),
        statement=f"The {_name} law {_condition} is a case of {_other}.",
        parameters={"a": Positive(0.5, 10, example=3, single=None)},
        left=_side(_name, _values),
        right=_side(_other, _other_values),
    )
