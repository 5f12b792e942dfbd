"""Short formulas that plain ball arithmetic would turn into NaN at an edge."""

from flint import arb, ctx

from distcheck.catalog.family import INF

NAN = arb.nan()
"""A ball that says nothing, so that the reference tries a higher precision."""


def goal() -> int:
    """The bits to which a series is summed: enough to round to a float, or, later, to differentiate."""
    return 68 if ctx.prec <= 128 else 160


def within(bound: arb) -> arb:
    """The ball that holds every error up to `bound`."""
    return arb(0, bound.abs_upper())


def square(x: arb) -> arb:
    """x**2, which flint makes NaN for a ball around zero."""
    return x * x


def _times_log_zero(a: arb) -> arb:
    return -INF if a > 0 else INF if a < 0 else NAN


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
    return a.lgamma() + b.lgamma() - (a + b).lgamma()


def log_choose(n: arb, k: arb) -> arb:
    if k == 0 or k == n:
        return arb(0)
    return (n + 1).lgamma() - (k + 1).lgamma() - (n - k + 1).lgamma()


def log_sqrt_2pi() -> arb:
    return (2 * arb.pi()).log() / 2


def normal_tails(z: arb) -> tuple[arb, arb]:
    """P(Z <= z) and P(Z > z) for a standard normal Z."""
    smaller = (abs(z) / arb(2).sqrt()).erfc() / 2
    if z > 0:
        return 1 - smaller, smaller
    return (smaller, 1 - smaller) if z < 0 else (smaller.union(1 - smaller),) * 2
