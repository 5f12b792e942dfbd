"""The tails of the noncentral gamma and beta laws, whose first shape is raised by a Poisson count.

Raising that shape by 1 moves a known share of the mass from the lower tail to the upper one. Both tails are
therefore sums of positive terms, which follow from one incomplete function and two recurrences.
"""

from collections.abc import Callable

from flint import arb

from distcheck.catalog.balls import Unanswerable
from distcheck.catalog.special.accuracy import goal, within
from distcheck.catalog.special.elementary import log_beta
from distcheck.catalog.special.incomplete import IncompleteBeta, IncompleteGamma

MOST_TERMS = 5000
CHUNK = 8
"""So many terms are added between two looks at what is left."""


def _upper_tail(mean: arb, central: arb, moved: arb, ratio: Callable[[int], arb]) -> arb:
    """The sum, over the counts, of the probability of each times the upper tail that it leads to."""
    weight, tail, total, tolerance = (-mean).exp(), central, arb(0), arb(2) ** -goal()
    for start in range(0, MOST_TERMS, CHUNK):
        for count in range(start, start + CHUNK):
            total += weight * tail
            weight, tail, moved = weight * mean / (count + 1), tail + moved, moved * ratio(count)
        # The ratio of the shares is monotone, and ends at or below 1. That bounds the growth of later tails.
        fall = (1 + (moved / tail).max(ratio(count + 1)).max(1)) * mean / (count + 2)
        if fall < 0.9 and 10 * weight * tail < total * tolerance:
            return total + within(10 * weight * tail)
    raise Unanswerable


def _lower_tail(mean: arb, moved: arb, ratio: Callable[[int], arb], limit: arb) -> arb:
    """The sum of the shares that are moved, each times the probability that the count stops short of it."""
    weight, below, total, tolerance = (-mean).exp(), arb(0), arb(0), arb(2) ** -goal()
    for start in range(0, MOST_TERMS, CHUNK):
        for count in range(start, start + CHUNK):
            below += weight
            total += moved * below
            weight, moved = weight * mean / (count + 1), moved * ratio(count)
        fall = ratio(count + 1).max(limit)
        if fall < 1 and (rest := moved / (1 - fall)) < total * tolerance:
            return total + within(rest)
    raise Unanswerable


def _tails(
    mean: arb, central: tuple[arb, arb], moved: arb, ratio: Callable[[int], arb], limit: arb
) -> tuple[arb, arb]:
    """`moved` is the first share, `ratio` leads from each share to the next, and `limit` is its limit."""
    if mean.is_zero():
        return central
    if mean > MOST_TERMS:
        raise Unanswerable
    upper = _upper_tail(mean, central[1], moved, ratio)
    return (1 - upper if upper < 0.999 else _lower_tail(mean, moved, ratio, limit)), upper


def noncentral_gamma_tails(shape: arb, mean: arb, x: arb) -> tuple[arb, arb]:
    """The masses below and above x > 0, for a count of this mean."""
    if x > shape and mean * x > MOST_TERMS * (
        MOST_TERMS + shape
    ):  # The terms would still be rising at the last.
        raise Unanswerable
    moved = (shape * x.log() - x - (shape + 1).lgamma()).exp()
    return _tails(mean, IncompleteGamma(shape).tails(x), moved, lambda k: x / (shape + (k + 1)), arb(0))


def poisson_difference_tails(first: arb, second: arb, count: arb) -> tuple[arb, arb]:
    """The masses up to a count and above it, for the difference of two Poisson counts with these means.

    The first exceeds the second by k or more if its (k + second)th event comes before time `first`.
    """
    if count < 0:
        return noncentral_gamma_tails(-count, first, second)
    above, below = noncentral_gamma_tails(count + 1, second, first)
    return below, above


def noncentral_beta_tails(a: arb, b: arb, mean: arb, x: arb, y: arb) -> tuple[arb, arb]:
    """The masses below and above x, where 0 < x < 1 and y = 1 - x."""
    moved, total = (a * x.log() + b * y.log() - log_beta(a, b)).exp() / a, a + b
    return _tails(mean, IncompleteBeta(a, b).tails(x, y), moved, lambda k: x * (total + k) / (a + (k + 1)), x)
