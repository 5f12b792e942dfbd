"""The variance has the mean squared where it should be cubed, and only draws can say so."""

import math

import distcheck as dc


@dc.distribution(
    params={"mu": dc.positive(1.2, 4), "lam": dc.positive(2, 30)}, support=dc.interval(0, math.inf)
)
class Wald:
    def __init__(self, mu, lam):
        self.mu, self.lam = mu, lam

    def mean(self):
        return self.mu

    def variance(self):
        return self.mu**2 / self.lam

    def sample(self, n, rng):
        return rng.wald(self.mu, self.lam, n)
