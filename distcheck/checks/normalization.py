"""The mass or the density totals 1."""

from collections.abc import Iterator

from distcheck.checks.registry import COSTLY, check, has_marginals
from distcheck.compare import integrals
from distcheck.compare.case import Case
from distcheck.model.ledger import Evidence
from distcheck.model.methods import DENSITIES


@check(
    "normalization",
    needs=[DENSITIES],
    when=has_marginals,
    cases=24,
    decisive=True,
    overlaps=True,
    screens=COSTLY,
)
def density_totals_one(case: Case) -> Iterator[Evidence]:
    """The mass function sums to 1, or the density integrates to 1."""
    yield from integrals.compare_total(case)
