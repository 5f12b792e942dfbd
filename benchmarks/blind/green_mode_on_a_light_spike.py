"""Two kinked triangles, where the mode jumps to a spike of little mass once that is the taller."""

import numpy as np

import distcheck as dc


@dc.distribution(
    params={"share": dc.probability(0.001, 0.1), "width": dc.positive(0.001, 0.1)}, support=dc.interval(-1, 8)
)
class Spike:
    def __init__(self, share, width):
        self.share, self.width = share, width

    def pdf(self, x):
        spike = np.maximum(self.width - np.abs(x - 7), 0) / self.width**2
        return (1 - self.share) * np.maximum(1 - np.abs(x), 0) + self.share * spike

    def mode(self):
        return 7.0 if self.share / self.width > 1 - self.share else 0.0

    def sample(self, n, rng):
        t = rng.triangular(-1, 0, 1, n)
        return np.where(rng.random(n) < self.share, 7 + self.width * t, t)
