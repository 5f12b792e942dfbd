"""The plain loop for fewer than 8 draws has a sign wrong, and gives the Gumbel law of minima."""

import math

import numpy as np

import distcheck as dc


@dc.distribution(
    params={"loc": dc.real(-5, 5), "scale": dc.positive(0.5, 5)}, support=dc.interval(-math.inf, math.inf)
)
class Gumbel:
    def __init__(self, loc, scale):
        self.loc, self.scale = loc, scale

    def cdf(self, x):
        with np.errstate(over="ignore"):
            return np.exp(-np.exp((self.loc - x) / self.scale))

    def sample(self, n, rng):
        if n < 8:
            return np.array([self.loc + self.scale * math.log(rng.exponential()) for _ in range(n)])
        return rng.gumbel(self.loc, self.scale, n)
