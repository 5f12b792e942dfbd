"""Every number agrees with the exact value.

- Densities, both tails, their logarithms, quantiles, moments and entropy match the catalog's formula,
  evaluated in ball arithmetic, up to what rounding the inputs would cause.
- This holds at ordinary parameters, far out in the tails and at extreme parameters. Only the first can
  give an error; the others give warnings.
"""

import distcheck

test_accuracy = distcheck.suite(checks="accuracy", baseline="baseline.json")
