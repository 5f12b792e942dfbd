"""The tail of the von Mises law, by one Gauss-Legendre rule with a proven error."""

from functools import cache

from flint import arb, ctx

from distcheck.catalog.special.accuracy import NAN, goal, within
from distcheck.catalog.special.elementary import square


@cache
def _rule(size: int, precision: int) -> list[tuple[arb, arb]]:
    """Nodes and weights on [0, 1]."""
    roots = (arb.legendre_p_root(size, k, weight=True) for k in range(size))
    return [((1 + node) / 2, weight / 2) for node, weight in roots]


def von_mises_tail(kappa: arb, angle: arb) -> arb:
    """The integral of exp(kappa (cos t - 1)) from `angle` to pi, for an angle between 0 and pi."""
    # In half angles the integrand is exp(-rate sin(t)**2), and nothing cancels near its peak.
    bits, rate, start = goal(), 2 * kappa, angle / 2
    level = square(start.sin())
    drop = arb(0.7 * bits + 5)
    reached = level + drop / rate
    if reached < 1:
        # A concave slope averages half its maximum or more, which bounds the part that is cut off.
        length = reached.sqrt().asin() - start
        error = 2 * (-drop).exp()
    else:
        length, error = arb.pi() / 2 - start, arb(0)
    # The log of the integrand rises by at most this on the Bernstein ellipse whose semi-axes sum to 3.
    behind = (start - length / 3).max(0)
    rise = rate * (level - square(behind.sin()) + square((2 * length / 3).sinh()))
    if not rise < 4 * bits:
        return NAN
    size = 4 * int((bits + 1.45 * float(rise.upper()) + 8) / 12.6 + 1)
    error += rise.exp() / 3 / arb(9) ** (size - 1)
    total, fall = arb(0), -rate
    for node, weight in _rule(size, ctx.prec):
        sine = (start + length * node).sin()
        total += weight * (fall * sine * sine).exp()
    return 2 * length * (total + within(error * (fall * level).exp()))
