"""The excess kurtosis of an average of uniforms is divided by the count twice."""

import distcheck as dc


@dc.distribution(params={"terms": dc.count(2, 6)}, support=dc.interval(0, 1))
class Bates:
    def __init__(self, terms):
        self.terms = int(terms)

    def mean(self):
        return 0.5

    def variance(self):
        return 1 / (12 * self.terms)

    def kurtosis(self):
        return -1.2 / self.terms**2

    def sample(self, n, rng):
        return rng.random((n, self.terms)).mean(-1)
