"""Waiting changes nothing, in the families that have no memory.

- P(X > s + t | X > s) = P(X > t), by the survival function.
- The draws that exceed s, less s, follow the same law as all draws.
"""

import distcheck

test_memorylessness = distcheck.suite(checks="memorylessness", baseline="baseline.json")
