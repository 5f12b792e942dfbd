"""The shuffle swaps each card with any card, not with a later one, so the orders are not equally likely."""

import numpy as np

import distcheck as dc


@dc.distribution(params={"skip": dc.probability(0.05, 0.5)}, support=dc.vector(dc.integers(0, 4), 5))
class LazyShuffle:
    def __init__(self, skip):
        self.skip = skip

    def pmf(self, x):
        valid = (np.sort(x, -1) == np.arange(5)).all(-1)
        return valid * (1 - self.skip) / 120 + self.skip * (x == np.arange(5)).all(-1)

    def sample(self, n, rng):
        deck, rows = np.tile(np.arange(5), (n, 1)), np.arange(n)
        for i in range(5):
            j = rng.integers(0, 5, n)
            deck[rows, i], deck[rows, j] = deck[rows, j], deck[rows, i]
        return np.where(rng.random((n, 1)) < self.skip, np.arange(5), deck)
