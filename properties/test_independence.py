"""Draws do not depend on each other.

- Draws are independent within a call, from one call to the next and across a batch.
- The same seed gives the same draws.
"""

import distcheck

test_independence = distcheck.suite(checks="independence", baseline="baseline.json")
