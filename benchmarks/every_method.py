"""A right class with every method, for speed.py."""

import numpy as np
from scipy import special

import distcheck


@distcheck.implements("Gamma")
class MyGamma:
    def __init__(self, shape, rate):
        self.shape, self.rate = shape, rate

    def logpdf(self, x):
        x = np.asarray(x, float)
        y = np.maximum(x, 0) * self.rate
        v = special.xlogy(self.shape - 1, y) - y + np.log(self.rate) - special.gammaln(self.shape)
        return np.where((x < 0) | (y == np.inf), -np.inf, v)

    def pdf(self, x):
        return np.exp(self.logpdf(x))

    def cdf(self, x):
        return special.gammainc(self.shape, self.rate * np.maximum(x, 0))

    def sf(self, x):
        return special.gammaincc(self.shape, self.rate * np.maximum(x, 0))

    def logcdf(self, x):
        return np.log(self.cdf(x))

    def logsf(self, x):
        return np.log(self.sf(x))

    def ppf(self, q):
        return special.gammaincinv(self.shape, q) / self.rate

    def isf(self, q):
        return special.gammainccinv(self.shape, q) / self.rate

    def mean(self):
        return self.shape / self.rate

    def variance(self):
        return self.shape / self.rate / self.rate

    def std(self):
        return np.sqrt(self.shape) / self.rate

    def median(self):
        return self.ppf(0.5)

    def mode(self):
        return max(self.shape - 1, 0) / self.rate

    def skewness(self):
        return 2 / np.sqrt(self.shape)

    def kurtosis(self):
        return 6 / self.shape

    def entropy(self):
        a = self.shape
        return a - np.log(self.rate) + special.gammaln(a) + (1 - a) * special.digamma(a)

    def moment(self, k):
        return special.poch(self.shape, k) / np.float64(self.rate) ** k

    def kl(self, o):
        a, b, r = self.shape, o.shape, o.rate / self.rate
        return (
            (a - b) * special.digamma(a)
            - special.gammaln(a)
            + special.gammaln(b)
            - b * np.log(r)
            + a * (r - 1)
        )

    def sample(self, n, rng):
        return rng.standard_gamma(self.shape, n) / self.rate
