"""Where a biased walk ends: every other integer has no mass, and the bias comes very near 0 and 1."""

import math

import numpy as np
from scipy import special

import distcheck as dc


@dc.distribution(
    params={"steps": dc.count(1, 300), "p": dc.probability(1e-6, 1 - 1e-6)},
    support=lambda steps, p: dc.integers(-steps, steps),
)
class Walk:
    def __init__(self, steps, p):
        self.steps, self.p = int(steps), p

    def pmf(self, k):
        n = self.steps
        k = np.asarray(k, float)
        up = np.floor((np.clip(k, -n, n) + n) / 2)
        logs = special.xlogy(up, self.p) + special.xlog1py(n - up, -self.p) + np.log(special.comb(n, up))
        return np.where(2 * up - n == k, np.exp(logs), 0.0)

    def variance(self):
        return 4 * self.steps * self.p * (1 - self.p)

    def skewness(self):
        return (1 - 2 * self.p) / math.sqrt(self.steps * self.p * (1 - self.p))

    def sample(self, n, rng):
        return 2 * rng.binomial(self.steps, self.p, n) - self.steps
