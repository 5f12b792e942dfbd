"""What the families of vectors and matrices share.

There is linear algebra on balls, flint's numbers with a proven error, and there are tools for choosing
*rows*, the values at which a density is tried. The rest helps to make *views*. A `View` is a statistic of a
vector whose univariate law is known, so that draws can be tested by it. Its *sensitivity* bounds how far
rounding the vector moves it.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx

from distcheck.catalog.family import FAMILIES, Array, Law, View
from distcheck.domains import Scalar

BULK_ROWS = 12
"""How many typical rows a family offers for trying its density."""
RARITY = 60
"""A sensitivity holds for all draws but a share of about exp(-RARITY), far below any verdict's level."""
FACTOR_BITS = 256
"""The least working precision for factoring and inverting a matrix, which may be nearly singular."""


def floats(value: Sequence[arb] | arb_mat) -> Array:
    return np.array(value.tolist() if isinstance(value, arb_mat) else value, dtype=float)


def others(weights: Sequence[arb], index: int) -> arb:
    """The total of all weights but one. Subtracting instead would cancel, and blur an exact zero."""
    return sum((weight for place, weight in enumerate(weights) if place != index), arb(0))


def share_covariance(weights: Sequence[arb], factor: arb) -> list[list[arb]]:
    """factor * (diag(p) - p p'), where p are the weights' shares of their total."""
    scale = factor / sum(weights) ** 2
    return [
        [scale * row * (others(weights, i) if i == j else -column) for j, column in enumerate(weights)]
        for i, row in enumerate(weights)
    ]


def diagonal(matrix: Sequence[Sequence[arb]]) -> list[arb]:
    return [row[i] for i, row in enumerate(matrix)]


def cholesky(matrix: arb_mat) -> arb_mat:
    """The lower factor. Unless the matrix is certainly positive definite, its last entry is not above 0."""
    size = matrix.nrows()
    lower = arb_mat(size, size)
    with ctx.workprec(max(ctx.prec, FACTOR_BITS)):
        for i in range(size):
            for j in range(i + 1):
                rest = matrix[i, j] - sum(lower[i, k] * lower[j, k] for k in range(j))
                lower[i, j] = rest.sqrt() if i == j else rest / lower[j, j]
    return lower


def positive_definite(matrix: arb_mat) -> bool:
    return all(entry > 0 for entry in diagonal(cholesky(matrix).tolist()))


def whitener(matrix: arb_mat) -> Array:
    """The lower triangular W for which W matrix W' is the identity."""
    with ctx.workprec(FACTOR_BITS):
        return np.tril(floats(cholesky(matrix).inv(nonstop=True)))


def gram(factors: Array) -> Array:
    """F F' for each factor F, symmetric to the last bit."""
    with np.errstate(all="ignore"):
        matrices = factors @ factors.swapaxes(-1, -2)
        return np.asarray(np.tril(matrices) + np.tril(matrices, -1).swapaxes(-1, -2))


def is_semidefinite(x: Array, eps: float) -> Array:
    """Which matrices are symmetric and positive definite, or could have been so before they were rounded."""
    # This is judged on correlations, so that scales do not matter.
    x = np.asarray(x, dtype=float)
    slack = 2 * x.shape[-1] * eps
    with np.errstate(all="ignore"):
        sd = np.sqrt(np.diagonal(x, axis1=-2, axis2=-1))
        correlations = np.where(x == 0, 0, x / sd[..., None] / sd[..., None, :])
        asymmetric = np.abs(x - x.swapaxes(-1, -2)) > slack * sd[..., None] * sd[..., None, :]
    sound = (np.isfinite(correlations) & ~asymmetric).all((-1, -2))
    least = np.linalg.eigvalsh(np.where(sound[..., None, None], correlations, 0))[..., 0]
    return np.asarray(sound & (least >= -slack))


