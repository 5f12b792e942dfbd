"""Below a chance of 0.05 the draws are Poisson, whose variance is up to 5% too large."""

import numpy as np
from scipy import stats

import distcheck as dc


@dc.distribution(
    params={"trials": dc.count(50, 500), "p": dc.probability(0.02, 0.15)},
    support=lambda trials, p: dc.integers(0, trials),
)
class Defects:
    def __init__(self, trials, p):
        self.trials, self.p = int(trials), p

    def pmf(self, k):
        return stats.binom.pmf(np.clip(np.asarray(k, float), -1, self.trials + 1), self.trials, self.p)

    def sample(self, n, rng):
        if self.p < 0.05:
            return np.minimum(rng.poisson(self.trials * self.p, n), self.trials)
        return rng.binomial(self.trials, self.p, n)
