"""The references in the libraries' tables. None of these tests needs the library itself."""

import pytest

from distcheck.catalog.references import referenced
from distcheck.libraries import library_named
from distcheck.libraries.library import member_of
from distcheck.search.space import Space

LIBRARIES = ("numpy", "jax", "tfp", "pymc", "r", "jstat", "julia")
ROWS = [row for name in LIBRARIES for row in library_named(name).others if row.reference]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.name)
def test_a_reference_is_a_law_at_the_example_parameters(row):
    example = Space.of(row.domains, "float64").example()
    referenced(row.reference, row.domains, example, lambda params: row.support)


@pytest.mark.parametrize("name", ["tfp", "pymc"])
def test_two_thirds_of_the_distributions_have_an_exact_law(name):
    library = library_named(name)
    rows = (*library.bindings, *library.others)
    bound = {member_of(row.name) for row in rows}
    exact = {member_of(row.name) for row in rows if row.family or row.reference}
    assert not bound & library.reasons.keys()
    assert 3 * len(exact) >= 2 * (len(bound) + len(library.reasons))
