import math
from collections.abc import Iterator
from functools import cached_property
from typing import Self

import numpy as np
from flint import arb, arb_mat

from distcheck.catalog import vectors
from distcheck.catalog.cubature import MOST_NODES, SHAPES, Rule, gamma_rule, normal_rule, product
from distcheck.catalog.family import Array, Multivariate, View
from distcheck.domains import Covariance, Positive, Relative

FAR = (1e-4, 0.02, 30, 1000)
"""The multiples of a typical matrix at which the density is tried far out."""


def _gram(factors: Array) -> Array:
    """F F' for each factor F, symmetric to the last bit."""
    with np.errstate(all="ignore"):
        matrices = factors @ factors.swapaxes(-1, -2)
        return np.asarray(np.tril(matrices) + np.tril(matrices, -1).swapaxes(-1, -2))


class Wishart(Multivariate):
    """The scatter matrix of df independent Normal vectors with mean 0 and covariance `scale`."""

    scale = Covariance()
    # The law exists for df > dim - 1, but libraries commonly promise it from df = dim.
    df = Relative(Positive(low=1, example=4, single=(1, 1e3)), origin=lambda earlier: earlier["dim"] - 1)

    @property
    def _dim(self) -> int:
        return int(self.scale.nrows())

    def valid(self) -> bool:
        return bool(self.df > self._dim - 1) and vectors.positive_definite(self.scale)

    @cached_property
    def _inverse(self) -> arb_mat:
        return self.scale.inv(nonstop=True)

    @cached_property
    def _log_norm(self) -> arb:
        dim = self._dim
        log_gamma = sum(((self.df - i) / 2).lgamma() + i * arb.pi().log() / 2 for i in range(dim))
        return self.df * (2 * self.scale).det().log() / 2 + log_gamma

    def _mean_log_det(self) -> arb:
        return sum(((self.df - i) / 2).digamma() for i in range(self._dim)) + (2 * self.scale).det().log()

    def logpdf(self, x: arb_mat) -> arb:
        return ((self.df - self._dim - 1) * x.det().log() - (self._inverse * x).trace()) / 2 - self._log_norm

    def mean(self) -> list[list[arb]]:
        return list((self.scale * self.df).tolist())

    def variance(self) -> list[list[arb]]:
        v, places = self.scale, range(self._dim)
        return [[self.df * (v[i, j] * v[i, j] + v[i, i] * v[j, j]) for j in places] for i in places]

    def mode(self) -> list[list[arb]] | None:
        excess = self.df - self._dim - 1
        return (self.scale * excess).tolist() if excess > 0 else None

    def entropy(self) -> arb:
        return self._log_norm + (self.df * self._dim - (self.df - self._dim - 1) * self._mean_log_det()) / 2

    def kl(self, other: Self) -> arb:
        spread = self.df * ((other._inverse * self.scale).trace() - self._dim)
        return ((self.df - other.df) * self._mean_log_det() + spread) / 2 + other._log_norm - self._log_norm

    def _lower(self) -> Array:
        return vectors.floats(vectors.cholesky(self.scale))

    def contains(self, x: Array, eps: float) -> Array:
        """Symmetric positive definite matrices."""
        # Judged on correlations, so that scales do not matter. A draw may round to a singular matrix.
        x, slack = np.asarray(x, dtype=float), 2 * self._dim * eps
        with np.errstate(all="ignore"):
            sd = np.sqrt(np.diagonal(x, axis1=-2, axis2=-1))
            correlations = np.where(x == 0, 0, x / sd[..., None] / sd[..., None, :])
            asymmetric = np.abs(x - x.swapaxes(-1, -2)) > slack * sd[..., None] * sd[..., None, :]
        sound = (np.isfinite(correlations) & ~asymmetric).all((-1, -2))
        least = np.linalg.eigvalsh(np.where(sound[..., None, None], correlations, 0))[..., 0]
        return np.asarray(sound & (least >= -slack))

    def points(self, rng: np.random.Generator) -> tuple[Array, Array]:
        # A draw is F F' for a triangular Bartlett factor F. We cap the spread of those factors, since true
        # draws at a small df are nearly singular.
        root, axes = math.sqrt(float(self.df)), np.eye(self._dim)
        noise = rng.standard_normal((vectors.BULK_ROWS, *axes.shape)).clip(-2, 2) / max(root, 4)
        factors = root * self._lower() @ (np.tril(noise, -1) + axes * np.exp(noise))
        far = factors[: len(FAR)] * np.sqrt(FAR)[:, None, None]
        bulk, far = (vectors.distinct(_gram(rows)) for rows in (factors, far))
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

    def _views(self, rng: np.random.Generator) -> Iterator[View]:
        """Statistics with known laws: the diagonal, quadratic forms, a trace, and the Bartlett factor."""
        df, dim, scale = float(self.df), self._dim, vectors.floats(self.scale)
        for i in range(dim):
            marginal = vectors.law("Gamma", shape=df / 2, rate=float(0.5 / scale[i, i]))
            yield View(f"entry ({i}, {i})", f"x[:, {i}, {i}]", marginal, component=i * (dim + 1))
        if dim == 1:
            return
        # No entry (i, j) of a draw is larger than reach[i] * reach[j].
        reach = np.sqrt(np.diag(scale)) * math.sqrt(vectors.chi_squared_top(df))
        for name, weights in vectors.directions(self.scale, rng):
            form = f"x @ np.array({weights.tolist()}) @ np.array({weights.tolist()})"
            sensitivity = float((np.abs(weights) @ reach) ** 2)
            yield View(f"the quadratic form of {name}", form, vectors.law("ChiSquared", df=df), sensitivity)
        white = vectors.whitener(self.scale)
        inverse = white.T @ white
        yield View(
            "the trace of the draw divided by the scale",
            f"(x * np.array({inverse.tolist()})).sum((1, 2))",
            vectors.law("ChiSquared", df=df * dim),
            float(reach @ np.abs(inverse) @ reach),
        )
        slope, sd = float(scale[1, 0] / scale[0, 0]), float(self._lower()[1, 1])
        yield View(
            "entry (1, 0) of the Bartlett factor",
            f"(x[:, 1, 0] - {slope!r} * x[:, 0, 0]) / np.sqrt(x[:, 0, 0]) / {sd!r}",
            vectors.law("Normal", mu=0.0, sigma=1.0),
            float(2 * (reach[1] + abs(slope) * reach[0]) / sd),
        )
        yield View(
            "the square of entry (1, 1) of the Bartlett factor",
            f"(x[:, 1, 1] - x[:, 1, 0] / x[:, 0, 0] * x[:, 1, 0]) / {sd!r} / {sd!r}",
            vectors.law("ChiSquared", df=df - 1),
            float(4 * (reach[1] / sd) ** 2),
        )

    def cubature(self, order: int) -> Rule | None:
        """A rule over the Bartlett factor, whose entries are normal below a diagonal of roots of gammas."""
        df, dim = float(self.df), self._dim
        below, places = np.tril_indices(dim, -1), np.arange(dim)
        # Nodes at a smaller df are too nearly singular for their density to survive rounding.
        if order ** (dim + len(below[0])) > MOST_NODES or not dim - 0.99 <= df <= SHAPES[1] / dim:
            return None
        rules = [gamma_rule(order, (df - i) / 2) for i in range(dim)] + [normal_rule(order)] * len(below[0])
        nodes, logs = product(rules)
        factors, roots, lower = np.zeros((len(logs), dim, dim)), np.sqrt(2 * nodes[:, :dim]), self._lower()
        factors[:, places, places], factors[:, *below] = roots, nodes[:, dim:]
        jacobian = (
            np.log(roots) @ (dim - 1 - places) + np.log(2) * dim + (dim + 1) * np.log(np.diag(lower)).sum()
        )
        matrices = _gram(lower @ factors)
        resolved = np.isfinite(matrices).all() and matrices.diagonal(0, 1, 2).min() > np.finfo(float).tiny
        return (matrices, logs + jacobian) if resolved else None

    @staticmethod
    def draw(rng: np.random.Generator, size: int, df: float, scale: Array) -> Array:
        places = np.arange(len(scale))
        factors = np.tril(rng.standard_normal((size, len(scale), len(scale))), -1)
        factors[:, places, places] = np.sqrt(rng.chisquare(df - places, (size, len(scale))))
        return _gram(np.linalg.cholesky(scale) @ factors)
