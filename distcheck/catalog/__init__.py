"""The families whose exact values distcheck knows, with the relations and conjugate pairs among them.

Importing this package fills FAMILIES, RELATIONS and PAIRS. The names here are public, for extensions.
"""

from distcheck.catalog import conjugates, families, relations  # noqa: F401
from distcheck.catalog.balls import INF, Unanswerable, Undefined
from distcheck.catalog.defined import Defined, Formula
from distcheck.catalog.family import FAMILIES, Family, Law, Multivariate, View
from distcheck.catalog.relation import PAIRS, RELATIONS, Construction, Identity, Limit, Pair, Side
from distcheck.catalog.univariate import Continuous, Discrete

__all__ = [
    "FAMILIES",
    "INF",
    "PAIRS",
    "RELATIONS",
    "Construction",
    "Continuous",
    "Defined",
    "Discrete",
    "Family",
    "Formula",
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
