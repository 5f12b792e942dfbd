from functools import cached_property
from typing import Self

import numpy as np
from flint import arb

from distcheck.catalog.balls import INF, Undefined
from distcheck.catalog.family import Array
from distcheck.catalog.special import Lattice, Product, xlogy
from distcheck.catalog.univariate import Discrete
from distcheck.domains import Positive


class Poisson(Discrete):
    """The number of events in unit time, when they come independently at a constant rate."""

    rate = Positive(example=4, boundary=(0,))

    @cached_property
    def _lattice(self) -> Lattice:
        """Sums the masses, by f(k + 1) / f(k) = rate / (k + 1). The second `Product` is taken at k + 1."""
        return Lattice(self, Product(self.rate), Product(plus=(0,)))

    def support(self) -> tuple[int, arb | int]:
        return 0, (0 if self.rate == 0 else INF)

    def logpdf(self, x: arb) -> arb:
        return xlogy(x, self.rate) - self.rate - (x + 1).lgamma()

    def tails(self, x: arb) -> tuple[arb, arb]:
        return self._lattice.tails(x)

    def mean(self) -> arb:
        return self.rate

    def variance(self) -> arb:
        return self.rate

    def skewness(self) -> arb:
        return self.kurtosis().sqrt()  # It is 1 / sqrt(rate), and the excess kurtosis is 1 / rate.

    def kurtosis(self) -> arb:
        if self.rate == 0:
            raise Undefined
        return 1 / self.rate

    def mode(self) -> arb:
        return self.rate.floor()

    def entropy(self) -> arb:
        return self._lattice.entropy()

    def kl(self, other: Self) -> arb:
        if other.rate == 0:
            return arb(0) if self.rate == 0 else INF
        return xlogy(self.rate, self.rate / other.rate) + (other.rate - self.rate)

    @staticmethod
    def draw(rng: np.random.Generator, size: int, rate: float) -> Array:
        return rng.poisson(rate, size)
