"""The entries of a user's vector or matrix parameter. One is an axis of the search, and picks the others."""

import math
import random
from collections.abc import Callable
from typing import Any

import numpy as np

from distcheck.domains import Count, Shaped

EVEN = 1
"""The pattern in which the entries are as alike as they can be."""
SHARES = 2**10
"""Shares are multiples of 1 / SHARES, and so total exactly 1 in either dtype."""
LEAST_GAP = 1e-3
"""Between ordered entries, as a share of their range."""
LEAST_EIGENVALUE = 0.05
"""Of a correlation matrix. Nearer to singular, correct code loses too many digits in float32."""


def _ordered(domain: Shaped, values: list[float]) -> list[float]:
    axis = domain.by
    gap = 1 if isinstance(axis, Count) else float(f"{(axis.high - axis.low) * LEAST_GAP:.1g}")
    steps = gap * np.arange(len(values))
    rising = np.minimum(np.maximum.accumulate(np.sort(values) - steps), axis.high - steps[-1]) + steps
    return [float(f"{value:.12g}") for value in rising]


def _simplex(first: float, weights: list[float]) -> list[float]:
    shares = np.append(first, (1 - first) * np.divide(weights, sum(weights)))
    counts = np.maximum(np.round(shares * SHARES), 1)
    counts[1 + np.argmax(counts[1:])] += SHARES - counts.sum()
    return list(map(float, counts / SHARES))


def _sphere(first: float, direction: list[float]) -> list[float]:
    return [first, *(math.sqrt(1 - first * first) * entry / math.hypot(*direction) for entry in direction)]


def _covariance(deviations: list[float], loadings: Any) -> list[float]:
    size = len(deviations)
    rows = loadings / np.linalg.norm(loadings, axis=1, keepdims=True)
    correlation = np.round((1 - LEAST_EIGENVALUE) * rows @ rows.T, 2 if size < 8 else 3)
    correlation = np.triu(correlation, 1) + np.triu(correlation, 1).T + np.eye(size)
    return [float(f"{value:.12g}") for value in (np.outer(deviations, deviations) * correlation).ravel()]


def entries(domain: Shaped, first: float, key: str | None, along: Callable[[float], float]) -> list[Any]:
    """`key` seeds the other entries, which are alike without it. `along` maps [0, 1] to their range."""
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
