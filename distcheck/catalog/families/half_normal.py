from typing import Self

from flint import arb

from distcheck.catalog.balls import INF
from distcheck.catalog.special import log_sqrt_2pi, normal_sf, square
from distcheck.catalog.univariate import Continuous
from distcheck.domains import Scale


class HalfNormal(Continuous):
    """The size of a centred normal variable with standard deviation sigma."""

    sigma = Scale(example=2)

    def support(self) -> tuple[int, arb]:
        return 0, INF

    def logpdf(self, x: arb) -> arb:
        return -square(x / self.sigma) / 2 - (self.sigma / 2).log() - log_sqrt_2pi()

    def tails(self, x: arb) -> tuple[arb, arb]:
        z = x / self.sigma
        return (z / arb(2).sqrt()).erf(), 2 * normal_sf(z)

    def mean(self) -> arb:
        return self.sigma * (2 / arb.pi()).sqrt()

    def variance(self) -> arb:
        return self.sigma**2 * (1 - 2 / arb.pi())

    def skewness(self) -> arb:
        return arb(2).sqrt() * (4 - arb.pi()) / (arb.pi() - 2) ** 1.5

    def kurtosis(self) -> arb:
        return 8 * (arb.pi() - 3) / (arb.pi() - 2) ** 2

    def median(self) -> arb:
        return self.sigma * arb(2).sqrt() * arb(0.5).erfinv()

    def mode(self) -> arb:
        return arb(0)

    def entropy(self) -> arb:
        return (self.sigma / 2).log() + log_sqrt_2pi() + 0.5

    def kl(self, other: Self) -> arb:
        ratio = self.sigma / other.sigma
        return (ratio**2 - 1) / 2 - ratio.log()
