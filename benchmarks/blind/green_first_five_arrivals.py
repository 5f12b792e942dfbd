"""The first five arrival times of a Poisson process, whose density is 0 on all but 1/120 of the box."""

import math

import numpy as np

import distcheck as dc


@dc.distribution(params={"rate": dc.positive(0.05, 50)}, support=dc.vector(dc.interval(0, math.inf), 5))
class Arrivals:
    def __init__(self, rate):
        self.rate = rate

    def pdf(self, x):
        rising = (x[..., 1:] >= x[..., :-1]).all(-1)
        return rising * self.rate**5 * np.exp(-self.rate * x[..., -1])

    def std(self):
        return np.sqrt(np.arange(1, 6)) / self.rate

    def entropy(self):
        return 5 * (1 - math.log(self.rate))

    def sample(self, n, rng):
        return rng.exponential(1 / self.rate, (n, 5)).cumsum(-1)
