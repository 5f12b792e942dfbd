import math
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from flint import arb, arb_mat

from distcheck.catalog import vectors
from distcheck.catalog.balls import INF, Undefined
from distcheck.catalog.cubature import MOST_NODES, SHAPES, Rule, product, signed_beta_rule
from distcheck.catalog.families.inverse_wishart import InverseWishart
from distcheck.catalog.families.matrix_normal import MatrixNormal
from distcheck.catalog.family import Array, Multivariate, View
from distcheck.domains import Covariance, Matrix, Positive, Real, Scale

LEAST_DF = 0.1
"""Below this, draws overflow often enough to bias any statistic that mixes their entries."""


class MatrixT(Multivariate):
    """A MatrixNormal whose `rows` are InverseWishart, so that each entry is Student's t with df degrees.

    As in Gupta and Nagar's form, the spreads are not divided by df: an entry's variance is rows[i, i] *
    columns[j, j] / (df - 2). The *standard* matrix below is the one with mu = 0 and identities for spreads.
    """

    aliases = ("matrix-variate t", "matrix Student t")

    mu = Matrix(Real())
    rows = Covariance(Scale(1e-3, 1e3, example=2))
    columns = Covariance(Scale(1e-3, 1e3, example=0.5), of_columns=True)
    df = Positive(low=1, example=6, single=(1, 1e3))

    @cached_property
    def _normal(self) -> MatrixNormal:
        """The law that it approaches as df grows."""
        return MatrixNormal(mu=self.mu, rows=self.rows, columns=self.columns / self.df)

    def event(self) -> tuple[int, ...]:
        return self.mu.nrows(), self.mu.ncols()

    def valid(self) -> bool:
        return self._normal.valid()

    @cached_property
    def _power(self) -> arb:
        return (self.df + sum(self.event()) - 1) / 2

    def _shapes(self) -> list[tuple[arb, arb]]:
        """The density's determinant is 1 over a product of Beta variables. These are their a and a + b."""
        n, p = self.event()
        return [((self.df + j) / 2, (self.df + j + n) / 2) for j in range(p)]

    @cached_property
    def _log_norm(self) -> arb:
        n, p = self.event()
        volume = n * p * arb.pi().log() + p * self.rows.det().log() + n * self.columns.det().log()
        return volume / 2 + sum(a.lgamma() - total.lgamma() for a, total in self._shapes())

    @cached_property
    def _row_precision(self) -> arb_mat:
        return self.rows.inv(nonstop=True)

    def logpdf(self, x: arb_mat) -> arb:
        offset = x - self.mu
        widened = self.columns + offset.transpose() * self._row_precision * offset
        return -self._power * (widened.det() / self.columns.det()).log() - self._log_norm

    def mean(self) -> list[list[arb]]:
        if self.df <= 1:
            raise Undefined
        return self.mode()

    def variance(self) -> list[list[arb]]:
        if self.df <= 1:
            raise Undefined
        factor = INF if self.df <= 2 else self.df / (self.df - 2)
        return [[INF if factor == INF else factor * v for v in row] for row in self._normal.variance()]

    def mode(self) -> list[list[arb]]:
        return list(self.mu.tolist())

    def entropy(self) -> arb:
        return self._log_norm + self._power * sum(
            total.digamma() - a.digamma() for a, total in self._shapes()
        )

    def contains(self, x: Array, eps: float) -> Array:
        """All matrices."""
        may_overflow = eps > 0 and self.df < 1
        return np.asarray((~np.isnan(x) if may_overflow else np.isfinite(x)).all((-1, -2)))

    def points(self, rng: np.random.Generator) -> tuple[Array, Array]:
        return self._normal.points(rng)

    def outside(self) -> Array:
        return self._normal.outside()

    def views(self, rng: np.random.Generator) -> Iterator[View]:
        return vectors.usable(self._views())

    def _views(self) -> Iterator[View]:
        """Each entry, the last column and the last row of the standard matrix, and its first four entries."""
        (n, p), mu, df = self.event(), vectors.floats(self.mu), float(self.df)
        sd = np.sqrt(np.array(self._normal.variance(), dtype=float))
        for i, j in np.ndindex(n, p):
            if 0 < sd[i, j] < math.inf:
                standard = f"(x[:, {i}, {j}] - {mu[i, j]}) / {sd[i, j]}"
                name = f"the standardised {f'entry ({i}, {j})' if p > 1 else f'component {i}'}"
                yield View(name, standard, vectors.law("StudentT", df=df), float(abs(mu[i, j]) / sd[i, j]))
        if n * p == 1 or df < LEAST_DF:
            return
        if n > 1:
            yield from self._of_vector("column" if p > 1 else "vector", range(n), [p - 1])
        if p > 1:
            yield from self._of_vector("row", [n - 1], range(p))
        if n > 1 and p > 1:
            yield self._of_corner()

    def _standardised(self, rows: Sequence[int], columns: Sequence[int]) -> tuple[str, float, float]:
        """Source for the standard form z of a block of each draw, flattened, which is a matrix t with df too.

        Rounding moves z by at most eps * (offset + condition * |z|). Those two numbers follow the source.
        """
        left, right = (
            vectors.whitener(arb_mat([[spread[i, j] for j in places] for i in places]))
            for spread, places in ((self.rows, rows), (self.columns, columns))
        )
        white, mu = np.kron(left, right), vectors.floats(self.mu)[np.ix_(rows, columns)].ravel()
        block = f"x[:, {rows[0]}:{rows[-1] + 1}, {columns[0]}:{columns[-1] + 1}].reshape(len(x), -1)"
        offset = np.linalg.norm(np.abs(white) @ np.abs(mu))
        condition = np.linalg.norm(np.abs(white) @ np.abs(np.kron(np.linalg.inv(left), np.linalg.inv(right))))
        return (
            f"(({block} - {vectors.source(mu)}) @ {vectors.source(white.T)})",
            float(offset),
            float(condition),
        )

    def _of_vector(self, word: str, rows: Sequence[int], columns: Sequence[int]) -> Iterator[View]:
        """The length and the direction of one row or column, which are independent.

        The statistics are bounded, since tails so heavy leave no bound on how far rounding moves any other.
        """
        z, offset, condition = self._standardised(rows, columns)
        size, df = len(rows) * len(columns), float(self.df)
        yield View(
            f"r^2 / (1 + r^2), for the length r of the standardised {word}",
            f"np.sin(np.arctan(np.linalg.norm({z}, axis=1))) ** 2",
            vectors.law("Beta", alpha=size / 2, beta=df / 2),
            offset + condition,
        )
        shortest = 0.25 / math.sqrt(df)
        for name, axis in (("the last axis", np.eye(size)[-1]), ("the diagonal", np.full(size, size**-0.5))):
            cosine = f"np.where(r > {shortest}, z @ {vectors.source(axis)} / r, np.nan)"
            yield vectors.signed_beta(
                f"the cosine between the standardised {word} and {name}",
                f"(lambda z: (lambda r: {cosine})(np.linalg.norm(z, axis=1)))({z})",
                (size - 1) / 2,
                offset / shortest + condition,
            )

    def _of_corner(self) -> View:
        """Given entries a, b and c of a 2 by 2 block, the last is a t with df + 2 degrees of freedom.

        This tells the law from one with a single random scale for all entries, whose rows and columns are the
        same. The statistic is independent of a, b and c, so draws in which they are large are left out.
        """
        z, offset, condition = self._standardised(range(2), range(2))
        residual = "(d * (1 + a * a) - a * b * c) / np.sqrt((1 + a * a + b * b) * (1 + a * a + c * c))"
        # Its law is symmetric. With this sign, a wrong dependence on a, b and c does not average out.
        signed = f"np.copysign(1, a * b * c) * np.sin(np.arctan({residual}))"
        sine = f"np.where(a * a + b * b + c * c < 4, {signed}, np.nan)"
        return vectors.signed_beta(
            "the sine of the residual of entry (1, 1), given its three neighbours",
            f"(lambda a, b, c, d: {sine})(*{z}.T)",
            float(self.df) / 2 + 1,
            2 * (offset + 3 * condition),
        )

    def cubature(self, order: int) -> Rule | None:
        """A rule over the standard matrix, in which each entry is a t given those before it.

        The sine of the arctangent of such a t has a signed Beta law. Where the variance exists, a rule for a
        shape that is less by 1 makes the squares of the entries polynomials.
        """
        (n, p), df = self.event(), float(self.df)
        if (
            order ** (n * p) > MOST_NODES
            or not LEAST_DF <= df <= SHAPES[1]
            or not self._normal.flat.is_near_0()
        ):
            return None
        lacking = 1 if df > 2.1 else 0
        sines, logs = product(
            [signed_beta_rule(order, (df + i + j) / 2 - lacking) for i, j in np.ndindex(n, p)]
        )
        sines, z = sines.reshape(-1, n, p), np.zeros((len(logs), n, p))
        secants = 1 / np.sqrt(1 - sines**2)
        stretches = secants.cumprod(2)
        logs = logs + np.log(stretches * secants**2).sum((1, 2))
        for i in range(n):  # Each row is a multivariate t, whose spread grows with the rows before it.
            lower = np.linalg.cholesky(np.eye(p) + z.swapaxes(1, 2) @ z)
            z[:, i] = (lower @ (sines * stretches)[:, i, :, None])[..., 0]
            logs += np.log(lower.diagonal(0, 1, 2)).sum(1)
        left, right = (vectors.floats(vectors.cholesky(spread)) for spread in (self.rows, self.columns))
        logs += p * np.log(np.diag(left)).sum() + n * np.log(np.diag(right)).sum()
        return vectors.floats(self.mu) + left @ z @ right.T, logs

    @staticmethod
    def draw(rng: np.random.Generator, size: int, mu: Array, rows: Array, columns: Array, df: float) -> Array:
        left = InverseWishart.draw_factors(rng, size, df + len(rows) - 1, rows)
        return np.asarray(
            mu + left @ rng.standard_normal((size, *np.shape(mu))) @ np.linalg.cholesky(columns).T
        )
