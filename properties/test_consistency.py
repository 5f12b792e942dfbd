"""The methods of an implementation describe one and the same law.

- `logpdf`, `logcdf` and `logsf` are the logarithms of `pdf`, `cdf` and `sf`.
- `cdf` and `sf` sum to 1, and the cdf never falls.
- The cdf grows by the integral or the sum of the density.
- `ppf` inverts `cdf`, and `isf` inverts `sf`.
- An object answers the same however it has been used, and beside another.
"""

import distcheck

test_consistency = distcheck.suite(checks="consistency", baseline="baseline.json")
