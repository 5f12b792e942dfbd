from typing import Self

import numpy as np
from flint import arb

from distcheck.catalog.balls import INF
from distcheck.catalog.family import Array
from distcheck.catalog.univariate import Continuous
from distcheck.domains import Scale


class Exponential(Continuous):
    """Waiting time between the events of a Poisson process."""

    rate = Scale()
    memoryless = True

    def support(self) -> tuple[int, arb]:
        return 0, INF

    def logpdf(self, x: arb) -> arb:
        return self.rate.log() - self.rate * x

    def tails(self, x: arb) -> tuple[arb, arb]:
        return -(-self.rate * x).expm1(), (-self.rate * x).exp()

    def mean(self) -> arb:
        return 1 / self.rate

    def variance(self) -> arb:
        return 1 / self.rate**2

    def skewness(self) -> arb:
        return arb(2)

    def kurtosis(self) -> arb:
        return arb(6)

    def median(self) -> arb:
        return arb.const_log2() / self.rate

    def mode(self) -> arb:
        return arb(0)

    def entropy(self) -> arb:
        return 1 - self.rate.log()

    def kl(self, other: Self) -> arb:
        ratio = other.rate / self.rate
        return ratio - 1 - ratio.log()

    @staticmethod
    def draw(rng: np.random.Generator, size: int, rate: float) -> Array:
        return rng.exponential(1 / rate, size)
