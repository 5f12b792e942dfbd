"""The Kullback-Leibler divergence is right."""

from collections.abc import Iterator

from distcheck.calling.subject import Subject
from distcheck.checks.registry import COSTLY, Variant, check, univariate
from distcheck.compare import batches, divergence, partners
from distcheck.compare.case import Case
from distcheck.compare.scenario import Scenario
from distcheck.model.ledger import Evidence


def _has_formula(subject: Subject) -> bool:
    return "kl" in subject.methods and divergence.has_formula(subject)


def _has_no_formula(subject: Subject) -> bool:
    return "kl" in subject.methods and not divergence.has_formula(subject)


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
        yield from divergence.compare(first, second)


@check("divergence.integral", needs="kl", when=_has_no_formula, cases=10, decisive=True, screens=COSTLY)
def divergence_is_an_expectation(case: Case) -> Iterator[Evidence]:
    """KL is the mean, under the first law, of the difference of the two log densities."""
    for first, second in divergence.pairs(case):
        yield from divergence.compare(first, second)


def _partners(subject: Subject) -> list[Variant]:
    variants = []
    for partner in partners.partners(subject):
        name = partner.implementation.name
        law = f"{{law}} The second is a {name}."
        variants.append(Variant(name.rpartition(".")[2], law, subject.space.domains, partner))
    return variants


@check("divergence.between", when=univariate, cases=10, thorough=1, variants=_partners)
def divergence_between_classes_is_exact(scenario: Scenario[Subject]) -> Iterator[Evidence]:
    """KL to a law of another class is the mean of the log ratio of their densities, in a batch too."""
    case = Case.of(scenario.trial, scenario.trial.subject, scenario.params)
    pairs = list(partners.pairs(case, scenario.variant))
    for first, second in pairs:
        yield from divergence.compare(first, second)
    if pairs and case.trial.thorough and all(each.subject.implementation.batched for each in pairs[0]):
        yield from batches.divergences(*pairs[0])
