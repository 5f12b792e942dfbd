from typing import Self

import numpy as np
from flint import arb

from distcheck.catalog.balls import INF, Undefined
from distcheck.catalog.family import Array
from distcheck.catalog.univariate import Continuous
from distcheck.domains import Positive, Scale


class Pareto(Continuous):
    """A power law from xm up, with tail index alpha."""

    alpha = Positive(low=0.1, high=100, example=5, single=(0.3, 30))
    xm = Scale(example=2)

    def support(self) -> tuple[arb, arb]:
        return self.xm, INF

    def bulk(self) -> tuple[arb, arb]:
        width = self.xm / self.alpha.max(1)
        return self.xm + width, width

    def logpdf(self, x: arb) -> arb:
        return (self.alpha / x).log() - self.alpha * (x / self.xm).log()

    def tails(self, x: arb) -> tuple[arb, arb]:
        log_sf = -self.alpha * (x / self.xm).log()
        return -log_sf.expm1(), log_sf.exp()

    def mean(self) -> arb:
        return INF if self.alpha <= 1 else self.alpha * self.xm / (self.alpha - 1)

    def variance(self) -> arb:
        a = self.alpha
        return INF if a <= 2 else self.xm**2 * a / ((a - 1) ** 2 * (a - 2))

    def skewness(self) -> arb:
        a = self.alpha
        if a <= 2:
            raise Undefined
        return INF if a <= 3 else 2 * (1 + a) / (a - 3) * ((a - 2) / a).sqrt()

    def kurtosis(self) -> arb:
        a = self.alpha
        if a <= 2:
            raise Undefined
        return INF if a <= 4 else 6 * (a**3 + a**2 - 6 * a - 2) / (a * (a - 3) * (a - 4))

    def median(self) -> arb:
        return self.xm * 2 ** (1 / self.alpha)

    def mode(self) -> arb:
        return self.xm

    def entropy(self) -> arb:
        return (self.xm / self.alpha).log() + 1 / self.alpha + 1

    def kl(self, other: Self) -> arb:
        if self.xm < other.xm:
            return INF
        ratio = other.alpha / self.alpha
        return other.alpha * (self.xm / other.xm).log() + ratio - 1 - ratio.log()

    @staticmethod
    def draw(rng: np.random.Generator, size: int, alpha: float, xm: float) -> Array:
        return xm * (1 + rng.pareto(alpha, size))
