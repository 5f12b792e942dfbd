import math
from collections.abc import Iterator

import numpy as np
from flint import arb

from distcheck.catalog import vectors
from distcheck.catalog.balls import INF, Undefined
from distcheck.catalog.cubature import SHAPES, Rule, gamma_rule, normal_rule, product
from distcheck.catalog.family import Array, Multivariate, View
from distcheck.domains import Positive, Real, Scale

FAR = ((8, 1), (-30, 1), (1, 1e3), (1, 0.05))
"""The points far out, each as the standard score of x and the ratio of v to its typical value."""


class NormalInverseGamma(Multivariate):
    """A pair (x, v): v is InverseGamma, and given v, x is Normal with the variance v / count."""

    mu = Real(-100, 100, single=None)
    count = Scale(0.01, 100, example=0.5)
    shape = Positive(0.5, 1e3, example=5, single=None)
    scale = Scale(0.01, 100, example=2)

    def event(self) -> tuple[int, ...]:
        return (2,)

    def logpdf(self, x: list[arb]) -> arb:
        value, v = x
        constant = (
            (self.count / (2 * arb.pi())).log() / 2 + self.shape * self.scale.log() - self.shape.lgamma()
        )
        return (
            constant
            - (self.shape + 1.5) * v.log()
            - (self.scale + self.count * (value - self.mu) ** 2 / 2) / v
        )

    def mean(self) -> list[arb]:
        if self.shape <= 0.5:
            raise Undefined
        return [self.mu, INF if self.shape <= 1 else self.scale / (self.shape - 1)]

    def variance(self) -> list[arb]:
        v = self.mean()[1]
        return [
            INF if self.shape <= 1 else v / self.count,
            INF if self.shape <= 2 else v**2 / (self.shape - 2),
        ]

    def covariance(self) -> list[list[arb]]:
        if self.shape <= 1.5:
            raise Undefined
        first, second = self.variance()
        return [[first, arb(0)], [arb(0), second]]

    def mode(self) -> list[arb]:
        return [self.mu, self.scale / (self.shape + 1.5)]

    def entropy(self) -> arb:
        a, mean_log = self.shape, self.scale.log() - self.shape.digamma()
        of_v = a + self.scale.log() + a.lgamma() - (1 + a) * a.digamma()
        return of_v + (1 + (2 * arb.pi() / self.count).log() + mean_log) / 2

    def _floats(self) -> list[float]:
        return [float(value) for value in (self.mu, self.count, self.shape, self.scale)]

    def _rows(self, scores: Array, v: Array) -> Array:
        """The pairs (x, v) in which x has these standard scores, given v."""
        mu, count, _, _ = self._floats()
        return np.column_stack([mu + scores * np.sqrt(v / count), v])

    def contains(self, x: Array, eps: float) -> Array:
        """Pairs whose second entry is not negative."""
        return np.asarray(~np.isnan(x).any(-1) & (x[..., 1] >= 0))

    def points(self, rng: np.random.Generator) -> tuple[Array, Array]:
        _, _, shape, scale = self._floats()
        scores, factors = np.transpose(FAR)
        with np.errstate(all="ignore"):
            rows = (
                self.draw(rng, vectors.BULK_ROWS, *self._floats()),
                self._rows(scores, factors * scale / shape),
            )
        bulk, far = (vectors.distinct(each[each[:, 1] > 0]) for each in rows)
        return bulk, far

    def outside(self) -> Array:
        return np.array([[0.5, -1.0], [-2.0, -0.25]])

    def views(self, rng: np.random.Generator) -> Iterator[View]:
        return vectors.usable(self._views())

    def _views(self) -> Iterator[View]:
        """Statistics with known laws: v, x standardised, and the standard score of x given v."""
        mu, count, shape, scale = self._floats()
        yield View(
            "component 1", "x[:, 1]", vectors.law("InverseGamma", shape=shape, scale=scale), component=1
        )
        if shape < 0.1 or not all(1e-10 < value < 1e10 for value in (count, scale, scale / shape)):
            return  # Whether x overflows or underflows would depend on its standard score.
        spread = math.sqrt(scale / shape / count)
        t = vectors.law("StudentT", df=2 * shape)
        yield View("component 0, standardized", f"(x[:, 0] - {mu!r}) / {spread!r}", t, abs(mu) / spread)
        # The score is independent of v, so rows can be chosen by that.
        v = f"np.where(x[:, 1] > {scale / shape!r}, x[:, 1], np.nan)"
        score = f"(x[:, 0] - {mu!r}) * np.sqrt({count!r} / {v})"
        normal = vectors.law("Normal", mu=0.0, sigma=1.0)
        yield View("the standard score at a large variance", score, normal, abs(mu) / spread)

    def cubature(self, order: int) -> Rule | None:
        """A rule over the standard score and t = scale / v.

        The rule for t is that of a gamma law whose shape is lower by 2, so that it is exact for v ** 2 too.
        """
        mu, count, shape, scale = self._floats()
        if not 2 + SHAPES[0] < shape < SHAPES[1] or abs(mu) > SHAPES[1] * math.sqrt(scale / shape / count):
            return None
        nodes, logs = product([normal_rule(order), gamma_rule(order, shape - 2)])
        v = scale / nodes[:, 1]
        return self._rows(nodes[:, 0], v), logs + np.log(v / count) / 2 + np.log(v / nodes[:, 1])

    @staticmethod
    def draw(
        rng: np.random.Generator, size: int, mu: float, count: float, shape: float, scale: float
    ) -> Array:
        v = scale / rng.gamma(shape, 1, size)
        return np.column_stack([mu + rng.standard_normal(size) * np.sqrt(v / count), v])
