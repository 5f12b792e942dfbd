from functools import cached_property

import numpy as np
from flint import arb

from distcheck.catalog.balls import Unanswerable
from distcheck.catalog.counts import FLOAT_BITS, Counts
from distcheck.catalog.cubature import Rule
from distcheck.catalog.family import Array, Law
from distcheck.catalog.special import log_choose
from distcheck.catalog.vectors import distinct, floats, law, others, share_covariance
from distcheck.domains import Count, Probability, Relative, Vector

MOST_TRIALS = 1000
"""The largest n for which the entropy is summed, since it takes a term for every value of every count."""
LARGEST_URN = 10**9
"""NumPy draws only from urns with fewer items than this."""


class MultivariateHypergeometric(Counts):
    """How many items of each colour are among n drawn without replacement from an urn that holds `colors`."""

    aliases = ("multivariate_hypergeom", "multihypergeometric")

    colors = Vector(Count(example=10, least=0, boundary=(0,)))
    n = Relative(Probability(example=0.2), unit=lambda earlier: sum(earlier["colors"]), whole=True)

    @cached_property
    def _total(self) -> arb:
        return sum(self.colors)

    def valid(self) -> bool:
        # The rows and the views are worked out in floats, which must hold every sum of counts.
        return bool(0 <= self.n <= self._total and 0 < self._total < 2**FLOAT_BITS)

    def weights(self) -> list[arb]:
        return list(self.colors)

    def two_way(self, n: int, inside: float, outside: float) -> Law:
        return law("Hypergeometric", N=int(inside + outside), K=int(inside), n=n)

    def logpdf(self, x: list[arb]) -> arb:
        ways = sum(log_choose(items, count) for items, count in zip(self.colors, x, strict=True))
        return ways - log_choose(self._total, self.n)

    def covariance(self) -> list[list[arb]]:
        return share_covariance(self.colors, self.n * (self._total - self.n) / (self._total - 1).max(1))

    def entropy(self) -> arb:
        if self.n > MOST_TRIALS:
            raise Unanswerable
        # The log mass has one term for each count, so its mean needs only the marginal laws.
        entropy = log_total = log_choose(self._total, self.n)
        for i, items in enumerate(self.colors):
            rest = others(self.colors, i)
            for count in map(arb, range(self.trials + 1)):
                if count <= items and self.n - count <= rest:
                    own = log_choose(items, count)
                    entropy -= own * (own + log_choose(rest, self.n - count) - log_total).exp()
        return entropy

    def contains(self, x: Array, eps: float) -> Array:
        """Vectors of counts that total n, with no more of a colour than the urn holds."""
        return np.asarray(super().contains(x, eps) & (x <= floats(self.colors) * (1 + eps)).all(-1))

    def typical_rows(self, rng: np.random.Generator, size: int) -> Array:
        if self._total < LARGEST_URN:
            return self.draw(rng, size, floats(self.colors), self.trials)
        return floats(self.colors)[None]  # The caller scales a row to the total n, which gives the mean.

    def points(self, rng: np.random.Generator) -> tuple[Array, Array]:
        bulk, far = super().points(rng)
        # The farthest vectors take all of one colour after another, from the first or from the last.
        colors = floats(self.colors)
        ends = [
            np.diff(np.minimum(order.cumsum(), self.trials), prepend=0) for order in (colors, colors[::-1])
        ]
        far = distinct(np.vstack([far, ends[0], ends[1][::-1]]))
        return bulk[self.contains(bulk, 0)], far[self.contains(far, 0)]

    def outside(self) -> Array:
        of_one_colour = self.trials * np.eye(len(self.colors))
        rows = np.vstack([of_one_colour[~self.contains(of_one_colour, 0)][:1], super().outside()])
        # Code that insists on integers would refuse all of the rows if one had a fraction.
        return np.asarray(rows[(rows % 1 == 0).all(1)])

    def cubature(self, order: int) -> Rule | None:
        rule = super().cubature(order)
        if rule is None:
            return None
        possible = self.contains(rule[0], 0)
        return rule[0][possible], rule[1][possible]

    @staticmethod
    def draw(rng: np.random.Generator, size: int, colors: Array, n: int) -> Array:
        return rng.multivariate_hypergeometric(np.asarray(colors, dtype=np.int64), int(n), size)
