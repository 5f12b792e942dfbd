"""Automatic differentiation gives the right derivatives."""

from collections.abc import Callable, Iterator

from distcheck.calling.subject import Subject
from distcheck.checks.registry import COSTLY, check
from distcheck.compare import divergence, gradients, pathwise, slopes
from distcheck.compare.case import Case
from distcheck.model.ledger import Evidence, NoVerdict

MOST_DECADES = 8
"""Further from the example, a tail's series may not end, and a hang costs a process all that it compiled."""


def _has_exact_gradients(subject: Subject) -> bool:
    return subject.in_catalog and "grad" in subject.methods


def _has_other_gradients(subject: Subject) -> bool:
    """Exact ones are had in one dimension only. A library would compile for each of the others."""
    if subject.in_catalog and not (subject.space.dimensions and subject.implementation.declared):
        return False
    return "grad" in subject.methods


def _differentiates(method: str, known: Callable[[Subject], bool]) -> Callable[[Subject], bool]:
    return lambda subject: _has_exact_gradients(subject) and method in subject.methods and known(subject)


@check(
    "gradients", needs="grad", when=_has_exact_gradients, cases=18, extremes=24, decisive=True, screens=COSTLY
)
def gradients_are_exact(case: Case) -> Iterator[Evidence]:
    """The derivatives of the log density and the tails are the exact ones, from the centre to far out."""
    methods = ["logpdf", "cdf"] if case.brief else ["logpdf", "cdf", "logcdf", "logsf"]
    if case.subject.implementation.compiles and max(map(abs, case.position)) > MOST_DECADES:
        methods = ["logpdf"]
    for method in case.subject.offered(*methods):
        yield from gradients.at_points(case, method)


@check(
    "gradients.quantiles",
    needs="grad",
    when=_differentiates("ppf", lambda subject: subject.is_univariate and not subject.discrete),
    cases=10,
    extremes=12,
)
def quantiles_have_exact_gradients(case: Case) -> Iterator[Evidence]:
    """The derivatives of the quantiles are the exact ones."""
    yield from gradients.of_quantiles(case)


@check(
    "gradients.entropy",
    needs="grad",
    when=_differentiates("entropy", lambda subject: hasattr(subject.family, "entropy")),
    cases=14,
    extremes=12,
)
def entropy_has_exact_gradients(case: Case) -> Iterator[Evidence]:
    """The derivatives of the entropy are the exact ones."""
    yield from gradients.of_entropy(case)


@check(
    "gradients.divergence",
    needs="grad",
    when=_differentiates("kl", divergence.has_formula),
    cases=14,
    extremes=12,
)
def divergence_has_exact_gradients(case: Case) -> Iterator[Evidence]:
    """The derivatives of KL, by the parameters of either law, are the exact ones."""
    for first, second in divergence.pairs(case):
        yield from gradients.of_divergence(first, second)


@check("gradients.density", needs="grad", when=_has_other_gradients, cases=14, decisive=True, screens=COSTLY)
def gradients_add_up_to_the_change(case: Case) -> Iterator[Evidence]:
    """Along a short path, the derivatives of the log density add up to the change in its value."""
    by_point = [] if case.discrete or case.event or case.support.atoms else ["x"]
    for wrt in (*slopes.parameters(case), *by_point):
        for share in slopes.STEPS:
            yield from slopes.compare(case, wrt, share)


@check(
    "gradients.draws",
    needs="rsample",
    when=lambda subject: "rsample" in subject.methods,
    cases=14,
    thorough=2,
    decisive=True,
    screens=COSTLY,
)
def draws_carry_their_gradients(case: Case) -> Iterator[Evidence]:
    """The derivatives of reparameterized draws add up, on average, to how far the draws move."""
    for wrt in slopes.parameters(case):
        if wrt in case.subject.implementation.reparameterized:
            try:
                yield from pathwise.compare(case, wrt)
            except NoVerdict as why:
                yield why.of("rsample")
