"""One file per library: a table from the catalog to its calls, with its conventions as data."""
