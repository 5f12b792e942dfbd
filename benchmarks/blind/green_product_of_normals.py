"""The product of two correlated normals, with a logarithmic pole at 0 and two unlike tails."""

import math

import numpy as np
from scipy import special

import distcheck as dc


@dc.distribution(params={"rho": dc.real(-0.95, 0.95)}, support=dc.interval(-math.inf, math.inf))
class Product:
    def __init__(self, rho):
        self.rho, self.c = rho, (1 - rho) * (1 + rho)

    def pdf(self, x):
        r = np.minimum(np.abs(x), 1e6)
        decay = np.exp(-r / (1 + np.sign(x) * self.rho))
        return special.k0e(r / self.c) * decay / (math.pi * math.sqrt(self.c))

    def mean(self):
        return self.rho

    def variance(self):
        return 1 + self.rho**2

    def skewness(self):
        return 2 * self.rho * (3 + self.rho**2) / (1 + self.rho**2) ** 1.5

    def sample(self, n, rng):
        a, b = rng.normal(size=(2, n))
        return a * (self.rho * a + math.sqrt(self.c) * b)
