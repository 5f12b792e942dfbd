import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
from flint import arb, arb_mat

from distcheck.catalog.balls import INF, Undefined
from distcheck.catalog.cubature import Rule
from distcheck.catalog.families.matrix_normal import MatrixNormal
from distcheck.catalog.families.matrix_t import MatrixT
from distcheck.catalog.families.multivariate_normal import MultivariateNormal
from distcheck.catalog.family import Array, Multivariate, View
from distcheck.domains import Covariance, PositiveOrInfinite, Real, Vector


def _column(entries: list[arb]) -> arb_mat:
    return arb_mat([[entry] for entry in entries])


class MultivariateT(Multivariate):
    """A Normal vector with covariance `shape`, over the root mean square of df standard normals, plus mu."""

    aliases = ("multivariate Student t", "MultivariateStudentT", "MvStudentT", "MvTDist")

    mu = Vector(Real())
    shape = Covariance()
    df = PositiveOrInfinite(low=0.5, example=6, single=(1, 1e3))

    @cached_property
    def _matrix(self) -> MatrixT | MatrixNormal:
        """The same law as that of a matrix with one column."""
        if self.df == INF:
            return MatrixNormal(mu=_column(self.mu), rows=self.shape, columns=arb_mat([[1]]))
        return MatrixT(mu=_column(self.mu), rows=self.shape, columns=arb_mat([[self.df]]), df=self.df)

    def event(self) -> tuple[int, ...]:
        return (len(self.mu),)

    def valid(self) -> bool:
        return self._matrix.valid()

    def logpdf(self, x: list[arb]) -> arb:
        return self._matrix.logpdf(_column(x))

    def mean(self) -> list[arb]:
        return [entry for (entry,) in self._matrix.mean()]

    def variance(self) -> list[arb]:
        return [entry for (entry,) in self._matrix.variance()]

    def covariance(self) -> list[list[arb]]:
        if len(self.mu) == 1:
            return [self.variance()]
        if self.df <= 2:
            raise Undefined  # The entries off the diagonal diverge to both sides.
        return list((self.shape if self.df == INF else self.shape * self.df / (self.df - 2)).tolist())

    def mode(self) -> list[arb]:
        return list(self.mu)

    def entropy(self) -> arb:
        return self._matrix.entropy()

    def contains(self, x: Array, eps: float) -> Array:
        """All vectors."""
        return self._matrix.contains(np.asarray(x)[..., None], eps)

    def points(self, rng: np.random.Generator) -> tuple[Array, Array]:
        return MultivariateNormal(mu=self.mu, cov=self.shape).points(rng)

    def outside(self) -> Array:
        return np.empty((0, len(self.mu)))

    def views(self, rng: np.random.Generator) -> Iterator[View]:
        for view in self._matrix.views(rng):
            yield replace(view, expression=re.sub(r"\bx\b", "x[..., None]", view.expression))

    def cubature(self, order: int) -> Rule | None:
        rule = self._matrix.cubature(order)
        return None if rule is None else (rule[0][..., 0], rule[1])

    @staticmethod
    def draw(rng: np.random.Generator, size: int, mu: Array, shape: Array, df: float) -> Array:
        normals = MultivariateNormal.draw(rng, size, np.zeros(len(mu)), shape)
        return np.asarray(mu + normals / (1 if df == np.inf else np.sqrt(rng.chisquare(df, (size, 1)) / df)))
