"""A wait that pauses for a while at time 1, so the support has a gap and the quantile jumps."""

import math

import numpy as np

import distcheck as dc


@dc.distribution(
    params={"rate": dc.positive(0.1, 5), "pause": dc.positive(0.5, 1000)}, support=dc.interval(0, math.inf)
)
class Paused:
    def __init__(self, rate, pause):
        self.rate, self.pause = rate, pause

    def _worked(self, x):
        return np.clip(x, 0, 1) + np.maximum(x - 1 - self.pause, 0)

    def _clock(self, worked):
        return np.where(worked > 1, worked + self.pause, worked)

    def cdf(self, x):
        return -np.expm1(-self.rate * self._worked(x))

    def sf(self, x):
        return np.exp(-self.rate * self._worked(x))

    def ppf(self, q):
        with np.errstate(divide="ignore"):
            return self._clock(-np.log1p(-q) / self.rate)

    def mean(self):
        return 1 / self.rate + self.pause * math.exp(-self.rate)

    def sample(self, n, rng):
        return self._clock(rng.exponential(1 / self.rate, n))
