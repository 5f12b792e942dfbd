import math
from collections.abc import Iterator
from functools import cached_property
from typing import Self

import numpy as np
from flint import arb, arb_mat, ctx

from distcheck.catalog import vectors
from distcheck.catalog.balls import INF, Undefined
from distcheck.catalog.cubature import Rule
from distcheck.catalog.families.wishart import Wishart
from distcheck.catalog.family import Array, View
from distcheck.catalog.scatter import Scatter
from distcheck.domains import Covariance, Positive, Relative


def _inverses(matrices: Array) -> Array:
    """The inverse of each positive definite matrix, symmetric to the last bit."""
    return vectors.gram(np.linalg.inv(np.linalg.cholesky(matrices)).swapaxes(-1, -2))


class InverseWishart(Scatter):
    """The inverse of a Wishart matrix whose own scale is the inverse of `scale`."""

    aliases = ("inverted Wishart", "invwishart")

    scale = Covariance()
    # The law exists for df > dim - 1, but libraries commonly promise it from df = dim.
    df = Relative(Positive(low=1, example=10, single=(1, 1e3)), origin=lambda earlier: earlier["dim"] - 1)

    @property
    def _spare(self) -> arb:
        """The degrees of freedom of the chi-squared variable that divides each diagonal entry of `scale`."""
        return self.df - self._dim + 1

    @cached_property
    def _wishart(self) -> Wishart:
        """The law of the inverse."""
        with ctx.workprec(max(ctx.prec, vectors.FACTOR_BITS)):
            return Wishart(scale=self.scale.inv(nonstop=True), df=self.df)

    @cached_property
    def _log_norm(self) -> arb:
        return self._log_gamma() - self.df * (self.scale / 2).det().log() / 2

    def logpdf(self, x: arb_mat) -> arb:
        spread = x.solve(self.scale, nonstop=True).trace()
        return -((self.df + self._dim + 1) * x.det().log() + spread) / 2 - self._log_norm

    def mean(self) -> list[list[arb]]:
        if self._spare > 2:
            return list((self.scale / (self._spare - 2)).tolist())
        if self._dim == 1:
            return [[INF]]
        raise Undefined  # The entries off the diagonal diverge to both sides.

    def variance(self) -> list[list[arb]]:
        v, k, places = self.scale, self._spare, range(self._dim)
        if k <= 2 and self._dim > 1:
            raise Undefined
        if k <= 4:
            return [[INF for _ in places] for _ in places]
        divisor = (k - 1) * (k - 2) ** 2 * (k - 4)
        return [
            [(k * v[i, j] * v[i, j] + (k - 2) * v[i, i] * v[j, j]) / divisor for j in places] for i in places
        ]

    def mode(self) -> list[list[arb]]:
        return list((self.scale / (self.df + self._dim + 1)).tolist())

    def entropy(self) -> arb:
        mean_log_det = (self.scale / 2).det().log() - self._digamma()
        return self._log_norm + (self.df * self._dim + (self.df + self._dim + 1) * mean_log_det) / 2

    def kl(self, other: Self) -> arb:
        return self._wishart.kl(other._wishart)

    def _typical_multiple(self) -> float:
        return 1 / max(float(self._spare), 1)

    def _views(self, rng: np.random.Generator) -> Iterator[View]:
        """The diagonal, and the slope and the residual variance of regressions within 2 by 2 blocks.

        Quadratic forms have known laws too, but tails so heavy leave no bound on the effect of rounding.
        """
        k, dim, scale = float(self._spare), self._dim, vectors.floats(self.scale)
        for i in range(dim):
            marginal = vectors.law("InverseGamma", shape=k / 2, scale=float(scale[i, i] / 2))
            yield View(f"entry ({i}, {i})", f"x[:, {i}, {i}]", marginal, component=i * (dim + 1))
        for i, j in [(0, 1), (dim - 1, dim - 2)] if dim > 1 else []:
            yield from self._regression(i, j)

    def _regression(self, i: int, j: int) -> Iterator[View]:
        """Both statistics are independent of entry (i, i), so draws in which that is huge are left out."""
        v, df = self.scale, float(self._spare) + 1
        with ctx.workprec(vectors.FACTOR_BITS):
            own, slope, residual = vectors.floats(
                [v[i, i], v[i, j] / v[i, i], v[j, j] - v[i, j] * v[i, j] / v[i, i]]
            )
        cap = 2 * own * self._typical_multiple()
        slopes = f"x[:, {i}, {j}] / np.where(x[:, {i}, {i}] < {cap}, x[:, {i}, {i}], np.nan)"
        stretch = math.sqrt(df) * np.sqrt(own) / np.sqrt(residual)
        # Entry (i, i) is at least own / top, and what is left of entry (j, j) at least residual / top.
        top = vectors.chi_squared_top(df)
        yield View(
            f"the standardised ratio of entry ({i}, {j}) to entry ({i}, {i})",
            f"({slopes} - {slope}) * {stretch}",
            vectors.law("StudentT", df=df),
            float(2 * abs(slope) * stretch),
            underflow=float((1 + abs(slope)) * stretch * top / own),
        )
        # Entry (j, j) is at most this many times what is left of it after the subtraction.
        cancellation = 1 + 2 * cap * (slope**2 * top / residual + vectors.chi_squared_top(1) / own)
        yield View(
            f"the standardised precision of entry ({j}, {j}) given row {i}",
            f"{residual} / np.abs(x[:, {j}, {j}] - {slopes} * x[:, {i}, {j}])",
            vectors.law("ChiSquared", df=df),
            float(4 * top * cancellation),
            underflow=float(((1 + abs(slope)) * top) ** 2 / residual),
        )

    def cubature(self, order: int) -> Rule | None:
        """The inverses of a Wishart's nodes.

        Each 2 degrees of freedom that it lacks leave a factor of the determinant, which turns the entries of
        an inverse into polynomials. So the rule is exact for the moments that exist.
        """
        lacking = next((lacking for lacking in (4, 2) if self._spare > lacking + 0.5), 0)
        rule = Wishart(scale=self._wishart.scale, df=self.df - lacking).cubature(order)
        if rule is None:
            return None
        nodes, logs = rule
        return _inverses(nodes), logs - (self._dim + 1) * np.linalg.slogdet(nodes)[1]

    @staticmethod
    def draw(rng: np.random.Generator, size: int, df: float, scale: Array) -> Array:
        return vectors.gram(InverseWishart.draw_factors(rng, size, df, scale))

    @staticmethod
    def draw_factors(rng: np.random.Generator, size: int, df: float, scale: Array) -> Array:
        """Cholesky factors of draws. They come from Bartlett's factor of the inverse, in reverse order."""
        dim = len(scale)
        places = np.arange(dim)
        factors = np.tril(rng.standard_normal((size, dim, dim)), -1)
        factors[:, places, places] = np.sqrt(rng.chisquare(df - places[::-1], (size, dim)))
        return np.asarray(np.linalg.cholesky(scale) @ np.linalg.inv(factors))
