"""Every chunk of 4,096 draws starts from the same child seed, so a large call repeats itself."""

import numpy as np

import distcheck as dc


@dc.distribution(params={"a": dc.positive(0.5, 8)}, support=dc.interval(0, 1))
class Power:
    def __init__(self, a):
        self.a = a

    def cdf(self, x):
        return np.clip(x, 0, 1) ** self.a

    def sample(self, n, rng):
        seed, out = rng.integers(2**62), np.empty(n)
        for start in range(0, n, 4096):
            chunk = out[start : start + 4096]
            chunk[:] = np.random.default_rng(seed).power(self.a, len(chunk))
        return out
