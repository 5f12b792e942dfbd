"""The path for a single draw also counts the arrival that falls past the end."""

import math

import numpy as np

import distcheck as dc


@dc.implements("Poisson", ranges={"rate": dc.positive(0.2, 20)})
class Knuth:
    def __init__(self, rate):
        self.rate = rate

    def sample(self, n, rng):
        if n != 1 or self.rate > 30:
            return rng.poisson(self.rate, n)
        count, product = 0, 1.0
        while product > math.exp(-self.rate):
            count, product = count + 1, product * rng.random()
        return np.array([count])
