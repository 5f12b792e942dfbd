"""Draws follow the distribution.

- Every interval between exact quantiles holds its share of the draws, in the bulk and in both tails.
- The marginals and other statistics of a vector follow their exact laws, so right marginals with a
  wrong joint law fail.
"""

import distcheck

test_sampling = distcheck.suite(checks="sampling", baseline="baseline.json")
