"""Sums over stretches of a mass function f with f(k + 1) / f(k) = up(k) / down(k + 1).

`lattice.py` adds such stretches up into tails and entropies. `Terms` holds f, and makes two kinds of stretch.
A `Run` has its terms one by one. A `Block` sums a Taylor polynomial of f in closed form, so that its cost
does not grow with its width.

Both `up` and `down` are products of linear factors, so log f is a sum of log-gamma functions. Values are
balls, flint's numbers with a radius that encloses the truth.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate

from flint import arb, arb_poly, arb_series, ctx

from distcheck.catalog.special.accuracy import series_length, whole, within

MOST_GROWTH = 32
"""How far log f may move on the disc from which a block takes its error bound."""
LEAST_RADIUS = 48
"""A narrower block would cost more than its terms do."""


@dataclass(frozen=True)
class Product:
    """`scale` times (c + k) for each c in `plus`, times (c - k) for each c in `minus`."""

    scale: arb | int = 1
    plus: tuple[arb | int, ...] = ()
    minus: tuple[arb | int, ...] = ()

    def __call__(self, k: arb) -> arb:
        """The value at a ball, or at a polynomial."""
        value = self.scale
        for c in self.plus:
            value *= k + c
        for c in self.minus:
            value *= c - k
        return value

    def mirrored(self) -> "Product":
        """The same product as a function of -k."""
        return Product(self.scale, self.minus, self.plus)


class Run:
    """The terms from `low` to `high`, one by one."""

    def __init__(self, high: int, terms: list[arb]) -> None:
        """`terms` start at `high` and go down."""
        self.low, self.high, self._terms = high - len(terms) + 1, high, terms
        self._sums = list(accumulate(reversed(terms)))

    def mass(self, x: int) -> arb:
        """The sum of f from `low` to x."""
        return self._sums[x - self.low]

    def entropy(self) -> arb:
        """The sum of -f log f over the run."""
        return -sum(term * term.log() for term in self._terms)


@cache
def _bernoulli(length: int, precision: int) -> tuple[arb_poly, list[arb]]:
    """The series of t / (exp(t) - 1), and the factorials, cached for each working precision."""
    factorials = [arb.fac_ui(k) for k in range(length + 1)]
    return arb_poly([arb.bernoulli(k) / factorials[k] for k in range(length)]), factorials


def _summed(series: arb_series, length: int) -> arb_poly:
    """The polynomial S with S(t + 1) - S(t) = series(t). The Euler-Maclaurin formula is exact here."""
    bernoulli, factorials = _bernoulli(length, ctx.prec)
    derivatives = arb_poly([series[k] * factorials[k] for k in reversed(range(length))])
    product = derivatives * bernoulli
    return arb_poly([0, *(product[length - k] / factorials[k] for k in range(1, length + 1))])


class Block:
    """The terms within `radius` of `centre`, through the Taylor polynomial of f."""

    def __init__(self, terms: "Terms", centre: int, radius: int, growth: arb) -> None:
        """On the disc of four times the radius, log f stays within `growth` of its value at the centre."""
        self.low, self.high, self._centre, self._radius = centre - radius, centre + radius, centre, radius
        self._growth, self._log_scale = growth, terms.log(arb(centre))
        # Each Taylor term gains 2 bits, since the block has a quarter of the disc's radius. The growth costs
        # bits in proportion. Lengths go in fours, so that few tables of Bernoulli numbers are cached.
        self._length = 4 * int((terms.bits + 1.8 * float(growth) + 8) / 8 + 1)
        with series_length(self._length):
            self._log = terms.log_series(centre)
            self._series = self._log.exp()
        # Cauchy's estimate of the coefficients left out, summed over every term.
        self._error = within(growth.exp() * (3 * radius + 2) / arb(4) ** self._length)
        self._scale, self._sum = self._log_scale.exp(), _summed(self._series, self._length)
        self._offset = self._error - self._sum(arb(-radius))

    def mass(self, x: int) -> arb:
        """The sum of f from `low` to x."""
        return self._scale * (self._sum(arb(x - self._centre + 1)) + self._offset)

    def entropy(self) -> arb:
        """The sum of -f log f over the block."""
        with series_length(self._length):
            total = _summed(self._series * self._log, self._length)
        varying = total(arb(self._radius + 1)) - total(arb(-self._radius)) + self._error * self._growth
        return -self._log_scale * self.mass(self.high) - self._scale * varying


@dataclass(frozen=True)
class Terms:
    """A mass function, given by its log and its ratio, to be summed to `bits` bits."""

    log: Callable[[arb], arb]
    up: Product
    down: Product
    bits: int

    def mirrored(self) -> "Terms":
        """The mass function of -k."""
        return Terms(lambda k: self.log(-k), self.down.mirrored(), self.up.mirrored(), self.bits)

    @cached_property
    def _gammas(self) -> list[tuple[int, arb, int]]:
        """log f(k) is linear in k plus the sum of sign * lgamma(c + direction * k) over these triples."""
        return [
            *((1, arb(c), 1) for c in self.up.plus),
            *((-1, arb(c) + 1, -1) for c in self.up.minus),
            *((-1, arb(c) + 1, 1) for c in self.down.plus),
            *((1, arb(c), -1) for c in self.down.minus),
        ]

    @cached_property
    def _linear(self) -> arb:
        """The coefficient of k in the linear part of log f."""
        return (arb(self.up.scale) / self.down.scale).log()

    def log_series(self, centre: int) -> arb_series:
        """The Taylor series in t of log f(centre + t) - log f(centre)."""
        series = arb_series([0, self._linear])
        for sign, c, direction in self._gammas:
            series += sign * arb_series([c + direction * centre, direction]).lgamma()
        return arb_series([0, *series.coeffs()[1:]])

    def _slope(self, k: int) -> arb:
        """The size of the derivative of log f at k."""
        return abs(self._linear + sum(sign * way * (c + way * k).digamma() for sign, c, way in self._gammas))

    def _curvature(self, k: int, reach: int) -> arb:
        """A bound on |(log f)''| within `reach` of k in the complex plane.

        1/x + 1/x**2 bounds the trigamma function at real part x, and its differences bound differences.
        No more than two gamma functions share a direction.
        """
        sums = {1: arb(0), -1: arb(0)}
        for sign, c, direction in self._gammas:
            inverse = 1 / (c + (direction * k - reach))
            sums[direction] += sign * inverse * (1 + inverse)
        return abs(sums[1]) + abs(sums[-1])

    def block(self, high: int) -> Block | None:
        """A wide block that ends at `high`, or None if f is not smooth enough there.

        The block's error bound needs a disc of four times its radius, on which log f has no pole and moves by
        less than MOST_GROWTH. We guess the radius from the slope and the curvature at `high`, and shrink it
        until the bound on that movement holds.
        """
        to_pole = min((c + direction * high).mid() for _, c, direction in self._gammas)
        # The disc reaches 5 radii below `high`. The guess keeps a pole 6.4 radii away, and this test 7.
        if not to_pole > 7 * LEAST_RADIUS:
            return None
        bend = (self._curvature(high, 0).abs_upper() / (2 * MOST_GROWTH)).sqrt()
        guess = 0.25 / (1.6 / to_pole).max(bend + self._slope(high).abs_upper() / MOST_GROWTH)
        radius = whole(guess) if guess.is_finite() else 0
        while radius >= LEAST_RADIUS:
            centre, reach = high - radius, 4 * radius
            growth = (self._slope(centre) + self._curvature(centre, reach) * reach / 2) * reach
            if not growth.is_finite():
                break
            if growth < MOST_GROWTH:
                return Block(self, centre, radius, growth.upper())
            radius = radius * 3 // 4
        return None

    def run(self, high: int, count: int) -> Run:
        """`count` terms, from `high` down."""
        k, one, up, down = arb(high), arb(1), self.up, self.down
        term = self.log(k).exp()
        terms = [term]
        for _ in range(count - 1):
            term *= down(k)
            k -= one
            term /= up(k)
            terms.append(term)
        return Run(high, terms)
