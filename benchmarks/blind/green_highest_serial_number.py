"""The highest of a few serial numbers, on a lattice of up to four billion points."""

import numpy as np

import distcheck as dc


@dc.distribution(
    params={"top": dc.count(10**6, 4 * 10**9), "seen": dc.count(1, 12)},
    support=lambda top, seen: dc.integers(1, top),
)
class Highest:
    def __init__(self, top, seen):
        self.top, self.seen = int(top), int(seen)

    def cdf(self, k):
        return (np.clip(np.floor(np.asarray(k, float)), 0, self.top) / self.top) ** self.seen

    def pmf(self, k):
        k = np.asarray(k, float)
        with np.errstate(divide="ignore"):
            share = -np.expm1(self.seen * np.log1p(-1 / np.maximum(k, 1)))
        return np.where((k <= self.top) & (k == np.floor(k)), self.cdf(k) * share, 0.0)

    def mode(self):
        return self.top

    def sample(self, n, rng):
        return rng.integers(1, self.top + 1, (n, self.seen)).max(-1)
