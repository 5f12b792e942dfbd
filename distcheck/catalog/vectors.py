"""What the vector families share: ball linear algebra, the placing of rows, and laws of counts."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx

from distcheck.catalog.cubature import MOST_NODES, Rule
from distcheck.catalog.family import FAMILIES, Array, Law, Multivariate, View
from distcheck.domains import Scalar
from distcheck.model.spaces import in_every_entry, row_totals

BULK_ROWS = 12
RARITY = 60
"""A sensitivity holds for all draws but a share of about exp(-RARITY), far below any verdict's level."""


def floats(value: Sequence[arb] | arb_mat) -> Array:
    return np.array(value.tolist() if isinstance(value, arb_mat) else value, dtype=float)


def others(weights: Sequence[arb], index: int) -> arb:
    """The total of all weights but one. Subtracting instead would cancel, and blur an exact zero."""
    return sum((weight for place, weight in enumerate(weights) if place != index), arb(0))


def share_covariance(weights: Sequence[arb], factor: arb) -> list[list[arb]]:
    """factor * (diag(p) - p p'), where p are the weights' shares of their total."""
    unit = factor / sum(weights) ** 2
    return [
        [unit * row * (others(weights, i) if i == j else -column) for j, column in enumerate(weights)]
        for i, row in enumerate(weights)
    ]


def diagonal(matrix: Sequence[Sequence[arb]]) -> list[arb]:
    return [row[i] for i, row in enumerate(matrix)]


def cholesky(matrix: arb_mat) -> arb_mat:
    """The lower factor. Unless the matrix is certainly positive definite, its last entry is not above 0."""
    size = matrix.nrows()
    lower = arb_mat(size, size)
    with ctx.workprec(max(ctx.prec, 256)):
        for i in range(size):
            for j in range(i + 1):
                rest = matrix[i, j] - sum(lower[i, k] * lower[j, k] for k in range(j))
                lower[i, j] = rest.sqrt() if i == j else rest / lower[j, j]
    return lower


def positive_definite(matrix: arb_mat) -> bool:
    return all(entry > 0 for entry in diagonal(cholesky(matrix).tolist()))


def whitener(matrix: arb_mat) -> Array:
    """The lower triangular W for which W matrix W' is the identity."""
    with ctx.workprec(256):
        return np.tril(floats(cholesky(matrix).inv(nonstop=True)))


def directions(matrix: arb_mat, rng: np.random.Generator) -> Iterator[tuple[str, Array]]:
    """Named weights w with w' matrix w = 1, among which any wrong correlation changes some variance."""
    lower, size = floats(cholesky(matrix)), matrix.nrows()
    if size == 1:
        return
    sd, axes = np.sqrt(np.diag(floats(matrix))), np.eye(size)
    for name, weights in {
        "the standardised sum of components 0 and 1": axes[0] + axes[1],
        f"the standardised difference of components 0 and {size - 1}": axes[0] - axes[-1],
        "a random projection": rng.standard_normal(size),
    }.items():
        yield name, weights / sd / np.linalg.norm(weights / sd @ lower)


def chi_squared_top(df: float) -> float:
    """What a chi-squared variable exceeds with probability under exp(-RARITY) (Laurent and Massart)."""
    return df + 2 * math.sqrt(df * RARITY) + 2 * RARITY


def law(family: str, **params: Any) -> Law:
    # By name, since family files are imported in any order.
    return Law(FAMILIES[family], params)


def usable(views: Iterable[View]) -> Iterator[View]:
    """Leaves out the views whose numbers have overflowed or underflowed."""
    with np.errstate(all="ignore"):
        made = list(views)
    for view in made:
        domains = view.law.family.parameters.items()
        if math.isfinite(view.sensitivity) and all(
            domain.admits(view.law.params[name]) for name, domain in domains if isinstance(domain, Scalar)
        ):
            yield view


def distinct(rows: Array) -> Array:
    """The finite rows, each once, in their order."""
    rows = rows[np.isfinite(rows).all(axis=tuple(range(1, rows.ndim)))] + 0.0  # This turns -0.0 into 0.0.
    return np.array([*{row.tobytes(): row for row in rows}.values()]).reshape(-1, *rows.shape[1:])


