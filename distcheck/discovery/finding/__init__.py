"""Lists what looks like a distribution, by names and signatures. It needs only NumPy."""
