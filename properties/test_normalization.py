"""Probability totals 1.

- The masses of a discrete family sum to 1, and the density of a continuous one integrates to 1.
- The same holds for vector families, over the simplex, the lattice or the whole space.
"""

import distcheck

test_normalization = distcheck.suite(checks="normalization", baseline="baseline.json")
