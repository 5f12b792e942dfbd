"""A slow Neyman type A mass sums over 40 clusters at most, too few once about 25 are expected."""

import math

from scipy import stats

import distcheck as dc


@dc.distribution(
    params={"clusters": dc.positive(5, 45), "each": dc.positive(0.5, 4)}, support=dc.integers(0, math.inf)
)
class Neyman:
    def __init__(self, clusters, each):
        self.clusters, self.each = clusters, each

    def pmf(self, k):
        k = float(k)
        if not 0 <= k < 1e15 or k != math.floor(k):
            return 0.0
        return sum(
            stats.poisson.pmf(j, self.clusters) * stats.poisson.pmf(k, j * self.each) for j in range(41)
        )

    def mean(self):
        return self.clusters * self.each

    def sample(self, n, rng):
        return rng.poisson(self.each * rng.poisson(self.clusters, n))
