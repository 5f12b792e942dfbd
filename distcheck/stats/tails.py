"""Tells light tails from heavy ones. These rules only decide whether a mean of draws is taken seriously."""

import numpy as np

from distcheck.model.precision import Array

LIGHT = 2.0
"""A tail with a larger index has a finite variance, so that a mean of draws has a standard error."""
MOST_IN_TAIL = 256
"""The index is estimated from this many of the largest values, or from a sixteenth if that is less."""
DOMINANT = 0.2
"""If one value makes up this share of a sum of squares, the draws say little about their mean."""


def tail_index(deviations: Array) -> float:
    """Hill's estimate of the power a, if the chance of a deviation above x falls as x ** -a.

    It is 0 if so few deviations are positive that nothing is known of the tail.
    """
    count = min(MOST_IN_TAIL, len(deviations) // 16)
    if not count:
        return 0.0
    largest = np.partition(deviations, -count - 1)[-count - 1 :]
    if not largest[0] > 0:
        return 0.0
    return float(1 / np.mean(np.log(largest[1:] / largest[0])))


def is_dominated(deviations: Array) -> bool:
    """Whether one of the deviations from a mean outweighs the others, or none differs from 0."""
    squares = deviations * deviations
    return not squares.max() < DOMINANT * squares.sum()
