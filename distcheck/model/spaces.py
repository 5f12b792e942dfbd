"""The functions by which users declare a support, or a parameter that is a vector or a matrix.

Those from `interval` to `covariance` are public, as `distcheck.interval` and so on. The rest of the module
tests whether vectors lie in such a support.
"""

from __future__ import annotations

import math
import numbers
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from distcheck.domains import Count, Probability, Real, Scalar, Scale, Shaped, Support
from distcheck.errors import UsageError
from distcheck.model.precision import Array

LONGEST = 32
"""The most entries of a vector.

A density of vectors is checked against a law that is fitted to draws, and with more entries that fit is
seldom near enough.
"""


def interval(low: float, high: float, *, atoms: Iterable[float] = (), open: str | None = None) -> Support:
    """The support of a continuous law. Either end may be infinite, and "low", "high" or "both" `open`.

    `atoms` are values with a probability of their own, which the density gives there.
    """
    ends = {None: (), "low": (low,), "high": (high,), "both": (low, high)}
    if open not in [*ends]:
        raise UsageError(f'open={open!r} names no end of an interval: give "low", "high" or "both"')
    if not low < high:
        raise UsageError(f"distcheck.interval({low}, {high}) is empty: give the lower end first")
    try:
        points = tuple(sorted({float(atom) for atom in atoms}))
    except (TypeError, ValueError):
        raise UsageError(f"atoms={atoms!r} is no list of numbers: give one such as atoms=[0]") from None
    for atom in points:
        if not (low <= atom <= high and math.isfinite(atom)) or atom in ends[open]:
            raise UsageError(f"the atom {atom:g} is not in the interval: widen it, or close that end")
    return Support(float(low), float(high), False, tuple(map(float, ends[open])), points)


def integers(low: float, high: float) -> Support:
    """The support of a discrete law: the whole numbers from `low` to `high`. Either may be infinite."""
    if not low <= high:
        raise UsageError(f"distcheck.integers({low}, {high}) is empty: give the lower end first")
    return Support(float(low), float(high), discrete=True)


def _checked_size(name: str, size: Any, least: int = 1) -> int:
    if not (isinstance(size, numbers.Integral) and least <= int(size) <= LONGEST):
        raise UsageError(f"the size of distcheck.{name} is {size!r}: give one from {least} to {LONGEST}")
    return int(size)


def vector(of: Scalar | Shaped | Support | Sequence[Support], size: int | None = None) -> Any:
    """A parameter if `of` is a domain, and a support if it is a support or a list with one for each entry.

    A vector of vectors is a matrix parameter.
    """
    if isinstance(of, Scalar):
        return Shaped("vector", of, (_checked_size("vector", size),))
    if isinstance(of, Shaped) and of.form == "vector" and len(of.shape) == 1:
        return Shaped("vector", of.by, (_checked_size("vector", size), *of.shape))
    sides = [of] * _checked_size("vector", size) if isinstance(of, Support) else of
    if not isinstance(sides, list | tuple) or not all(isinstance(s, Support) and not s.sides for s in sides):
        raise UsageError(
            "distcheck.vector takes a domain such as distcheck.real(-3, 3), for a parameter, "
            "or distcheck.interval or distcheck.integers, for a support"
        )
    if _checked_size("vector", len(sides)) != (size or len(sides)):
        raise UsageError(f"distcheck.vector has {len(sides)} supports but a size of {size}: leave that out")
    if any(side.atoms or side.discrete != sides[0].discrete for side in sides):
        raise UsageError("the entries of a vector must be all continuous, with no atoms, or all integers")
    ends = tuple((side.low, side.high) for side in sides)
    return Support(min(ends)[0], max(high for _, high in ends), sides[0].discrete, sides=ends)


def simplex(size: int) -> Shaped:
    """Shares that total 1, as a parameter or a support. A density is that of all shares but the last."""
    return Shaped("simplex", Probability(0.02, 0.9, 0.25, (), None), (_checked_size("simplex", size, 2),))


def sphere(size: int) -> Shaped:
    """Vectors of length 1, as a parameter or a support. A density is by surface area."""
    return Shaped("sphere", Real(-1, 1, 0.6, (), None), (_checked_size("sphere", size, 2),))


def ordered(of: Scalar, size: int) -> Shaped:
    """A parameter whose entries rise strictly."""
    if not isinstance(of, Scalar):
        raise UsageError("distcheck.ordered takes a domain such as distcheck.real(-3, 3), and a size")
    if of.high - of.low <= (_checked_size("ordered", size) - 2 if isinstance(of, Count) else 0):
        raise UsageError(f"{size} rising values do not fit between {of.low:g} and {of.high:g}: widen that")
    return Shaped("ordered", of, (_checked_size("ordered", size),))


def covariance(size: int) -> Shaped:
    """A parameter that is a positive definite matrix, with standard deviations from 0.3 to 3."""
    return Shaped("covariance", Scale(0.3, 3, 2), (_checked_size("covariance", size),) * 2)


def as_support(given: object) -> Support | None:
    """The support that a user gave, or None if it is none. A simplex or a sphere also counts as one."""
    if isinstance(given, Shaped) and given.form in ("simplex", "sphere"):
        low = 0.0 if given.form == "simplex" else -1.0
        return Support(low, 1.0, False, sides=((low, 1.0),) * given.shape[0], surface=given.form)
    return given if isinstance(given, Support) else None


def in_every_entry(holds: Array) -> Array:
    """Like `holds.all(-1)`, which is slow along a short last axis, with a shortcut for all true."""
    return np.ones(holds.shape[:-1], dtype=bool) if holds.all() else np.asarray(holds.all(-1))


def row_totals(rows: Array) -> Array:
    """Like `rows.sum(-1)`, in a fifth of the time if the last axis is short."""
    return np.asarray(rows @ np.ones(rows.shape[-1]))


def contains(support: Support, rows: Array, eps: float) -> Array:
    """Which vectors lie in the support, up to a relative rounding error."""
    low, high = np.transpose(support.sides)
    if support.discrete:
        return in_every_entry((rows >= low) & (rows <= high) & (rows == np.floor(rows)))
    reach = eps * np.abs(np.nan_to_num([low, high], posinf=0, neginf=0)).max(axis=0)
    least = np.where(low == 0, low, low - reach)  # An end at 0 is exact, so no entry may be negative.
    inside = in_every_entry((rows >= least) & (rows <= high + reach))
    if support.surface:
        total = row_totals(rows if support.surface == "simplex" else rows * rows)
        inside &= np.abs(total - 1) <= 2 * len(low) * eps
    return np.asarray(inside)
