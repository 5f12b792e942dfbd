"""Code that promises to refuse invalid input raises or gives NaN for it."""
