from functools import cached_property

from flint import arb

from distcheck.catalog.balls import Undefined
from distcheck.catalog.special import Lattice, Product, log_choose
from distcheck.catalog.univariate import Discrete
from distcheck.domains import Count, Probability, Relative


class Hypergeometric(Discrete):
    """The number of marked items among n drawn without replacement from N, of which K are marked."""

    N = Count(example=50)
    K = Relative(Probability(example=0.4), unit=lambda earlier: earlier["N"], whole=True)
    n = Relative(Probability(example=0.2), unit=lambda earlier: earlier["N"], whole=True)

    def valid(self) -> bool:
        return bool(0 <= self.K <= self.N and 0 <= self.n <= self.N)

    @cached_property
    def _lattice(self) -> Lattice:
        """Sums the masses, by f(k + 1) / f(k) = (K - k) (n - k) / ((k + 1) (N - K - n + k + 1))."""
        return Lattice(self, Product(minus=(self.K, self.n)), Product(plus=(0, self.N - self.K - self.n)))

    def support(self) -> tuple[arb, arb]:
        return (self.n + self.K - self.N).max(0), self.n.min(self.K)

    def logpdf(self, x: arb) -> arb:
        return log_choose(self.K, x) + log_choose(self.N - self.K, self.n - x) - log_choose(self.N, self.n)

    def tails(self, x: arb) -> tuple[arb, arb]:
        return self._lattice.tails(x)

    def mean(self) -> arb:
        return self.n * self.K / self.N

    def variance(self) -> arb:
        N, K, n = self.N, self.K, self.n
        return arb(0) if N == 1 else n * K * (N - K) * (N - n) / (N**2 * (N - 1))

    def skewness(self) -> arb:
        N, K, n = self.N, self.K, self.n
        if self.variance().is_zero():
            raise Undefined
        return arb(0) if N == 2 else (N - 2 * K) * (N - 2 * n) / (N * (N - 2) * self.variance().sqrt())

    def kurtosis(self) -> arb:
        N, K, n = self.N, self.K, self.n
        if self.variance().is_zero():
            raise Undefined
        if N <= 3:  # only two values are possible, and the formula below is 0 / 0
            return 1 / self.variance() - 6
        spread = (N * (N + 1) - 6 * K * (N - K) - 6 * n * (N - n)) / self.variance()
        return (spread + 6 * (5 * N - 6)) / ((N - 2) * (N - 3))

    def mode(self) -> arb:
        return ((self.n + 1) * (self.K + 1) / (self.N + 2)).floor()

    def entropy(self) -> arb:
        return self._lattice.entropy()
