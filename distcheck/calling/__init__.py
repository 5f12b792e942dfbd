"""Calls to an implementation: what they may cost, and what becomes of those that fail."""
