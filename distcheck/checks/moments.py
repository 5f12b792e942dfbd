"""Moment formulas agree with the law and with the draws."""

from collections.abc import Iterator

from distcheck.calling.sampler import Sampler
from distcheck.checks.registry import COSTLY, check, has_marginals
from distcheck.compare import formulas, integrals, moments
from distcheck.compare.case import Case
from distcheck.model.ledger import Evidence
from distcheck.model.methods import MOMENTS, POINTWISE

INTEGRALS = (*MOMENTS, "entropy")


@check(
    "moments.density",
    needs=[INTEGRALS, POINTWISE],
    when=has_marginals,
    cases=24,
    decisive=True,
    overlaps=True,
    screens=COSTLY,
)
def formulas_follow_from_the_law(case: Case) -> Iterator[Evidence]:
    """Moments and entropy are the sums or integrals of the density, or else of the cdf or the quantiles."""
    yield from integrals.compare_moments(case, case.subject.offered(*INTEGRALS))


@check("moments.draws", needs="sample", when=has_marginals, cases=8, thorough=1, draws=True, decisive=True)
def draws_have_the_right_moments(case: Case) -> Iterator[Evidence]:
    """The mean, variance and covariance of the draws match the expected values and the formulas."""
    if case.reference or case.stated.fixes_the_law:
        yield from moments.compare(case, Sampler(case))
    else:
        yield from formulas.compare_moments(case, Sampler(case))
