"""A Metropolis step among four classes. Its proposal bounces off the ends."""

import math

from scipy import stats

import distcheck


@distcheck.kernel(prior=stats.randint(0, 4), likelihood=lambda k: stats.norm(k, 2))
def step(k, y, rng):
    proposal = k + int(rng.choice([-1, 1]))
    if not 0 <= proposal <= 3:
        proposal = 2 * k - proposal
    return proposal if math.log(rng.random()) < ((y - k) ** 2 - (y - proposal) ** 2) / 8 else k
