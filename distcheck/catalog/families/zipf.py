import math
from functools import cached_property

from flint import arb

from distcheck.catalog.balls import INF, Undefined
from distcheck.catalog.special import central_moment, square, zeta_derivative, zeta_tail
from distcheck.catalog.univariate import Discrete
from distcheck.domains import Positive, Relative


class Zipf(Discrete):
    """Mass in proportion to k**-s on k = 1, 2, ..., also called the zeta distribution."""

    s = Relative(Positive(low=0.1, high=30, example=5, single=None), origin=lambda earlier: 1)

    def valid(self) -> bool:
        return bool(self.s > 1)

    @cached_property
    def _rest(self) -> arb:
        """zeta(s) - 1."""
        return zeta_tail(self.s, arb(2))

    def _central(self, k: int) -> arb:
        """A central moment, from those of X - 1, which do not cancel when nearly all mass is at 1."""
        sums = [zeta_tail(self.s - i, arb(2)) / (1 + self._rest) for i in range(k + 1)]
        raw = [
            sum((-1) ** (j - i) * math.comb(j, i) * sums[i] for i in range(j + 1)) for j in range(1, k + 1)
        ]
        return central_moment([arb(1), *raw], k)

    def support(self) -> tuple[int, arb]:
        return 1, INF

    def bulk(self) -> tuple[arb, arb]:
        return arb(1), arb(1)

    def logpdf(self, x: arb) -> arb:
        return -self.s * x.log() - self._rest.log1p()

    def tails(self, x: arb) -> tuple[arb, arb]:
        sf = zeta_tail(self.s, x + 1) / (1 + self._rest)
        return 1 - sf, sf

    def mean(self) -> arb:
        return INF if self.s <= 2 else (1 + zeta_tail(self.s - 1, arb(2))) / (1 + self._rest)

    def variance(self) -> arb:
        return INF if self.s <= 3 else self._central(2)

    def skewness(self) -> arb:
        if self.s <= 3:
            raise Undefined
        return INF if self.s <= 4 else self._central(3) / self.variance() ** 1.5

    def kurtosis(self) -> arb:
        if self.s <= 3:
            raise Undefined
        return INF if self.s <= 5 else self._central(4) / square(self.variance()) - 3

    def mode(self) -> arb:
        return arb(1)

    def entropy(self) -> arb:
        return self._rest.log1p() - self.s * zeta_derivative(self.s) / (1 + self._rest)
