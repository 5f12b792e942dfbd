"""Counts with a power tail so heavy that the mean is infinite over part of the range."""

import math

import numpy as np
from scipy import special

import distcheck as dc


@dc.distribution(params={"a": dc.positive(0.7, 4)}, support=dc.integers(1, math.inf))
class Record:
    def __init__(self, a):
        self.a = a

    def sf(self, k):
        return (np.floor(np.maximum(np.asarray(k, float), 0)) + 1) ** -self.a

    def pmf(self, k):
        k = np.asarray(k, float)
        j = np.maximum(k, 1)
        return np.where(
            (k >= 1) & (k == np.floor(k)), -(j**-self.a) * np.expm1(-self.a * np.log1p(1 / j)), 0.0
        )

    def mean(self):
        return special.zeta(self.a) if self.a > 1 else math.inf

    def sample(self, n, rng):
        return np.maximum(np.floor(np.exp(rng.exponential(1 / self.a, n))), 1)
