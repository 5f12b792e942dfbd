"""The audit as pytest items."""

ITEM = "distcheck_item"
"""The parameter of a suite's test function."""
