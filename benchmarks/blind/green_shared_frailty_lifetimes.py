"""Three Lomax lifetimes with a shared frailty, whose covariance barely exists, so draws understate it."""

import math

import numpy as np

import distcheck as dc


@dc.distribution(
    params={"a": dc.positive(2.05, 6), "scale": dc.vector(dc.positive(0.2, 5), 3)},
    support=dc.vector(dc.interval(0, math.inf), 3),
)
class Frailty:
    def __init__(self, a, scale):
        self.a, self.scale = a, scale

    def logpdf(self, x):
        a = self.a
        return math.log(a * (a + 1) * (a + 2) / self.scale.prod()) - (a + 3) * np.log1p(
            (x / self.scale).sum(-1)
        )

    def mean(self):
        return self.scale / (self.a - 1)

    def covariance(self):
        return np.outer(self.mean(), self.mean()) * (1 + (self.a - 1) * np.eye(3)) / (self.a - 2)

    def sample(self, n, rng):
        return self.scale * rng.exponential(size=(n, 3)) / rng.gamma(self.a, size=(n, 1))
