"""Ordinary ranges and supports that several libraries use for their families outside the catalog.

The catalog gives each of its own families a range for every parameter. For any other family, the library's
table has to say where the search should look, and it takes the usual choices from here.
"""

import math

from distcheck.domains import Domain, positive, probability, real
from distcheck.model.spaces import interval, vector

LOCATION = real(-3, 3)
SPREAD = positive(0.3, 3)
SHAPE = positive(0.5, 20)
SHARE = probability(0.05, 0.95)
ANGLE = real(-2.5, 2.5)
LOCATIONS, SPREADS, LOGITS = vector(LOCATION, 3), vector(SPREAD, 3), vector(real(-2, 2), 3)
WINDOW: dict[str, Domain] = {"low": real(-1.5, 1.5), "width": positive(0.5, 10)}
"""The interval to which a law is truncated, given by its width so that its ends are always in order."""

LINE, POSITIVE = interval(-math.inf, math.inf), interval(0, math.inf)

# Outside the catalog, a law of matrices is judged as the law of the vector of their free entries.
CHOLESKY = vector([POSITIVE, LINE, POSITIVE])
"""The support of the three entries of a 2 by 2 Cholesky factor."""
TRIANGLE = "[:, [0, 1, 1], [0, 0, 1]]"
"""Source for the index that picks those entries from an array of draws."""
