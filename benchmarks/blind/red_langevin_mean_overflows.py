"""The mean divides cosh by sinh, which is NaN for a field above 710."""

import math

import numpy as np

import distcheck as dc


@dc.distribution(params={"field": dc.positive(5, 5000)}, support=dc.interval(-1, 1))
class Dipole:
    def __init__(self, field):
        self.field = field

    def mean(self):
        with np.errstate(all="ignore"):
            return np.cosh(self.field) / np.sinh(self.field) - 1 / self.field

    def sample(self, n, rng):
        return 1 + np.log1p(rng.random(n) * math.expm1(-2 * self.field)) / self.field
