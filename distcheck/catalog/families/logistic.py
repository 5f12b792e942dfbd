from flint import arb

from distcheck.catalog.balls import INF
from distcheck.catalog.special import symmetric_tails
from distcheck.catalog.univariate import Continuous
from distcheck.domains import Real, Scale


class Logistic(Continuous):
    """The log odds of a uniform probability, stretched by scale and moved to loc."""

    loc = Real()
    scale = Scale(example=2)

    def support(self) -> tuple[arb, arb]:
        return -INF, INF

    def logpdf(self, x: arb) -> arb:
        z = abs(x - self.loc) / self.scale
        return -z - 2 * (-z).exp().log1p() - self.scale.log()

    def tails(self, x: arb) -> tuple[arb, arb]:
        z = (x - self.loc) / self.scale
        odds = (-abs(z)).exp()
        return symmetric_tails(z, odds / (1 + odds))

    def mean(self) -> arb:
        return self.loc

    def variance(self) -> arb:
        return (arb.pi() * self.scale) ** 2 / 3

    def skewness(self) -> arb:
        return arb(0)

    def kurtosis(self) -> arb:
        return arb(6) / 5

    def median(self) -> arb:
        return self.loc

    def mode(self) -> arb:
        return self.loc

    def entropy(self) -> arb:
        return self.scale.log() + 2
