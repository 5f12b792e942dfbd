"""A Laplace error of a few hertz on nine gigahertz, so draws lie on a visible grid of floats and repeat."""

import math

import numpy as np

import distcheck as dc


@dc.distribution(
    params={"centre": dc.real(9.19e9, 9.2e9), "scale": dc.positive(0.5, 20)},
    support=dc.interval(-math.inf, math.inf),
)
class Frequency:
    def __init__(self, centre, scale):
        self.centre, self.scale = centre, scale

    def logpdf(self, x):
        return -np.abs(x - self.centre) / self.scale - math.log(2 * self.scale)

    def cdf(self, x):
        tail = np.exp(-np.abs(x - self.centre) / self.scale) / 2
        return np.where(x < self.centre, tail, 1 - tail)

    def std(self):
        return math.sqrt(2) * self.scale

    def skewness(self):
        return 0.0

    def entropy(self):
        return 1 + math.log(2 * self.scale)

    def sample(self, n, rng):
        return self.centre + rng.laplace(0, self.scale, n)
