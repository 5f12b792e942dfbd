"""The null law of the Kolmogorov-Smirnov test, which is given by two series."""

import itertools
from collections.abc import Callable

from flint import arb, ctx

from distcheck.catalog.balls import INF
from distcheck.catalog.special import log_sqrt_2pi
from distcheck.catalog.special.accuracy import within
from distcheck.catalog.univariate import Continuous


def _series(term: Callable[[int], arb]) -> arb:
    """The sum of terms 0, 1, ... that fall so fast that the rest is less than the last one taken."""
    total = term(0)
    for k in itertools.count(1):
        last = term(k)
        total += last
        if not last.abs_lower() > total.abs_upper() / 2**ctx.prec:
            break
    return total + within(last)


class Kolmogorov(Continuous):
    """The largest size of a Brownian bridge, which is the limit of the Kolmogorov-Smirnov statistic."""

    parameters = {}

    def support(self) -> tuple[int, arb]:
        return 0, INF

    # Each side of 1 has its own theta series. The exponential of the first term is taken out of the sum.
    def logpdf(self, x: arb) -> arb:
        if x.is_zero():
            return -INF
        if x > 1:
            rest = _series(lambda k: (-1) ** k * (k + 1) ** 2 * (-2 * k * (k + 2) * x * x).exp())
            return (8 * x * rest).log() - 2 * x * x
        rate = (arb.pi() / x) ** 2 / 8
        rest = _series(lambda k: (2 * (2 * k + 1) ** 2 * rate - 1) * (-4 * k * (k + 1) * rate).exp())
        return log_sqrt_2pi() + (rest / (x * x)).log() - rate

    def tails(self, x: arb) -> tuple[arb, arb]:
        if x > 1:
            sf = 2 * _series(lambda k: (-1) ** k * (-2 * ((k + 1) * x) ** 2).exp())
            return 1 - sf, sf
        rate = (arb.pi() / x) ** 2 / 8
        cdf = log_sqrt_2pi().exp() / x * _series(lambda k: (-((2 * k + 1) ** 2) * rate).exp())
        return cdf, 1 - cdf
