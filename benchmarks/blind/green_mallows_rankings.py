"""Mallows rankings of 7 items, whose 5,040 masses lie in a box of 823,543 points."""

import numpy as np
from scipy import special

import distcheck as dc


@dc.distribution(params={"phi": dc.probability(0.1, 0.95)}, support=dc.vector(dc.integers(0, 6), 7))
class Mallows:
    def __init__(self, phi):
        self.phi, self.powers = phi, phi ** np.arange(7)

    def pmf(self, x):
        inversions = np.triu(x[..., :, None] > x[..., None, :]).sum((-2, -1))
        valid = (np.sort(x, -1) == np.arange(7)).all(-1)
        return valid * self.phi**inversions / np.cumsum(self.powers).prod()

    def entropy(self):
        return sum(special.entr(self.powers[:m] / self.powers[:m].sum()).sum() for m in range(1, 8))

    def sample(self, n, rng):
        x = np.zeros((n, 7), int)
        for i in range(5, -1, -1):
            w = self.powers[: 7 - i]
            x[:, i] = rng.choice(7 - i, n, p=w / w.sum())
            x[:, i + 1 :] += x[:, i + 1 :] >= x[:, [i]]
        return x
