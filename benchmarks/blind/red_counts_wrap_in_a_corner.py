"""Draws are stored in 16 bits, and wrap around only where the size is large and the chance small."""

# options: --profile quick
import math

import numpy as np
from scipy import special

import distcheck as dc


@dc.distribution(
    params={"size": dc.positive(1, 400), "p": dc.probability(0.004, 0.9)}, support=dc.integers(0, math.inf)
)
class Failures:
    def __init__(self, size, p):
        self.size, self.p = size, p

    def cdf(self, k):
        k = np.asarray(k, float)
        return np.where(k < 0, 0.0, special.betainc(self.size, np.floor(np.clip(k, 0, 1e9)) + 1, self.p))

    def sample(self, n, rng):
        return rng.negative_binomial(self.size, self.p, n).astype(np.uint16).astype(int)
