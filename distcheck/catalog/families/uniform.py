from functools import cached_property
from typing import Self

import numpy as np
from flint import arb

from distcheck.catalog.balls import INF, NAN
from distcheck.catalog.family import Array
from distcheck.catalog.special import square
from distcheck.catalog.univariate import Continuous
from distcheck.domains import Real, Relative, Scale


class Uniform(Continuous):
    """Equal density from low to high."""

    low = Real()
    high = Relative(Scale(), origin=lambda earlier: earlier["low"])

    def valid(self) -> bool:
        return bool(self.low < self.high)

    @cached_property
    def _width(self) -> arb:
        return self.high - self.low

    def support(self) -> tuple[arb, arb]:
        return self.low, self.high

    def logpdf(self, x: arb) -> arb:
        return -self._width.log()

    def tails(self, x: arb) -> tuple[arb, arb]:
        return (x - self.low) / self._width, (self.high - x) / self._width

    def mean(self) -> arb:
        return (self.low + self.high) / 2

    def variance(self) -> arb:
        return square(self._width) / 12

    def skewness(self) -> arb:
        return arb(0)

    def kurtosis(self) -> arb:
        return arb(-6) / 5

    def median(self) -> arb:
        return self.mean()

    def mode(self) -> None:
        return None

    def entropy(self) -> arb:
        return self._width.log()

    def kl(self, other: Self) -> arb:
        if self.low < other.low or self.high > other.high:
            return INF
        # Balls that overlap compare as false either way. NAN then asks for a higher precision.
        inside = self.low >= other.low and self.high <= other.high
        return (other._width / self._width).log() if inside else NAN

    @staticmethod
    def draw(rng: np.random.Generator, size: int, low: float, high: float) -> Array:
        return rng.uniform(low, high, size)
