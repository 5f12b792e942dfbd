import numpy as np
from flint import arb

from distcheck.catalog.family import Array, Discrete, Undefined
from distcheck.catalog.special import IncompleteBeta, log_choose, xlog1py, xlogy
from distcheck.domains import Count, Probability


class Binomial(Discrete):
    """The number of successes in n independent trials."""

    n = Count(least=0, boundary=(0,))
    p = Probability()

    def support(self) -> tuple[arb | int, arb | int]:
        return self.n if self.p == 1 else 0, 0 if self.p == 0 else self.n

    def logpdf(self, x: arb) -> arb:
        return log_choose(self.n, x) + xlogy(x, self.p) + xlog1py(self.n - x, -self.p)

    def tails(self, x: arb) -> tuple[arb, arb]:
        return IncompleteBeta(self.n - x, x + 1).tails(1 - self.p, self.p)

    def mean(self) -> arb:
        return self.n * self.p

    def variance(self) -> arb:
        return self.n * self.p * (1 - self.p)

    def skewness(self) -> arb:
        if self.variance().is_zero():
            raise Undefined
        return (1 - 2 * self.p) / self.variance().sqrt()

    def kurtosis(self) -> arb:
        if self.variance().is_zero():
            raise Undefined
        return (1 - 6 * self.p * (1 - self.p)) / self.variance()

    def mode(self) -> arb:
        return self.n if self.p == 1 else ((self.n + 1) * self.p).floor()

    @staticmethod
    def draw(rng: np.random.Generator, size: int, n: int, p: float) -> Array:
        return rng.binomial(n, p, size)
