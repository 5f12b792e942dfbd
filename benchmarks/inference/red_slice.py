"""A slice sampler for a probability. It takes the slice at a fixed share of the density."""

import math

from scipy import stats

import distcheck


@distcheck.kernel(prior=stats.beta(2, 2), likelihood=lambda p: stats.binom(40, p))
def step(p, wins, rng):
    def log_target(q):
        return (1 + wins) * math.log(q) + (41 - wins) * math.log1p(-q)

    level, low, high = log_target(p) - math.log(2), 0.0, 1.0
    while log_target(q := rng.uniform(low, high)) < level:
        low, high = (q, high) if q < p else (low, q)
    return q
