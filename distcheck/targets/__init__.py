"""Targets, each behind a process boundary. The worker imports this package, so it imports nothing."""
