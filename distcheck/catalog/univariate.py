"""The base classes of the laws of numbers, which need only a support and a log density.

Whatever else a family has no formula for is derived here, from the integrals of `integration/`. Values are
balls, flint's numbers with a radius that encloses the truth.
"""

import math
from functools import cached_property
from typing import ClassVar

from flint import arb, ctx

from distcheck.catalog.balls import INF, NAN, Unanswerable, Undefined, is_infinite
from distcheck.catalog.family import Family
from distcheck.catalog.integration import Integrand, Table, highest_point, settled
from distcheck.catalog.special import central_moment
from distcheck.catalog.special.accuracy import within

INTEGRATED_BITS = 46
"""The `certain_bits` of a family whose tails may be integrals, which leaves them about 14 digits."""
INTEGRATED_PRECISIONS = (128, 256, 384, 1280, 4096)
"""Its `precisions`. The second overcomes most cancellation, with a far cheaper rule than the third has."""
WIDTH_PER_SPREAD = 0.4
"""One over the density near the centre, times this, is about the standard deviation of a normal law."""
BITS_TOWARD_ZERO = 2**20
"""The limit of a density at 0 is read at 2 to the minus this, and at the square and the cube of that."""


def _power(base: arb, exponent: int) -> arb:
    """This is a product, since flint's power of a ball that contains 0 is NaN."""
    return math.prod([base] * exponent, start=arb(1))


