"""A histogram with uneven bins, three of them empty, so the density jumps and the cdf has flat stretches."""

import numpy as np

import distcheck as dc

EDGES = np.array([0, 0.5, 1, 3, 3.25, 10, 11, 40, 40.5])
COUNTS = np.array([12, 30, 0, 41, 0, 9, 0, 2])


@dc.distribution(params={"power": dc.positive(0.3, 3)}, support=dc.interval(0, 40.5))
class Histogram:
    def __init__(self, power):
        self.w = COUNTS ** float(power) / np.sum(COUNTS ** float(power))

    def pdf(self, x):
        i = np.clip(np.searchsorted(EDGES, x, side="right") - 1, 0, 7)
        return np.where((x >= 0) & (x <= 40.5), (self.w / np.diff(EDGES))[i], 0.0)

    def cdf(self, x):
        filled = np.clip((np.clip(x, 0, 40.5)[..., None] - EDGES[:-1]) / np.diff(EDGES), 0, 1)
        return np.where(x >= 40.5, 1.0, np.minimum((filled * self.w).sum(-1), 1))

    def mean(self):
        return self.w @ (EDGES[1:] + EDGES[:-1]) / 2

    def sample(self, n, rng):
        i = rng.choice(8, n, p=self.w)
        return rng.uniform(EDGES[i], EDGES[i + 1])
