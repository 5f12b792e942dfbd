import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np
from flint import arb, arb_mat, ctx

from distcheck.catalog import vectors
from distcheck.catalog.cubature import Rule
from distcheck.catalog.families.multivariate_normal import MultivariateNormal
from distcheck.catalog.family import Array, Multivariate, View
from distcheck.domains import Covariance, Matrix, Real, Scale


class MatrixNormal(Multivariate):
    """A Normal matrix in which entries (i, j) and (k, l) have the covariance rows[i, k] * columns[j, l]."""

    aliases = ("matrix Gaussian", "matrix-variate normal")

    mu = Matrix(Real())
    # The deviations of the rows and of the columns multiply, so each has half the usual range of decades.
    rows = Covariance(Scale(1e-3, 1e3, example=2))
    columns = Covariance(Scale(1e-3, 1e3, example=0.5), of_columns=True)

    def event(self) -> tuple[int, ...]:
        return self.mu.nrows(), self.mu.ncols()

    def valid(self) -> bool:
        fits = self.event() == (self.rows.nrows(), self.columns.nrows())
        return fits and vectors.positive_definite(self.rows) and vectors.positive_definite(self.columns)

    @cached_property
    def flat(self) -> MultivariateNormal:
        """The law of the entries, row after row."""
        places = list(np.ndindex(self.event()))
        with ctx.workprec(max(ctx.prec, vectors.FACTOR_BITS)):
            cov = [[self.rows[i, k] * self.columns[j, m] for k, m in places] for i, j in places]
        return MultivariateNormal(mu=self.mu.entries(), cov=arb_mat(cov))

    def logpdf(self, x: arb_mat) -> arb:
        return self.flat.logpdf(x.entries())

    def mean(self) -> list[list[arb]]:
        return list(self.mu.tolist())

    def variance(self) -> list[list[arb]]:
        by_row, by_column = (vectors.diagonal(cov.tolist()) for cov in (self.rows, self.columns))
        return [[row * column for column in by_column] for row in by_row]

    def mode(self) -> list[list[arb]]:
        return self.mean()

    def entropy(self) -> arb:
        return self.flat.entropy()

    def kl(self, other: Self) -> arb:
        return self.flat.kl(other.flat)

    def _matrices(self, flat: Array) -> Array:
        return flat.reshape(-1, *self.event())

    def contains(self, x: Array, eps: float) -> Array:
        """All matrices."""
        return np.asarray(np.isfinite(x).all((-1, -2)))

    def points(self, rng: np.random.Generator) -> tuple[Array, Array]:
        bulk, far = self.flat.points(rng)
        return self._matrices(bulk), self._matrices(far)

    def outside(self) -> Array:
        return self._matrices(self.flat.outside())

    def views(self, rng: np.random.Generator) -> Iterator[View]:
        for view in self.flat.views(rng):
            expression = re.sub(r"\bx\b", "x.reshape(len(x), -1)", view.expression)
            if view.component is None:
                yield replace(view, expression=expression)
            else:
                i, j = divmod(view.component, self.mu.ncols())
                yield replace(view, name=f"entry ({i}, {j})", expression=f"x[:, {i}, {j}]")

    def cubature(self, order: int) -> Rule | None:
        rule = self.flat.cubature(order)
        return None if rule is None else (self._matrices(rule[0]), rule[1])

    @staticmethod
    def draw(rng: np.random.Generator, size: int, mu: Array, rows: Array, columns: Array) -> Array:
        z = rng.standard_normal((size, *np.shape(mu)))
        return np.asarray(mu + np.linalg.cholesky(rows) @ z @ np.linalg.cholesky(columns).T)
