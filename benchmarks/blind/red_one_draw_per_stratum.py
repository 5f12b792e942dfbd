"""The draws are shuffled but take one value from each of n equal strata, so they are not independent."""

import math

import numpy as np
from scipy import special

import distcheck as dc


@dc.distribution(params={"shape": dc.positive(1, 8)}, support=dc.interval(0, math.inf))
class Fisk:
    def __init__(self, shape):
        self.shape = shape

    def cdf(self, x):
        with np.errstate(divide="ignore"):
            return special.expit(self.shape * np.log(np.maximum(x, 0)))

    def sample(self, n, rng):
        u = (rng.permutation(n) + rng.random(n)) / n
        return (u / (1 - u)) ** (1 / self.shape)
