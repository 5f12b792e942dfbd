"""A walk with small steps, a far start and no burn-in. It forgets the prior."""

import numpy as np
from scipy import stats

import distcheck


class Chain:
    def __init__(self, y):
        self.y = y

    def log_target(self, x):
        return -((self.y - x) ** 2) / 2

    def sample(self, n, rng):
        x, draws = 6.0, []
        steps, logs = rng.normal(0, 0.2, n).tolist(), np.log(rng.random(n)).tolist()
        for step, log in zip(steps, logs, strict=True):
            if log < self.log_target(x + step) - self.log_target(x):
                x += step
            draws.append(x)
        return np.array(draws)


@distcheck.posterior(prior=stats.norm(), likelihood=stats.norm, chain=True)
def infer(y):
    return Chain(y)
