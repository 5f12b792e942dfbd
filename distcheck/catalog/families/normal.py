from typing import Self

import numpy as np
from flint import arb

from distcheck.catalog.balls import INF
from distcheck.catalog.family import Array
from distcheck.catalog.special import log_sqrt_2pi, normal_tails, square
from distcheck.catalog.univariate import Continuous
from distcheck.domains import Real, Scale


class Normal(Continuous):
    """The limit of standardized sums, with mean mu and standard deviation sigma."""

    mu = Real()
    sigma = Scale(example=2)

    def support(self) -> tuple[arb, arb]:
        return -INF, INF

    def logpdf(self, x: arb) -> arb:
        return -square((x - self.mu) / self.sigma) / 2 - self.sigma.log() - log_sqrt_2pi()

    def tails(self, x: arb) -> tuple[arb, arb]:
        return normal_tails((x - self.mu) / self.sigma)

    def mean(self) -> arb:
        return self.mu

    def variance(self) -> arb:
        return self.sigma**2

    def skewness(self) -> arb:
        return arb(0)

    def kurtosis(self) -> arb:
        return arb(0)

    def median(self) -> arb:
        return self.mu

    def mode(self) -> arb:
        return self.mu

    def entropy(self) -> arb:
        return self.sigma.log() + log_sqrt_2pi() + 0.5

    def kl(self, other: Self) -> arb:
        ratio = self.sigma / other.sigma
        return (ratio**2 - 1 + square((self.mu - other.mu) / other.sigma)) / 2 - ratio.log()

    @staticmethod
    def draw(rng: np.random.Generator, size: int, mu: float, sigma: float) -> Array:
        return rng.normal(mu, sigma, size)
