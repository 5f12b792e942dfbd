"""Fills in the entries of a vector or matrix parameter whose length the search varies.

The search chooses three numbers: the size of the entries, their count `dim`, and a `pattern`, which decides
how they compare with each other. `shaped.py` does the same for parameters of a fixed shape.
"""

import math
from fractions import Fraction
from typing import Any

from distcheck.domains import Count, Covariance, Direction, Matrix, Real, Simplex, Vector

CORRELATIONS = tuple(map(Fraction, ("0.5", "0", "-0.6", "0.9", "0.25", "-0.3", "0.95")))
"""The pattern picks one of these as the correlation between neighbouring entries."""
FACTORS = tuple(map(Fraction, ("0.2", "0.5", "1", "2", "5")))
"""The multiples of the size that scattered entries have."""
COLUMNS = {1: 3, 2: 3, 3: 2, 4: 4, 5: 1, 6: 2}
"""The columns of a matrix for each number of rows, so that wide, tall and square ones are all tried."""


def entries(
    domain: Vector | Simplex | Covariance, size: Fraction, ends: tuple[Any, Any], pattern: int, dim: int
) -> list[Any]:
    """The parameter as exact numbers. If `size` lies within the `ends` of the ordinary range, so do they all.

    For a simplex, `size` is the first probability. For a covariance matrix it scales the standard deviations.
    """
    if isinstance(domain, Simplex):
        return _simplex(size, pattern, dim)
    if isinstance(domain, Direction):
        return _direction(size, pattern, dim)
    if isinstance(domain, Matrix):
        columns = COLUMNS[dim]
        flat = entries(Vector(domain.by), size, ends, pattern, dim * columns)
        return [flat[start : start + columns] for start in range(0, len(flat), columns)]
    if isinstance(domain, Covariance) and domain.of_columns:
        # Another pattern makes it unlike the covariance of the rows, so that a swap of the two shows.
        dim, pattern = COLUMNS[dim], pattern + 2
    values: list[Any] = [size * factor for factor in _factors(pattern, dim)]
    if isinstance(domain.by, Real):
        values[1::2] = [-value for value in values[1::2]]
    low, high = ends
    if low <= size <= high:
        values = [min(max(value, low), high) for value in values]
    if isinstance(domain.by, Count):
        values = [round(value) for value in values]
        if pattern % 4 == 3 and domain.by.admits(0):  # Every fourth pattern has an empty category.
            values[pattern // 4 % dim] = 0
    if isinstance(domain, Vector):
        return values
    rho = CORRELATIONS[pattern % len(CORRELATIONS)]
    return [[a * b * rho ** abs(i - j) for j, b in enumerate(values)] for i, a in enumerate(values)]


def _factors(pattern: int, dim: int) -> list[Fraction]:
    """The multiples of the size that the entries have: rising, all equal, or scattered by a fixed rule."""
    if pattern == 0:
        return [Fraction(index + 1) for index in range(dim)]
    if pattern == 1:
        return [Fraction(1)] * dim
    return [FACTORS[(pattern * (index + 1) + index * index + pattern // 5) % 5] for index in range(dim)]


def _direction(first: Fraction, pattern: int, dim: int) -> list[Fraction]:
    """A unit vector that starts with `first`. If that is beyond -1 or 1, the result is invalid."""
    rest = [factor * (-1) ** (index + pattern) for index, factor in enumerate(_factors(pattern, dim - 1))]
    stretch = Fraction(math.sqrt(1 - min(abs(first), Fraction(1)) ** 2) / math.hypot(*rest))
    return [first, *(stretch * entry for entry in rest)]


def _simplex(first: Fraction, pattern: int, dim: int) -> list[Fraction]:
    """Probabilities in steps of a power of two, which total exactly 1, so that no library repairs them."""
    weights = _factors(pattern, dim - 1)
    if pattern % 4 == 3 and dim > 2:  # Every fourth pattern has a category that cannot occur.
        weights[pattern // 4 % (dim - 1)] = Fraction(0)
    shares = [first, *((1 - first) * weight / sum(weights) for weight in weights)]
    grid = 2**5 if min(share for share in shares if share) > Fraction(1, 16) else 2**20
    rounded = [Fraction(round(share * grid), grid) for share in shares]
    if first and not rounded[0]:  # A tiny probability becomes a power of two instead of 0.
        rounded[0] = Fraction(2) ** round(math.log2(first))
    rounded[shares.index(max(shares))] += 1 - sum(rounded)
    return rounded
