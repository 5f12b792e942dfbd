"""The base class of Multinomial and DirichletMultinomial, whose values are vectors of counts that total n.

A subclass gives its formulas and the law of two categories. From those, `Counts` provides what the checks ask
of any law of vectors: *rows*, the vectors at which to try its mass function, and *views*, the statistics of a
draw whose univariate laws are known.
"""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from flint import arb

from distcheck.catalog.cubature import MOST_NODES, Rule
from distcheck.catalog.family import Array, Law, Multivariate, View
from distcheck.catalog.vectors import BULK_ROWS, apportion, diagonal, distinct, floats, split, subsets, usable
from distcheck.model.spaces import in_every_entry, row_totals

FLOAT_BITS = 53
"""A float64 holds every whole number of this many bits."""
MOST_TRIALS_TO_CONDITION = 10**6
"""With more trials, too few draws share a count for a test of the others given that count."""


class Counts(Multivariate):
    """How `n` trials fall into categories, for laws that keep their form when categories are merged."""

    discrete = True
    n: Any

    def weights(self) -> list[arb]:
        """Numbers in proportion to the mean counts."""
        raise NotImplementedError

    def two_way(self, n: int, inside: float, outside: float) -> Law:
        """The law of the first count if there are only two categories, with these weights."""
        raise NotImplementedError

    def covariance(self) -> list[list[arb]]:
        raise NotImplementedError

    def typical_rows(self, rng: np.random.Generator, size: int) -> Array:
        """Draws from the law, or from one that is close to it."""
        raise NotImplementedError

    @property
    def trials(self) -> int:
        return int(self.n.unique_fmpz())

    def mean(self) -> list[arb]:
        total = sum(self.weights())
        return [self.n * (weight / total) for weight in self.weights()]

    def variance(self) -> list[arb]:
        return diagonal(self.covariance())

    def _occupied(self) -> Array:
        """For each category, whether it can get any trials."""
        return np.array([not weight.is_zero() for weight in self.weights()])

    def contains(self, x: Array, eps: float) -> Array:
        """Vectors of counts that total n."""
        x, n = np.asarray(x, dtype=float), float(self.n)
        slack = x.shape[-1] * eps * n if eps * n >= 1 else 0  # Smaller counts are not rounded at all.
        entries = (x >= 0) & (x == np.floor(x))
        occupied = self._occupied()
        if not occupied.all():
            entries &= occupied | (x == 0)
        with np.errstate(invalid="ignore", over="ignore"):
            return np.asarray(in_every_entry(entries) & (np.abs(row_totals(x) - n) <= slack))

    def points(self, rng: np.random.Generator) -> tuple[Array, Array]:
        n, occupied = self.trials, self._occupied()
        # Counts are multiples of this step, so that they are floats and add up exactly however large n is.
        step = 2 ** max(n.bit_length() - FLOAT_BITS, 0)
        no_rows = np.empty((0, len(occupied)))
        if n == 0:
            return np.zeros((1, len(occupied))), no_rows
        if n % step:
            return no_rows, no_rows

        def rows(shares: Array) -> Array:
            counts = np.zeros((len(shares), len(occupied)))
            counts[:, occupied] = apportion(shares, n // step) * float(step)
            return distinct(counts)

        size = occupied.sum()
        typical = self.typical_rows(rng, BULK_ROWS - 2)[:, occupied].astype(float)
        corners = np.eye(size)[[0, -1]]
        bulk = rows(np.vstack([typical, corners]))
        equal, reversed_typical, uneven = np.ones(size), typical[0, ::-1], rng.random((2, size)) ** 4
        far = rows(np.vstack([equal, reversed_typical, uneven]))
        far_only = distinct(np.vstack([bulk, far]))[len(bulk) :]
        return bulk, far_only

    def outside(self) -> Array:
        n, occupied = float(self.n), self._occupied()
        axes = np.eye(len(occupied))
        first = axes[occupied.argmax()]
        second = np.roll(first, 1)
        negative = (n + 1) * first - second
        too_many, too_few = (2 * n + 1) * first, n // 2 * first
        fractional = (n - 0.5) * first + second / 2
        in_empty_category = n * axes[~occupied][:1]
        candidates = np.vstack([negative, too_many, too_few, fractional, in_empty_category])
        return np.asarray(candidates[~self.contains(candidates, 0)])

    def views(self, rng: np.random.Generator) -> Iterator[View]:
        return usable(itertools.chain(self._sums(rng), self._conditionals()))

    def _sums(self, rng: np.random.Generator) -> Iterator[View]:
        """Each count, and some sums of counts, have the law of two categories."""
        n, weights = self.trials, floats(self.weights())
        for i in range(len(weights)):
            yield View(f"component {i}", f"x[:, {i}]", self.two_way(n, *split(weights, [i])), component=i)
        for subset in subsets(len(weights), rng):
            merged = self.two_way(n, *split(weights, subset))
            yield View(f"the sum of components {subset}", f"x[:, {subset}].sum(1)", merged)

    def _conditionals(self) -> Iterator[View]:
        """Given one count, the others share the remaining trials by the same kind of law."""
        n, weights = self.trials, floats(self.weights())
        if np.count_nonzero(weights) < 3 or not 0 < n <= MOST_TRIALS_TO_CONDITION:
            return
        # We test the largest category, given a count of the second largest at its mean or a deviation away.
        seen, given = (int(index) for index in np.argsort(-weights)[:2])
        shares = split(np.where(np.arange(len(weights)) == given, 0, weights), [seen])
        mean, sd = float(self.mean()[given]), math.sqrt(float(self.variance()[given]))
        for count in sorted({min(max(round(mean + z * sd), 0), n - 1) for z in (-1, 0, 1)}):
            yield View(
                f"component {seen} where component {given} is {count}",
                f"np.where(x[:, {given}] == {count}, x[:, {seen}], np.nan)",
                self.two_way(n - count, *shares),
            )

    def cubature(self, order: int) -> Rule | None:
        """Every vector of the support with a weight of 1, listed by the method of stars and bars."""
        n, occupied = self.trials, self._occupied()
        bars = int(occupied.sum()) - 1
        if math.comb(n + bars, bars) > MOST_NODES or n > 2**FLOAT_BITS:
            return None
        places = itertools.combinations(range(n + bars), bars) if bars else [()]
        counts = np.diff([(-1, *place, n + bars) for place in places]) - 1
        nodes = np.zeros((len(counts), len(occupied)))
        nodes[:, occupied] = counts
        return nodes, np.zeros(len(nodes))
