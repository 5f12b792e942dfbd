"""Automatic derivatives are the true ones.

- The gradients of the log density and of the cdf agree with the derivative of the exact formula.
- They are finite wherever that derivative is.
"""

import distcheck

test_gradients = distcheck.suite(checks="gradients", baseline="baseline.json")
