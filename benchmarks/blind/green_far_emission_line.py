"""A normal background and a faint narrow line thousands of deviations away, with no cdf to point to it."""

import math

import numpy as np

import distcheck as dc


@dc.distribution(
    params={
        "share": dc.probability(1e-4, 0.05),
        "at": dc.positive(500, 8000),
        "width": dc.positive(0.01, 0.5),
    },
    support=dc.interval(-math.inf, math.inf),
)
class Line:
    def __init__(self, share, at, width):
        self.share, self.at, self.width = share, at, width

    def pdf(self, x):
        with np.errstate(over="ignore"):
            line = np.exp(-np.square((x - self.at) / self.width) / 2) / self.width
            return ((1 - self.share) * np.exp(-np.square(x) / 2) + self.share * line) / math.sqrt(2 * math.pi)

    def mean(self):
        return self.share * self.at

    def variance(self):
        w = self.share
        return (1 - w) + w * self.width**2 + w * (1 - w) * self.at**2
