"""The covariance of two counts with a common shock has the right diagonal, and the correlation off it."""

import math

import numpy as np

import distcheck as dc


@dc.distribution(
    params={"own": dc.vector(dc.positive(1, 6), 2), "shared": dc.positive(1, 5)},
    support=dc.vector(dc.integers(0, math.inf), 2),
)
class Goals:
    def __init__(self, own, shared):
        self.own, self.shared = own, shared

    def mean(self):
        return self.own + self.shared

    def covariance(self):
        a, b = self.mean()
        cross = self.shared / math.sqrt(a * b)
        return np.array([[a, cross], [cross, b]])

    def sample(self, n, rng):
        return rng.poisson(self.own, (n, 2)) + rng.poisson(self.shared, (n, 1))
