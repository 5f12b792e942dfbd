"""The stated moments are those of the distribution.

- The mean, variance and covariance agree with sums or integrals of the density, and with the averages
  of draws, which agree with the catalog too.
- So a Poisson's variance equals its mean, and the counts of a Multinomial have negative covariances.
"""

import distcheck

test_moments = distcheck.suite(checks="moments", baseline="baseline.json")
