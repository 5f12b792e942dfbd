"""The cube of a Poisson count, so nearly every integer has no mass."""

import math

import numpy as np
from scipy import special

import distcheck as dc


@dc.distribution(params={"rate": dc.positive(0.5, 60)}, support=dc.integers(0, math.inf))
class Cubed:
    def __init__(self, rate):
        self.rate = rate

    def pmf(self, k):
        k = np.asarray(k, float)
        root = np.rint(np.cbrt(np.clip(k, 0, 1e15)))
        mass = np.exp(root * math.log(self.rate) - self.rate - special.gammaln(root + 1))
        return np.where(root * root * root == k, mass, 0.0)

    def mean(self):
        return self.rate**3 + 3 * self.rate**2 + self.rate

    def sample(self, n, rng):
        return rng.poisson(self.rate, n) ** 3
