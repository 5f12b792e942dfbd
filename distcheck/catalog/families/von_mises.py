from functools import cached_property
from typing import Self

from flint import arb

from distcheck.catalog.special import square, symmetric_tails, von_mises_tail
from distcheck.catalog.univariate import Continuous
from distcheck.domains import Positive, Real


class VonMises(Continuous):
    """An angle around mu, with concentration kappa.

    It has no variance, skewness or kurtosis here, as libraries disagree on whether those are circular.
    """

    mu = Real(low=-3, high=3, example=0.75, single=None)
    kappa = Positive(example=2, boundary=(0,))
    periodic = True

    @cached_property
    def _norm(self) -> arb:
        """The integral of exp(kappa (cos t - 1)) over the circle."""
        return 2 * arb.pi() * self.kappa.bessel_i(0, scaled=True)

    @cached_property
    def _resultant(self) -> arb:
        """E[cos(X - mu)]."""
        return self.kappa.bessel_i(1, scaled=True) / self.kappa.bessel_i(0, scaled=True)

    def support(self) -> tuple[arb, arb]:
        return self.mu - arb.pi(), self.mu + arb.pi()

    def bulk(self) -> tuple[arb, arb]:
        return self.mu, (1 + self.kappa).rsqrt()

    def logpdf(self, x: arb) -> arb:
        return -2 * self.kappa * square(((x - self.mu) / 2).sin()) - self._norm.log()

    def tails(self, x: arb) -> tuple[arb, arb]:
        angle = x - self.mu
        return symmetric_tails(angle, von_mises_tail(self.kappa, abs(angle)) / self._norm)

    def mean(self) -> arb:
        return self.mu

    def variance(self) -> None:
        return None

    skewness = kurtosis = variance

    def median(self) -> arb:
        return self.mu

    def mode(self) -> arb | None:
        return None if self.kappa == 0 else self.mu

    def entropy(self) -> arb:
        return self._norm.log() + self.kappa * (1 - self._resultant)

    def kl(self, other: Self) -> arb:
        cross = other._norm.log() + other.kappa * (1 - self._resultant * (self.mu - other.mu).cos())
        return cross - self.entropy()
