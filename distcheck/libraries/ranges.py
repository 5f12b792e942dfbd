"""Ordinary ranges and supports that several libraries use for their families outside the catalog."""

import math

from distcheck.domains import Domain, positive, probability, real
from distcheck.model.spaces import interval, vector

LOCATION, SPREAD, SHAPE, SHARE = real(-3, 3), positive(0.3, 3), positive(0.5, 20), probability(0.05, 0.95)
LOCATIONS, SPREADS, LOGITS = vector(LOCATION, 3), vector(SPREAD, 3), vector(real(-2, 2), 3)
ANGLE = real(-2.5, 2.5)
WINDOW: dict[str, Domain] = {"low": real(-1.5, 1.5), "width": positive(0.5, 10)}

LINE, POSITIVE = interval(-math.inf, math.inf), interval(0, math.inf)
CHOLESKY = vector([POSITIVE, LINE, POSITIVE])
"""The entries of a 2 by 2 Cholesky factor, which TRIANGLE takes from draws."""
TRIANGLE = "[:, [0, 1, 1], [0, 0, 1]]"
CORRELATIONS = vector(interval(-1, 1), 3)
"""The entries below the diagonal of the Cholesky factor of a correlation matrix, which BELOW takes."""
BELOW = "[:, [1, 2, 2], [0, 0, 1]]"

UNIFORM_ENTRY = "0 * {x} - np.log(2)"
"""The log density of one entry of a uniform direction in three dimensions."""
