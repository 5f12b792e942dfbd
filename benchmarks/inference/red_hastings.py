"""A Metropolis-Hastings step with small factors as proposals. It lacks the Hastings ratio."""

import math

from scipy import stats

import distcheck


@distcheck.kernel(prior=stats.gamma(3), likelihood=stats.poisson)
def step(rate, count, rng):
    proposal = rate * math.exp(rng.normal(0, 0.1))
    log_ratio = (2 + count) * math.log(proposal / rate) - 2 * (proposal - rate)
    return proposal if math.log(rng.random()) < log_ratio else rate
