"""Above a rate of 60 the draws are rounded normals, which lack the skew."""

import math

import numpy as np

import distcheck as dc


@dc.implements("Poisson", ranges={"rate": dc.positive(0.5, 300)})
class Rounded:
    def __init__(self, rate):
        self.rate = rate

    def sample(self, n, rng):
        if self.rate <= 60:
            return rng.poisson(self.rate, n)
        return np.maximum(np.rint(rng.normal(self.rate, math.sqrt(self.rate), n)), 0).astype(int)
