"""A Frechet law whose quantiles are rounded to six digits, as it declares."""

import math

import numpy as np

import distcheck as dc


@dc.distribution(
    params={"shape": dc.positive(0.5, 12)}, support=dc.interval(0, math.inf), accuracy={"ppf": 1e-5}
)
class Frechet:
    def __init__(self, shape):
        self.shape = shape

    def cdf(self, x):
        with np.errstate(divide="ignore", over="ignore"):
            return np.exp(-(np.where(x > 0, x, 0.0) ** -self.shape))

    def ppf(self, q):
        with np.errstate(divide="ignore"):
            exact = np.abs(np.log(q)) ** (-1 / self.shape)
        return np.reshape([float(f"{v:.5e}") for v in np.ravel(exact)], np.shape(q))

    def median(self):
        return math.log(2) ** (-1 / self.shape)
