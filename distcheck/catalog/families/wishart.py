import math
from collections.abc import Iterator
from functools import cached_property
from typing import Self

import numpy as np
from flint import arb, arb_mat

from distcheck.catalog import vectors
from distcheck.catalog.cubature import MOST_NODES, SHAPES, Rule, gamma_rule, normal_rule, product
from distcheck.catalog.family import Array, View
from distcheck.catalog.scatter import Scatter
from distcheck.domains import Covariance, Positive, Relative


class Wishart(Scatter):
    """The scatter matrix of df independent Normal vectors with mean 0 and covariance `scale`."""

    scale = Covariance()
    # The law exists for df > dim - 1, but libraries commonly promise it from df = dim.
    df = Relative(Positive(low=1, example=4, single=(1, 1e3)), origin=lambda earlier: earlier["dim"] - 1)

    @cached_property
    def _inverse(self) -> arb_mat:
        return self.scale.inv(nonstop=True)

    @cached_property
    def _log_norm(self) -> arb:
        return self.df * (2 * self.scale).det().log() / 2 + self._log_gamma()

    def _mean_log_det(self) -> arb:
        return self._digamma() + (2 * self.scale).det().log()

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

    def _typical_multiple(self) -> float:
        return float(self.df)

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
        matrices = vectors.gram(lower @ factors)
        resolved = np.isfinite(matrices).all() and matrices.diagonal(0, 1, 2).min() > np.finfo(float).tiny
        return (matrices, logs + jacobian) if resolved else None

    @staticmethod
    def draw(rng: np.random.Generator, size: int, df: float, scale: Array) -> Array:
        places = np.arange(len(scale))
        factors = np.tril(rng.standard_normal((size, len(scale), len(scale))), -1)
        factors[:, places, places] = np.sqrt(rng.chisquare(df - places, (size, len(scale))))
        return vectors.gram(np.linalg.cholesky(scale) @ factors)
