"""A thinned Gibbs chain for two means of which the sum is seen. It updates both at once."""

import numpy as np
from scipy import stats

import distcheck


class Gibbs:
    def __init__(self, y):
        self.y = y

    def sample(self, n, rng):
        a, b, draws = 0.0, 0.0, []
        for first, second in rng.normal(0, 0.2**0.5, (3 * n + 30, 2)).tolist():
            a, b = 0.8 * (self.y - b) + first, 0.8 * (self.y - a) + second
            draws.append((a, b))
        return np.array(draws[30::3])


@distcheck.posterior(
    prior=stats.multivariate_normal([0, 0]), likelihood=lambda t: stats.norm(t.sum(), 0.5), chain=True
)
def infer(y):
    return Gibbs(y)
