"""Laws that tie families together. The statements themselves are catalog data."""
