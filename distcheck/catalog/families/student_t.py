from functools import cached_property

from flint import arb

from distcheck.catalog.balls import INF, Undefined
from distcheck.catalog.special import IncompleteBeta, log_beta, symmetric_tails
from distcheck.catalog.univariate import Continuous
from distcheck.domains import Positive


class StudentT(Continuous):
    """A standard normal variable over the root mean square of df others."""

    df = Positive(low=0.1, example=5, single=(0.5, 1e3))

    @cached_property
    def _log_norm(self) -> arb:
        return self.df.log() / 2 + log_beta(self.df / 2, arb(0.5))

    @cached_property
    def _incomplete(self) -> IncompleteBeta:
        return IncompleteBeta(self.df / 2, arb(0.5))

    def support(self) -> tuple[arb, arb]:
        return -INF, INF

    def bulk(self) -> tuple[arb, arb]:
        return arb(0), arb(1)

    def logpdf(self, x: arb) -> arb:
        return -(self.df + 1) / 2 * (x * x / self.df).log1p() - self._log_norm

    def tails(self, x: arb) -> tuple[arb, arb]:
        if x.is_zero():
            return arb(0.5), arb(0.5)
        total = self.df + x * x
        outside, _ = self._incomplete.tails(self.df / total, x * x / total)
        return symmetric_tails(x, outside / 2)

    def mean(self) -> arb:
        if self.df <= 1:
            raise Undefined
        return arb(0)

    def variance(self) -> arb:
        if self.df <= 1:
            raise Undefined
        return INF if self.df <= 2 else self.df / (self.df - 2)

    def skewness(self) -> arb:
        if self.df <= 3:
            raise Undefined
        return arb(0)

    def kurtosis(self) -> arb:
        if self.df <= 2:
            raise Undefined
        return INF if self.df <= 4 else 6 / (self.df - 4)

    def median(self) -> arb:
        return arb(0)

    def mode(self) -> arb:
        return arb(0)

    def entropy(self) -> arb:
        half = self.df / 2
        return (half + 0.5) * ((half + 0.5).digamma() - half.digamma()) + self._log_norm
