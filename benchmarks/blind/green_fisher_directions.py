"""Directions on the sphere, from nearly uniform to a spot two degrees wide."""

import math

import numpy as np
from scipy import linalg, special

import distcheck as dc


@dc.distribution(params={"axis": dc.sphere(3), "kappa": dc.positive(0.01, 2000)}, support=dc.sphere(3))
class Fisher:
    def __init__(self, axis, kappa):
        self.axis, self.kappa = axis, kappa

    def logpdf(self, x):
        total = 4 * math.pi * special.exprel(-2 * self.kappa)
        return -self.kappa * np.square(x - self.axis).sum(-1) / 2 - math.log(total)

    def mode(self):
        return self.axis

    def sample(self, n, rng):
        drop = -np.log1p(rng.random((n, 1)) * math.expm1(-2 * self.kappa)) / self.kappa
        angle = rng.uniform(0, 2 * math.pi, n)
        side = np.c_[np.cos(angle), np.sin(angle)] @ linalg.null_space(self.axis[None]).T
        return (1 - drop) * self.axis + np.sqrt(np.maximum(drop * (2 - drop), 0)) * side
