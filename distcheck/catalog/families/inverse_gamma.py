from functools import cached_property
from typing import Self

import numpy as np
from flint import arb

from distcheck.catalog.balls import INF, Undefined
from distcheck.catalog.families.gamma import Gamma
from distcheck.catalog.family import Array
from distcheck.catalog.special import IncompleteGamma
from distcheck.catalog.univariate import Continuous
from distcheck.domains import Positive, Scale


class InverseGamma(Continuous):
    """The reciprocal of a gamma variable whose rate is `scale`."""

    shape = Positive(low=0.1, example=5, single=(0.5, 1e3))
    scale = Scale(example=2)

    @cached_property
    def _incomplete(self) -> IncompleteGamma:
        return IncompleteGamma(self.shape)

    def support(self) -> tuple[int, arb]:
        return 0, INF

    def bulk(self) -> tuple[arb, arb]:
        centre = self.scale / self.shape
        return centre, centre / self.shape.max(1).sqrt()

    def logpdf(self, x: arb) -> arb:
        if x.is_zero():
            return -INF
        return self.shape * (self.scale / x).log() - self.scale / x - x.log() - self.shape.lgamma()

    def tails(self, x: arb) -> tuple[arb, arb]:
        sf, cdf = self._incomplete.tails(self.scale / x)
        return cdf, sf

    def mean(self) -> arb:
        return INF if self.shape <= 1 else self.scale / (self.shape - 1)

    def variance(self) -> arb:
        return INF if self.shape <= 2 else self.mean() ** 2 / (self.shape - 2)

    def skewness(self) -> arb:
        a = self.shape
        if a <= 2:
            raise Undefined
        return INF if a <= 3 else 4 * (a - 2).sqrt() / (a - 3)

    def kurtosis(self) -> arb:
        a = self.shape
        if a <= 2:
            raise Undefined
        return INF if a <= 4 else (30 * a - 66) / ((a - 3) * (a - 4))

    def mode(self) -> arb:
        return self.scale / (self.shape + 1)

    def entropy(self) -> arb:
        a = self.shape
        return a + self.scale.log() + a.lgamma() - (1 + a) * a.digamma()

    def kl(self, other: Self) -> arb:
        return Gamma(shape=self.shape, rate=self.scale).kl(Gamma(shape=other.shape, rate=other.scale))

    @staticmethod
    def draw(rng: np.random.Generator, size: int, shape: float, scale: float) -> Array:
        return scale / rng.gamma(shape, 1, size)
