"""The ordinary ranges that the families which are given as formulas have in common.

Each function takes the example, at which the search starts. Two parameters of one family have different
examples, so that a swap of them shows.
"""

from distcheck.domains import Positive, Probability, Real, Relative, Scale

LOCATION = Real()
SCALE = Scale(example=2)
WEIGHT = Probability(0.001, 0.999, example=0.3, single=None)
"""The probability of one part of a mixture."""


def exponent(example: float) -> Positive:
    """A power of the variable. Beyond this range, it takes most values out of what floats can hold."""
    return Positive(0.1, 100, example, single=(0.3, 10))


def shape(example: float, *boundary: float) -> Positive:
    return Positive(0.1, 100, example, boundary, single=(0.3, 30))


def signed(size: float, example: float) -> Real:
    """A shape of either sign, ordinarily up to this size."""
    return Real(-size, size, example, single=None)


def above(name: str) -> Relative:
    """An upper end, at an ordinary distance above the parameter of this name."""
    return Relative(Scale(), origin=lambda earlier: earlier[name])


def multiple_of(name: str) -> Relative:
    """An upper end that is up to a million times the positive parameter of this name."""
    by = Positive(0.01, 1e6, example=3, single=(0.1, 1e3))
    return Relative(by, origin=lambda earlier: earlier[name], unit=lambda earlier: earlier[name])
