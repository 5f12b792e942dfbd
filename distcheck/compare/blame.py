"""Which method is at fault, when several of them disagree."""

from collections.abc import Sequence

import numpy as np

from distcheck.compare import quantiles, statistics, values
from distcheck.compare.case import Case
from distcheck.evidence.precision import Array
from distcheck.expected.density import Density
from distcheck.expected.interface import Points
from distcheck.model.ledger import Fault, NoVerdict
from distcheck.model.methods import DENSITIES, METHODS, POINTWISE, QUANTILES, TAILS

MOST_POINTS = 64


def is_off(case: Case, method: str, x: Array | None = None) -> bool:
    """Whether the reference holds the method to be plainly wrong at x, or else at the usual points."""
    if method not in POINTWISE:
        evidence = statistics.compare(case, method)
    elif method in QUANTILES:
        evidence = quantiles.compare(case, method, quantiles.levels(case)[0])
    elif x is None:
        evidence = values.compare(case, method, case.points[0])
    else:
        x = np.asarray(x, dtype=float)[:: len(x) // MOST_POINTS + 1]
        evidence = values.compare(case, method, Points(x, "ordinary", np.zeros(len(x))))
    return any(isinstance(each, Fault) and each.signature.is_error for each in evidence)


def tail_gaps(case: Case, density: Density, method: str) -> tuple[Array, Array, Array, Array]:
    """On the grid: a tail method as a probability, bounds on it from the density, and the gap."""
    got = density.own.values(method, density.own.grid, thin=True)
    got = np.exp(got) if METHODS[method].log else got
    low, high = density.tail_bounds(density.own.grid, METHODS[method].upper)
    return got, low, high, np.nan_to_num(np.maximum(np.maximum(low - got, got - high), 0))


def _stands_apart(case: Case, method: str) -> bool:
    """Whether the integrals of the implementation's own density speak against a method."""
    density = case.stated.density if method in (*DENSITIES, *TAILS) and not case.event else None
    if not density:
        return False
    if method in DENSITIES:
        return method == density.method and not density.is_normalized
    return (
        density.is_normalized and tail_gaps(case, density, method)[-1].max(initial=0) > case.precision.wrong
    )


def culprit(case: Case, methods: Sequence[str], x: Array | None = None) -> str:
    """The method to name. A reference must agree that one is wrong, or else there is no verdict.

    With no reference it is the first that the density's integrals speak against, or else the last.
    """
    if not case.reference:
        return next((method for method in methods[:-1] if _stands_apart(case, method)), methods[-1])
    for method in methods:
        if is_off(case, method, x):
            return method
    raise NoVerdict("inconclusive", "a disagreement was within what rounding excuses")