def has_unit_length(x: Array, eps: float) -> Array:
    """Which vectors, along the last axis, have length 1 up to rounding.

    Hardly any vector of floats has that length exactly, so an `eps` of 0 allows for rounding to float32.
    """
    x = np.asarray(x, dtype=float)
    slack = 2 * x.shape[-1] * (eps or float(np.finfo(np.float32).eps))
    with np.errstate(all="ignore"):
        return np.asarray(np.abs(np.einsum("...i,...i", x, x) - 1) <= slack)


def directions(matrix: arb_mat, rng: np.random.Generator) -> Iterator[tuple[str, Array]]:
    """Weights w for projecting a vector whose covariance is `matrix`, each with words for the projection.

    They are scaled so that w' matrix w = 1, and a wrong correlation would change that variance for some.
    """
    lower, size = floats(cholesky(matrix)), matrix.nrows()
    if size == 1:
        return
    sd, axes = np.sqrt(np.diag(floats(matrix))), np.eye(size)
    for name, weights in {
        "the standardised sum of components 0 and 1": axes[0] + axes[1],
        f"the standardised difference of components 0 and {size - 1}": axes[0] - axes[-1],
        "a random projection": rng.standard_normal(size),
    }.items():
        yield name, weights / sd / np.linalg.norm(weights / sd @ lower)


def chi_squared_top(df: float) -> float:
    """What a chi-squared variable exceeds with probability under exp(-RARITY) (Laurent and Massart)."""
    return df + 2 * math.sqrt(df * RARITY) + 2 * RARITY


def law(family: str, **params: Any) -> Law:
    """A family at these parameters. It is looked up by name, since families are imported in any order."""
    return Law(FAMILIES[family], params)


def signed_beta(name: str, expression: str, shape: float, sensitivity: float) -> View:
    """The view of a statistic v with a *signed Beta* law: its density goes as (1 - v^2)^(shape - 1)."""
    beta = law("Beta", alpha=shape, beta=shape)
    return View(f"(1 + {name}) / 2", f"(1 + {expression}) / 2", beta, sensitivity)


def source(array: Array) -> str:
    """NumPy source for a constant in the expression of a view."""
    return f"np.array({array.tolist()})"


def usable(views: Iterable[View]) -> Iterator[View]:
    """The views without those whose sensitivity or parameters have overflowed or underflowed."""
    with np.errstate(all="ignore"):
        made = list(views)
    for view in made:
        domains = view.law.family.parameters.items()
        if math.isfinite(view.sensitivity + view.underflow) and all(
            domain.admits(view.law.params[name]) for name, domain in domains if isinstance(domain, Scalar)
        ):
            yield view


def distinct(rows: Array) -> Array:
    """The finite rows, each once, in their order."""
    rows = rows[np.isfinite(rows).all(axis=tuple(range(1, rows.ndim)))] + 0.0  # This turns -0.0 into 0.0.
    by_bytes = {row.tobytes(): row for row in rows}
    return np.array(list(by_bytes.values())).reshape(-1, *rows.shape[1:])


def subsets(size: int, rng: np.random.Generator) -> list[list[int]]:
    """A few sets of components whose sum is neither a marginal nor the complement of one."""
    if size < 4:
        return []
    chosen = [[0, 1], [0, size - 2], sorted(rng.choice(size, size // 2, replace=False).tolist())]
    return [subset for place, subset in enumerate(chosen) if subset not in chosen[:place]]


def split(weights: Array, subset: Sequence[int]) -> tuple[float, float]:
    """The total weight inside a set of components, and outside it."""
    return float(weights[list(subset)].sum()), float(np.delete(weights, subset).sum())


def apportion(shares: Array, total: int) -> Array:
    """Rows of whole numbers, nearly in proportion to `shares`, that each add up to exactly `total`."""
    counts = np.rint(shares / shares.sum(-1, keepdims=True) * total).astype(np.int64)
    for row in counts:
        excess = int(row.sum()) - total
        while excess:  # The largest counts make up for the rounding.
            largest = row.argmax() if row.any() else 0
            row[largest] -= min(excess, row[largest])
            excess = int(row.sum()) - total
    return np.asarray(counts)
