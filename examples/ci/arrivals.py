"""The code under guard. Its entropy has a real fault, which distcheck-baseline.json holds as known."""

import numpy as np

import distcheck


@distcheck.implements("Poisson", ranges={"rate": distcheck.positive(0.1, 1000)})
class Arrivals:
    def __init__(self, rate):
        self.rate = float(rate)

    def mean(self):
        return self.rate

    def variance(self):
        return self.rate

    def entropy(self):
        return 0.5 * np.log(2 * np.pi * np.e * self.rate)

    def sample(self, n, rng):
        return rng.poisson(self.rate, n)
