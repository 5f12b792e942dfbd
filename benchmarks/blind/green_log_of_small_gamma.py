"""The log of a Gamma variable of tiny shape, with a very long tail on one side and a cliff on the other."""

import math

import numpy as np
from scipy import special

import distcheck as dc


@dc.distribution(params={"shape": dc.positive(1e-4, 2)}, support=dc.interval(-math.inf, math.inf))
class LogGamma:
    def __init__(self, shape):
        self.shape = shape

    def logpdf(self, x):
        x = np.minimum(x, 1000.0)
        with np.errstate(over="ignore"):
            return self.shape * x - np.exp(x) - special.gammaln(self.shape)

    @property
    def mean(self):
        return special.digamma(self.shape)

    @property
    def variance(self):
        return float(special.polygamma(1, self.shape))

    @property
    def mode(self):
        return math.log(self.shape)

    def sample(self, n, rng):
        return np.log(rng.gamma(self.shape + 1, size=n)) - rng.exponential(size=n) / self.shape