def subsets(size: int, rng: np.random.Generator) -> list[list[int]]:
    """A few sets of components whose sum is neither a marginal nor the complement of one."""
    if size < 4:
        return []
    chosen = [[0, 1], [0, size - 2], sorted(rng.choice(size, size // 2, replace=False).tolist())]
    return [subset for place, subset in enumerate(chosen) if subset not in chosen[:place]]


def split(weights: Array, subset: Sequence[int]) -> tuple[float, float]:
    """The total weight inside a set of components, and outside it."""
    return float(weights[list(subset)].sum()), float(np.delete(weights, subset).sum())


def apportion(shares: Array, total: int) -> Array:
    """Rows of whole numbers, nearly in proportion to `shares`, that each add up to exactly `total`."""
    counts = np.rint(shares / shares.sum(-1, keepdims=True) * total).astype(np.int64)
    for row in counts:
        while excess := int(row.sum()) - total:
            largest = row.argmax() if row.any() else 0
            row[largest] -= min(excess, row[largest])
    return np.asarray(counts)


class Counts(Multivariate):
    """How `n` trials fall into categories, for laws that keep their form when categories are merged."""

    discrete = True
    n: Any

    def weights(self) -> list[arb]:
        """Numbers in proportion to the mean counts."""
        raise NotImplementedError

    def two_way(self, n: int, inside: float, outside: float) -> Law:
        """The law of the first count, of two categories with these weights."""
        raise NotImplementedError

    def covariance(self) -> list[list[arb]]:
        raise NotImplementedError

    def typical_rows(self, rng: np.random.Generator, size: int) -> Array:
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
        return np.array([not weight.is_zero() for weight in self.weights()])

    def contains(self, x: Array, eps: float) -> Array:
        """Vectors of counts that total n."""
        x, n = np.asarray(x, dtype=float), float(self.n)
        slack = x.shape[-1] * eps * n if eps * n >= 1 else 0  # smaller counts are not rounded at all
        entries = (x >= 0) & (x == np.floor(x))
        if not (occupied := self._occupied()).all():
            entries &= occupied | (x == 0)
        with np.errstate(invalid="ignore", over="ignore"):
            return np.asarray(in_every_entry(entries) & (np.abs(row_totals(x) - n) <= slack))

    def points(self, rng: np.random.Generator) -> tuple[Array, Array]:
        n, occupied = self.trials, self._occupied()
        unit = 2 ** max(n.bit_length() - 53, 0)  # multiples of it are floats, and add up exactly
        none = np.empty((0, len(occupied)))
        if n == 0 or n % unit:
            return none if n else np.zeros((1, len(occupied))), none

        def rows(shares: Array) -> Array:
            counts = np.zeros((len(shares), len(occupied)))
            counts[:, occupied] = apportion(shares, n // unit) * float(unit)
            return distinct(counts)

        size = occupied.sum()
        typical = self.typical_rows(rng, BULK_ROWS - 2)[:, occupied].astype(float)
        bulk = rows(np.vstack([typical, np.eye(size)[[0, -1]]]))
        far = rows(np.vstack([np.ones(size), typical[0, ::-1], rng.random((2, size)) ** 4]))
        return bulk, distinct(np.vstack([bulk, far]))[len(bulk) :]

    def outside(self) -> Array:
        n, occupied = float(self.n), self._occupied()
        axes = np.eye(len(occupied))
        first = axes[occupied.argmax()]
        second = np.roll(first, 1)
        rows = [(n + 1) * first - second, (2 * n + 1) * first, n // 2 * first, (n - 0.5) * first + second / 2]
        candidates = np.vstack([*rows, n * axes[~occupied][:1]])
        return np.asarray(candidates[~self.contains(candidates, 0)])

    def views(self, rng: np.random.Generator) -> Iterator[View]:
        return usable(itertools.chain(self._sums(rng), self._conditionals()))

    def _sums(self, rng: np.random.Generator) -> Iterator[View]:
        n, weights = self.trials, floats(self.weights())
        for i in range(len(weights)):
            yield View(f"component {i}", f"x[:, {i}]", self.two_way(n, *split(weights, [i])), component=i)
        for subset in subsets(len(weights), rng):
            merged = self.two_way(n, *split(weights, subset))
            yield View(f"the sum of components {subset}", f"x[:, {subset}].sum(1)", merged)

    def _conditionals(self) -> Iterator[View]:
        """Given one count, the others share the remaining trials by the same kind of law."""
        n, weights = self.trials, floats(self.weights())
        if np.count_nonzero(weights) < 3 or not 0 < n <= 10**6:  # beyond, too few rows share a count
            return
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
        n, occupied = self.trials, self._occupied()
        bars = int(occupied.sum()) - 1
        if math.comb(n + bars, bars) > MOST_NODES or n > 2**53:
            return None
        places = itertools.combinations(range(n + bars), bars) if bars else [()]
        counts = np.diff([(-1, *place, n + bars) for place in places]) - 1
        nodes = np.zeros((len(counts), len(occupied)))
        nodes[:, occupied] = counts
        return nodes, np.zeros(len(nodes))
