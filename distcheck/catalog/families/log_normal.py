from functools import cached_property
from typing import Self

from flint import arb

from distcheck.catalog.balls import INF
from distcheck.catalog.families.normal import Normal
from distcheck.catalog.univariate import Continuous
from distcheck.domains import Positive, Real


class LogNormal(Continuous):
    """The exponential of a normal variable with mean mu and standard deviation sigma."""

    mu = Real(low=-10, high=10, example=2, single=None)
    sigma = Positive(low=1e-2, high=5, example=0.75, single=(5e-2, 3))

    @cached_property
    def _log(self) -> Normal:
        return Normal(mu=self.mu, sigma=self.sigma)

    def support(self) -> tuple[int, arb]:
        return 0, INF

    def bulk(self) -> tuple[arb, arb]:
        return self.median(), self.median() * self.sigma.min(1)

    def logpdf(self, x: arb) -> arb:
        return -INF if x.is_zero() else self._log.logpdf(x.log()) - x.log()

    def tails(self, x: arb) -> tuple[arb, arb]:
        return self._log.tails(x.log())

    def mean(self) -> arb:
        return (self.mu + self.sigma**2 / 2).exp()

    def variance(self) -> arb:
        return (self.sigma**2).expm1() * (2 * self.mu + self.sigma**2).exp()

    def skewness(self) -> arb:
        spread = (self.sigma**2).expm1()
        return (spread + 3) * spread.sqrt()

    def kurtosis(self) -> arb:
        v = self.sigma**2
        return (4 * v).expm1() + 2 * (3 * v).expm1() + 3 * (2 * v).expm1()

    def median(self) -> arb:
        return self.mu.exp()

    def mode(self) -> arb:
        return (self.mu - self.sigma**2).exp()

    def entropy(self) -> arb:
        return self._log.entropy() + self.mu

    def kl(self, other: Self) -> arb:
        return self._log.kl(other._log)
