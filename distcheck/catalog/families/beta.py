from functools import cached_property
from typing import Self

import numpy as np
from flint import arb

from distcheck.catalog.family import Array
from distcheck.catalog.special import IncompleteBeta, log_beta, square, xlog1py, xlogy
from distcheck.catalog.univariate import Continuous
from distcheck.domains import Positive


class Beta(Continuous):
    """The share of the first of two independent gamma variables in their sum."""

    alpha = Positive(example=2)
    beta = Positive(example=5)

    @cached_property
    def _log_beta(self) -> arb:
        return log_beta(self.alpha, self.beta)

    @cached_property
    def _incomplete(self) -> IncompleteBeta:
        return IncompleteBeta(self.alpha, self.beta)

    def support(self) -> tuple[int, int]:
        return 0, 1

    def logpdf(self, x: arb) -> arb:
        return xlogy(self.alpha - 1, x) + xlog1py(self.beta - 1, -x) - self._log_beta

    def tails(self, x: arb) -> tuple[arb, arb]:
        return self._incomplete.tails(x, 1 - x)

    def mean(self) -> arb:
        return self.alpha / (self.alpha + self.beta)

    def variance(self) -> arb:
        a, b = self.alpha, self.beta
        return a * b / ((a + b) ** 2 * (a + b + 1))

    def skewness(self) -> arb:
        a, b = self.alpha, self.beta
        return 2 * (b - a) * (a + b + 1).sqrt() / ((a + b + 2) * (a * b).sqrt())

    def kurtosis(self) -> arb:
        a, b = self.alpha, self.beta
        return 6 * (square(a - b) * (a + b + 1) - a * b * (a + b + 2)) / (a * b * (a + b + 2) * (a + b + 3))

    def mode(self) -> arb | None:
        a, b = self.alpha, self.beta
        if a < 1 or b < 1 or a == b == 1:
            return None
        return (a - 1) / (a + b - 2)

    def entropy(self) -> arb:
        a, b = self.alpha, self.beta
        return (
            self._log_beta - (a - 1) * a.digamma() - (b - 1) * b.digamma() + (a + b - 2) * (a + b).digamma()
        )

    def kl(self, other: Self) -> arb:
        a, b = self.alpha, self.beta
        total = (a + b).digamma()
        shifts = (a - other.alpha) * (a.digamma() - total) + (b - other.beta) * (b.digamma() - total)
        return other._log_beta - self._log_beta + shifts

    @staticmethod
    def draw(rng: np.random.Generator, size: int, alpha: float, beta: float) -> Array:
        return rng.beta(alpha, beta, size)
