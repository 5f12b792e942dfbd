from functools import cached_property
from typing import Self

import numpy as np
from flint import arb

from distcheck.catalog.balls import INF, Unanswerable, Undefined
from distcheck.catalog.families.bernoulli import Bernoulli
from distcheck.catalog.family import Array
from distcheck.catalog.special import Lattice, Product, log_choose, xlog1py, xlogy
from distcheck.catalog.univariate import Discrete
from distcheck.domains import Count, Probability

MOST_TERMS = 2000
"""The divergence between unequal numbers of trials has no closed form, and is summed up to this n."""


class Binomial(Discrete):
    """The number of successes in n independent trials."""

    n = Count(least=0, boundary=(0,))
    p = Probability()

    @cached_property
    def _lattice(self) -> Lattice:
        """Sums the masses, by f(k + 1) / f(k) = p (n - k) / ((1 - p) (k + 1))."""
        return Lattice(self, Product(self.p, minus=(self.n,)), Product(1 - self.p, plus=(0,)))

    def support(self) -> tuple[arb | int, arb | int]:
        low = self.n if self.p == 1 else 0
        high = 0 if self.p == 0 else self.n
        return low, high

    def logpdf(self, x: arb) -> arb:
        return log_choose(self.n, x) + xlogy(x, self.p) + xlog1py(self.n - x, -self.p)

    def tails(self, x: arb) -> tuple[arb, arb]:
        return self._lattice.tails(x)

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

    def entropy(self) -> arb:
        return self._lattice.entropy()

    def kl(self, other: Self) -> arb:
        (low, high), (other_low, other_high) = self.support(), other.support()
        if low < other_low or high > other_high:
            return INF
        if low == high:
            return -other.logpdf(arb(low))
        if self.n == other.n:
            return self.n * Bernoulli(p=self.p).kl(Bernoulli(p=other.p))
        if self.n > MOST_TERMS:
            raise Unanswerable
        logs = ((self.logpdf(arb(k)), other.logpdf(arb(k))) for k in range(int(float(self.n)) + 1))
        return sum(own.exp() * (own - theirs) for own, theirs in logs)

    @staticmethod
    def draw(rng: np.random.Generator, size: int, n: int, p: float) -> Array:
        return rng.binomial(n, p, size)
