"""Automatic differentiation gives the right derivatives."""

from collections.abc import Iterator

from distcheck.calling.subject import Subject
from distcheck.checks.registry import COSTLY, check
from distcheck.compare import gradients, pathwise, slopes
from distcheck.compare.case import Case
from distcheck.model.ledger import Evidence, NoVerdict


def _has_exact_gradients(subject: Subject) -> bool:
    return subject.in_catalog and "grad" in subject.methods and not subject.space.dimensions


def _has_other_gradients(subject: Subject) -> bool:
    return "grad" in subject.methods and not _has_exact_gradients(subject)


@check("gradients", needs="grad", when=_has_exact_gradients, cases=14, decisive=True, screens=COSTLY)
def gradients_are_exact(case: Case) -> Iterator[Evidence]:
    """The derivatives of the log density and the cdf match the exact ones, and are finite where those are."""
    x = case.points[0].x[:6].tolist()
    for method in case.subject.offered("logpdf", "cdf"):
        for wrt in gradients.variables(case):
            yield from gradients.compare(case, method, wrt, x)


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
