"""Gauss rules with which a family of vectors integrates a density in few points.

A rule is exact for polynomials times a *kernel*, which is a normal, gamma or beta density without its
constant. We divide the kernel out of the weights, so that the sum of weight * f(node) is the plain integral
of f. The weights are held as logs, which keeps a rule usable at shapes where they would overflow. `order` is
the number of nodes.
"""

import math
from collections.abc import Sequence

import numpy as np

from distcheck.catalog.family import Array

MOST_NODES = 5000
"""A family gives no rule that has more nodes, since the density under test is called at each."""
SHAPES = (1e-6, 1e6)
"""The range of shapes within which floats give the weights to about nine digits."""

Rule = tuple[Array, Array]
"""The nodes, and the logs of their weights."""


def _gauss(odd: Array, even: Array) -> Rule:
    """Golub and Welsch's rule for a law on [0, inf), with weights that total 1.

    `odd` and `even` are the alternate terms of the law's Stieltjes continued fraction, and give its
    tridiagonal Jacobi matrix. The nodes are the eigenvalues, and the weights are the squared first entries of
    the eigenvectors.
    """
    off_diagonal = np.sqrt(odd[:-1] * even)
    nodes, vectors = np.linalg.eigh(np.diag(odd + np.append(0, even)) + np.diag(off_diagonal, -1))
    return nodes, 2 * np.log(np.abs(vectors[0]))


def normal_rule(order: int) -> Rule:
    """Exact for polynomials times exp(-z^2 / 2)."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(order)
    return nodes, np.log(weights) + nodes**2 / 2


def gamma_rule(order: int, shape: float) -> Rule:
    """Exact for polynomials times t^(shape - 1) exp(-t)."""
    nodes, logs = _gauss(shape + np.arange(order), np.arange(1.0, order))
    return nodes, logs + math.lgamma(shape) - (shape - 1) * np.log(nodes) + nodes


def beta_rule(order: int, a: float, b: float) -> Rule:
    """Exact for polynomials times u^(a - 1) (1 - u)^(b - 1). A node is the pair (u, 1 - u)."""
    if a > b:  # floats resolve nodes that crowd at 0 better than at 1
        pairs, logs = beta_rule(order, b, a)
        return pairs[:, ::-1], logs
    k, total = np.arange(1.0, order), a + b
    odd = (a + k) * (total + (k - 1)) / ((total + (2 * k - 1)) * (total + 2 * k))
    even = k * (b + (k - 1)) / ((total + (2 * k - 2)) * (total + (2 * k - 1)))
    u, logs = _gauss(np.append(a / total, odd), even)
    logs += math.lgamma(a) + math.lgamma(b) - math.lgamma(total)
    return np.stack([u, 1 - u], -1), logs - (a - 1) * np.log(u) - (b - 1) * np.log1p(-u)


def signed_beta_rule(order: int, shape: float) -> Rule:
    """Exact for polynomials times (1 - v^2)^(shape - 1), for v from -1 to 1."""
    pairs, logs = beta_rule(order, shape, shape)
    return pairs[:, 0] - pairs[:, 1], logs + math.log(2)


def product(rules: Sequence[Rule]) -> Rule:
    """Every combination of the rules' nodes, with one rule to each place on axis 1."""
    picks = np.indices([len(logs) for _, logs in rules]).reshape(len(rules), -1)
    nodes = np.stack([nodes[pick] for (nodes, _), pick in zip(rules, picks, strict=True)], 1)
    return nodes, np.sum([logs[pick] for (_, logs), pick in zip(rules, picks, strict=True)], 0)
