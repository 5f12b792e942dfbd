"""Statistics that are divided by an estimate of their standard deviation, with df degrees of freedom.

Each tail is a mean over one of the two variables of a tail of the other, and so takes an integral of its own.
"""

import functools
import math
from collections.abc import Callable
from functools import cached_property

from flint import arb, ctx

from distcheck.catalog import ranges
from distcheck.catalog.balls import INF, NAN, Unanswerable, Undefined
from distcheck.catalog.families.chi_squared import ChiSquared
from distcheck.catalog.families.student_t import StudentT
from distcheck.catalog.special import normal_sf
from distcheck.catalog.special.accuracy import goal, whole, within
from distcheck.catalog.univariate import INTEGRATED_BITS, INTEGRATED_PRECISIONS, Continuous
from distcheck.domains import Count, Positive

MOST_NODES = 4000


class _Studentized(Continuous):
    """A variable over the root mean square of df independent standard normal ones."""

    costly, certain_bits, precisions = True, INTEGRATED_BITS, INTEGRATED_PRECISIONS

    def _moment_of_numerator(self, order: int) -> arb:
        raise NotImplementedError

    def _origin(self) -> arb:
        return arb(0)

    def _moment_about_origin(self, order: int) -> arb:
        df = vars(self)["df"]
        if not df > order:
            if order % 2 and self.ends[0] < 0:
                raise Undefined
            return INF
        half = arb(order) / 2
        return self._moment_of_numerator(order) * (df / 2) ** half / (df / 2 - half).rising(half)


@functools.lru_cache(maxsize=64)
def _sum_of_squares(df: tuple[arb, arb], precision: int) -> ChiSquared:
    """One object for each df, given by midpoint and radius, so that its table serves every point."""
    return ChiSquared(df=arb(*df))


def _log_tilted(power: arb, shift: arb) -> arb:
    """The log of the integral of y ** (power - 1) * exp(shift * y - y ** 2 / 2) over y > 0.

    Its closed form cancels for a negative shift. In log(y) the integrand has one peak and is analytic within
    pi / 4 of the real line, so the trapezoid rule converges geometrically as the step shrinks.
    """
    root = (shift * shift + 4 * power).sqrt()
    peak = ((root + shift) / 2 if shift > 0 else 2 * power / (root - shift)).mid()
    if not peak.is_finite():
        return NAN
    depth = (goal() + 8) * math.log(2)
    step = arb(3 / math.sqrt(depth)) / (power + peak * peak + depth / 2).sqrt().mid()
    total, least = arb(1), arb(math.exp(-depth))
    for side in (-1, 1):
        for index in range(1, MOST_NODES):
            u = side * index * step
            move = peak * u.expm1()
            total += (term := (power * u + move * (shift - peak - move / 2)).exp())
            if not term.mid() > least:
                break
        else:
            raise Unanswerable
    total += within(total / 2 ** goal())
    return (step * total).log() + power * peak.log() + peak * (shift - peak / 2)


class NoncentralT(_Studentized):
    """A normal variable of mean nc and variance 1, over the root mean square of df standard ones."""

    df = Positive(0.5, 1e5, example=7, single=(0.5, 1e3))
    nc = ranges.signed(40, example=1.5)

    @cached_property
    def _central_law(self) -> StudentT:
        return StudentT(df=self.df)

    def _over_the_divisor(self, function: Callable[[arb], arb]) -> arb:
        squares = _sum_of_squares((self.df.mid(), self.df.rad()), ctx.prec)
        return squares.table.integral(lambda total, _: function((total / self.df).sqrt()))

    def support(self) -> tuple[arb, arb]:
        return -INF, INF

    def bulk(self) -> tuple[arb, arb]:
        return self.nc, (1 + self.nc * self.nc / (2 * self.df)).sqrt()

    def logpdf(self, x: arb) -> arb:
        """Student's density times the factor by which the noncentrality tilts the divisor."""
        shift, power = self.nc * x / (self.df + x * x).sqrt(), self.df + 1
        untilted = (power / 2).lgamma() + (power / 2 - 1) * arb.const_log2()
        return self._central_law.logpdf(x) - self.nc * self.nc / 2 + _log_tilted(power, shift) - untilted

    def tails(self, x: arb) -> tuple[arb, arb]:
        sign = 1 if x > self.nc else -1
        beyond = self._over_the_divisor(lambda s: normal_sf(sign * (x * s - self.nc)))
        return (1 - beyond, beyond) if sign > 0 else (beyond, 1 - beyond)

    def _moment_of_numerator(self, order: int) -> arb:
        moments = [arb(1), self.nc]
        for k in range(1, order):
            moments.append(self.nc * moments[k] + k * moments[k - 1])
        return moments[order]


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


class StudentizedRange(_Studentized):
    """The range of k normal variables, over an independent estimate of their standard deviation."""

    aliases = ("Tukey",)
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
            return NAN if self.k == 2 else -INF
        return (2 / x * self._over_the_range(x, lambda s: s * self._squares.logpdf(s).exp())).log()

    def tails(self, x: arb) -> tuple[arb, arb]:
        upper = bool(x > self.bulk()[0])
        beyond = self._over_the_range(x, lambda squares: self._squares.tails(squares)[not upper])
        return (1 - beyond, beyond) if upper else (beyond, 1 - beyond)

    def _moment_of_numerator(self, order: int) -> arb:
        return self._numerator.moment_about(arb(0), order)

    def entropy(self) -> None:
        """This and the mode would take a third level of integrals, so they are left unknown."""
        return

    mode = entropy
