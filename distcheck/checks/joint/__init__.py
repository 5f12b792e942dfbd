"""Checks of distributions of vectors that are outside the catalog, and so have no exact reference."""
