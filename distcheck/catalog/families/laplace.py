from typing import Self

from flint import arb

from distcheck.catalog.balls import INF
from distcheck.catalog.special import symmetric_tails
from distcheck.catalog.univariate import Continuous
from distcheck.domains import Real, Scale


class Laplace(Continuous):
    """An exponential distance to either side of loc."""

    loc = Real()
    scale = Scale(example=2)

    def support(self) -> tuple[arb, arb]:
        return -INF, INF

    def landmarks(self) -> list[arb]:
        return [self.loc]

    def logpdf(self, x: arb) -> arb:
        return -abs(x - self.loc) / self.scale - (2 * self.scale).log()

    def tails(self, x: arb) -> tuple[arb, arb]:
        z = (x - self.loc) / self.scale
        return symmetric_tails(z, (-abs(z)).exp() / 2)

    def mean(self) -> arb:
        return self.loc

    def variance(self) -> arb:
        return 2 * self.scale**2

    def skewness(self) -> arb:
        return arb(0)

    def kurtosis(self) -> arb:
        return arb(3)

    def median(self) -> arb:
        return self.loc

    def mode(self) -> arb:
        return self.loc

    def entropy(self) -> arb:
        return 1 + (2 * self.scale).log()

    def kl(self, other: Self) -> arb:
        gap, ratio = abs(self.loc - other.loc), self.scale / other.scale
        return ratio * (-gap / self.scale).exp() + gap / other.scale - 1 - ratio.log()
