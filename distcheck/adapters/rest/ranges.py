"""Ordinary ranges and reasons that the recipes of several libraries share."""

from distcheck.domains import positive, probability, real

LOCATION, SPREAD, SHAPE, SHARE = real(-3, 3), positive(0.3, 3), positive(0.5, 20), probability(0.05, 0.95)
MATRICES = "its values are matrices that fill no box, and outside the catalog those are not judged"
