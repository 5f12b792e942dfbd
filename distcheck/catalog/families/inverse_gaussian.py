from flint import arb

from distcheck.catalog.balls import INF
from distcheck.catalog.special import log_sqrt_2pi, normal_sf, normal_tails, square
from distcheck.catalog.univariate import Continuous
from distcheck.domains import Positive


class InverseGaussian(Continuous):
    """The time at which Brownian motion with drift first reaches a level. Its mean is mu."""

    mu = Positive(low=1e-2, high=1e2, example=2, single=(0.1, 10))
    lam = Positive(low=1e-2, high=1e2, example=3, single=(0.1, 10))

    def support(self) -> tuple[int, arb]:
        return 0, INF

    def bulk(self) -> tuple[arb, arb]:
        # With lam far below mu, the mean comes from a long tail, and most of the mass lies near lam.
        centre = self.mu.min(self.lam)
        return centre, centre * (centre / self.lam).sqrt()

    def logpdf(self, x: arb) -> arb:
        if x.is_zero():
            return -INF
        exponent = self.lam * square((x - self.mu) / self.mu) / (2 * x)
        return (self.lam / x**3).log() / 2 - log_sqrt_2pi() - exponent

    def tails(self, x: arb) -> tuple[arb, arb]:
        # The cdf is Phi(slope (x - mu)) + exp(2 lam / mu) Phi(-slope (x + mu)), by the reflection principle.
        slope = (self.lam / x).sqrt() / self.mu
        below, above = normal_tails(slope * (x - self.mu))
        reflected = (2 * self.lam / self.mu).exp() * normal_sf(slope * (x + self.mu))
        return below + reflected, above - reflected

    def mean(self) -> arb:
        return self.mu

    def variance(self) -> arb:
        return self.mu**3 / self.lam

    def skewness(self) -> arb:
        return 3 * (self.mu / self.lam).sqrt()

    def kurtosis(self) -> arb:
        return 15 * self.mu / self.lam

    def mode(self) -> arb:
        ratio = 1.5 * self.mu / self.lam
        return self.mu / ((1 + ratio**2).sqrt() + ratio)

    def entropy(self) -> arb:
        z = 2 * self.lam / self.mu
        return (self.variance().log() + 1) / 2 + log_sqrt_2pi() - 1.5 * z.exp() * z.expint(1)
