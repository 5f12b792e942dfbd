"""The families whose exact values distcheck knows, with the relations and conjugate pairs among them.

Importing this package fills FAMILIES, RELATIONS and PAIRS. The names here are public, for extensions.
"""

from distcheck.catalog import conjugates, families, relations  # noqa: F401
from distcheck.catalog.family import (
    FAMILIES,
    INF,
    Continuous,
    Discrete,
    Family,
    Law,
    Multivariate,
    Unanswerable,
    Undefined,
    View,
)
from distcheck.catalog.relation import PAIRS, RELATIONS, Construction, Identity, Limit, Pair, Side

__all__ = [
    "FAMILIES",
    "INF",
    "PAIRS",
    "RELATIONS",
    "Construction",
    "Continuous",
    "Discrete",
    "Family",
    "Identity",
    "Law",
    "Limit",
    "Multivariate",
    "Pair",
    "Side",
    "Unanswerable",
    "Undefined",
    "View",
]
