"""Only draws and moments, where a loss too rare to be drawn carries most of the mean."""

import math

import numpy as np

import distcheck as dc


@dc.distribution(
    params={"chance": dc.probability(1e-10, 1e-8), "size": dc.positive(1e11, 1e13)},
    support=dc.interval(0, math.inf),
)
class Loss:
    def __init__(self, chance, size):
        self.chance, self.size = chance, size

    def mean(self):
        return 1 - self.chance + self.chance * self.size

    def variance(self):
        return 2 * (1 - self.chance + self.chance * self.size**2) - self.mean() ** 2

    def sample(self, n, rng):
        return rng.exponential(np.where(rng.random(n) < self.chance, self.size, 1.0))
