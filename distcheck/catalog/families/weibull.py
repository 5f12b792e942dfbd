from typing import Self

from flint import arb

from distcheck.catalog.balls import INF
from distcheck.catalog.special import central_moment, square, xlogy
from distcheck.catalog.univariate import Continuous
from distcheck.domains import Positive, Scale


class Weibull(Continuous):
    """A lifetime whose hazard is a power of its age."""

    shape = Positive(low=0.1, high=100, example=2, single=(0.3, 10))
    scale = Scale()

    def _central(self, k: int) -> arb:
        """A central moment of X divided by its mean."""
        log_mean = (1 + 1 / self.shape).lgamma()
        raw = [((1 + j / self.shape).lgamma() - j * log_mean).exp() for j in range(2, k + 1)]
        return central_moment([arb(1), arb(1), *raw], k)

    def support(self) -> tuple[int, arb]:
        return 0, INF

    def bulk(self) -> tuple[arb, arb]:
        return self.scale, self.scale / self.shape.max(1)

    def logpdf(self, x: arb) -> arb:
        z = x / self.scale
        return (self.shape / self.scale).log() + xlogy(self.shape - 1, z) - z**self.shape

    def tails(self, x: arb) -> tuple[arb, arb]:
        log_sf = -((x / self.scale) ** self.shape)
        return -log_sf.expm1(), log_sf.exp()

    def mean(self) -> arb:
        return self.scale * (1 + 1 / self.shape).lgamma().exp()

    def variance(self) -> arb:
        return square(self.mean()) * self._central(2)

    def skewness(self) -> arb:
        return self._central(3) / self._central(2) ** 1.5

    def kurtosis(self) -> arb:
        return self._central(4) / square(self._central(2)) - 3

    def median(self) -> arb:
        return self.scale * arb.const_log2() ** (1 / self.shape)

    def mode(self) -> arb | None:
        return None if self.shape < 1 else self.scale * (1 - 1 / self.shape) ** (1 / self.shape)

    def entropy(self) -> arb:
        return arb.const_euler() * (1 - 1 / self.shape) + (self.scale / self.shape).log() + 1

    def kl(self, other: Self) -> arb:
        ratio, gap = other.shape / self.shape, other.shape * (self.scale / other.scale).log()
        return arb.const_euler() * (ratio - 1) - ratio.log() - gap + ((ratio + 1).lgamma() + gap).expm1()
