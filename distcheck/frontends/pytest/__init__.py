"""The audit as pytest items."""

ITEM = "distcheck_item"
"""The parameter of a suite's test function."""
IMPLEMENTATION, PROPERTY = "implementation", "distcheck_property"
"""The argument and the mark of a user's own test on each implementation."""
