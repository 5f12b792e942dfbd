from functools import cached_property

from flint import arb

from distcheck.catalog.balls import INF, Undefined
from distcheck.catalog.special import IncompleteBeta, log_beta, xlogy
from distcheck.catalog.univariate import Continuous
from distcheck.domains import Positive


class F(Continuous):
    """The ratio of two independent chi-squared variables, each divided by its degrees of freedom."""

    d1 = Positive(low=0.1, example=5, single=(0.5, 1e3))
    d2 = Positive(low=0.1, example=12, single=(0.5, 1e3))

    @cached_property
    def _log_beta(self) -> arb:
        return log_beta(self.d1 / 2, self.d2 / 2)

    @cached_property
    def _incomplete(self) -> IncompleteBeta:
        return IncompleteBeta(self.d1 / 2, self.d2 / 2)

    def support(self) -> tuple[int, arb]:
        return 0, INF

    def bulk(self) -> tuple[arb, arb]:
        return arb(1), (2 / self.d1 + 2 / self.d2).sqrt().min(1)

    def logpdf(self, x: arb) -> arb:
        a, b, ratio = self.d1 / 2, self.d2 / 2, self.d1 / self.d2
        return xlogy(a - 1, ratio * x) - (a + b) * (ratio * x).log1p() + ratio.log() - self._log_beta

    def tails(self, x: arb) -> tuple[arb, arb]:
        total = self.d1 * x + self.d2
        return self._incomplete.tails(self.d1 * x / total, self.d2 / total)

    def mean(self) -> arb:
        return INF if self.d2 <= 2 else self.d2 / (self.d2 - 2)

    def variance(self) -> arb:
        m, n = self.d1, self.d2
        return INF if n <= 4 else 2 * n**2 * (m + n - 2) / (m * (n - 2) ** 2 * (n - 4))

    def skewness(self) -> arb:
        m, n = self.d1, self.d2
        if n <= 4:
            raise Undefined
        return INF if n <= 6 else (2 * m + n - 2) / (n - 6) * (8 * (n - 4) / (m * (m + n - 2))).sqrt()

    def kurtosis(self) -> arb:
        m, n = self.d1, self.d2
        if n <= 4:
            raise Undefined
        if n <= 8:
            return INF
        return 12 * (5 * n - 22 + (n - 4) * (n - 2) ** 2 / (m * (m + n - 2))) / ((n - 6) * (n - 8))

    def mode(self) -> arb | None:
        return None if self.d1 < 2 else (self.d1 - 2) / self.d1 * self.d2 / (self.d2 + 2)

    def entropy(self) -> arb:
        a, b = self.d1 / 2, self.d2 / 2
        digammas = (1 - a) * a.digamma() - (1 + b) * b.digamma() + (a + b) * (a + b).digamma()
        return (b / a).log() + self._log_beta + digammas
