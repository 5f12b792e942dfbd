"""Fills in the entries of a vector or matrix parameter that a user declared with a fixed shape.

The search varies only the first entry. The others are drawn from a seed, and then made to fit the parameter's
form: ordered, on a simplex, on a sphere or a covariance matrix.
"""

import math
import random
from collections.abc import Callable
from typing import Any

import numpy as np

from distcheck.domains import Count, Shaped

EVEN = 1
"""The number of the pattern, in a point of the search, whose entries are as alike as they can be."""
SHARES = 2**10
"""The entries of a simplex are multiples of 1 / SHARES, and so total exactly 1 in either dtype."""
LEAST_GAP = 1e-3
"""The least distance between ordered entries, as a share of their range."""
LEAST_EIGENVALUE = 0.05
"""A correlation matrix keeps this far from singular, or correct code loses too many digits in float32."""


def _ordered(domain: Shaped, values: list[float]) -> list[float]:
    """The values in rising order, moved apart by the least gap without passing the top of their range."""
    axis = domain.by
    gap = 1 if isinstance(axis, Count) else float(f"{(axis.high - axis.low) * LEAST_GAP:.1g}")
    steps = gap * np.arange(len(values))
    rising = np.minimum(np.maximum.accumulate(np.sort(values) - steps), axis.high - steps[-1]) + steps
    return [float(f"{value:.12g}") for value in rising]


def _simplex(first: float, weights: list[float]) -> list[float]:
    """Probabilities that start near `first`, and share the rest in proportion to the weights."""
    shares = np.append(first, (1 - first) * np.divide(weights, sum(weights)))
    counts = np.maximum(np.round(shares * SHARES), 1)
    counts[1 + np.argmax(counts[1:])] += SHARES - counts.sum()
    return list(map(float, counts / SHARES))


def _sphere(first: float, direction: list[float]) -> list[float]:
    """A unit vector that starts with `first`, and whose other entries point in the direction."""
    return [first, *(math.sqrt(1 - first * first) * entry / math.hypot(*direction) for entry in direction)]


def _covariance(deviations: list[float], loadings: Any) -> list[float]:
    """A flat covariance matrix, whose correlations follow the cosines between the rows of `loadings`."""
    size = len(deviations)
    rows = loadings / np.linalg.norm(loadings, axis=1, keepdims=True)
    correlation = np.round((1 - LEAST_EIGENVALUE) * rows @ rows.T, 2 if size < 8 else 3)
    correlation = np.triu(correlation, 1) + np.triu(correlation, 1).T + np.eye(size)
    return [float(f"{value:.12g}") for value in (np.outer(deviations, deviations) * correlation).ravel()]


def entries(domain: Shaped, first: float, key: str | None, along: Callable[[float], float]) -> list[Any]:
    """The parameter as nested lists, given its `first` entry.

    `key` seeds the other entries, which are all alike without it. `along` maps [0, 1] to their range.
    """
    rng, size = random.Random(key), domain.shape[0]
    count = size if domain.form == "covariance" else math.prod(domain.shape)
    values = [first, *(along(rng.random()) if key else first for _ in range(count - 1))]
    if domain.form == "ordered":
        values = _ordered(domain, values)
    elif domain.form == "simplex":
        values = _simplex(first, [20 ** rng.random() if key else 1 for _ in values[1:]])
    elif domain.form == "sphere":
        values = _sphere(first, [rng.gauss(0, 1) if key else 1 for _ in values[1:]])
    elif domain.form == "covariance":
        loadings = [[rng.gauss(0, 1) for _ in values] for _ in values] if key else np.eye(size)
        values = _covariance(values, np.array(loadings))
    return list(
        np.reshape(values, domain.shape).astype(int if isinstance(domain.by, Count) else float).tolist()
    )
