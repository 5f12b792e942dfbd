"""Tails that take one scalar at a time, and switch between two theta series."""

import math

import distcheck as dc


@dc.distribution(params={"scale": dc.positive(0.01, 10)}, support=dc.interval(0, math.inf))
class Kolmogorov:
    def __init__(self, scale):
        self.scale = scale

    def _tails(self, x):
        z = float(x) / float(self.scale)
        if z < 0.03:
            return 0.0, 1.0
        if z < 0.85:
            low = (
                math.sqrt(2 * math.pi)
                / z
                * sum(math.exp(-((k * math.pi / z) ** 2) / 8) for k in (1, 3, 5, 7))
            )
            return low, 1 - low
        high = 2 * sum((-1) ** (k - 1) * math.exp(-2 * k * k * z * z) for k in range(1, 9))
        return 1 - high, high

    def cdf(self, x):
        return self._tails(x)[0]

    def sf(self, x):
        return self._tails(x)[1]

    def mean(self):
        return self.scale * math.sqrt(math.pi / 2) * math.log(2)
