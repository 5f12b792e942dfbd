"""The audit as pytest items."""

ITEM = "distcheck_item"
"""The name of the argument by which the test function of `distcheck.suite` gets its check."""
IMPLEMENTATION, PROPERTY = "implementation", "distcheck_property"
"""The argument and the mark of a test that a user wrote with `for_each_implementation`."""
