"""Only draws and moments on the unit interval, where a rare large loss carries the higher moments."""

import numpy as np

import distcheck as dc


@dc.distribution(
    params={"chance": dc.probability(1e-9, 1e-5), "usual": dc.positive(1e-6, 1e-4)}, support=dc.interval(0, 1)
)
class Fraction:
    def __init__(self, chance, usual):
        self.chance, self.usual = chance, usual

    def moment(self, order):
        return ((1 - self.chance) * self.usual**order + self.chance) / (order + 1)

    def variance(self):
        return self.moment(2) - self.moment(1) ** 2

    def kurtosis(self):
        a, b, c, d = (self.moment(i) for i in range(1, 5))
        return (d - 4 * a * c + 6 * a * a * b - 3 * a**4) / self.variance() ** 2 - 3

    def sample(self, n, rng):
        return rng.random(n) * np.where(rng.random(n) < self.chance, 1.0, self.usual)
