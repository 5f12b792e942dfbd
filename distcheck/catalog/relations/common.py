"""What the files of relations share: ranges for their parameters, and a short way to name a law.

A relation has parameters of its own, and each of its *sides* is a family whose parameters follow from those.
The ranges are moderate, so that every side has ordinary parameters in float32 too.
"""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

from distcheck.catalog.family import FAMILIES
from distcheck.catalog.relation import Side
from distcheck.domains import Count, Covariance, Positive, Probability, Real, Scale, Simplex, Vector

T = TypeVar("T")

SHAPE = Positive(0.5, 50, example=3, single=None)
OTHER_SHAPE = Positive(0.5, 50, example=5, single=None)
POWER = Positive(0.5, 6, example=3, single=None)
SCALE = Scale(0.1, 10)
LOCATION = Real(-10, 10, single=None)
CHANCE = Probability(0.05, 0.95, boundary=(), single=None)
TRIALS = Count(1, 40, single=None)
FEW = Count(2, 5, example=3, single=None)
SHAPES = Vector(SHAPE)
LOCATIONS = Vector(LOCATION)
CHANCES = Simplex(Probability(0.05, 0.95, example=0.25, boundary=(), single=None))
COVARIANCE = Covariance(Scale(0.1, 10, example=2))


def using(function: Callable[..., T]) -> Callable[..., T]:
    """Wrap a function so that it takes all of a relation's parameters, and gets those that it names."""
    names = inspect.signature(function).parameters
    return lambda **params: function(*(params[name] for name in names))


def side(family: str, **given: Any) -> Side:
    """A family whose parameters are each a constant, or a function of some of the relation's parameters.

    One that is not given takes the value of the relation's parameter of the same name.
    """
    functions = {name: using(value) for name, value in given.items() if callable(value)}

    def params(**relation: Any) -> dict[str, Any]:
        values = relation | given | {name: function(**relation) for name, function in functions.items()}
        return {name: values[name] for name in FAMILIES[family].parameters}

    return Side(FAMILIES[family], params)
