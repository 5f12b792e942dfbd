"""A hand-written rejection sampler for the Gamma law, which takes another path below a shape of 1."""

import math

import numpy as np

import distcheck as dc


@dc.implements("Gamma", ranges={"shape": dc.positive(0.1, 500), "rate": dc.positive(0.01, 100)})
class Squeeze:
    def __init__(self, shape, rate):
        self.shape, self.rate = shape, rate

    def sample(self, n, rng):
        d = self.shape + (self.shape < 1) - 1 / 3
        kept = np.empty(0)
        while len(kept) < n:
            z = rng.normal(size=n + 4)
            t = z / math.sqrt(9 * d)
            z, t = z[t > -1], t[t > -1]
            bound = z * z / 2 + d * (3 * np.log1p(t) - t * (3 + t * (3 + t)))
            kept = np.r_[kept, d * (1 + t[-rng.exponential(size=len(t)) < bound]) ** 3]
        boost = np.exp(-rng.exponential(size=n) / self.shape) if self.shape < 1 else 1
        return kept[:n] * boost / self.rate
