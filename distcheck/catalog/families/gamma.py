from functools import cached_property
from typing import Self

import numpy as np
from flint import arb

from distcheck.catalog.balls import INF
from distcheck.catalog.family import Array
from distcheck.catalog.special import IncompleteGamma, xlogy
from distcheck.catalog.univariate import Continuous
from distcheck.domains import Positive, Scale


class Gamma(Continuous):
    """Waiting time until event number `shape` of a Poisson process."""

    shape = Positive(example=3)
    rate = Scale(example=2)

    @cached_property
    def _incomplete(self) -> IncompleteGamma:
        return IncompleteGamma(self.shape)

    def support(self) -> tuple[int, arb]:
        return 0, INF

    def logpdf(self, x: arb) -> arb:
        return xlogy(self.shape - 1, self.rate * x) - self.rate * x + self.rate.log() - self.shape.lgamma()

    def tails(self, x: arb) -> tuple[arb, arb]:
        return self._incomplete.tails(self.rate * x)

    def mean(self) -> arb:
        return self.shape / self.rate

    def variance(self) -> arb:
        return self.shape / self.rate**2

    def skewness(self) -> arb:
        return 2 / self.shape.sqrt()

    def kurtosis(self) -> arb:
        return 6 / self.shape

    def mode(self) -> arb | None:
        return None if self.shape < 1 else (self.shape - 1) / self.rate

    def entropy(self) -> arb:
        a = self.shape
        return a - self.rate.log() + a.lgamma() + (1 - a) * a.digamma()

    def kl(self, other: Self) -> arb:
        a, b, ratio = self.shape, other.shape, other.rate / self.rate
        return (a - b) * a.digamma() - a.lgamma() + b.lgamma() - b * ratio.log() + a * (ratio - 1)

    @staticmethod
    def draw(rng: np.random.Generator, size: int, shape: float, rate: float) -> Array:
        return rng.gamma(shape, 1 / rate, size)
