"""Bessel and hypergeometric functions of real balls, in bounded time.

Where a series cancels, flint's real functions turn to an integral that takes milliseconds or even seconds.
Its complex ones do not, so these call those, and raise the precision themselves.
"""

import itertools
import math
from collections.abc import Callable

from flint import acb, arb, ctx

from distcheck.catalog.special.accuracy import goal, within

EXTRA_BITS = (128, 640)
HIGHEST_ORDER = 1000
"""Beyond this order, the Bessel function K would take seconds unless its argument is far larger still."""
SERIES_END = 4
"""Above this, the power series of the Bessel function K begins to cancel."""


def _real(function: Callable[..., acb], *arguments: arb, **options: bool) -> arb:
    """The value at the first precision that leaves it enough bits. If none does, its ball is wide."""
    value = function(*map(acb, arguments), **options).real
    wanted = min(goal() + 8, *(each.rel_accuracy_bits() - 24 for each in arguments))
    for extra in EXTRA_BITS:
        if value.rel_accuracy_bits() >= wanted:
            break
        # The radius of an argument would grow by the same cancellation, however high the precision.
        with ctx.workprec(ctx.prec + extra):
            value = function(*(acb(each.mid()) for each in arguments), **options).real
        value *= 1 + arb(0, _sensitivity(arguments, bool(options)))
    return value


def _sensitivity(arguments: tuple[arb, ...], is_scaled: bool) -> arb:
    """A generous estimate of the relative change that the radii of the arguments can make to the value.

    The log of each of these functions is at most about linear in its arguments, times their logs. A scaled
    Bessel function lacks the factor that is exponential in its first argument.
    """
    point, *orders = arguments
    size = sum((abs(order) for order in orders), arb(1))
    relative = sum((each.rad() / each.abs_lower() for each in arguments if not each.is_exact()), arb(0))
    logs = 1 + size.log() + (0 if point.is_zero() else abs(abs(point).log()))
    return (16 * relative * (size * size * logs + (0 if is_scaled else abs(point)))).abs_upper()


def scaled_bessel_i(order: arb, x: arb) -> arb:
    """I(order, x) exp(-|x|), as SciPy's `ive`."""
    if x < 0:
        return order.cos_pi() * scaled_bessel_i(order, -x) if order.is_integer() else arb.nan()
    return _real(acb.bessel_i, x, order, scaled=True)


def scaled_bessel_k(order: arb, x: arb) -> arb:
    """K(order, x) exp(x), as SciPy's `kve`."""
    if not (abs(order) < HIGHEST_ORDER or x > order * order):
        return arb.nan()
    if not SERIES_END < x < (order * order).max(4 * ctx.prec):
        return _real(acb.bessel_k, x, order, scaled=True)
    # Between flint's two series lies a slow integral. This one is of exp(x - x cosh t) cosh(order t) over
    # t > 0. At a height y above the real line it grows by at most exp(growth), which bounds the error of the
    # trapezoid rule.
    bits, size = goal() + 16, abs(float(order)) + 0.5
    depth = bits * math.log(2)
    y = min(math.sqrt(2 * depth / (float(x) + size)), 1)
    growth = float(x) * (1 - math.cos(y)) - size * math.log(math.cos(y))
    step, total = arb(2 * math.pi * y / (depth + growth)), arb(0.5)
    for index in itertools.count(1):
        t = index * step
        term = (x - x * t.cosh()).exp() * (order * t).cosh()
        total += term
        if not term.mid() * 2**bits > total.mid():
            break
    return step * (total + within(total / 2 ** (bits - 3)))


def hyp0f1(b: arb, x: arb) -> arb:
    return _real(acb.hypgeom_0f1, x, b)


def hyp1f1(a: arb, b: arb, x: arb) -> arb:
    return _real(acb.hypgeom_1f1, x, a, b)


def hyp2f1(a: arb, b: arb, c: arb, x: arb) -> arb:
    return _real(acb.hypgeom_2f1, x, a, b, c)


def hyperu(a: arb, b: arb, x: arb) -> arb:
    return _real(acb.hypgeom_u, x, a, b)