class Univariate(Family):
    """A law of numbers. A subclass overrides whatever it has a closed formula for."""

    required: ClassVar[tuple[tuple[str, ...], ...]] = (("support",), ("logpdf",))
    periodic: ClassVar[bool] = False
    """Whether values are angles, so that nothing is said about points outside the support."""

    def support(self) -> tuple[arb | int, arb | int]:
        """The least and the greatest value, at these very parameters."""
        raise NotImplementedError

    def atoms(self) -> list[tuple[arb, arb]]:
        """The values of a continuous law that have a probability, each with it. `logpdf` leaves them out."""
        return []

    def landmarks(self) -> list[arb]:
        """The points at which the density may have a kink, a jump, a pole or a narrow peak."""
        return []

    def unwrapped(self) -> "Univariate":
        """The law as it was composed, without the name of a family around it."""
        return self

    @cached_property
    def ends(self) -> tuple[arb, arb]:
        low, high = self.support()
        return arb(low), arb(high)

    @cached_property
    def table(self) -> Table:
        return Table(self.logpdf, *self.ends, self.landmarks(), self.discrete)

    @cached_property
    def _has_all_its_mass(self) -> bool:
        """Whether the table's total is what it must be. If not, the scan has missed a peak."""
        missing = 1 - sum((mass for _, mass in self.atoms()), self.table.for_a_statistic(None, 0))
        return bool(settled(missing, 1).is_zero())

    def expectation(self, function: Integrand, floor: int = 0) -> arb:
        """The mean of a function of the value and of its log density, with `floor` as in `Table.integral`."""
        return self.table.for_a_statistic(function, floor) if self._has_all_its_mass else NAN

    def logpdf_at(self, x: arb) -> arb:
        """The log density at any point. It is NaN if the ball of an end is too wide to tell the side."""
        low, high = self.ends
        if x < low or x > high or is_infinite(x) or (self.discrete and not x.contains_integer()):
            return -INF
        if not low <= x <= high:
            return NAN
        if low == high and self.discrete:
            return arb(0)
        log = self.logpdf(x)
        if self.discrete or log.is_finite() or is_infinite(log) or low < x < high:
            return log
        return self._limit_at(x, 1 if x == low else -1)

    def _limit_at(self, end: arb, inward: int) -> arb:
        """The limit of the log density at an end where its formula is 0 times infinity, or the like.

        It is read at three distances that shrink by equal factors. Under a power, the log moves by equal
        steps.
        """
        bits, unit = (BITS_TOWARD_ZERO, arb(1)) if end.is_zero() else (ctx.prec // 5, abs(end))
        far, near, nearest = (self.logpdf(end + inward * unit * arb(2) ** (-bits * k)) for k in (1, 2, 3))
        step = nearest - near
        if nearest == -INF or step.abs_lower() > 0.9 * (near - far).abs_upper():
            return INF if step > 0 else -INF
        return nearest + within(step)

    def tails(self, x: arb) -> tuple[arb, arb]:
        """P(X <= x) and P(X > x) for x in the support and below its top, each without cancellation."""
        upper = bool(x >= self.table.centre)
        beyond = self._mass_beside(x, upper)
        rest = 1 - beyond if beyond < 0.75 else self._mass_beside(x, not upper)
        return (rest, beyond) if upper else (beyond, rest)

    def _mass_beside(self, x: arb, upper: bool) -> arb:
        return self.table.mass_beside(x, upper)

    def tails_at(self, x: arb) -> tuple[arb, arb]:
        """The tails at any point. They are NaN if the ball of an end is too wide to tell the side."""
        low, high = self.ends
        x = x.floor() if self.discrete and x.is_finite() else x
        if x >= high:
            return arb(1), arb(0)
        if x < low or (x == low and not (self.discrete or self.atoms())):
            return arb(0), arb(1)
        return self.tails(x) if low <= x < high else (NAN, NAN)

    def bulk(self) -> tuple[arb, arb]:
        """A rough centre and width, from which quantiles are searched."""
        if type(self).variance is not Univariate.variance:  # A family's own formulas cost less than a scan.
            return self.mean(), arb(self.variance()).sqrt()
        low, high = self.ends
        if low == high:
            return low, arb(1)
        centre = self.table.centre
        return centre, (WIDTH_PER_SPREAD / self.logpdf_at(centre).exp()).min(high - low)

    @cached_property
    def _moments_about_origin(self) -> list[arb]:
        return [arb(1)]

    def _origin(self) -> arb:
        """The point about which `_moment_about_origin` is taken. Near the centre, little cancels."""
        return self.table.centre

    def _moment_about_origin(self, order: int) -> arb:
        origin = self._origin()
        return self.expectation(lambda x, _: _power(x - origin, order))

    def _moments_up_to(self, order: int) -> list[arb]:
        known = self._moments_about_origin
        for k in range(len(known), order + 1):
            try:
                known.append(self._moment_about_origin(k))
            except Unanswerable:  # This is kept too, so that no other statistic waits for it again.
                known.append(NAN)
        return known

    def _scale_of(self, order: int) -> arb:
        """What the error of a moment is measured against where the moment passes through 0."""
        low, high = self.ends
        return self.bulk()[1] ** order if order % 2 and low < 0 < high else arb(0)

    def mean(self) -> arb:
        return settled(self._origin() + self._moments_up_to(1)[1], self._scale_of(1))

    def central(self, order: int) -> arb:
        """A moment about the mean. It is infinite if it diverges, and Undefined if it does so both ways."""
        try:
            moments = self._moments_up_to(order)
        except Undefined:
            if order % 2:
                raise
            return INF
        return moments[order] if is_infinite(moments[order]) else central_moment(moments, order)

    def variance(self) -> arb | None:
        self.mean()  # If the mean is undefined, so is the variance.
        return settled(self.central(2), 0)

    def _standardized(self, order: int) -> arb:
        variance = self.central(2)
        if variance.is_zero() or is_infinite(variance):
            raise Undefined
        return self.central(order) / variance.sqrt() ** order

    def skewness(self) -> arb | None:
        return settled(self._standardized(3), 1)

    def kurtosis(self) -> arb | None:
        return settled(self._standardized(4) - 3, 1)

    def _central_by_statistics(self, order: int) -> arb:
        """The same as `central`, but from the named statistics, which a family may have formulas for."""
        if order > 4:
            return self.central(order)
        variance = arb(self.variance())
        if order == 2 or variance.is_zero():
            return variance
        if order == 3:
            return arb(self.skewness()) * variance * variance.sqrt()
        return (arb(self.kurtosis()) + 3) * variance * variance

    @cached_property
    def _known_central(self) -> dict[int, arb]:
        """Each raw moment needs all central ones up to its order, and a mixture asks for them many times."""
        return {}

    def moment_about(self, point: arb, order: int) -> arb:
        """The mean of (X - point) ** order. If it is not finite, the sign of an odd one means nothing."""
        try:
            shift, central = self.mean() - point, [arb(1), arb(0)]
            if is_infinite(shift):
                return _power(shift, order)
            for k in range(2, order + 1):
                if k not in self._known_central:
                    self._known_central[k] = self._central_by_statistics(k)
                central.append(self._known_central[k])
                if is_infinite(central[k]):
                    return central[k] if k == order else INF
        except Undefined:
            if order % 2:
                raise
            return INF
        terms = (math.comb(order, k) * central[k] * _power(shift, order - k) for k in range(order + 1))
        return sum(terms, arb(0))

    def moment(self, order: int) -> arb | None:
        """The raw moment. None for angles, since libraries disagree on whether theirs are circular."""
        if self.periodic and order > 1:
            return None
        return settled(self.moment_about(arb(0), order), self._scale_of(order))

    def entropy(self) -> arb | None:
        """None for a law with atoms beside a density, for which texts define it in several ways."""
        if self.atoms():
            return None
        floor = 0 if self.discrete else 1  # That of counts is a sum of positive terms, and keeps its digits.
        return settled(self.expectation(lambda _, log: -log, floor), floor)

    def mode(self) -> arb | None:
        return None if self.atoms() else highest_point(self.table, self.logpdf_at, self.bulk()[1])


class Continuous(Univariate):
    """A law with a density on an interval."""


class Discrete(Univariate):
    """A law on whole numbers. Its methods are called at whole numbers only."""

    discrete = True
