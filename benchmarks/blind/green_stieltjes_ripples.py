"""A lognormal density times a ripple in log x, which leaves every whole moment unchanged."""

import math

import numpy as np

import distcheck as dc


@dc.distribution(
    params={"depth": dc.real(-0.9, 0.9), "waves": dc.count(1, 6)}, support=dc.interval(0, math.inf)
)
class Rippled:
    def __init__(self, depth, waves):
        self.depth, self.waves = depth, waves

    def _ripple(self, z):
        return 1 + self.depth * np.sin(2 * math.pi * self.waves * z)

    def pdf(self, x):
        inside = (x > 0) & np.isfinite(x)
        z = np.log(np.where(inside, x, 1.0))
        return inside * np.exp(-z * z / 2 - z) * self._ripple(z) / math.sqrt(2 * math.pi)

    def moment(self, order):
        return math.exp(order**2 / 2)

    def sample(self, n, rng):
        kept = np.empty(0)
        while len(kept) < n:
            z = rng.normal(size=2 * n + 8)
            kept = np.r_[kept, z[2 * rng.random(len(z)) < self._ripple(z)]]
        return np.exp(kept[:n])
