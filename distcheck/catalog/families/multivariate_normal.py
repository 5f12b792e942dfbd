import math
from collections.abc import Iterator
from functools import cached_property
from typing import Self

import numpy as np
from flint import arb, arb_mat

from distcheck.catalog import vectors
from distcheck.catalog.cubature import MOST_NODES, Rule, normal_rule, product
from distcheck.catalog.family import Array, Multivariate, View
from distcheck.domains import Covariance, Real, Vector
from distcheck.model.spaces import in_every_entry

FAR = (8, 30, 100, 1000)
"""The Mahalanobis distances of the points at which the density is tried far out."""

FARTHEST_MEAN = 1e6
"""There is no cubature for a mean that is more standard deviations than this from 0.

Rounding a node would then change its density in the ninth digit.
"""


class MultivariateNormal(Multivariate):
    """A vector of which every linear combination is Normal."""

    mu = Vector(Real())
    cov = Covariance()

    def valid(self) -> bool:
        return vectors.positive_definite(self.cov)

    @cached_property
    def _precision(self) -> arb_mat:
        return self.cov.inv(nonstop=True)

    @cached_property
    def _log_volume(self) -> arb:
        return (len(self.mu) * (2 * arb.pi()).log() + self.cov.det().log()) / 2

    def _squared_distance(self, x: list[arb]) -> arb:
        offset = arb_mat([[value - mu for value, mu in zip(x, self.mu, strict=True)]])
        return (offset * self._precision * offset.transpose())[0, 0]

    def logpdf(self, x: list[arb]) -> arb:
        return -self._squared_distance(x) / 2 - self._log_volume

    def mean(self) -> list[arb]:
        return list(self.mu)

    def covariance(self) -> list[list[arb]]:
        return list(self.cov.tolist())

    def variance(self) -> list[arb]:
        return vectors.diagonal(self.covariance())

    def mode(self) -> list[arb]:
        return list(self.mu)

    def entropy(self) -> arb:
        return self._log_volume + arb(len(self.mu)) / 2

    def kl(self, other: Self) -> arb:
        spread = (other._precision * self.cov).trace() - len(self.mu)
        return (spread + other._squared_distance(self.mu)) / 2 + other._log_volume - self._log_volume

    def _from_standard(self, z: Array) -> Array:
        return np.asarray(vectors.floats(self.mu) + z @ vectors.floats(vectors.cholesky(self.cov)).T)

    def contains(self, x: Array, eps: float) -> Array:
        """All vectors."""
        return in_every_entry(np.isfinite(x))

    def points(self, rng: np.random.Generator) -> tuple[Array, Array]:
        bulk, far = (rng.standard_normal((rows, len(self.mu))) for rows in (vectors.BULK_ROWS, len(FAR)))
        bulk[0] = 0
        far *= (FAR / np.linalg.norm(far, axis=1))[:, None]
        return vectors.distinct(self._from_standard(bulk)), vectors.distinct(self._from_standard(far))

    def outside(self) -> Array:
        return np.empty((0, len(self.mu)))

    def views(self, rng: np.random.Generator) -> Iterator[View]:
        return vectors.usable(self._views(rng))

    def _views(self, rng: np.random.Generator) -> Iterator[View]:
        """Statistics with known laws: the components, some projections, and the squared distance."""
        mu, sd = vectors.floats(self.mu), np.sqrt(vectors.floats(self.variance()))
        for i in range(len(mu)):
            marginal = vectors.law("Normal", mu=float(mu[i]), sigma=float(sd[i]))
            yield View(f"component {i}", f"x[:, {i}]", marginal, component=i)
        if len(mu) == 1:
            return
        # No entry of a draw is larger than `largest`, which bounds how far rounding moves a statistic.
        radius = math.sqrt(vectors.chi_squared_top(len(mu)))
        largest, white = np.abs(mu) + radius * sd, vectors.whitener(self.cov)
        centred, standard = f"(x - np.array({mu.tolist()}))", vectors.law("Normal", mu=0.0, sigma=1.0)
        residual = ("the last component's residual, given the others", white[-1])
        for name, weights in [*vectors.directions(self.cov, rng), residual]:
            sensitivity = float(np.abs(weights) @ largest)
            yield View(name, f"{centred} @ np.array({weights.tolist()})", standard, sensitivity)
        yield View(
            "the squared Mahalanobis distance",
            f"(({centred} @ np.array({white.T.tolist()})) ** 2).sum(1)",
            vectors.law("ChiSquared", df=len(mu)),
            2 * radius * float(np.linalg.norm(np.abs(white) @ largest)),
        )

    def is_near_0(self) -> bool:
        """Whether the mean is near enough to 0 that rounding the nodes of a cubature does no harm."""
        with np.errstate(all="ignore"):
            offset = np.abs(vectors.whitener(self.cov)) @ np.abs(vectors.floats(self.mu))
        return bool(offset.max() <= FARTHEST_MEAN)

    def cubature(self, order: int) -> Rule | None:
        if order ** len(self.mu) > MOST_NODES or not self.is_near_0():
            return None
        z, logs = product([normal_rule(order)] * len(self.mu))
        stretch = np.diag(vectors.floats(vectors.cholesky(self.cov)))
        return self._from_standard(z), logs + np.log(stretch).sum()

    @staticmethod
    def draw(rng: np.random.Generator, size: int, mu: Array, cov: Array) -> Array:
        return np.asarray(mu + rng.standard_normal((size, len(mu))) @ np.linalg.cholesky(cov).T)
