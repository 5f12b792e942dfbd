"""Laws of a few outcomes, whose masses follow from a vector of parameters."""

import itertools
from functools import cached_property

from flint import arb, arb_poly

from distcheck.catalog import ranges
from distcheck.catalog.balls import INF
from distcheck.catalog.special.accuracy import whole
from distcheck.catalog.special.elementary import log, log1p_exp
from distcheck.catalog.univariate import Discrete
from distcheck.domains import Probability, Shaped, Vector


class PoissonBinomial(Discrete):
    """The number of successes in independent trials, each with a probability of its own."""

    probs = Vector(Probability(0.001, 0.999, single=None))

    @cached_property
    def _masses(self) -> arb_poly:
        product = arb_poly([1])
        for p in self.probs:
            product *= arb_poly([1 - p, p])
        return product

    def valid(self) -> bool:
        return not any(p < 0 or p > 1 for p in self.probs)

    def support(self) -> tuple[int, int]:
        return sum(p == 1 for p in self.probs), sum(not p.is_zero() for p in self.probs)

    def logpdf(self, x: arb) -> arb:
        return log(self._masses[whole(x)])


class OrderedLogistic(Discrete):
    """How many of the rising cutpoints lie below a logistic variable that is centred on eta."""

    aliases = ("OrderedLogit",)
    eta = ranges.signed(20, example=0.5)
    cutpoints = Shaped("ordered", ranges.signed(5, example=-1), (3,))

    def valid(self) -> bool:
        return all(first < second for first, second in itertools.pairwise(self.cutpoints))

    def support(self) -> tuple[int, int]:
        return 0, len(self.cutpoints)

    def logpdf(self, x: arb) -> arb:
        # The difference of two logistic cdfs is a product of three factors, none of which cancels.
        low, high = [-INF, *self.cutpoints, INF][whole(x) : whole(x) + 2]
        return -log1p_exp(self.eta - high) - log1p_exp(low - self.eta) + (-(low - high).expm1()).log()
