from functools import cached_property
from typing import Self

from flint import arb

from distcheck.catalog.balls import INF
from distcheck.catalog.families.gamma import Gamma
from distcheck.catalog.univariate import Continuous
from distcheck.domains import Positive


class ChiSquared(Continuous):
    """The sum of the squares of df standard normal variables."""

    df = Positive(example=5)

    @cached_property
    def _gamma(self) -> Gamma:
        return Gamma(shape=self.df / 2, rate=arb(0.5))

    def support(self) -> tuple[int, arb]:
        return 0, INF

    def logpdf(self, x: arb) -> arb:
        return self._gamma.logpdf(x)

    def tails(self, x: arb) -> tuple[arb, arb]:
        return self._gamma.tails(x)

    def mean(self) -> arb:
        return self.df

    def variance(self) -> arb:
        return 2 * self.df

    def skewness(self) -> arb:
        return (8 / self.df).sqrt()

    def kurtosis(self) -> arb:
        return 12 / self.df

    def mode(self) -> arb | None:
        return None if self.df < 2 else self.df - 2

    def entropy(self) -> arb:
        return self._gamma.entropy()

    def kl(self, other: Self) -> arb:
        return self._gamma.kl(other._gamma)
