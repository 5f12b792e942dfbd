"""Relations between families, as data. Importing a file adds its relations to the catalog."""

from distcheck.catalog.relations import (  # noqa: F401
    formulas,
    functions,
    limits,
    marginals,
    mixtures,
    special_cases,
    sums,
    transformations,
    vectors,
)
