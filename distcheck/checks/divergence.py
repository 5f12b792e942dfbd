"""The Kullback-Leibler divergence is right."""

from collections.abc import Iterator

from distcheck.calling.subject import Subject
from distcheck.catalog import Family
from distcheck.checks.registry import COSTLY, check
from distcheck.compare import divergence
from distcheck.compare.case import Case
from distcheck.model.ledger import Evidence, NoVerdict


def _has_formula(subject: Subject) -> bool:
    return "kl" in subject.methods and subject.family is not None and subject.family.kl is not Family.kl


def _has_no_formula(subject: Subject) -> bool:
    return "kl" in subject.methods and not _has_formula(subject)


@check(
    "divergence",
    needs="kl",
    when=_has_formula,
    cases=40,
    extremes=40,
    decisive=True,
    screens=1,
    calls=divergence.planned,
)
def divergence_is_exact(case: Case) -> Iterator[Evidence]:
    """KL is exact: never negative, 0 on itself, and infinite only where the supports differ."""
    for first, second in divergence.pairs(case):
        yield from divergence.compare_exact(first, second)


@check("divergence.integral", needs="kl", when=_has_no_formula, cases=10, decisive=True, screens=COSTLY)
def divergence_is_an_expectation(case: Case) -> Iterator[Evidence]:
    """KL is the mean, under the first law, of the difference of the two log densities."""
    for first, second in divergence.pairs(case):
        try:
            yield from divergence.compare_integral(first, second)
        except NoVerdict as why:
            yield why.of("kl")
