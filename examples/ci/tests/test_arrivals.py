"""One test per check. The target, profile and baseline are those of [tool.distcheck]."""

import distcheck

test_arrivals = distcheck.suite()
