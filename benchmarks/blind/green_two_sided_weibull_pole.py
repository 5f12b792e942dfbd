"""A two-sided Weibull law with uneven sides, whose density has a pole in the middle of its support."""

import math

import numpy as np
from scipy import special

import distcheck as dc


@dc.distribution(
    params={"shape": dc.positive(0.2, 0.95), "left": dc.probability(0.1, 0.9)},
    support=dc.interval(-math.inf, math.inf),
)
class TwoSided:
    def __init__(self, shape, left):
        self.shape, self.left = shape, left

    def pdf(self, x):
        r, c = np.abs(x), self.shape
        with np.errstate(divide="ignore", over="ignore"):
            return np.where(x < 0, self.left, 1 - self.left) * c * r ** (c - 1) * np.exp(-(r**c))

    def cdf(self, x):
        h = np.abs(x) ** self.shape
        return np.where(x < 0, self.left * np.exp(-h), self.left - (1 - self.left) * np.expm1(-h))

    def variance(self):
        mean = (1 - 2 * self.left) * special.gamma(1 + 1 / self.shape)
        return special.gamma(1 + 2 / self.shape) - mean**2

    def sample(self, n, rng):
        return rng.weibull(self.shape, n) * np.where(rng.random(n) < self.left, -1, 1)
