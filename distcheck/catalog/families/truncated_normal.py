import math
from functools import cached_property

from flint import arb

from distcheck.catalog.special import NormalSlice, central_moment, square
from distcheck.catalog.univariate import Continuous
from distcheck.domains import Positive, Real, Relative, Scale, Unbounded

FAR = 100
"""A range more standard deviations than this from mu is described from its nearer bound."""


class TruncatedNormal(Continuous):
    """A normal variable given that it lies between low and high. Either bound may be infinite."""

    mu = Real()
    sigma = Scale(example=2)
    low = Relative(
        Real(low=-5, high=5, example=-0.5, boundary=(-math.inf,), single=(-3, 3), tail=40),
        origin=lambda earlier: earlier["mu"],
        unit=lambda earlier: earlier["sigma"],
    )
    high = Relative(
        Positive(low=0.1, high=10, example=2.5, boundary=(math.inf,), single=(0.5, 10)),
        origin=lambda earlier: earlier["mu"] if earlier["low"] == -math.inf else earlier["low"],
        unit=lambda earlier: earlier["sigma"],
        unbounded=Unbounded(lower="low", least={"float64": -5, "float32": -3}),
    )

    def valid(self) -> bool:
        return bool(self.low < self.high)

    @cached_property
    def _frame(self) -> tuple[arb, arb]:
        """The origin and the signed unit in which X is a slice of the standard normal law."""
        if self.high < self.mu - FAR * self.sigma:
            return self.high, -self.sigma
        if self.low > self.mu + FAR * self.sigma:
            return self.low, self.sigma
        return self.mu, self.sigma

    def _standard(self, x: arb) -> arb:
        origin, unit = self._frame
        return (x - origin) / unit

    @cached_property
    def _slice(self) -> NormalSlice:
        origin, unit = self._frame
        ends = (self.low, self.high) if unit > 0 else (self.high, self.low)
        low, high = (self._standard(end) if end.is_finite() else None for end in ends)
        return NormalSlice(arb(0) if origin is self.mu else (origin - self.mu) / unit, low, high)

    def _central(self, k: int) -> arb:
        return central_moment(self._slice.moments, k) * self._frame[1] ** k

    def support(self) -> tuple[arb, arb]:
        return self.low, self.high

    def bulk(self) -> tuple[arb, arb]:
        # At z standard deviations from mu, the density falls by a factor of e within about sigma / z.
        width = self.sigma / (1 + abs(self.mode() - self.mu) / self.sigma)
        if self.low.is_finite() and self.high.is_finite():
            width = width.min((self.high - self.low) / 2)
        return self.mode(), width

    def logpdf(self, x: arb) -> arb:
        return self._slice.log_weight(self._standard(x)) - (self.sigma * self._slice.total).log()

    def tails(self, x: arb) -> tuple[arb, arb]:
        below, above = self._slice.tails(self._standard(x))
        return (below, above) if self._frame[1] > 0 else (above, below)

    def mean(self) -> arb:
        origin, unit = self._frame
        return origin + unit * self._slice.moments[1]

    def variance(self) -> arb:
        return self._central(2)

    def skewness(self) -> arb:
        return self._central(3) / self.variance() ** 1.5

    def kurtosis(self) -> arb:
        return self._central(4) / square(self.variance()) - 3

    def mode(self) -> arb:
        if self.mu < self.low:
            return self.low
        return self.high if self.mu > self.high else self.mu

    def entropy(self) -> arb:
        return self._slice.entropy() + self.sigma.log()
