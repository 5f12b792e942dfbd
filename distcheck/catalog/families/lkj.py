"""Lewandowski, Kurowicka and Joe's law of correlation matrices, and the law of their Cholesky factors.

Both are built from *partial correlations*: entry (i, j) below the diagonal is the correlation of variables i
and j given those before j. These are independent, and each has a signed Beta law.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from flint import arb, arb_mat

from distcheck.catalog import vectors
from distcheck.catalog.cubature import MOST_NODES, SHAPES, Rule, product, signed_beta_rule
from distcheck.catalog.family import Array, Multivariate, View
from distcheck.catalog.special import log_beta, xlogy
from distcheck.domains import Count, Positive

DIMENSION = Count(2, 6, example=3, single=None, least=2)
ETA = Positive(low=0.1, example=2, single=(0.1, 1e3))
LARGEST_DIMENSION = 50
"""The search tries counts up to 2**63, so there must be a limit to the size of a matrix."""
FAR = (0.9, -0.9, 0.5)
"""Far out, the density is tried where every variable has one of these correlations with the first."""


def _factors(partials: Array, dim: int) -> tuple[Array, Array]:
    """The Cholesky factors with these partial correlations, and the log Jacobian of the map to them."""
    below = np.tril_indices(dim, -1)
    shares = np.zeros((len(partials), dim, dim))
    shares[:, *below] = partials
    # Each entry takes its share of the length that those before it have left to the row.
    left = np.ones_like(shares)
    left[..., 1:] = np.sqrt((1 - shares) * (1 + shares)).cumprod(-1)[..., :-1]
    with np.errstate(divide="ignore"):
        return (shares + np.eye(dim)) * left, np.log(left[:, *below]).sum(1)


class Correlations(Multivariate):
    """What the two laws share. Each has a density in the entries below the diagonal."""

    dimension: Any
    eta: Any

    @staticmethod
    def _from_factors(factors: Array) -> Array:
        """The values of the law that have these Cholesky factors."""
        raise NotImplementedError

    def _power(self, row: int) -> arb:
        """The density is a product of powers of the factor's diagonal. This is the power for one row."""
        raise NotImplementedError

    def _views(self) -> Iterator[View]:
        raise NotImplementedError

    @property
    def _dim(self) -> int:
        return int(self.dimension.unique_fmpz())

    def event(self) -> tuple[int, ...]:
        return self._dim, self._dim

    def valid(self) -> bool:
        return bool(self.dimension <= LARGEST_DIMENSION)

    def _shape(self, column: int) -> arb:
        """The shape of the partial correlations in one column."""
        return self.eta + arb(self._dim - 2 - column) / 2

    def _diagonal_shapes(self, row: int) -> tuple[arb, arb]:
        """The square of the factor's diagonal entry has a Beta law of these shapes, except in row 0."""
        return self._shape(row - 1), arb(row) / 2

    @cached_property
    def _log_norm(self) -> arb:
        return sum((self._dim - 1 - j) * log_beta(arb(0.5), self._shape(j)) for j in range(self._dim - 1))

    @property
    def _entry_variance(self) -> arb:
        """The variance of each entry below the diagonal, of a correlation matrix or of its factor."""
        return 1 / (2 * self._shape(0) + 1)

    def _identity(self) -> list[list[arb]]:
        return [[arb(int(i == j)) for j in range(self._dim)] for i in range(self._dim)]

    def mode(self) -> list[list[arb]] | None:
        return self._identity() if self.eta > 1 else None

    def entropy(self) -> arb:
        entropy = self._log_norm
        for row in range(1, self._dim):
            a, b = self._diagonal_shapes(row)
            entropy -= self._power(row) * (a.digamma() - (a + b).digamma()) / 2
        return entropy

    def points(self, rng: np.random.Generator) -> tuple[Array, Array]:
        # We cap the partial correlations, since true draws at a small eta are nearly singular.
        columns = np.tril_indices(self._dim, -1)[1]
        spread = min(float(self._entry_variance.sqrt()), 0.7 / self._dim**0.5)
        bulk = spread * rng.standard_normal((vectors.BULK_ROWS, len(columns))).clip(-1.8, 1.8)
        bulk[0] = 0
        far = np.outer(FAR, columns == 0)
        return self._from_partials(bulk), self._from_partials(far)

    def _from_partials(self, partials: Array) -> Array:
        return vectors.distinct(self._from_factors(_factors(partials, self._dim)[0]))

    def views(self, rng: np.random.Generator) -> Iterator[View]:
        return vectors.usable(self._views())

    def _entries(self) -> Iterator[View]:
        """The entries below the diagonal all have one law. These are the corners of that triangle."""
        last = self._dim - 1
        for i, j in dict.fromkeys([(1, 0), (last, 0), (last, last - 1)]):
            yield vectors.signed_beta(f"entry ({i}, {j})", f"x[:, {i}, {j}]", float(self._shape(0)), 1)

    def cubature(self, order: int) -> Rule | None:
        dim, columns = self._dim, np.tril_indices(self._dim, -1)[1].tolist()
        # Nodes at a smaller eta are too nearly singular for their density to survive rounding.
        if order ** len(columns) > MOST_NODES or not 0.05 <= self.eta <= SHAPES[1]:
            return None
        partials, logs = product([signed_beta_rule(order, float(self._shape(j))) for j in columns])
        factors, jacobian = _factors(partials, dim)
        # The densities of a factor and of the law's value differ by the Jacobian between the two.
        powers = [float(2 * self._shape(row - 1) - 2 - self._power(row)) for row in range(dim)]
        return self._from_factors(factors), logs + jacobian + np.log(factors.diagonal(0, 1, 2)) @ powers

    @classmethod
    def draw(cls, rng: np.random.Generator, size: int, dimension: int, eta: float) -> Array:
        dim = int(dimension)
        shapes = eta + (dim - 2 - np.tril_indices(dim, -1)[1]) / 2
        return cls._from_factors(_factors(2 * rng.beta(shapes, shapes, (size, len(shapes))) - 1, dim)[0])


