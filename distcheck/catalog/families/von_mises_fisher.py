import math
from collections.abc import Iterator
from functools import cached_property
from typing import Self

import numpy as np
from flint import arb

from distcheck.catalog import vectors
from distcheck.catalog.cubature import SHAPES, Rule, beta_rule, gamma_rule
from distcheck.catalog.family import Array, Multivariate, View
from distcheck.domains import Direction, Positive

NEARLY_UNIT = 1e-5
"""How far the squared length of mu may be from 1, since it has been rounded, perhaps to float32."""
FLAT = 1e-20
"""Below this kappa, floats cannot tell the law from the uniform one."""
PEAKED = 20
"""Above this kappa, the density opposite mu is too small to matter to an integral."""


def _frame(mu: Array) -> Array:
    """Orthonormal rows, of which the first is mu."""
    axes = np.linalg.qr(np.reshape(mu, (-1, 1)), mode="complete")[0].T
    return np.asarray(axes * np.sign(axes[0] @ mu))


def _on_sphere(mu: Array, drops: Array, sideways: Array) -> Array:
    """Unit vectors whose cosines with mu are 1 - drops, and which lean toward `sideways` in mu's frame."""
    sines = np.sqrt(drops * (2 - drops)) / np.linalg.norm(sideways, axis=1)
    return np.asarray(np.column_stack([1 - drops, sines[:, None] * sideways]) @ _frame(mu))


