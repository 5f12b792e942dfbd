"""Both tails of the gamma and beta laws. flint's own functions stall or give up at large shapes.

Three methods share the range: a power series up to a little past the mean while a shape is small, a
polynomial around the mean when all are large, and a continued fraction further out. Each gives a multiple of
the *kernel*, which is the density of log(x) for a gamma law, and of logit(x) for a beta law.

Values are balls, flint's numbers with a radius that encloses the truth, and the radius covers the terms that
were left out. A ball of NaN asks the caller to try again at a higher precision.
"""

import math
from collections.abc import Callable
from functools import cached_property

from flint import arb, arb_poly, ctx

from distcheck.catalog.balls import NAN, Unanswerable
from distcheck.catalog.special.accuracy import goal, guarded, within
from distcheck.catalog.special.elementary import log_beta

LARGE = 100
"""The least shape for which the polynomial replaces the series."""
CENTRE = 4
"""Standard deviations from the mean at which the continued fraction takes over."""
MOST_STEPS = 1024
"""The most terms of the continued fraction and of the polynomial. The series may have eight times as many."""
CHUNK = 16
"""The series and the polynomial test their error only after this many more terms."""

# Converting a number to a ball takes time, so the loops below use these.
_WHOLE = [arb(k) for k in range(MOST_STEPS + 2)]
_ZERO, _ONE, _HALF = arb(0), arb(1), arb(0.5)


def _continued_fraction(d: arb, c: arb, x: arb, bits: int) -> arb:
    """The mass of a tail divided by the kernel at its start.

    At a distance s into the tail, with v = 1 - exp(-s), the log of the kernel has the slope
    -(d + c v) / (1 - x v). Integration by parts ties the ratios r[k] of consecutive moments of v:

        r[k] = k / (d + x + k (1 + x) + (c - (k + 1) x) r[k + 1])

    and the result is 1 / (d + x + (c - x) r[1]). The ratios rise and stay below 1, which encloses a late
    one. Running back from there narrows the ball, so its radius includes the error of truncation.
    """
    if not (d.rel_accuracy_bits() > 54 and d > 0 and c > 0):
        return NAN
    distance = max(float(d * d / (c + d / 4)), 4)  # This is like a squared z-score.
    # The number of steps is only a first guess, and is doubled until the result is narrow enough.
    steps = min(int(bits / math.log2(distance) + bits * bits / (11 * distance)) + 2, MOST_STEPS)
    step, last_accuracy = 1 + x, -math.inf
    while steps <= MOST_STEPS:
        base, slope = d + x + steps * step, c - (steps + 1) * x
        least = _fixed_point(steps, base, slope)
        most = _fixed_point(steps + 1, base + step, slope - x) if slope > x else _ONE
        ratio = least.union(most)
        for k in _WHOLE[steps:0:-1]:
            ratio = k / (base + slope * ratio)
            base -= step
            slope += x
        result = 1 / (base + slope * ratio)
        accuracy = result.rel_accuracy_bits()
        # If more steps did not help, the width comes from the inputs.
        if accuracy >= bits - 4 or accuracy <= last_accuracy + 1:
            return result
        steps, last_accuracy = 2 * steps, accuracy
    raise Unanswerable


def _fixed_point(k: int, base: arb, slope: arb) -> arb:
    """The positive r for which r = k / (base + slope r)."""
    return 2 * k / (base + (base * base + 4 * k * slope).sqrt())


def _central_polynomial(skew: arb, flat: arb, kernel: arb, below: arb, bits: int) -> Callable[[arb], arb]:
    """The cdf as a function of the standard score z, for |z| <= CENTRE.

    `kernel` is the density g of z at 0, and `below` is the mass below z = -CENTRE. The two numbers `skew` and
    `flat` describe the law: g solves ((1 + skew z - flat z**2) g)' = -z g, which gives its Taylor
    coefficients.
    """
    tolerance = arb(2) ** -(bits + 20)  # The tails go down to 2**-20.
    previous, last, coefficients = _ZERO, _ONE, [_ONE]
    for k in range(1, MOST_STEPS):
        previous, last = last, (flat - _ONE / _WHOLE[k]) * previous - skew * last
        coefficients.append(last)
        if k % CHUNK == 0:
            # From here on each term is at most `decay` times a mean of the two before it.
            decay = abs(skew) * CENTRE + flat.max(_ONE / k) * CENTRE**2
            rest = (abs(previous) + abs(last) * CENTRE) * arb(CENTRE) ** (k - 1) / (1 - decay)
            if decay < 1 and rest < tolerance:
                integral = arb_poly(coefficients).integral()
                offset = below + kernel * (within(2 * CENTRE * rest) - integral(arb(-CENTRE)))
                return lambda z: offset + kernel * integral(z)
    return lambda z: NAN


