from functools import cached_property
from typing import Self

import numpy as np
from flint import arb

from distcheck.catalog.balls import INF, Undefined
from distcheck.catalog.family import Array
from distcheck.catalog.univariate import Discrete
from distcheck.domains import Simplex


class Categorical(Discrete):
    """The outcome, counted from 0, of one trial with several possible outcomes."""

    probs = Simplex()

    @cached_property
    def _masses(self) -> dict[int, arb]:
        """The categories that can occur. Floats seldom total exactly 1, so they are normalised."""
        total = sum(self.probs)
        return {k: p / total for k, p in enumerate(self.probs) if not p.is_zero()}

    def support(self) -> tuple[int, int]:
        return min(self._masses), max(self._masses)

    def logpdf(self, x: arb) -> arb:
        return next((p.log() for k, p in self._masses.items() if x == k), -INF)

    def tails(self, x: arb) -> tuple[arb, arb]:
        masses = self._masses.items()
        return sum((p for k, p in masses if x >= k), arb(0)), sum((p for k, p in masses if x < k), arb(0))

    def mean(self) -> arb:
        return sum(k * p for k, p in self._masses.items())

    def _central(self, power: int) -> arb:
        mean = self.mean()
        # A product, since a power of a ball that contains 0 is NaN.
        return sum(np.prod([k - mean] * power) * p for k, p in self._masses.items())

    def _standardised(self, power: int) -> arb:
        if len(self._masses) == 1:
            raise Undefined
        return self._central(power) / self.variance().sqrt() ** power

    def variance(self) -> arb:
        return self._central(2)

    def skewness(self) -> arb:
        return self._standardised(3)

    def kurtosis(self) -> arb:
        return self._standardised(4) - 3

    def mode(self) -> arb | None:
        best = [k for k, p in enumerate(self.probs) if not any(other > p for other in self.probs)]
        return arb(best[0]) if len(best) == 1 else None

    def entropy(self) -> arb:
        return -sum((p * p.log() for p in self._masses.values()), arb(0))

    def kl(self, other: Self) -> arb:
        if self._masses.keys() - other._masses.keys():
            return INF
        return sum(p * (p / other._masses[k]).log() for k, p in self._masses.items())

    @staticmethod
    def draw(rng: np.random.Generator, size: int, probs: Array) -> Array:
        return rng.choice(len(probs), size, p=np.divide(probs, np.sum(probs)))
