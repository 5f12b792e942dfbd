"""Two distributions of one's own, and no tolerance to choose.

Run: distcheck audit examples/custom_distribution.py
"""

import numpy as np
from scipy import special

import distcheck


@distcheck.implements("Gamma")
class MyGamma:
    """A family of the catalog. Any subset of the methods will do, and each is held to the exact value."""

    def __init__(self, shape, rate):
        self.shape, self.rate = float(shape), float(rate)

    def logpdf(self, x):
        z = self.rate * x
        inside = special.xlogy(self.shape - 1, z) - z + np.log(self.rate) - special.gammaln(self.shape)
        return np.where((x < 0) | np.isposinf(x), -np.inf, inside)

    def cdf(self, x):
        return special.gammainc(self.shape, self.rate * np.maximum(x, 0))

    def mean(self):
        return self.shape / self.rate

    def variance(self):
        return self.mean() / self.rate

    def sample(self, n, rng):
        return rng.standard_gamma(self.shape, n) / self.rate


@distcheck.distribution(
    params={"a": distcheck.positive(0.5, 20), "b": distcheck.positive(0.5, 20)},
    support=distcheck.interval(0, 1),
)
class Kumaraswamy:
    """A family outside the catalog. Its methods are checked against each other."""

    def __init__(self, a, b):
        self.a, self.b = a, b

    def logpdf(self, x):
        a, b = self.a, self.b
        inside = np.log(a * b) + special.xlogy(a - 1, x) + special.xlog1py(b - 1, -(x**a))
        return np.where((x < 0) | (x > 1), -np.inf, inside)

    def cdf(self, x):
        return -np.expm1(self.b * np.log1p(-(np.clip(x, 0, 1) ** self.a)))

    def ppf(self, q):
        return (-np.expm1(np.log1p(-q) / self.b)) ** (1 / self.a)

    def mean(self):
        return self.b * special.beta(1 + 1 / self.a, self.b)

    def sample(self, n, rng):
        return self.ppf(rng.random(n))
