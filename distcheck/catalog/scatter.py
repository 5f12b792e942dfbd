"""The base class of Wishart and InverseWishart, whose values are symmetric positive definite matrices."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from flint import arb

from distcheck.catalog import vectors
from distcheck.catalog.family import Array, Multivariate, View

FAR = (1e-4, 0.02, 30, 1000)
"""The multiples of a typical matrix at which the density is tried far out."""


class Scatter(Multivariate):
    """A law of matrices that gather around a multiple of `scale`, the closer the greater `df` is."""

    scale: Any
    df: Any

    def _typical_multiple(self) -> float:
        """The multiple of `scale` around which the draws lie."""
        raise NotImplementedError

    def _views(self, rng: np.random.Generator) -> Iterator[View]:
        raise NotImplementedError

    @property
    def _dim(self) -> int:
        return int(self.scale.nrows())

    def event(self) -> tuple[int, ...]:
        return self._dim, self._dim

    def valid(self) -> bool:
        return bool(self.df > self._dim - 1) and vectors.positive_definite(self.scale)

    def _log_gamma(self) -> arb:
        """The log of the multivariate gamma function at df / 2."""
        return sum(((self.df - i) / 2).lgamma() + i * arb.pi().log() / 2 for i in range(self._dim))

    def _digamma(self) -> arb:
        """The multivariate digamma function at df / 2."""
        return sum(((self.df - i) / 2).digamma() for i in range(self._dim))

    def _lower(self) -> Array:
        return vectors.floats(vectors.cholesky(self.scale))

    def contains(self, x: Array, eps: float) -> Array:
        """Symmetric positive definite matrices."""
        return vectors.is_semidefinite(x, eps)

    def points(self, rng: np.random.Generator) -> tuple[Array, Array]:
        # A draw is F F' for a triangular Bartlett factor F. We cap the spread of those factors, since true
        # draws at a small df are nearly singular.
        root, axes = math.sqrt(float(self.df)), np.eye(self._dim)
        noise = rng.standard_normal((vectors.BULK_ROWS, *axes.shape)).clip(-2, 2) / max(root, 4)
        lower = math.sqrt(self._typical_multiple()) * self._lower()
        factors = lower @ (np.tril(noise, -1) + axes * np.exp(noise))
        far = factors[: len(FAR)] * np.sqrt(FAR)[:, None, None]
        bulk, far = (vectors.distinct(vectors.gram(rows)) for rows in (factors, far))
        tiny = np.finfo(float).tiny
        return bulk[bulk.diagonal(0, 1, 2).min(1) > tiny], far[far.diagonal(0, 1, 2).min(1) > tiny]

    def outside(self) -> Array:
        # Two of these would pass a careless test: the first has a positive determinant in even dimensions,
        # and the last has a positive diagonal.
        scale = vectors.floats(self.scale)
        sd, flipped = np.sqrt(np.diag(scale)), scale.copy()
        flipped[-1, -1] /= -4
        rows = vectors.distinct(np.array([-scale, flipped, np.outer(sd, sd) * (1 - np.eye(len(sd)) / 2)]))
        return np.asarray(rows[~self.contains(rows, 0)])

    def views(self, rng: np.random.Generator) -> Iterator[View]:
        return vectors.usable(self._views(rng))
