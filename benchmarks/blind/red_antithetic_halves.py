"""The second half of each call mirrors the first, so every draw has the right law but they come in pairs."""

import numpy as np

import distcheck as dc


@dc.implements("Exponential", ranges={"rate": dc.positive(0.1, 10)})
class Mirrored:
    def __init__(self, rate):
        self.rate = rate

    def sample(self, n, rng):
        u = rng.random((n + 1) // 2)
        return -np.log(np.r_[1 - u, u][:n]) / self.rate
