from typing import Self

from flint import arb

from distcheck.catalog.balls import INF, Undefined
from distcheck.catalog.special import square, symmetric_tails
from distcheck.catalog.univariate import Continuous
from distcheck.domains import Real, Scale


class Cauchy(Continuous):
    """The ratio of two independent centred normal variables, moved to loc. It has no moments."""

    loc = Real()
    scale = Scale(example=2)

    def support(self) -> tuple[arb, arb]:
        return -INF, INF

    def bulk(self) -> tuple[arb, arb]:
        return self.loc, self.scale

    def logpdf(self, x: arb) -> arb:
        return -square((x - self.loc) / self.scale).log1p() - (arb.pi() * self.scale).log()

    def tails(self, x: arb) -> tuple[arb, arb]:
        return symmetric_tails(x - self.loc, arb.atan2(self.scale, abs(x - self.loc)) / arb.pi())

    def mean(self) -> arb:
        raise Undefined

    def variance(self) -> arb:
        raise Undefined

    def skewness(self) -> arb:
        raise Undefined

    def kurtosis(self) -> arb:
        raise Undefined

    def median(self) -> arb:
        return self.loc

    def mode(self) -> arb:
        return self.loc

    def entropy(self) -> arb:
        return (4 * arb.pi() * self.scale).log()

    def kl(self, other: Self) -> arb:
        distance = square(self.scale - other.scale) + square(self.loc - other.loc)
        return (distance / (4 * self.scale * other.scale)).log1p()
