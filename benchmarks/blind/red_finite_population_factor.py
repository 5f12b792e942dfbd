"""The variance's finite population factor divides by N, not N - 1, so it is 3% to 8% too small."""

import distcheck as dc


@dc.distribution(params={"good": dc.count(6, 15), "bad": dc.count(6, 15)}, support=dc.integers(0, 5))
class Hand:
    def __init__(self, good, bad):
        self.good, self.bad = int(good), int(bad)

    def mean(self):
        return 5 * self.good / (self.good + self.bad)

    def variance(self):
        total = self.good + self.bad
        return 5 * self.good * self.bad / total**2 * (total - 5) / total

    def sample(self, n, rng):
        return rng.hypergeometric(self.good, self.bad, 5, n)
