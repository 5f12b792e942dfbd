"""The tail of the von Mises law, by one Gauss-Legendre rule with a proven error.

Values are balls, flint's numbers with a radius that encloses the truth. The radius of the result covers the
error of the rule, and the part of the range that is too small to be worth integrating.
"""

from functools import cache

from flint import arb, ctx

from distcheck.catalog.balls import NAN
from distcheck.catalog.special.accuracy import goal, within
from distcheck.catalog.special.elementary import square


@cache
def _rule(size: int, precision: int) -> list[tuple[arb, arb]]:
    """Nodes and weights on [0, 1]. The working `precision` is passed only to be part of the cache's key."""
    roots = (arb.legendre_p_root(size, k, weight=True) for k in range(size))
    return [((1 + node) / 2, weight / 2) for node, weight in roots]


def von_mises_tail(kappa: arb, angle: arb) -> arb:
    """The integral of exp(kappa (cos t - 1)) from `angle` to pi, for an angle between 0 and pi."""
    # In half angles the integrand is exp(-rate sin(t)**2), and nothing cancels near its peak.
    bits, rate, start = goal(), 2 * kappa, angle / 2
    level = square(start.sin())

    # We stop where the log of the integrand has dropped by all the bits that we want. A bit is 0.7 in logs.
    drop = arb(0.7 * bits + 5)
    reached = level + drop / rate
    if reached < 1:
        # A concave slope averages half its maximum or more, which bounds the part that is cut off.
        length = reached.sqrt().asin() - start
        error = 2 * (-drop).exp()
    else:
        length, error = arb.pi() / 2 - start, arb(0)

    # The rule's error follows from the size of the integrand on a Bernstein ellipse around the range. On the
    # one whose semi-axes sum to 3, its log rises by at most `rise`, and each node divides the error by 9.
    behind = (start - length / 3).max(0)
    rise = rate * (level - square(behind.sin()) + square((2 * length / 3).sinh()))
    if not rise < 4 * bits:  # The rule would need too many nodes.
        return NAN
    # A unit of rise costs 1.45 bits, and four nodes gain 12.6. Sizes go in fours, so few rules are cached.
    size = 4 * int((bits + 1.45 * float(rise.upper()) + 8) / 12.6 + 1)
    error += rise.exp() / 3 / arb(9) ** (size - 1)

    total, fall = arb(0), -rate
    for node, weight in _rule(size, ctx.prec):
        sine = (start + length * node).sin()
        total += weight * (fall * sine * sine).exp()
    return 2 * length * (total + within(error * (fall * level).exp()))
