from functools import cached_property

import numpy as np
from flint import arb

from distcheck.catalog.balls import INF, Undefined
from distcheck.catalog.family import Array
from distcheck.catalog.special import IncompleteBeta, Lattice, Product, exactly, log_beta, xlog1py
from distcheck.catalog.univariate import Discrete
from distcheck.domains import Positive, Probability


class NegativeBinomial(Discrete):
    """The number of failures before success number r, which need not be whole."""

    r = Positive(example=5)
    p = Probability(boundary=(1,))

    @cached_property
    def _lattice(self) -> Lattice:
        """Sums the masses, by f(k + 1) / f(k) = (1 - p) (r + k) / (k + 1)."""
        with exactly():
            q = 1 - self.p
        return Lattice(self, Product(q, plus=(self.r,)), Product(plus=(0,)))

    def support(self) -> tuple[int, arb | int]:
        return 0, 0 if self.p == 1 else INF

    def logpdf(self, x: arb) -> arb:
        ways = 0 if x.is_zero() else -x.log() - log_beta(self.r, x)
        return ways + self.r * self.p.log() + xlog1py(x, -self.p)

    def tails(self, x: arb) -> tuple[arb, arb]:
        # Each x has its own incomplete beta function, which is dear to set up when both shapes are large.
        if self.r > 100 and self.p > 1e-9:
            return self._lattice.tails(x)
        return IncompleteBeta(self.r, x + 1).tails(self.p, 1 - self.p)

    def mean(self) -> arb:
        return self.r * (1 - self.p) / self.p

    def variance(self) -> arb:
        return self.mean() / self.p

    def skewness(self) -> arb:
        if self.p == 1:
            raise Undefined
        return (2 - self.p) / (self.r * (1 - self.p)).sqrt()

    def kurtosis(self) -> arb:
        if self.p == 1:
            raise Undefined
        return (6 + self.p**2 / (1 - self.p)) / self.r

    def mode(self) -> arb:
        peak = (self.r - 1) * (1 - self.p) / self.p
        return arb(0) if self.r <= 1 else peak.floor()

    def entropy(self) -> arb:
        return self._lattice.entropy()

    @staticmethod
    def draw(rng: np.random.Generator, size: int, r: float, p: float) -> Array:
        return rng.negative_binomial(r, p, size)
