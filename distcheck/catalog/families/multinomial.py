import functools
from fractions import Fraction

import numpy as np
from flint import arb, ctx

from distcheck.catalog.balls import INF, Unanswerable
from distcheck.catalog.counts import Counts
from distcheck.catalog.family import Array, Law
from distcheck.catalog.vectors import floats, law, others, share_covariance
from distcheck.domains import Count, Simplex

WIDEST = 1e6
"""The largest variance of a count for which the entropy is summed."""


@functools.lru_cache(maxsize=2**15)
def _log(count: int, precision: int) -> arb:
    """The log of a count. The working `precision` is passed only to be part of the cache's key."""
    return arb(count).log()


def _mean_log_factorial(n: int, p: arb, q: arb) -> arb:
    """E log X! for X of Binomial(n, p), with q = 1 - p, summed outward from the mean while terms matter."""
    if n * p * q > WIDEST:
        raise Unanswerable
    start = min(int((n * p).mid().floor().unique_fmpz()), n)
    log_n_factorial = arb(n + 1).lgamma()
    first_log = arb(start + 1).lgamma()
    log_ways = log_n_factorial - first_log - arb(n - start + 1).lgamma()
    first = (log_ways + start * p.log() + (n - start) * q.log()).exp()
    mass, total, odds, negligible = first, first * first_log, p / q, arb(2) ** -ctx.prec
    for step, end in ((1, n), (-1, 0)):
        k, term, log_factorial = start, first, first_log
        while k != end and term > negligible:
            term *= odds * (n - k) / (k + 1) if step > 0 else k / (odds * (n - k + 1))
            log_factorial += step * _log(max(k, k + step), ctx.prec)
            k += step
            mass += term
            total += term * log_factorial
    # The mass that was left out has log X! between 0 and log n!.
    return total + arb(0).union((1 - mass) * log_n_factorial)


class Multinomial(Counts):
    """How many of n independent trials fall into each category."""

    n = Count(least=0, boundary=(0,))
    probs = Simplex()

    def weights(self) -> list[arb]:
        return list(self.probs)

    def two_way(self, n: int, inside: float, outside: float) -> Law:
        return law("Binomial", n=n, p=inside / (inside + outside))

    def logpdf(self, x: list[arb]) -> arb:
        total, log = sum(self.probs), (self.n + 1).lgamma()
        for count, p in zip(x, self.probs, strict=True):
            if not count.is_zero():
                if p.is_zero():
                    return -INF
                log += count * (p / total).log() - (count + 1).lgamma()
        return log

    def covariance(self) -> list[list[arb]]:
        return share_covariance(self.probs, self.n)

    def mode(self) -> list[arb] | None:
        """D'Hondt's apportionment of the trials, unless moving one of them leaves the mass as it is."""
        probs = [Fraction(float(p)) for p in self.probs]
        places = range(len(probs))
        counts = [self.trials * p // sum(probs) for p in probs]
        for _ in range(self.trials - sum(counts)):
            counts[max(places, key=lambda i: probs[i] / (counts[i] + 1))] += 1
        moves = [(i, j) for i in places for j in places if i != j and counts[i]]
        tied = any(probs[i] / counts[i] == probs[j] / (counts[j] + 1) for i, j in moves)
        return None if tied else [arb(count) for count in counts]

    def entropy(self) -> arb:
        total = sum(self.probs)
        occupied = [p for p in self.probs if not p.is_zero()]
        shares = [(p / total, others(occupied, i) / total) for i, p in enumerate(occupied)]
        if len(shares) == 1 or self.n.is_zero():
            return arb(0)
        terms = (_mean_log_factorial(self.trials, p, q) - self.n * p * p.log() for p, q in shares)
        return sum(terms) - (self.n + 1).lgamma()

    def typical_rows(self, rng: np.random.Generator, size: int) -> Array:
        return self.draw(rng, size, self.trials, floats(self.probs))

    @staticmethod
    def draw(rng: np.random.Generator, size: int, n: int, probs: Array) -> Array:
        return rng.multinomial(int(n), np.divide(probs, np.sum(probs)), size)
