from typing import Self

import numpy as np
from flint import arb

from distcheck.catalog.balls import INF, Undefined
from distcheck.catalog.families.bernoulli import Bernoulli
from distcheck.catalog.family import Array
from distcheck.catalog.special import xlog1py
from distcheck.catalog.univariate import Discrete
from distcheck.domains import Probability


class Geometric(Discrete):
    """The number of trials up to and including the first success."""

    p = Probability(boundary=(1,))
    memoryless = True

    def support(self) -> tuple[int, arb | int]:
        return 1, 1 if self.p == 1 else INF

    def logpdf(self, x: arb) -> arb:
        return xlog1py(x - 1, -self.p) + self.p.log()

    def tails(self, x: arb) -> tuple[arb, arb]:
        log_sf = x * (-self.p).log1p()
        return -log_sf.expm1(), log_sf.exp()

    def mean(self) -> arb:
        return 1 / self.p

    def variance(self) -> arb:
        return (1 - self.p) / self.p**2

    def skewness(self) -> arb:
        if self.p == 1:
            raise Undefined
        return (2 - self.p) / (1 - self.p).sqrt()

    def kurtosis(self) -> arb:
        if self.p == 1:
            raise Undefined
        return 6 + self.p**2 / (1 - self.p)

    def mode(self) -> arb:
        return arb(1)

    def entropy(self) -> arb:
        return Bernoulli(p=self.p).entropy() / self.p

    def kl(self, other: Self) -> arb:
        per_trial = Bernoulli(p=self.p).kl(Bernoulli(p=other.p))
        return INF if per_trial == INF else per_trial / self.p

    @staticmethod
    def draw(rng: np.random.Generator, size: int, p: float) -> Array:
        return rng.geometric(p, size)
