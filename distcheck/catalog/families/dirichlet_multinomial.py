from functools import cached_property

import numpy as np
from flint import arb

from distcheck.catalog.balls import Unanswerable
from distcheck.catalog.counts import Counts
from distcheck.catalog.families.dirichlet import Dirichlet
from distcheck.catalog.family import Array, Law
from distcheck.catalog.vectors import floats, law, others, share_covariance
from distcheck.domains import Count, Positive, Vector

MOST_TRIALS = 1000
"""The largest n for which the entropy is summed, since it takes a term for every value of every count."""


def _log_ways(count: arb, alpha: arb) -> arb:
    """The log of the binomial coefficient (count + alpha - 1 choose count)."""
    return arb(0) if count.is_zero() else (count + alpha).lgamma() - alpha.lgamma() - (count + 1).lgamma()


class DirichletMultinomial(Counts):
    """Multinomial counts whose probabilities are drawn from a Dirichlet law."""

    n = Count(least=0, boundary=(0,))
    alpha = Vector(Positive())

    def weights(self) -> list[arb]:
        return list(self.alpha)

    def two_way(self, n: int, inside: float, outside: float) -> Law:
        return law("BetaBinomial", n=n, alpha=inside, beta=outside)

    @cached_property
    def _log_total(self) -> arb:
        return _log_ways(self.n, sum(self.alpha))

    def logpdf(self, x: list[arb]) -> arb:
        return sum(_log_ways(count, a) for count, a in zip(x, self.alpha, strict=True)) - self._log_total

    def covariance(self) -> list[list[arb]]:
        total = sum(self.alpha)
        return share_covariance(self.alpha, self.n * (self.n + total) / (1 + total))

    def entropy(self) -> arb:
        if self.n > MOST_TRIALS:
            raise Unanswerable
        # The log mass has one term for each count, so its mean needs only the marginal laws.
        entropy = self._log_total
        for i, a in enumerate(self.alpha):
            rest = others(self.alpha, i)
            for count in range(1, self.trials + 1):
                own = _log_ways(arb(count), a)
                entropy -= own * (own + _log_ways(self.n - count, rest) - self._log_total).exp()
        return entropy

    def typical_rows(self, rng: np.random.Generator, size: int) -> Array:
        return self.draw(rng, size, self.trials, floats(self.alpha).clip(1e-300, 1e300))

    @staticmethod
    def draw(rng: np.random.Generator, size: int, n: int, alpha: Array) -> Array:
        return rng.multinomial(int(n), Dirichlet.draw(rng, size, alpha))
