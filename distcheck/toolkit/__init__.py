"""Joins `distcheck.exact`, `distcheck.strategies` and `distcheck.testing` to the checks' own machinery."""
