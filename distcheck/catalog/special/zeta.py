"""Sums of k**-s. flint's own are accurate only absolutely, and their work grows with s."""

from functools import cache

from flint import arb, arb_series, ctx

from distcheck.catalog.special.accuracy import NAN, goal, series_length, within


@cache
def _euler_maclaurin(precision: int) -> list[arb]:
    return [arb.bernoulli(2 * j) / arb.fac_ui(2 * j) for j in range(1, 64)]


def zeta_tail(s: arb, start: arb) -> arb:
    """The sum of k**-s over k = start, start + 1, ..., for s > 1."""
    bits = goal()
    tolerance, smooth = arb(2) ** -bits, s + bits // 4
    total, k, term = arb(0), start, start**-s
    # Below `smooth` the terms fall fast, or are few.
    for _ in range(2 * bits):
        if not k < smooth:
            break
        rest = term * (1 + k / (s - 1))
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
    if s > 200:
        return -arb.const_log2() * 2**-s + within(zeta_tail(s - 1, arb(3)))
    with series_length(2):
        return arb_series([s, 1]).zeta()[1]
