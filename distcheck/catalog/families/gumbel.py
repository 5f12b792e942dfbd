from typing import Self

from flint import arb

from distcheck.catalog.balls import INF
from distcheck.catalog.univariate import Continuous
from distcheck.domains import Real, Scale


class Gumbel(Continuous):
    """The limit of the maximum of many variables with exponential tails."""

    loc = Real()
    scale = Scale(example=2)

    def support(self) -> tuple[arb, arb]:
        return -INF, INF

    def logpdf(self, x: arb) -> arb:
        z = (x - self.loc) / self.scale
        return -z - (-z).exp() - self.scale.log()

    def tails(self, x: arb) -> tuple[arb, arb]:
        log_cdf = -((self.loc - x) / self.scale).exp()
        return log_cdf.exp(), -log_cdf.expm1()

    def mean(self) -> arb:
        return self.loc + self.scale * arb.const_euler()

    def variance(self) -> arb:
        return (arb.pi() * self.scale) ** 2 / 6

    def skewness(self) -> arb:
        return 12 * arb(6).sqrt() * arb(3).zeta() / arb.pi() ** 3

    def kurtosis(self) -> arb:
        return arb(12) / 5

    def median(self) -> arb:
        return self.loc - self.scale * arb.const_log2().log()

    def mode(self) -> arb:
        return self.loc

    def entropy(self) -> arb:
        return self.scale.log() + arb.const_euler() + 1

    def kl(self, other: Self) -> arb:
        ratio, gap = self.scale / other.scale, (self.loc - other.loc) / other.scale
        return arb.const_euler() * (ratio - 1) - ratio.log() + gap + ((ratio + 1).lgamma() - gap).expm1()
