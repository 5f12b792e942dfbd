"""An array gives what its elements give.

- A point's value does not depend on the other points in the call or on their order.
- The input is not modified.
- A batch of parameters equals its members, and its shapes broadcast.
"""

import distcheck

test_arrays = distcheck.suite(checks="arrays", baseline="baseline.json")
