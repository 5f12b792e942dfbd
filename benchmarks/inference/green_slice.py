"""A slice sampler for a probability."""

import math

from scipy import stats

import distcheck


@distcheck.kernel(prior=stats.beta(2, 2), likelihood=lambda p: stats.binom(40, p))
def step(p, wins, rng):
    def log_target(q):
        return (1 + wins) * math.log(q) + (41 - wins) * math.log1p(-q)

    level, low, high = log_target(p) - rng.exponential(), 0.0, 1.0
    while log_target(q := rng.uniform(low, high)) < level:
        low, high = (q, high) if q < p else (low, q)
    return q
