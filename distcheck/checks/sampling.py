"""Draws follow the law."""

from collections.abc import Iterator

from distcheck.calling.sampler import Sampler, planned
from distcheck.checks.registry import COSTLY, check, has_marginals, univariate_outside_catalog
from distcheck.compare import formulas
from distcheck.compare.case import Case
from distcheck.compare.fit import interval_test, nulls_of
from distcheck.model.ledger import Evidence, NoVerdict


@check(
    "sampling.fit",
    needs="sample",
    when=has_marginals,
    cases=70,
    extremes=56,
    thorough=4,
    draws=True,
    decisive=True,
    screens=1,
    calls=planned,
)
def draws_fit_the_law(case: Case) -> Iterator[Evidence]:
    """Every interval gets its share of the draws; for vectors, of each marginal and joint statistic."""
    sampler = Sampler(case)
    yield from interval_test(
        case, sampler, nulls_of(case.expected, case.rng, brief=case.brief), sampler.screen
    )


@check(
    "sampling.median",
    needs=["median", "sample"],
    when=univariate_outside_catalog,
    cases=14,
    thorough=1,
    draws=True,
    decisive=True,
    screens=COSTLY,
)
def half_of_the_draws_lie_on_each_side(case: Case) -> Iterator[Evidence]:
    """At most half of the draws lie below the median, and at most half above it."""
    if case.stated.fixes_the_law:  # which judges both more sharply, and can tell which one is wrong
        raise NoVerdict("unopposed", "its other methods judge the median")
    yield from formulas.compare_median(case, Sampler(case))
