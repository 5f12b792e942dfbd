"""Short formulas that plain ball arithmetic would turn into NaN at an edge, or blur by cancellation.

A *ball*, flint's `arb`, is a midpoint with a radius that is proven to enclose the true value. A comparison of
balls is true only if it holds for all their values, so a ball around 0 is neither above 0, below it, nor
equal to it.
"""

import math
from collections.abc import Sequence
from functools import cache

from flint import arb, ctx

from distcheck.catalog.balls import INF, NAN, is_infinite
from distcheck.catalog.special.accuracy import guarded, within

_VAST = arb(2**60)


def square(x: arb) -> arb:
    """x**2, which flint makes NaN for a ball around zero."""
    return x * x


def log(x: arb) -> arb:
    return -INF if x.is_zero() else x.log()


def log1p(x: arb) -> arb:
    return -INF if x == -1 else x.log1p()


def power(base: arb, exponent: arb) -> arb:
    """base ** exponent, also for 0 to a negative power and for the square of a ball around 0."""
    if exponent == 2:
        return base * base
    value = base**exponent
    if not value.is_nan():
        return value
    if base.is_zero() and exponent < 0:
        return INF
    if exponent > 0 and exponent.is_integer():
        return arb(0, base.abs_upper() ** exponent)
    return value


def log1p_exp(x: arb) -> arb:
    """log(1 + exp(x)), which keeps its digits however large x is."""
    return x + (-x).exp().log1p() if x > 0 else x.exp().log1p()


def log_sum(logs: Sequence[arb]) -> arb:
    """The log of the sum of the exponentials."""
    if any(value.is_nan() for value in logs):
        return NAN
    top = max((value.mid() for value in logs), default=-INF)
    if is_infinite(top):
        return top
    # Dividing by the largest term would lose its digits if its log is huge, so the others are set beside it.
    first, *others = sorted(logs, key=arb.mid, reverse=True)
    return first + sum(((value - first).exp() for value in others), arb(0)).log1p()


def _times_log_zero(a: arb | int) -> arb:
    if a > 0:
        return -INF
    return INF if a < 0 else NAN


def xlogy(a: arb | int, x: arb) -> arb:
    """a log(x), with its limit at x = 0, and 0 whenever a = 0."""
    if a == 0:
        return arb(0)
    return _times_log_zero(a) if x.is_zero() else a * x.log()


def xlog1py(a: arb | int, x: arb) -> arb:
    """a log(1 + x), with its limit at x = -1, and 0 whenever a = 0."""
    if a == 0:
        return arb(0)
    return _times_log_zero(a) if x == -1 else a * x.log1p()


def log_beta(a: arb, b: arb) -> arb:
    small, large = (a, b) if a.mid() < b.mid() else (b, a)
    if large > _VAST and (error := (small + 1) ** 3 / (large * large)) < arb(2) ** -ctx.prec:
        # Two terms of Stirling's series for the ratio of the large gamma functions, which would cancel.
        return small.lgamma() - small * large.log() - small * (small - 1) / (2 * large) + within(error)
    with guarded(a + b):
        return a.lgamma() + b.lgamma() - (a + b).lgamma()


def log_choose(n: arb, k: arb) -> arb:
    if k.is_zero() or k == n:
        return arb(0)
    return (n + 1).lgamma() - (k + 1).lgamma() - (n - k + 1).lgamma()


@cache
def _log_sqrt_2pi(precision: int) -> arb:
    """The working `precision` is passed only to be part of the cache's key."""
    return (2 * arb.pi()).log() / 2


def log_sqrt_2pi() -> arb:
    return _log_sqrt_2pi(ctx.prec)


def symmetric_tails(z: arb, beyond: arb) -> tuple[arb, arb]:
    """Both tails at z of a law that is symmetric about zero and has the mass `beyond` above |z|."""
    rest = 1 - beyond
    if z > 0:
        return rest, beyond
    if z < 0:
        return beyond, rest
    return beyond.union(rest), beyond.union(rest)  # The sign of z is not known.


def central_moment(raw: Sequence[arb], k: int) -> arb:
    """The k-th moment about the mean, from the moments of order 0, 1, ... about any point."""
    total = arb(0)
    for j in range(k + 1):  # This is Horner's rule for the binomial expansion, in powers of minus the mean.
        total = math.comb(k, j) * raw[j] - total * raw[1]
    return total
