"""Sums of k**-s, for the Zipf family.

flint's own are accurate only absolutely, and their work grows with s. Values are balls, flint's numbers with
a radius that encloses the truth, and `within` widens one by a bound on the terms that were left out.
"""

from functools import cache

from flint import arb, arb_series, ctx

from distcheck.catalog.balls import NAN
from distcheck.catalog.special.accuracy import goal, series_length, within


@cache
def _euler_maclaurin(precision: int) -> list[arb]:
    """The coefficients B(2j) / (2j)! of the Euler-Maclaurin formula, cached for each working precision."""
    return [arb.bernoulli(2 * j) / arb.fac_ui(2 * j) for j in range(1, 64)]


def zeta_tail(s: arb, start: arb) -> arb:
    """The sum of k**-s over k = start, start + 1, ..., for s > 1.

    The first terms are added one by one. If the rest still matters, the Euler-Maclaurin formula gives it.
    """
    bits = goal()
    tolerance, smooth_from = arb(2) ** -bits, s + bits // 4
    total, k, term = arb(0), start, start**-s
    # That formula converges well only once k is past s. Before that, the terms fall fast or are few.
    for _ in range(2 * bits):
        if not k < smooth_from:
            break
        rest = term * (1 + k / (s - 1))  # This term, and an integral that bounds all later ones.
        if rest < total * tolerance:
            return total + within(rest)
        total, k = total + term, k + 1
        term = k**-s
    # The summand is completely monotone, so the first correction left out bounds the error.
    total += term * (k / (s - 1) + 0.5)
    derivative, enough, step = term * s / k, total * tolerance, 1 / (k * k)
    for j, coefficient in enumerate(_euler_maclaurin(ctx.prec)):
        correction = coefficient * derivative
        if abs(correction) < enough:
            return total + within(correction)
        total += correction
        derivative *= (s + (2 * j + 1)) * (s + (2 * j + 2)) * step
    return NAN


def zeta_derivative(s: arb) -> arb:
    """Minus the sum of log(k) k**-s, for s > 1."""
    if s > 200:  # The term of k = 2 is nearly all, and log(k) < k bounds the others.
        return -arb.const_log2() * 2**-s + within(zeta_tail(s - 1, arb(3)))
    with series_length(2):
        return arb_series([s, 1]).zeta()[1]
