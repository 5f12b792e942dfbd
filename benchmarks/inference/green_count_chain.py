"""A walk on the number of trials behind a count."""

import numpy as np
from scipy import stats

import distcheck


class Walk:
    def __init__(self, seen):
        self.seen = seen

    def sample(self, n, rng):
        missed, draws = 0, []
        for up, u in zip((rng.random(n) < 0.5).tolist(), rng.random(n).tolist(), strict=True):
            if up and u < 3.5 / (missed + 1):
                missed += 1
            elif not up and missed and u < missed / 3.5:
                missed -= 1
            draws.append(self.seen + missed)
        return np.array(draws)


@distcheck.posterior(prior=stats.poisson(5), likelihood=lambda n: stats.binom(n, 0.3), chain=True)
def infer(seen):
    return Walk(seen)
