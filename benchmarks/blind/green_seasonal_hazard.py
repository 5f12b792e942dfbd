"""A lifetime with a seasonal hazard, so its density swings through hundreds of peaks."""

import math

import numpy as np

import distcheck as dc


@dc.distribution(
    params={"rate": dc.positive(0.02, 2), "swing": dc.probability(0.1, 0.95)},
    support=dc.interval(0, math.inf),
)
class Seasonal:
    def __init__(self, rate, swing):
        self.rate, self.swing = rate, swing

    def _exposure(self, x):
        t = np.clip(x, 0, 1e6)
        return self.rate * (t + self.swing * np.sin(2 * math.pi * (t % 1)) / (2 * math.pi))

    def pdf(self, x):
        hazard = self.rate * (1 + self.swing * np.cos(2 * math.pi * (np.clip(x, 0, 1e6) % 1)))
        return (x >= 0) * hazard * self.sf(x)

    def cdf(self, x):
        return -np.expm1(-self._exposure(x))

    def sf(self, x):
        return np.exp(-self._exposure(x))
