"""Follows a tail out to the largest float, far beyond the nodes of any integral.

A tail that looks like a power law may still be cut off further out, or hide more mass there. So it is
followed before we say that a moment does not exist, or that mass is missing.
"""

import math

import numpy as np

from distcheck.laws.bulk import Bulk
from distcheck.laws.layout import Layout
from distcheck.laws.quadrature import CLEAR_FALL, Estimate
from distcheck.model.methods import METHODS
from distcheck.model.precision import Array


def outward(start: float, bulk: Bulk) -> Array:
    """Points from `start` to the largest float, each ten times as far from the centre as the one before."""
    distance = max(abs(start - bulk.centre), bulk.width)
    decades = np.arange(math.log10(distance), math.log10(bulk.precision.largest / 2))
    x = bulk.centre + math.copysign(1, start - bulk.centre) * 10**decades
    return bulk.precision.snapped(np.floor(x) if bulk.support.discrete else x)


def trusted_logs(layout: Layout, method: str, x: Array) -> Array:
    """The log of a density or of a tail at far points. It is NaN where the value has underflowed."""
    values = layout.values(method, x, "tail", thin=True)
    if METHODS[method].log:
        return np.where(np.isfinite(values), values, math.nan)
    return np.where(values > layout.precision.tiny, np.log(values), math.nan)


def dies_away(terms: Array) -> bool:
    """Whether the logs of what each decade adds to an integral end well below their highest value."""
    known = terms[np.isfinite(terms)]
    return bool(len(known) and known[-1] < known.max() - CLEAR_FALL)


def as_far_as_seen(diverging: Estimate, seen: float) -> Estimate:
    """An integral whose tail cannot be followed. It is at least the part that was `seen`, and may be finite.

    If it diverges both ways, the two tails could cancel, and so nothing is known of its size.
    """
    return diverging._replace(at_least=0.0 if math.isnan(diverging.value) else abs(seen))
