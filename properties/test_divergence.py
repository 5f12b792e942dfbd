"""The Kullback-Leibler divergence is right.

- It agrees with the catalog, is never negative, and is 0 from a distribution to itself.
- It is infinite only where the supports do not match.
"""

import distcheck

test_divergence = distcheck.suite(checks="divergence", baseline="baseline.json")
