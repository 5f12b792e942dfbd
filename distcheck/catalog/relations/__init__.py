"""Relations between families, as data."""
