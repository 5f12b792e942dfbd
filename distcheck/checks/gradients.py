"""Automatic differentiation gives the exact derivatives."""

from collections.abc import Iterator

from distcheck.calling.subject import Subject
from distcheck.checks.registry import COSTLY, check
from distcheck.compare import gradients
from distcheck.compare.case import Case
from distcheck.model.ledger import Evidence


def _is_differentiable(subject: Subject) -> bool:
    return subject.in_catalog and "grad" in subject.methods


@check("gradients", needs="grad", when=_is_differentiable, cases=14, decisive=True, screens=COSTLY)
def gradients_are_exact(case: Case) -> Iterator[Evidence]:
    """The derivatives of the log density and the cdf match the exact ones, and are finite where those are."""
    x = case.points[0].x[:6].tolist()
    for method in case.subject.offered("logpdf", "cdf"):
        for wrt in gradients.variables(case):
            yield from gradients.compare(case, method, wrt, x)
