"""Counts that total 40, so the mass lies on one plane of the box and the covariance is singular."""

import math

import numpy as np
from scipy import special

import distcheck as dc


@dc.distribution(
    params={"alpha": dc.vector(dc.positive(0.1, 20), 4)}, support=dc.vector(dc.integers(0, 40), 4)
)
class Urn:
    def __init__(self, alpha):
        self.alpha, self.total = alpha, alpha.sum()

    def logpmf(self, x):
        terms = special.gammaln(x + self.alpha) - special.gammaln(self.alpha) - special.gammaln(x + 1)
        return np.where(
            x.sum(-1) == 40, terms.sum(-1) + math.log(40) + special.betaln(self.total, 40), -np.inf
        )

    def mean(self):
        return 40 * self.alpha / self.total

    def covariance(self):
        p = self.alpha / self.total
        return 40 * (40 + self.total) / (1 + self.total) * (np.diag(p) - np.outer(p, p))

    def sample(self, n, rng):
        return rng.multinomial(40, rng.dirichlet(self.alpha, n))
