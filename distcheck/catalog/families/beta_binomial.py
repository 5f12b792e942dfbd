from functools import cached_property

from flint import arb

from distcheck.catalog.balls import Undefined
from distcheck.catalog.special import Lattice, Product, exactly, log_beta, log_choose, square
from distcheck.catalog.univariate import Discrete
from distcheck.domains import Count, Positive


class BetaBinomial(Discrete):
    """The number of successes in n trials that share a probability drawn from Beta(alpha, beta)."""

    n = Count(high=1e4, least=0, boundary=(0,))
    alpha = Positive(example=2)
    beta = Positive(example=5)

    @cached_property
    def _lattice(self) -> Lattice:
        """Sums the masses, by f(k + 1) / f(k) = (alpha + k) (n - k) / ((k + 1) (n + beta - k - 1))."""
        with exactly():
            top = self.n + self.beta
        return Lattice(self, Product(plus=(self.alpha,), minus=(self.n,)), Product(plus=(0,), minus=(top,)))

    def support(self) -> tuple[int, arb]:
        return 0, self.n

    def logpdf(self, x: arb) -> arb:
        n, a, b = self.n, self.alpha, self.beta
        return log_choose(n, x) + log_beta(x + a, n - x + b) - log_beta(a, b)

    def tails(self, x: arb) -> tuple[arb, arb]:
        return self._lattice.tails(x)

    def mean(self) -> arb:
        return self.n * self.alpha / (self.alpha + self.beta)

    def variance(self) -> arb:
        n, a, b = self.n, self.alpha, self.beta
        return n * a * b * (a + b + n) / ((a + b) ** 2 * (a + b + 1))

    def skewness(self) -> arb:
        n, a, b = self.n, self.alpha, self.beta
        if n == 0:
            raise Undefined
        return (a + b + 2 * n) * (b - a) / ((a + b + 2) * (a + b) * self.variance().sqrt())

    def kurtosis(self) -> arb:
        n, a, b, total = self.n, self.alpha, self.beta, self.alpha + self.beta
        if n == 0:
            raise Undefined
        mixed = 3 * a * b * (n - 2 - n * (6 - n) / total - 6 * square(n / total))
        fourth = total * (total + (6 * n - 1)) + 6 * n**2 + mixed
        return fourth / ((total + 2) * (total + 3) * self.variance()) - 3

    def mode(self) -> arb | None:
        n, a, b = self.n, self.alpha, self.beta
        if n == 0:
            return n
        with exactly():
            # The step in mass from k to k + 1 has the sign of a line in k. These are its two ends.
            first, last = n * (a - 1) + 1 - b, a - 1 - n * (b - 1)
            if first < 0 < last or first == last == 0:
                return None
            if first <= 0 and last <= 0:
                return arb(0)
            return n if last >= 0 else (first / (a + b - 2)).floor() + 1

    def entropy(self) -> arb:
        return self._lattice.entropy()
