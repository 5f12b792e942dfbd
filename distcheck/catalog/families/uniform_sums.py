"""The sum and the mean of independent uniform variables."""

from flint import arb, ctx

from distcheck.catalog.balls import Unanswerable
from distcheck.catalog.defined import Defined, Formula
from distcheck.catalog.special.accuracy import whole
from distcheck.catalog.special.elementary import log, power, symmetric_tails
from distcheck.catalog.univariate import Continuous
from distcheck.domains import Count

MOST_TERMS = 1000
SMOOTH_FROM = 12
"""From this many variables on, the kinks at the whole numbers are too slight to slow an integral."""


class IrwinHall(Continuous):
    """The sum of n independent variables that are uniform between 0 and 1."""

    aliases = ("UniformSum",)
    n = Count(high=30, example=5, single=None)

    def _spline(self, x: arb, degree: int) -> arb:
        """The density for a degree of n - 1 and the cdf for one of n, at a point in the lower half."""
        count = whole(self.n)
        if count > MOST_TERMS:
            raise Unanswerable
        with ctx.workprec(ctx.prec + 2 * count):  # The terms alternate, and cancel by fewer bits than this.
            total = x**degree
            for k in range(1, whole(x) + 1):
                total += (-1) ** k * arb.bin_uiui(count, k) * power(x - k, arb(degree))
            return total / arb.fac_ui(degree)

    def support(self) -> tuple[int, arb]:
        return 0, self.n

    def landmarks(self) -> list[arb]:
        return [*map(arb, range(1, whole(self.n)))] if self.n < SMOOTH_FROM else []

    def logpdf(self, x: arb) -> arb:
        return log(self._spline(x if x < self.n / 2 else self.n - x, whole(self.n) - 1))

    def tails(self, x: arb) -> tuple[arb, arb]:
        beyond = self._spline(x if x < self.n / 2 else self.n - x, whole(self.n))
        return symmetric_tails(x - self.n / 2, beyond)

    def mean(self) -> arb:
        return self.n / 2

    def variance(self) -> arb:
        return self.n / 12

    def skewness(self) -> arb:
        return arb(0)

    def kurtosis(self) -> arb:
        return -6 / (5 * self.n)


class Bates(Defined):
    """The mean of n independent variables that are uniform between 0 and 1."""

    n = Count(high=30, example=5, single=None)
    law = Formula("IrwinHall(n) / n")
