from functools import cached_property

from flint import arb

from distcheck.catalog.balls import Undefined
from distcheck.catalog.univariate import Discrete
from distcheck.domains import Count, Real, Relative


class DiscreteUniform(Discrete):
    """Equal mass on the whole numbers from low to high, both included."""

    low = Relative(Real(), whole=True)
    high = Relative(
        Count(example=7, least=0, boundary=(0,)), origin=lambda earlier: earlier["low"], whole=True
    )

    def valid(self) -> bool:
        return bool(self.low <= self.high)

    @cached_property
    def _count(self) -> arb:
        return self.high - self.low + 1

    def support(self) -> tuple[arb, arb]:
        return self.low, self.high

    def logpdf(self, x: arb) -> arb:
        return -self._count.log()

    def tails(self, x: arb) -> tuple[arb, arb]:
        return (x - self.low + 1) / self._count, (self.high - x) / self._count

    def mean(self) -> arb:
        return (self.low + self.high) / 2

    def variance(self) -> arb:
        return (self._count**2 - 1) / 12

    def skewness(self) -> arb:
        if self._count == 1:
            raise Undefined
        return arb(0)

    def kurtosis(self) -> arb:
        if self._count == 1:
            raise Undefined
        return -6 * (self._count**2 + 1) / (5 * (self._count**2 - 1))

    def mode(self) -> arb | None:
        return self.low if self._count == 1 else None

    def entropy(self) -> arb:
        return self._count.log()
