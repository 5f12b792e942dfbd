"""A leapfrog step for a regression with a wide prior. It is never rejected."""

import math

import numpy as np
from scipy import stats

import distcheck

X = np.column_stack([np.ones(12), np.linspace(-1, 1, 12)])


@distcheck.kernel(prior=stats.norm([0, 0], 10), likelihood=lambda w: stats.norm(X @ w))
def step(w, y, rng):
    def energy(q, p):
        return (q @ q / 100 + np.sum((y - X @ q) ** 2) + p @ p) / 2

    def force(q):
        return X.T @ (y - X @ q) - q / 100

    start = rng.normal(size=2)
    p = start + 0.2 * force(w)
    q = w + 0.4 * p
    p = p + 0.2 * force(q)
    return q if math.isfinite(energy(w, start) - energy(q, p)) else w
