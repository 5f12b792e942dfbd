from typing import Self

import numpy as np
from flint import arb

from distcheck.catalog.balls import INF, Undefined
from distcheck.catalog.family import Array
from distcheck.catalog.special import xlog1py, xlogy
from distcheck.catalog.univariate import Discrete
from distcheck.domains import Probability


class Bernoulli(Discrete):
    """One trial, which gives 1 with probability p and 0 otherwise."""

    p = Probability()

    def support(self) -> tuple[int, int]:
        low = 1 if self.p == 1 else 0
        high = 0 if self.p.is_zero() else 1
        return low, high

    def logpdf(self, x: arb) -> arb:
        return xlogy(x, self.p) + xlog1py(1 - x, -self.p)

    def tails(self, x: arb) -> tuple[arb, arb]:
        return 1 - self.p, self.p

    def mean(self) -> arb:
        return self.p

    def variance(self) -> arb:
        return self.p * (1 - self.p)

    def skewness(self) -> arb:
        if self.variance().is_zero():
            raise Undefined
        return (1 - 2 * self.p) / self.variance().sqrt()

    def kurtosis(self) -> arb:
        if self.variance().is_zero():
            raise Undefined
        return 1 / self.variance() - 6

    def mode(self) -> arb | None:
        if self.p > 0.5:
            return arb(1)
        return arb(0) if self.p < 0.5 else None

    def entropy(self) -> arb:
        return -xlogy(self.p, self.p) - xlog1py(1 - self.p, -self.p)

    def kl(self, other: Self) -> arb:
        p, q = self.p, other.p
        if p == q:
            return arb(0)
        if q == 0 or q == 1:
            return INF
        return xlogy(p, p / q) + xlog1py(1 - p, -p) - xlog1py(1 - p, -q)

    @staticmethod
    def draw(rng: np.random.Generator, size: int, p: float) -> Array:
        return rng.binomial(1, p, size)