class LKJ(Correlations):
    """A correlation matrix whose density goes as its determinant to the power eta - 1."""

    aliases = ("Lewandowski-Kurowicka-Joe", "LKJCorr")

    dimension = DIMENSION
    eta = ETA

    @staticmethod
    def _from_factors(factors: Array) -> Array:
        return np.where(np.eye(factors.shape[-1]), 1, vectors.gram(factors))

    def _power(self, row: int) -> arb:
        return 2 * (self.eta - 1)

    def logpdf(self, x: arb_mat) -> arb:
        return xlogy(self.eta - 1, x.det()) - self._log_norm

    def mean(self) -> list[list[arb]]:
        return self._identity()

    def variance(self) -> list[list[arb]]:
        return [[(1 - entry) * self._entry_variance for entry in row] for row in self._identity()]

    def contains(self, x: Array, eps: float) -> Array:
        """Symmetric positive definite matrices with 1 on the diagonal."""
        has_ones = (np.abs(np.diagonal(x, axis1=-2, axis2=-1) - 1) <= 2 * self._dim * eps).all(-1)
        return np.asarray(has_ones & vectors.is_semidefinite(x, eps))

    def outside(self) -> Array:
        # One has the wrong diagonal, one has correlations above 1, and one is not symmetric.
        axes = np.eye(self._dim)
        return np.array([2 * axes, 1.5 - axes / 2, axes + np.eye(self._dim, k=1) / 2])

    def _views(self) -> Iterator[View]:
        yield from self._entries()
        if self._dim > 2:
            # It is independent of the two correlations that it is given, so large ones can be left out.
            last = self._dim - 1
            deviations = (
                "np.sqrt(np.where(np.maximum(a * a, b * b) < 0.8, (1 - a * a) * (1 - b * b), np.nan))"
            )
            partial = f"(c - a * b) / {deviations}"
            yield vectors.signed_beta(
                f"the correlation of variables 1 and {last} given variable 0",
                f"(lambda a, b, c: {partial})(x[:, 1, 0], x[:, {last}, 0], x[:, {last}, 1])",
                float(self._shape(1)),
                sensitivity=15,
            )


class LKJCholesky(Correlations):
    """The lower Cholesky factor of an LKJ correlation matrix."""

    aliases = ("CholeskyLKJ", "LKJCorrCholesky")

    dimension = DIMENSION
    eta = ETA

    @staticmethod
    def _from_factors(factors: Array) -> Array:
        return factors

    def _power(self, row: int) -> arb:
        return 2 * (self.eta - 1) + (self._dim - 1 - row)

    def logpdf(self, x: arb_mat) -> arb:
        return sum(xlogy(self._power(row), x[row, row]) for row in range(1, self._dim)) - self._log_norm

    def mean(self) -> list[list[arb]]:
        mean = self._identity()
        for row in range(1, self._dim):
            a, b = self._diagonal_shapes(row)
            mean[row][row] = (log_beta(a + 0.5, b) - log_beta(a, b)).exp()
        return mean

    def variance(self) -> list[list[arb]]:
        places, mean, below = range(self._dim), self.mean(), self._entry_variance
        variance = [[below if j < i else arb(0) for j in places] for i in places]
        for row in places[1:]:
            variance[row][row] = 1 - row * below - mean[row][row] ** 2
        return variance

    def contains(self, x: Array, eps: float) -> Array:
        """Lower triangular matrices with a positive diagonal and rows of length 1."""
        is_lower = (np.triu(x, 1) == 0).all((-1, -2))
        rows = (np.diagonal(x, axis1=-2, axis2=-1) >= 0) & vectors.has_unit_length(x, eps)
        return np.asarray(is_lower & rows.all(-1))

    def outside(self) -> Array:
        # One has short rows, one has a negative diagonal entry, and one is not triangular.
        axes = np.eye(self._dim)
        flipped, turned = axes.copy(), axes.copy()
        flipped[-1, -1], turned[0, :2] = -1, (0.6, 0.8)
        return np.array([axes / 2, flipped, turned])

    def _views(self) -> Iterator[View]:
        yield from self._entries()
        for row in range(1, self._dim):
            a, b = map(float, self._diagonal_shapes(row))
            # Samplers commonly take it as 1 less the other squares, which has an absolute error.
            law = vectors.law("Beta", alpha=a, beta=b)
            yield View(f"the square of entry ({row}, {row})", f"x[:, {row}, {row}] ** 2", law, sensitivity=2)
        if self._dim > 2:
            name = "the product of the last two rows"
            yield vectors.signed_beta(name, "(x[:, -1] * x[:, -2]).sum(1)", float(self._shape(0)), 1)
