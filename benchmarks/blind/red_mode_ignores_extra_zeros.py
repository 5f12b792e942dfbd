"""The mode is the Poisson part's, even where the extra zeros make a taller peak."""

import math

import numpy as np
from scipy import special

import distcheck as dc


@dc.distribution(
    params={"rate": dc.positive(4, 60), "extra": dc.probability(0.02, 0.3)}, support=dc.integers(0, math.inf)
)
class Inflated:
    def __init__(self, rate, extra):
        self.rate, self.extra = rate, extra

    def pmf(self, k):
        k = np.asarray(k, float)
        j = np.floor(np.clip(k, 0, 1e15))
        poisson = np.exp(j * math.log(self.rate) - self.rate - special.gammaln(j + 1))
        return np.where(j == k, (1 - self.extra) * poisson + self.extra * (k == 0), 0.0)

    def mode(self):
        return math.floor(self.rate)
