"""Tails and entropy of a discrete law whose ratio of consecutive masses is rational, at any size.

The support is cut near the mean, and each side is summed outward in pieces, which are kept. Beyond them a
continued fraction gives the tail. The upper side is the lower side of the mirrored law.
"""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, count
from typing import Any

from flint import arb, arb_poly, ctx

from distcheck.catalog.family import Unanswerable
from distcheck.catalog.special.accuracy import NAN, exactly, goal, guarded, whole, within
from distcheck.catalog.special.terms import LEAST_RADIUS, Block, Product, Run, Terms

MOST_WORK = 70_000
"""The pieces of one side times the working precision. It reaches across any count that fits 64 bits."""


class _Blurred(Exception):
    """The working precision is too low to go on."""


class _Side:
    """The masses from `top` down to `low`, which is None where they go on for ever."""

    def __init__(self, terms: Terms, low: int | None, top: int, sd: arb) -> None:
        self.terms, self.low, self.top, self._sd = terms, low, top, sd
        self._width = whole(4 * sd) + 8
        self._pieces: list[Run | Block] = []
        with exactly():
            k = arb_poly([0, 1])
            up, down = (product(k) + arb_poly() for product in (terms.up, terms.down))
            # up - down is linear, and vanishes at the mean.
            self._drift, self._pull, self._leading = up[0] - down[0], down[1] - up[1], down[2]
        self._tolerance = arb(2) ** -terms.bits

    def _walk(self) -> Iterator[Run | Block]:
        high = self.top
        for index in count():
            if self.low is not None and high < self.low:
                return
            if index * ctx.prec > MOST_WORK:
                raise Unanswerable
            if index == len(self._pieces):
                size = min(self._width, 2 * LEAST_RADIUS)
                size = size if self.low is None else min(size, high - self.low + 1)
                piece = self.terms.block(high) or self.terms.run(high, size)
                if piece.mass(piece.high).rel_accuracy_bits() < 54:
                    raise _Blurred
                self._pieces.append(piece)
            yield self._pieces[index]
            high = self._pieces[index].low - 1

    def _fraction(self, x: int, most_steps: int) -> arb | None:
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
        """The pieces from where the fraction converges inward, their tops, and the mass below each."""
        pieces: list[Run | Block] = []
        below, due = arb(0), self._width
        if self.low is not None and self.top - self.low > 4 * LEAST_RADIUS:
            due = min(due, (self.top - self.low) // 2)
        for piece in self._walk():
            pieces.insert(0, piece)
            covered = self.top - piece.low + 1
            if covered >= due and piece.low != self.low:
                rest = self._fraction(piece.low - 1, self.terms.bits**2 // 72)
                if rest is not None:
                    below = rest
                    break
                due = covered + covered // 8
        masses = accumulate((piece.mass(piece.high) for piece in pieces), initial=below)
        return pieces, [piece.high for piece in pieces], list(masses)

    def tail(self, x: int) -> arb:
        """The sum up to x."""
        if self.top - x > 2 * self._width:
            far = self._fraction(x, self.terms.bits)
            if far is not None:
                return far
        pieces, tops, below = self._table
        if x >= pieces[0].low:
            index = bisect_left(tops, x)
            return below[index] + pieces[index].mass(x)
        far = self._fraction(x, self.terms.bits**2 // 16)
        return NAN if far is None else far

    def entropy(self) -> arb:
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
        family = self._family
        least, most = map(arb, family.support())
        low, high = whole(least), whole(most) if most.is_finite() else None
        mean, sd = family.mean(), family.variance().sqrt()
        if not (mean.is_finite() and sd.rel_accuracy_bits() > 8):
            raise _Blurred
        # Neither side may hold nearly all the mass in more than one point, or its complement would cancel.
        if family.logpdf(least) > -0.7:
            cut = low
        elif high is not None and family.logpdf(most) > -0.7:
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
            except _Blurred:
                return NAN, NAN
        return (tail, 1 - tail) if k < lower.top else (1 - tail, tail)

    def entropy(self) -> arb:
        low, high = self._family.support()
        if low == high:
            return arb(0)
        with guarded(self._size):
            try:
                atom, rest = sorted(self._sides, key=lambda side: side.low != side.top)
                if atom.low == atom.top and (mass := rest.tail(rest.top)) < 0.5:
                    return rest.entropy() - (1 - mass) * (-mass).log1p()  # the atom's own log may cancel
                return atom.entropy() + rest.entropy()
            except _Blurred:
                return NAN
