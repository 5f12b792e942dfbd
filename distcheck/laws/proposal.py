"""A multivariate t that is fitted to a law of vectors, as the proposal for importance sampling.

It lives in the coordinates `z` of a chart, which maps the support to all of R^n. It totals exactly 1 however
badly it fits, so a poor fit only makes a test weaker. Its density and its sampler are NumPy source, so that
reproducers can print them.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from distcheck.model.precision import Array
from distcheck.model.source import evaluate

DEGREES = (1, 3, 8, 30)
"""The degrees of freedom that `best_fit` tries."""
ROUNDS = 6
RIDGE = 1e-6
"""This share of each variance is added to it, so that points on a plane still give a law with a density."""


@dataclass(frozen=True)
class Proposal:
    centre: Array
    root: Array
    """Its scale matrix is root @ root.T."""
    df: int

    @cached_property
    def whitener(self) -> Array:
        """The matrix that takes rows of z - centre to coordinates with an identity scale matrix."""
        return np.asarray(np.linalg.inv(self.root).T)

    @property
    def constants(self) -> dict[str, Any]:
        return {"centre": self.centre, "root": self.root, "whitener": self.whitener}

    @cached_property
    def steps(self) -> dict[str, str]:
        """Source for functions that give its log density, and draw from it. They refer to `constants`."""
        size, df = len(self.centre), self.df
        constant = math.lgamma((df + size) / 2) - math.lgamma(df / 2) - size / 2 * math.log(df * math.pi)
        constant -= float(np.linalg.slogdet(self.root)[1])
        normal = f"normal_rng.standard_normal((n, {size}))"
        spread = f"gamma_rng.chisquare({df}, n) / {df}"
        kernel = f"{(df + size) / 2} * np.log1p(np.sum(white(z) ** 2, axis=1) / {df})"
        # The transposes leave each column contiguous, where NumPy sums along short rows several times faster.
        return {
            "white": "lambda z: (whitener.T @ (z.T - centre[:, None])).T",
            "log_t": f"lambda z: {constant!r} - {kernel}",
            "draw_t": f"lambda n: (centre[:, None] + root @ {normal}.T / np.sqrt({spread})).T",
        }

    def _function(self, name: str, rng: np.random.Generator | None = None) -> Any:
        scope = {"normal_rng": rng, "gamma_rng": rng, **self.constants}
        for step, source in self.steps.items():
            scope[step] = evaluate(source, **scope)
        return scope[name]

    def log_density(self, z: Array) -> Array:
        return np.asarray(self._function("log_t")(z))

    def draw(self, count: int, rng: np.random.Generator) -> Array:
        return np.asarray(self._function("draw_t", rng)(count))


def fitted(z: Array, weights: Array, df: int, least: float) -> Proposal:
    """A t fitted to weighted points by expectation maximization, which far points do not throw off.

    It starts from the medians of the heavier points. No standard deviation comes out below `least`.
    """
    shares = weights / weights.sum()
    heavy = shares > shares.max() / 100
    centre = np.median(z[heavy], axis=0)
    deviations = np.median(np.abs(z - centre)[heavy], axis=0) + least
    whitener = np.diag(1 / deviations)
    columns = np.ascontiguousarray(z.T)  # NumPy is slow along short rows.
    offsets = columns - centre[:, None]
    for _ in range(ROUNDS):
        pull = shares / (df + np.sum((whitener.T @ offsets) ** 2, axis=0))
        pull /= pull.sum()
        centre = columns @ pull
        offsets = columns - centre[:, None]
        scale = offsets * pull @ offsets.T
        root = np.linalg.cholesky(scale + np.diag(RIDGE * np.diag(scale) + least * least))
        whitener = np.linalg.inv(root).T
    return Proposal(centre, root, df)


def best_fit(z: Array, least: float) -> Proposal:
    """The fit to unweighted points whose degrees of freedom give the highest likelihood."""
    fits = (fitted(z, np.ones(len(z)), df, least) for df in DEGREES)
    return max(fits, key=lambda fit: float(fit.log_density(z).sum()))
