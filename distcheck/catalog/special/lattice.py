"""Tails and entropy of a discrete law whose ratio of consecutive masses is rational, at any size.

Families such as Poisson and Binomial call `Lattice`. It cuts the support near the mean, and sums each *side*
outward in *pieces*, which are kept. A piece is a stretch of the support that `terms.py` sums. Beyond the
pieces, a continued fraction gives the tail. The upper side is the lower side of the mirrored law.

Values are balls, flint's numbers with a radius that encloses the truth. A ball of NaN asks the caller to try
again at a higher precision.
"""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, count
from typing import Any

from flint import arb, arb_poly, ctx

from distcheck.catalog.balls import NAN, Unanswerable
from distcheck.catalog.special.accuracy import exactly, goal, guarded, whole, within
from distcheck.catalog.special.terms import LEAST_RADIUS, Block, Product, Run, Terms

MOST_WORK = 70_000
"""A limit on the pieces of one side times the working precision. It is enough for any count of 64 bits."""
LEAST_BITS = 54
"""A piece that is known to fewer bits than this cannot lead to a certain float."""
LOG_HALF = -0.7


class _TooFewBits(Exception):
    """The working precision is too low to go on."""


class _Side:
    """The masses from `top` down to `low`, which is None where they go on for ever."""

    def __init__(self, terms: Terms, low: int | None, top: int, sd: arb) -> None:
        self.terms, self.low, self.top, self._sd = terms, low, top, sd
        # About this far from the top, the continued fraction begins to converge quickly.
        self._reach = whole(4 * sd) + 8
        self._pieces: list[Run | Block] = []
        with exactly():
            k = arb_poly([0, 1])
            # Adding the zero polynomial makes a polynomial of a product that is a constant.
            up, down = (product(k) + arb_poly() for product in (terms.up, terms.down))
            # up(k) - down(k) is drift - pull * k, which vanishes at the mean. Both have `leading` times k**2.
            self._drift, self._pull, self._leading = up[0] - down[0], down[1] - up[1], down[2]
        self._tolerance = arb(2) ** -terms.bits

    def _walk(self) -> Iterator[Run | Block]:
        """The pieces from the top down, each made when it is first needed."""
        high = self.top
        for index in count():
            if self.low is not None and high < self.low:
                return
            if index * ctx.prec > MOST_WORK:
                raise Unanswerable
            if index == len(self._pieces):
                size = min(self._reach, 2 * LEAST_RADIUS)
                if self.low is not None:
                    size = min(size, high - self.low + 1)
                piece = self.terms.block(high) or self.terms.run(high, size)
                if piece.mass(piece.high).rel_accuracy_bits() < LEAST_BITS:
                    raise _TooFewBits
                self._pieces.append(piece)
            yield self._pieces[index]
            high = self._pieces[index].low - 1

    def _continued_fraction(self, x: int, most_steps: int) -> arb | None:
        """The sum up to x below the mean, or None if it does not converge in so many steps.

        Summation by parts ties the moments J[k] of binomial(x - t, k) over the tail in a recurrence of
        three terms. While the continued fraction that follows from it has positive elements, consecutive
        convergents bracket the sum.
        """
        point, pull, leading = arb(x), self._pull, self._leading
        drift = self._drift - pull * point
        if not drift > 0:
            return None
        down = self.terms.down(point)
        # The loop steps down(x - k) along by its first and second differences.
        change, bend = down - self.terms.down(point - 1), 2 * leading
        denominator, factor = drift, pull
        total = term = arb(1)
        for k in range(1, most_steps):
            if self.low is not None and x - k < self.low:
                break
            base = drift + (pull + change) * k
            if not (base > 0 and factor > 0):
                return None
            part = factor * down * k / denominator
            denominator = base + part
            term *= part / denominator
            total = total - term if k % 2 else total + term
            if k % 2 == 0 and term < total * self._tolerance:
                total += within(term)
                break
            down, change, factor = down - change, change - bend, factor - leading
        else:
            return None
        return total * self.terms.up(point) * self.terms.log(point).exp() / drift

    @cached_property
    def _table(self) -> tuple[list[Run | Block], list[int], list[arb]]:
        """The pieces in rising order, their tops, and the mass below each.

        We add pieces downward, and try the continued fraction for all that is left whenever they cover
        `next_try` points. The table ends where the fraction converges in few steps, or where the support
        ends.
        """
        pieces: list[Run | Block] = []
        below, next_try = arb(0), self._reach
        if self.low is not None and self.top - self.low > 4 * LEAST_RADIUS:
            next_try = min(next_try, (self.top - self.low) // 2)
        for piece in self._walk():
            pieces.insert(0, piece)
            covered = self.top - piece.low + 1
            if covered >= next_try and piece.low != self.low:
                rest = self._continued_fraction(piece.low - 1, self.terms.bits**2 // 72)
                if rest is not None:
                    below = rest
                    break
                next_try = covered + covered // 8
        masses = accumulate((piece.mass(piece.high) for piece in pieces), initial=below)
        return pieces, [piece.high for piece in pieces], list(masses)

    def tail(self, x: int) -> arb:
        """The sum up to x.

        A point far out tries the continued fraction first, which may spare making the table. The limits on
        its steps only trade the time in the fraction against that in pieces, and do not affect the enclosure.
        """
        if self.top - x > 2 * self._reach:
            far = self._continued_fraction(x, self.terms.bits)
            if far is not None:
                return far
        pieces, tops, below = self._table
        if x >= pieces[0].low:
            index = bisect_left(tops, x)
            return below[index] + pieces[index].mass(x)
        far = self._continued_fraction(x, self.terms.bits**2 // 16)
        return NAN if far is None else far

    def entropy(self) -> arb:
        """The sum of -f log f over this side, piece by piece until a bound on the rest is negligible."""
        total = arb(0)
        for piece in self._walk():
            total += piece.entropy()
            edge = arb(piece.low - 1)
            drift = self._drift - self._pull * edge
            if piece.low != self.low and drift > 0:
                # The first convergent bounds the mass that is left, and no law with that mass and mean
                # has more entropy than a geometric one.
                mass = (self.terms.up(edge) * self.terms.log(edge).exp() / drift).upper()
                rest = mass * (1 + (1 + self._sd).log() - 2 * mass.log())
                if mass < 0.1 and rest < total * self._tolerance:
                    return total + within(rest)
        return total


class Lattice:
    """The sums of a discrete family whose masses obey f(k + 1) / f(k) = up(k) / down(k + 1).

    `up` and `down` have degree two at most, and differ by a linear function. The family's `logpdf` is called
    at raised precisions, so it should not cache.
    """

    def __init__(self, family: Any, up: Product, down: Product) -> None:
        self._family, self._terms = family, Terms(family.logpdf, up, down, goal())
        factors = (*up.plus, *up.minus, *down.plus, *down.minus)
        self._size = sum(map(abs, factors), family.mean())

    @cached_property
    def _sides(self) -> tuple[_Side, _Side]:
        """The side up to the cut, and the mirror image of the side above it."""
        family = self._family
        least, most = map(arb, family.support())
        low, high = whole(least), whole(most) if most.is_finite() else None
        mean, sd = family.mean(), family.variance().sqrt()
        if not (mean.is_finite() and sd.rel_accuracy_bits() > 8):
            raise _TooFewBits
        # Neither side may hold nearly all the mass in more than one point, or its complement would cancel.
        if family.logpdf(least) > LOG_HALF:
            cut = low
        elif high is not None and family.logpdf(most) > LOG_HALF:
            cut = high - 1
        else:
            cut = whole(mean)
        upper = _Side(self._terms.mirrored(), None if high is None else -high, -cut - 1, sd)
        return _Side(self._terms, low, cut, sd), upper

    def tails(self, x: arb) -> tuple[arb, arb]:
        """P(X <= x) and P(X > x), for a whole x in the support and below its top."""
        k = int(x.unique_fmpz())
        with guarded(self._size):
            try:
                lower, upper = self._sides
                if k == lower.top:
                    return lower.tail(k), upper.tail(-k - 1)
                tail = lower.tail(k) if k < lower.top else upper.tail(-k - 1)
            except _TooFewBits:
                return NAN, NAN
        return (tail, 1 - tail) if k < lower.top else (1 - tail, tail)

    def entropy(self) -> arb:
        low, high = self._family.support()
        if low == high:
            return arb(0)
        with guarded(self._size):
            try:
                # A side of a single point comes first. If it has most of the mass, its own log may cancel.
                first, second = sorted(self._sides, key=lambda side: side.low != side.top)
                if first.low == first.top:
                    mass = second.tail(second.top)
                    if mass < 0.5:
                        return second.entropy() - (1 - mass) * (-mass).log1p()
                return first.entropy() + second.entropy()
            except _TooFewBits:
                return NAN
