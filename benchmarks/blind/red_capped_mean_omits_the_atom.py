"""The mean of a capped claim integrates the density and leaves out the atom at the cap."""

import numpy as np
from scipy import special

import distcheck as dc


@dc.distribution(params={"cap": dc.positive(1, 9)}, support=lambda cap: dc.interval(0, cap, atoms=[cap]))
class Claim:
    def __init__(self, cap):
        self.cap = cap

    def cdf(self, x):
        return np.where(x >= self.cap, 1.0, -np.expm1(-np.maximum(x, 0)))

    def mean(self):
        return special.gammainc(2, self.cap)
