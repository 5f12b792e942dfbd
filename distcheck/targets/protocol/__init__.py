"""Targets in other languages, which speak the line protocol."""