class VonMisesFisher(Multivariate):
    """A unit vector whose density on the sphere goes as exp(kappa mu.x). It is uniform at kappa = 0."""

    aliases = ("von Mises-Fisher", "vMF", "Langevin", "Fisher on the sphere")

    mu = Direction()
    kappa = Positive(example=4, boundary=(0,))

    def valid(self) -> bool:
        return len(self.mu) > 1 and bool(abs(self._along(self.mu) - 1) < NEARLY_UNIT)

    def _along(self, x: list[arb]) -> arb:
        return sum(a * b for a, b in zip(self.mu, x, strict=True))

    def _mean_of_kernel(self, dim: int) -> arb:
        """The mean of exp(kappa mu.x) for a uniform x. Unlike a Bessel function, this form holds at 0."""
        return (self.kappa * self.kappa / 4).hypgeom_0f1(arb(dim) / 2)

    @cached_property
    def _log_norm(self) -> arb:
        half = arb(len(self.mu)) / 2
        return (2 * arb.pi() ** half / half.gamma() * self._mean_of_kernel(len(self.mu))).log()

    @cached_property
    def _sideways_variance(self) -> arb:
        """The variance in any direction at right angles to mu. The mean of mu.x is kappa times this."""
        dim = len(self.mu)
        return self._mean_of_kernel(dim + 2) / self._mean_of_kernel(dim) / dim

    def logpdf(self, x: list[arb]) -> arb:
        return self.kappa * self._along(x) - self._log_norm

    def mean(self) -> list[arb]:
        return [self.kappa * self._sideways_variance * entry for entry in self.mu]

    def covariance(self) -> list[list[arb]]:
        sideways, resultant = self._sideways_variance, self.kappa * self._sideways_variance
        excess = (1 - len(self.mu) * sideways - resultant * resultant) / self._along(self.mu)
        return [
            [excess * a * b + (sideways if i == j else 0) for j, b in enumerate(self.mu)]
            for i, a in enumerate(self.mu)
        ]

    def variance(self) -> list[arb]:
        return vectors.diagonal(self.covariance())

    def mode(self) -> list[arb] | None:
        return None if self.kappa == 0 else list(self.mu)

    def entropy(self) -> arb:
        return self._log_norm - self.kappa * self.kappa * self._sideways_variance

    def kl(self, other: Self) -> arb:
        lengths = (self._along(self.mu) * other._along(other.mu)).sqrt()
        cosine = self.kappa * self._sideways_variance * self._along(other.mu) / lengths
        return other._log_norm - other.kappa * cosine - self.entropy()

    def contains(self, x: Array, eps: float) -> Array:
        """Vectors of length 1."""
        return vectors.has_unit_length(x, eps)

    def points(self, rng: np.random.Generator) -> tuple[Array, Array]:
        mu, far = vectors.floats(self.mu), np.array([0.5, 1, 1.5, 2])
        near = 2 * rng.random(vectors.BULK_ROWS) * min(len(mu) / (float(self.kappa) + 1), 1)
        near[0] = 0
        bulk, far = (
            _on_sphere(mu, drops, rng.standard_normal((len(drops), len(mu) - 1))) for drops in (near, far)
        )
        return vectors.distinct(bulk), vectors.distinct(far)

    def outside(self) -> Array:
        return np.outer([0.5, 2], vectors.floats(self.mu))

    def views(self, rng: np.random.Generator) -> Iterator[View]:
        return vectors.usable(self._views())

    def _views(self) -> Iterator[View]:
        """How far a draw lies from mu, and to which side, which is uniform and independent of how far."""
        frame, kappa = _frame(vectors.floats(self.mu)), float(self.kappa)
        dim, (along, first, *rest) = len(frame), (f"x @ {vectors.source(axis)}" for axis in frame)
        if dim == 2:
            angle = vectors.law("VonMises", mu=0.0, kappa=kappa)
            yield View("the angle from mu", f"np.arctan2({first}, {along})", angle, sensitivity=2)
            return
        # Samplers find the sine from a rounded cosine, which is within about 1 / kappa of 1.
        sensitivity = 4 * (kappa + dim)
        # The cosine has a closed cdf in three dimensions. In more, the projection on mu and two other axes
        # has such a law given its length r, with kappa * r in place of kappa.
        cdf = (
            "(r - w) / (2 * r)"
            if kappa < FLAT
            else f"np.expm1({kappa} * (w - r)) / np.expm1({-2 * kappa} * r)"
        )
        rank = f"(lambda w, r: {cdf})({along}, np.linalg.norm(x @ {vectors.source(frame[:3].T)}, axis=1))"
        name, uniform = "the quantile level of the angle from mu", vectors.law("Uniform", low=0.0, high=1.0)
        yield View(name, rank, uniform, sensitivity)
        yield View(
            f"{name}, on one side of it", f"np.where({rest[-1]} > 0, {rank}, np.nan)", uniform, sensitivity
        )
        turn = f"np.arctan2({rest[-1]}, {first}) / (2 * np.pi) + 0.5"
        yield View("the share of a turn around mu", turn, uniform, sensitivity)
        if dim > 3:
            cosine = f"{rest[0]} / np.linalg.norm(x @ {vectors.source(frame[1:].T)}, axis=1)"
            yield vectors.signed_beta("the cosine of the bearing from mu", cosine, dim / 2 - 1, sensitivity)

    def cubature(self, order: int) -> Rule | None:
        """A rule for the cosine with mu, along both ways of each axis at right angles to mu.

        No classical rule has the kernel of that cosine, so this one takes more nodes than `order`.
        """
        mu, kappa = vectors.floats(self.mu), float(self.kappa)
        half = (len(mu) - 1) / 2
        if kappa > SHAPES[1]:
            return None
        if kappa > PEAKED:
            nodes, logs = gamma_rule(2 * order, half)
            drops, logs = nodes / kappa, logs - math.log(kappa)
        else:
            pairs, logs = beta_rule(8 * order, half, half)
            drops, logs = 2 * pairs[:, 0], logs + math.log(2)
        sides = np.vstack([np.eye(len(mu) - 1), -np.eye(len(mu) - 1)])
        log_area = math.log(2 / len(sides)) + half * math.log(math.pi) - math.lgamma(half)
        logs = logs + (half - 1) * np.log(drops * (2 - drops)) + log_area
        return _on_sphere(mu, drops.repeat(len(sides)), np.tile(sides, (len(drops), 1))), logs.repeat(
            len(sides)
        )

    @staticmethod
    def draw(rng: np.random.Generator, size: int, mu: Array, kappa: float) -> Array:
        # This is Wood's rejection sampler, written in 1 - cosine so that a large kappa loses no digits.
        sides, kappa = len(mu) - 1, min(kappa, 1e300)  # Beyond that, every draw rounds to mu anyway.
        b = sides / (2 * kappa + math.hypot(2 * kappa, sides))
        peak, drops = 2 * b / (1 + b), np.zeros(0)
        while len(drops) < size:
            z = rng.beta(sides / 2, sides / 2, size)
            tried = 2 * b * z / (1 - z + b * z)
            log_ratio = kappa * (peak - tried) + sides * np.log(
                (peak + tried - peak * tried) / (peak * (2 - peak))
            )
            drops = np.append(drops, tried[log_ratio > -rng.standard_exponential(size)])
        return _on_sphere(np.asarray(mu), drops[:size], rng.standard_normal((size, sides)))
