"""Recognises a family of the catalog, and the map of its parameters, by the values of a candidate."""
