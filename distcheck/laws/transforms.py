"""Bounds on a transform of a law, which is the mean of a function of the variable and of an argument.

The moment generating function can diverge, and so needs a look at the far tail. The others are means of
functions that are at most 1 in size, and whose slope is at most the size of the argument.
"""

import math

import numpy as np

from distcheck.laws.law import Bounds
from distcheck.laws.masses import Masses
from distcheck.laws.quadrature import SAFETY
from distcheck.model.methods import Method
from distcheck.model.precision import INPUT_ULPS, Array, Precision
from distcheck.model.source import evaluate

MOST_PHASE = 12
"""The nodes of a cell cannot follow a wave that turns by more radians than this across it."""
OUTER = 0.9
"""The cells beyond this share of the distance to the last mass show whether a tail has died away."""
UNSETTLED = 1e-3
"""If they hold more than this share of the integral, anything may lie beyond them."""
REMOTE = 1e12
"""A tail that still falls faster than an exponential at this many widths is taken to do so for good."""
ROUNDED_INPUTS = 4 * INPUT_ULPS
"""The argument and each of a few parameters may be off by INPUT_ULPS."""


def _bounded_mean(masses: Masses, values: Array, t: float, oscillates: bool) -> tuple[float, float]:
    """The mean of a bounded function that has these values at the nodes, and its uncertainty."""
    density = np.exp(masses.logs)
    mass = (masses.weights * density).sum(axis=1)
    cells = (masses.weights * density * values).sum(axis=1)
    errors = SAFETY * np.abs((masses.errors * density * values).sum(axis=1))
    errors += mass * np.minimum(abs(t) * masses.blur, 2) + masses.doubt
    if oscillates:
        # By parts, a wave averages out to within the total variation of the density over its frequency.
        too_wide = abs(t) * np.ptp(masses.x, axis=1) > MOST_PHASE
        variation = np.abs(np.diff(density, axis=1, prepend=0, append=0)).sum(axis=1)
        cells = np.where(too_wide, 0, cells)
        errors = np.where(too_wide, np.minimum(mass, 2 * variation / abs(t or 1)), errors)
    return float(cells.sum()), float(errors.sum()) + masses.missing


def bounded(masses: Masses, row: Method, part: int, t: Array, precision: Precision) -> Bounds:
    """Bounds on one part of a transform whose integrand is at most 1 in size."""
    source = row.part_of(row.integrand.format(t="x", s="t"), part)
    means, errors = np.transpose(
        [_bounded_mean(masses, evaluate(source, x=masses.x, t=each), each, bool(row.parts)) for each in t]
    )
    errors += ROUNDED_INPUTS * precision.eps * np.abs(t) * (abs(masses.bulk.centre) + masses.bulk.width)
    return Bounds(means - errors, means + errors, floor=1.0, stated_by=masses.stated_by)


def _least_exponential_mean(masses: Masses, t: float) -> float:
    """A lower bound that holds however poorly the nodes follow the integrand, as where it diverges."""
    logs = masses.logs + t * masses.x
    if masses.x.shape[1] == 1:
        return float((masses.weights[:, 0] * np.exp(logs[:, 0] - abs(t) * masses.blur)).sum() / 2)
    between = np.minimum(logs[:, :-1], logs[:, 1:]) + np.log(np.abs(np.diff(masses.x, axis=1)))
    return float(np.exp(between).sum() / 2)


def _exponential_mean(masses: Masses, t: float, precision: Precision) -> tuple[float, float]:
    """The least and the most that the mean of exp(t X) can be. The most is infinite if it may diverge."""
    if t == 0:
        return 1.0, 1.0
    bulk, has_mass = masses.bulk, masses.logs > -np.inf
    terms = np.exp(masses.logs + t * masses.x)
    cells = (masses.weights * terms).sum(axis=1)
    mean = float(cells.sum())
    largest = np.where(has_mass, t * masses.x, -np.inf).max(axis=1)
    errors = SAFETY * np.abs((masses.errors * terms).sum(axis=1)) + np.exp(largest + np.log(masses.doubt))
    errors += np.where(cells > 0, cells * np.expm1(abs(t) * masses.blur), 0)
    size = float((masses.weights * terms * np.abs(masses.x)).sum())
    error = float(errors.sum()) + ROUNDED_INPUTS * precision.eps * abs(t) * size

    side, end = math.copysign(1, t), bulk.support.high if t > 0 else bulk.support.low
    reach = np.where(has_mass, side * (masses.x - bulk.centre), -np.inf).max(axis=1) + masses.blur
    if abs(t) * (abs(end - bulk.centre) - reach.max()) < 1:  # The cells all but reach the end.
        beyond = float(np.exp(t * end + np.log(masses.missing)))
    else:
        outer = cells[reach >= min(OUTER * reach.max(), reach.max())].sum()
        beyond = SAFETY * (outer + masses.missing * mean) if outer < UNSETTLED * mean else math.inf
    if not error + beyond < mean:
        return max(_least_exponential_mean(masses, t), mean - 2 * error if error < mean else 0), math.inf
    return mean - error - beyond, mean + error + beyond


def _is_surely_finite(masses: Masses, t: float) -> bool:
    """Whether the mean of exp(t X) exists. A heavy tail may begin beyond the last cell that has any mass."""
    bulk = masses.bulk
    if t == 0 or math.isfinite(bulk.support.high if t > 0 else bulk.support.low):
        return True
    x = bulk.snap(bulk.centre + math.copysign(REMOTE * bulk.width, t))
    return bool(masses.log_density and masses.log_density(np.array([x]))[0] + t * x < -math.log(REMOTE))


def exponential(masses: Masses, t: Array, precision: Precision) -> tuple[Bounds, Array]:
    """Bounds on the moment generating function, and where it must give a finite number."""
    low, high = np.transpose([_exponential_mean(masses, each, precision) for each in t.tolist()])
    is_finite = (high < math.sqrt(precision.largest)) & [_is_surely_finite(masses, each) for each in t]
    return Bounds(low, high, stated_by=masses.stated_by), is_finite
