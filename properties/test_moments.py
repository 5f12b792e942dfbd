"""The stated moments are those of the distribution.

- The mean, variance and covariance agree with the catalog, with sums or integrals of the density, and
  with the averages of draws.
- So a Poisson's variance equals its mean, and the counts of a Multinomial have negative covariances.
"""

import distcheck

test_moments = distcheck.suite(checks="moments", baseline="baseline.json")
