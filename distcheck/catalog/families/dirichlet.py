from collections.abc import Iterator
from functools import cached_property
from typing import Any, Self

import numpy as np
from flint import arb

from distcheck.catalog import vectors
from distcheck.catalog.cubature import MOST_NODES, SHAPES, Rule, beta_rule, product
from distcheck.catalog.family import Array, Multivariate, View
from distcheck.catalog.special import xlogy
from distcheck.domains import Positive, Vector
from distcheck.model.spaces import in_every_entry, row_totals

GRID = 2**24
"""Multiples of 1 / GRID add up exactly, in float32 too."""

SHORTEST_STICK = 1e-18
"""The least sum of two components, their *stick*, at which the share of one in that sum is tested.

Above it, a float32 component that has underflowed is under 1e-19 of its stick. Shares are told apart only
down to about that size, which the view states as its `underflow`.
"""


def _on_grid(shares: Array) -> Array:
    """The nearest interior rows that total exactly 1."""
    return vectors.distinct((vectors.apportion(shares, GRID - shares.shape[1]) + 1) / GRID)


class Dirichlet(Multivariate):
    """Shares of a whole: independent Gamma variables, each divided by their total."""

    alpha = Vector(Positive())

    @cached_property
    def _total(self) -> arb:
        return sum(self.alpha)

    @cached_property
    def _log_beta(self) -> arb:
        return sum(a.lgamma() for a in self.alpha) - self._total.lgamma()

    def _mean_logs(self) -> list[arb]:
        of_total = self._total.digamma()
        return [a.digamma() - of_total for a in self.alpha]

    def logpdf(self, x: list[arb]) -> arb:
        return sum(xlogy(a - 1, share) for a, share in zip(self.alpha, x, strict=True)) - self._log_beta

    def mean(self) -> list[arb]:
        return [a / self._total for a in self.alpha]

    def covariance(self) -> list[list[arb]]:
        return vectors.share_covariance(self.alpha, 1 / (self._total + 1))

    def variance(self) -> list[arb]:
        return vectors.diagonal(self.covariance())

    def mode(self) -> list[arb] | None:
        if not all(a > 1 for a in self.alpha):
            return None
        return [(a - 1) / (self._total - len(self.alpha)) for a in self.alpha]

    def entropy(self) -> arb:
        return self._log_beta - sum(
            (a - 1) * log for a, log in zip(self.alpha, self._mean_logs(), strict=True)
        )

    def kl(self, other: Self) -> arb:
        terms = zip(self.alpha, other.alpha, self._mean_logs(), strict=True)
        return other._log_beta - self._log_beta + sum((a - b) * log for a, b, log in terms)

    def contains(self, x: Array, eps: float) -> Array:
        """Non-negative vectors that total 1."""
        x = np.asarray(x, dtype=float)
        with np.errstate(invalid="ignore", over="ignore"):
            return np.asarray(in_every_entry(x >= 0) & (np.abs(row_totals(x) - 1) <= 2 * x.shape[-1] * eps))

    def points(self, rng: np.random.Generator) -> tuple[Array, Array]:
        alpha = vectors.floats(self.alpha).clip(1e-300, 1e300)
        # Draws at small alphas all round to corners, so half come from a law that is lifted off them.
        drawn = [self.draw(rng, vectors.BULK_ROWS // 2, shapes) for shapes in (alpha, alpha.clip(0.5))]
        axes = np.eye(len(alpha))
        # Far out are the corner of the least alpha, the face opposite the greatest, and two uneven rows.
        far = np.vstack([axes[alpha.argmin()], 1 - axes[alpha.argmax()], rng.random((2, len(alpha))) ** 6])
        return _on_grid(np.vstack(drawn)), _on_grid(far)

    def outside(self) -> Array:
        axes = np.eye(len(self.alpha))
        inside = _on_grid(np.ones((1, len(axes))))[0]
        # Two rows have a negative entry, and two have the wrong total.
        return np.array([inside + axes[0] - axes[-1], inside - axes[0] + axes[-1], inside / 2, inside * 1.25])

    def views(self, rng: np.random.Generator) -> Iterator[View]:
        return vectors.usable(self._views(rng))

    def _views(self, rng: np.random.Generator) -> Iterator[View]:
        alpha = vectors.floats(self.alpha)
        size = len(alpha)

        def beta(name: str, expression: str, a: float, b: float, **more: Any) -> View:
            return View(name, expression, vectors.law("Beta", alpha=a, beta=b), **more)

        for i in range(size):
            yield beta(f"component {i}", f"x[:, {i}]", *vectors.split(alpha, [i]), component=i)
        for subset in vectors.subsets(size, rng):
            name = f"the sum of components {subset}"
            yield beta(name, f"x[:, {subset}].sum(1)", *vectors.split(alpha, subset), underflow=len(subset))
        # A component's share of a pair is independent of the pair's sum, so short sticks can be left out.
        for i, j in [(0, 1), (size - 2, size - 1), (size - 1, 0)] if size > 2 else []:
            stick = f"x[:, {i}] + x[:, {j}]"
            share = f"x[:, {i}] / np.where({stick} > {SHORTEST_STICK!r}, {stick}, np.nan)"
            name = f"component {i} as a share of components {i} and {j}"
            yield beta(name, share, float(alpha[i]), float(alpha[j]), underflow=1 / SHORTEST_STICK)

    def cubature(self, order: int) -> Rule | None:
        """By stick breaking: each component takes an independent Beta share of what the earlier ones left."""
        alpha = vectors.floats(self.alpha)
        sticks = len(alpha) - 1
        if order**sticks > MOST_NODES or alpha.min() < SHAPES[0] or float(self._total) > SHAPES[1]:
            return None
        breaks, logs = product([beta_rule(order, alpha[i], alpha[i + 1 :].sum()) for i in range(sticks)])
        ones = np.ones((len(logs), 1))
        left = np.hstack([ones, breaks[..., 1].cumprod(1)])
        return left * np.hstack([breaks[..., 0], ones]), logs + np.log(left[:, :-1]).sum(1)

    @staticmethod
    def draw(rng: np.random.Generator, size: int, alpha: Array) -> Array:
        # Gamma(a) is Gamma(a + 1) U^(1 / a). In logs, that does not underflow at small a.
        shape = (size, len(alpha))
        logs = np.log(rng.standard_gamma(np.add(alpha, 1), shape)) - rng.standard_exponential(shape) / alpha
        gammas = np.exp(logs - logs.max(1, keepdims=True))
        return np.asarray(gammas / gammas.sum(1, keepdims=True))
