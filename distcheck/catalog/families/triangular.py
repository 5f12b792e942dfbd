from functools import cached_property

from flint import arb

from distcheck.catalog.balls import NAN
from distcheck.catalog.special import square, xlogy
from distcheck.catalog.univariate import Continuous
from distcheck.domains import Real, Relative, Scale


class Triangular(Continuous):
    """A density that rises in a line from low to its peak, and falls in a line to high."""

    low = Real()
    peak = Relative(Scale(example=2, boundary=(0,)), origin=lambda earlier: earlier["low"])
    high = Relative(Scale(example=5, boundary=(0,)), origin=lambda earlier: earlier["peak"])

    def valid(self) -> bool:
        return bool(self.low <= self.peak <= self.high and self.low < self.high)

    @cached_property
    def _lengths(self) -> tuple[arb, arb, arb]:
        """The lengths of the rise, of the fall, and of both."""
        return self.peak - self.low, self.high - self.peak, self.high - self.low

    def support(self) -> tuple[arb, arb]:
        return self.low, self.high

    def landmarks(self) -> list[arb]:
        return [self.peak]

    def logpdf(self, x: arb) -> arb:
        rise, fall, width = self._lengths
        if x < self.peak:
            return xlogy(1, 2 * (x - self.low) / (rise * width))
        if x > self.peak:
            return xlogy(1, 2 * (self.high - x) / (fall * width))
        # A ball may be too wide to compare with the peak. NAN then asks for a higher precision.
        return (2 / width).log() if x == self.peak else NAN

    def tails(self, x: arb) -> tuple[arb, arb]:
        rise, fall, width = self._lengths
        left, right = x - self.low, self.high - x
        if x <= self.peak:
            return square(left) / (rise * width), (fall + (self.peak - x) * (1 + left / rise)) / width
        if x > self.peak:
            return (rise + (x - self.peak) * (1 + right / fall)) / width, square(right) / (fall * width)
        return NAN, NAN

    def mean(self) -> arb:
        return (self.low + self.peak + self.high) / 3

    def variance(self) -> arb:
        rise, fall, width = self._lengths
        return (square(width) - rise * fall) / 18

    def skewness(self) -> arb:
        rise, fall, width = self._lengths
        return (fall - rise) * (width + rise) * (width + fall) / (270 * self.variance() ** 1.5)

    def kurtosis(self) -> arb:
        return arb(-3) / 5

    def median(self) -> arb:
        rise, fall, width = self._lengths
        if rise > fall:
            return self.low + (rise * width / 2).sqrt()
        return self.high - (fall * width / 2).sqrt()

    def mode(self) -> arb:
        return self.peak

    def entropy(self) -> arb:
        return ((self.high - self.low) / 2).log() + 0.5
