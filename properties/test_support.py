"""Values lie where the family says they can.

- Outside the support the density is 0, and the cdf is 0 below it and 1 above it.
- The quantiles at 0 and 1 are the ends of the support.
- Every draw lies in the support, and the draws of a discrete family are whole numbers.
"""

import distcheck

test_support = distcheck.suite(checks="support", baseline="baseline.json")
