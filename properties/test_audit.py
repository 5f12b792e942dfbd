"""Every built-in check, against the baseline. The other modules show how to write laws of your own."""

import distcheck

test_audit = distcheck.suite()
