"""A Lomax with no reference, fitted by a search."""

import math

import numpy as np
from scipy import optimize

import distcheck


@distcheck.distribution(
    params={"shape": distcheck.positive(0.5, 50)}, support=distcheck.interval(0, math.inf)
)
class Lomax:
    def __init__(self, shape):
        self.shape = shape

    def pdf(self, x):
        return np.where(x < 0, 0, self.shape * (1 + np.abs(x)) ** (-self.shape - 1))

    @classmethod
    def fit(cls, data):
        def loss(shape):
            return (shape + 1) * np.mean(np.log1p(data)) - math.log(shape)

        return cls(optimize.minimize_scalar(loss, bounds=(0.01, 1000), method="bounded").x)