class _Series:
    """The mass below u divided by the kernel there.

    Term k + 1 is u (1 + k flat) / (a + 1 + k) times term k. For a gamma law u = x and flat = 0; for a beta
    law u = (a + b) x and flat = 1 / (a + b).
    """

    def __init__(self, a: arb, flat: arb, bits: int) -> None:
        self._a, self._flat = a, flat
        # The mass above is a complement, and goes down to about min(a, 1) / 2**24.
        self._tolerance = (a.min(1) * arb(2) ** -(bits + 24)).max(arb(2) ** -ctx.prec) / a
        self._coefficients = [1 / a]
        self._polynomials: dict[int, arb_poly] = {}

    def __call__(self, u: arb) -> arb:
        """Sum the terms until one is below the tolerance, and bound the rest by a geometric series."""
        a, flat, coefficients = self._a, self._flat, self._coefficients
        for length in range(CHUNK, 8 * MOST_STEPS, CHUNK):
            if length >= len(coefficients):
                last = coefficients[-1]
                rising, falling = 1 + (length - CHUNK) * flat, a + (length - CHUNK + 1)
                for _ in range(CHUNK):
                    last *= rising / falling
                    coefficients.append(last)
                    rising, falling = rising + flat, falling + _ONE
            first_omitted = coefficients[length] * u**length
            if not first_omitted > self._tolerance:
                break
        if length not in self._polynomials:
            self._polynomials[length] = arb_poly(coefficients[:length])
        decay = u * flat.max((1 + length * flat) / (a + (length + 1)))
        return self._polynomials[length](u) + within(first_omitted / (1 - decay)) if decay < 1 else NAN


def _series_end(a: arb) -> arb:
    """Where the continued fraction takes over from the series, for a gamma law of shape a."""
    return a + CENTRE * a.sqrt() + 6


class IncompleteGamma:
    """The law with a density proportional to x**(a - 1) exp(-x)."""

    def __init__(self, a: arb) -> None:
        self.a, self._bits = a, goal()
        self._large, self._sd, self._series_end = a > LARGE, a.sqrt(), _series_end(a)
        with guarded(a):
            self._log_norm = a.lgamma()

    def tails(self, x: arb) -> tuple[arb, arb]:
        """The masses below and above x > 0."""
        a = self.a
        if self._large:
            z = (x - a) / self._sd
            if abs(z) <= CENTRE:
                lower = self._centre(z)
                return lower, 1 - lower
            if z < 0:
                lower = self._lower(x)
                return lower, 1 - lower
        elif x < self._series_end:
            lower = self._kernel(x) * self._series(x)
            return lower, 1 - lower
        upper = self._kernel(x) * _continued_fraction(x - a, a, _ONE, self._bits)
        return 1 - upper, upper

    def _kernel(self, x: arb) -> arb:
        with guarded(self.a):
            return (self.a * x.log() - x - self._log_norm).exp()

    def _lower(self, x: arb) -> arb:
        """The mass below an x that is well below the mean."""
        return self._kernel(x) * _continued_fraction(self.a - x, x, _ZERO, self._bits)

    @cached_property
    def _series(self) -> _Series:
        return _Series(self.a, _ZERO, self._bits)

    @cached_property
    def _centre(self) -> Callable[[arb], arb]:
        a = self.a
        with guarded(a):
            sd = a.sqrt()
            start = a - CENTRE * sd
        return _central_polynomial(1 / sd, _ZERO, self._kernel(a) / sd, self._lower(start), self._bits)


class IncompleteBeta:
    """The law with a density proportional to x**(a - 1) (1 - x)**(b - 1)."""

    def __init__(self, a: arb, b: arb) -> None:
        # With the smaller shape first, the bulk lies where x is known to a small relative error.
        self._swapped = a.mid() > b.mid()
        self.a, self.b = (b, a) if self._swapped else (a, b)
        self._bits, self._large = goal(), self.a > LARGE
        with guarded(self.a):
            self._n, self._log_norm = a + b, log_beta(a, b)
        self._sd = (a * b / self._n).sqrt()  # This is roughly the standard deviation of n x.
        self._series_end = _series_end(self.a) / self._n

    def tails(self, x: arb, y: arb) -> tuple[arb, arb]:
        """The masses below and above x, where 0 < x < 1 and y = 1 - x."""
        with guarded(self.a):
            if self._swapped:
                upper, lower = self._tails(y, x)
                return lower, upper
            return self._tails(x, y)

    def _tails(self, x: arb, y: arb) -> tuple[arb, arb]:
        """The two masses for the law with the smaller shape first."""
        a, n = self.a, self._n
        excess = n * x - a
        if self._large:
            z = excess / self._sd
            if abs(z) <= CENTRE:
                lower = self._centre(z)
                return lower, 1 - lower
            if z < 0:
                lower = self._lower(x, y)
                return lower, 1 - lower
        elif x > _HALF and self._series_end > _HALF:  # The series in y converges faster there.
            upper = self._kernel(x, y) * self._series_from_above(n * y)
            return 1 - upper, upper
        elif x < self._series_end:
            lower = self._kernel(x, y) * self._series(n * x)
            return lower, 1 - lower
        upper = self._kernel(x, y) * _continued_fraction(excess, a * y, y, self._bits)
        return 1 - upper, upper

    def _kernel(self, x: arb, y: arb) -> arb:
        log_x, log_y = (x.log(), (-x).log1p()) if x < _HALF else ((-y).log1p(), y.log())
        return (self.a * log_x + self.b * log_y - self._log_norm).exp()

    def _lower(self, x: arb, y: arb) -> arb:
        """The mass below an x that is well below the mean."""
        return self._kernel(x, y) * _continued_fraction(self.a - self._n * x, self.b * x, x, self._bits)

    @cached_property
    def _series(self) -> _Series:
        return _Series(self.a, 1 / self._n, self._bits)

    @cached_property
    def _series_from_above(self) -> _Series:
        return _Series(self.b, 1 / self._n, self._bits)

    @cached_property
    def _centre(self) -> Callable[[arb], arb]:
        a, b, n = self.a, self.b, self._n
        sd = (a * b / n).sqrt()
        start = (a - CENTRE * sd) / n
        kernel = self._kernel(a / n, b / n) / sd
        return _central_polynomial(
            (b - a) / (n * sd), 1 / n, kernel, self._lower(start, 1 - start), self._bits
        )
