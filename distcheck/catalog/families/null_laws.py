"""The null laws of two test statistics, which are given by a series and by an integral."""

import functools
import itertools
import math
from collections.abc import Callable
from functools import cached_property

from flint import arb, ctx

from distcheck.catalog.balls import INF
from distcheck.catalog.families.chi_squared import ChiSquared
from distcheck.catalog.special import log_sqrt_2pi, normal_sf
from distcheck.catalog.special.accuracy import goal, whole, within
from distcheck.catalog.univariate import INTEGRATED_BITS, Continuous
from distcheck.domains import Count, Positive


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


class _Range(Continuous):
    """The range of k standard normal variables."""

    k: int

    def support(self) -> tuple[int, arb]:
        return 0, INF

    def logpdf(self, x: arb) -> arb:
        """An integral over the midpoint of the two extremes, between which all the others lie.

        At a distance y from the real line the integrand grows by at most exp(k y^2 / 2). The trapezoid rule
        with this step is therefore right to the goal, and the terms that are left out are as small.
        """
        depth = (goal() + 4) * math.log(2)
        step, total = arb(math.pi / math.sqrt(depth * self.k / 2)), arb(0)
        for index in range(math.ceil(math.sqrt(depth) / float(step)) + 1):
            middle = index * step
            between = normal_sf(middle - x / 2) - normal_sf(middle + x / 2)
            total += (-middle * middle).exp() * math.prod([between] * (self.k - 2)) * (2 if index else 1)
        total += within(total / 2 ** goal())
        return (self.k * (self.k - 1) / (2 * arb.pi()) * step * total).log() - x * x / 4


@functools.lru_cache(maxsize=64)
def _range(k: int, precision: int) -> _Range:
    """One object for each k, so that its table serves every df. `precision` is part of the cache's key."""
    return _Range(k=k)


class StudentizedRange(Continuous):
    """The range of k normal variables, over an independent estimate of their standard deviation."""

    aliases = ("Tukey",)
    costly = True
    certain_bits = INTEGRATED_BITS
    k = Count(2, 10, example=3, single=None, least=2)
    df = Positive(1, 100, example=12, single=None)

    @cached_property
    def _numerator(self) -> _Range:
        return _range(whole(self.k), ctx.prec)

    @cached_property
    def _squares(self) -> ChiSquared:
        """The law of df times the square of the divisor."""
        return ChiSquared(df=self.df)

    def _over_the_range(self, x: arb, function: Callable[[arb], arb]) -> arb:
        """The mean, over the range, of a function of the sum of squares that would make the ratio x."""
        return self._numerator.table.integral(lambda w, _: function(self.df * (w / x) ** 2))

    def support(self) -> tuple[int, arb]:
        return 0, INF

    def bulk(self) -> tuple[arb, arb]:
        return self._numerator.bulk()

    def logpdf(self, x: arb) -> arb:
        if x.is_zero():
            return arb.nan() if self.k == 2 else -INF
        return (2 / x * self._over_the_range(x, lambda s: s * self._squares.logpdf(s).exp())).log()

    def tails(self, x: arb) -> tuple[arb, arb]:
        upper = bool(x > self.bulk()[0])
        beyond = self._over_the_range(x, lambda squares: self._squares.tails(squares)[not upper])
        return (1 - beyond, beyond) if upper else (beyond, 1 - beyond)

    def _origin(self) -> arb:
        return arb(0)

    def _moment_about_origin(self, order: int) -> arb:
        if not self.df > order:
            return INF
        half = self.df / 2
        of_divisor = half ** (arb(order) / 2) / (half - arb(order) / 2).rising(arb(order) / 2)
        return self._numerator.expectation(lambda w, _: w**order) * of_divisor

    def entropy(self) -> None:
        """This and the mode would take a third level of integrals, so they are left unknown."""
        return

    mode = entropy
