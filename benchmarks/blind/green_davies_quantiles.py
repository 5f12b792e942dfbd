"""A law known only by its quantiles, whose variance and then mean turn infinite inside the ranges."""

import math

import numpy as np
from scipy import special

import distcheck as dc


@dc.distribution(
    params={"a": dc.positive(0.1, 4), "b": dc.positive(0.05, 1.5)}, support=dc.interval(0, math.inf)
)
class Davies:
    def __init__(self, a, b):
        self.a, self.b = a, b

    def ppf(self, q):
        with np.errstate(divide="ignore", over="ignore"):
            return np.power(q, self.a) / np.power(1 - q, self.b)

    def isf(self, q):
        with np.errstate(divide="ignore", over="ignore"):
            return np.power(1 - q, self.a) / np.power(q, self.b)

    def moment(self, order):
        return special.beta(1 + order * self.a, 1 - order * self.b) if order * self.b < 1 else math.inf
