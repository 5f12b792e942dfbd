"""The survival function of a discrete Weibull law gives P(X >= k), not P(X > k)."""

import math

import numpy as np

import distcheck as dc


@dc.distribution(
    params={"scale": dc.positive(5, 500), "shape": dc.positive(0.7, 3)}, support=dc.integers(0, math.inf)
)
class Cycles:
    def __init__(self, scale, shape):
        self.scale, self.shape = scale, shape

    def _wear(self, k):
        return (np.clip(np.floor(k), 0, 1e50) / self.scale) ** self.shape

    def cdf(self, k):
        return -np.expm1(-self._wear(np.floor(np.asarray(k, float)) + 1))

    def sf(self, k):
        return np.exp(-self._wear(np.asarray(k, float)))

    def sample(self, n, rng):
        return (self.scale * rng.weibull(self.shape, n)).astype(int)
