"""A logistic reading clipped at both ends, where one atom may hold almost all of the mass."""

import numpy as np
from scipy import special

import distcheck as dc


@dc.distribution(
    params={"level": dc.real(-8, 12), "top": dc.positive(1, 10)},
    support=lambda level, top: dc.interval(0, top, atoms=[0, top]),
)
class Clipped:
    def __init__(self, level, top):
        self.level, self.top = level, top

    def pdf(self, x):
        below, above = special.expit(x - self.level), special.expit(self.level - x)
        return np.select([x == 0, x == self.top, (x > 0) & (x < self.top)], [below, above, below * above])

    def cdf(self, x):
        return np.select([x >= self.top, x >= 0], [1.0, special.expit(x - self.level)])

    def mean(self):
        return np.logaddexp(0, self.level) - np.logaddexp(0, self.level - self.top)

    def sample(self, n, rng):
        return np.clip(rng.logistic(self.level, 1, n), 0, self.top)
