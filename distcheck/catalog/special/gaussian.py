"""The standard normal law, whole and between two bounds.

Values are balls, flint's numbers with a radius that encloses the truth. `NormalSlice` serves TruncatedNormal.
"""

import math
from functools import cached_property

from flint import arb

from distcheck.catalog.special.elementary import log_sqrt_2pi, square, symmetric_tails


def _overshoot(z: arb, k: int) -> arb:
    """The integral of s**k exp(-z s - s**2 / 2) over s > 0, for z > 0.

    Times the density at z, this is the k-th moment of the part of the normal law beyond z, measured from z.
    """
    order = arb(k + 1) / 2
    return math.factorial(k) * (square(z) / 2).hypgeom_u(order, 0.5) / 2**order


def normal_sf(z: arb) -> arb:
    """P(Z > z)."""
    if z > 1000:  # This stays well clear of a million, from where flint's erfc gives only a bound.
        return (-square(z) / 2 - log_sqrt_2pi()).exp() * _overshoot(z, 0)
    return (z / arb(2).sqrt()).erfc() / 2


def log_normal_cdf(z: arb) -> arb:
    """The log of P(Z <= z), which keeps its digits however far out z is."""
    if z < -1000:
        return -square(z) / 2 - log_sqrt_2pi() + _overshoot(-z, 0).log()
    return (-normal_sf(z)).log1p() if z > 0 else normal_sf(-z).log()


def normal_tails(z: arb) -> tuple[arb, arb]:
    """P(Z <= z) and P(Z > z)."""
    return symmetric_tails(z, normal_sf(abs(z)))


class NormalSlice:
    """A standard normal Z given that it lies in a range, described by its distance S from an `origin`.

    The range is origin + [low, high], and weights are relative to the density at the origin. Far out, an
    origin on the nearer bound keeps the huge terms that would cancel out of every formula. The caller
    reflects the law so that such a bound is the lower one.
    """

    def __init__(self, origin: arb, low: arb | None, high: arb | None) -> None:
        """The origin is 0 or far out. None stands for an infinite bound."""
        self.origin, self.low, self.high = origin, low, high
        self._far = not origin.is_zero()

    def log_weight(self, s: arb) -> arb:
        """The log of the normal density at origin + s, divided by that at the origin."""
        return -s * (self.origin + s / 2)

    def _beyond(self, s: arb | None, k: int = 0) -> arb:
        """The integral of S**k times the weight, from s up, for an origin far out."""
        if s is None:
            return arb(0)
        terms = (
            math.comb(k, j) * math.prod([s] * (k - j)) * _overshoot(self.origin + s, j) for j in range(k + 1)
        )
        return self.log_weight(s).exp() * sum(terms)

    def weight(self, low: arb | None, high: arb | None) -> arb:
        """The integral of the weight between two points."""
        if self._far:
            return self._beyond(low) - self._beyond(high)
        # Within one tail, a difference of erf would cancel, so we subtract the tail's own probabilities.
        if low is not None and low > 1:
            mass = normal_sf(low) - (0 if high is None else normal_sf(high))
        elif high is not None and high < -1:
            mass = normal_sf(-high) - (0 if low is None else normal_sf(-low))
        else:
            root = arb(2).sqrt()
            upper = 1 if high is None else (high / root).erf()
            lower = -1 if low is None else (low / root).erf()
            mass = (upper - lower) / 2
        return mass * (2 * arb.pi()).sqrt()

    @cached_property
    def total(self) -> arb:
        return self.weight(self.low, self.high)

    def tails(self, s: arb) -> tuple[arb, arb]:
        return self.weight(self.low, s) / self.total, self.weight(s, self.high) / self.total

    @cached_property
    def moments(self) -> list[arb]:
        """E[S**k] for k from 0 to 4."""
        if self._far:
            return [(self._beyond(self.low, k) - self._beyond(self.high, k)) / self.total for k in range(5)]

        def edge(s: arb | None, k: int) -> arb:
            return arb(0) if s is None else math.prod([s] * k) * self.log_weight(s).exp()

        # Integration by parts gives E[S**(k + 1)] as k E[S**(k - 1)] plus terms at the two bounds.
        moments = [arb(1)]
        for k in range(4):
            by_parts = (edge(self.low, k) - edge(self.high, k)) / self.total
            moments.append(by_parts + k * moments[k - 1])
        return moments

    def entropy(self) -> arb:
        return self.total.log() + self.origin * self.moments[1] + self.moments[2] / 2
