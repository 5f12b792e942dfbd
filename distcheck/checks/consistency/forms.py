"""Checks each method against the implementation's other methods, which needs no exact reference.

Every check here builds a `Law`, which gives bounds on the values of a method, from some other method, and
passes it to `judge_by_law`. `case.stated` is the law as the implementation's own methods state it. The forms
of a function are its variants: pdf and logpdf, or cdf, sf and their logs.
"""

from collections.abc import Iterator

from distcheck.checks.registry import COSTLY, check, univariate, univariate_outside_catalog
from distcheck.laws.by_form import ByForm
from distcheck.laws.by_formulas import ByFormulas
from distcheck.laws.by_stretches import ByStretches
from distcheck.laws.stated import NO_LAW
from distcheck.laws.twin import Twin
from distcheck.model.ledger import Evidence, NoVerdict
from distcheck.model.methods import DENSITIES, METHODS, POINTWISE, QUANTILES, TAILS
from distcheck.table.subject import Subject
from distcheck.verdicts.arguments import among_methods, arguments, in_the_body
from distcheck.verdicts.case import Case
from distcheck.verdicts.judging import judge_by_law

COMPARED_ACROSS_DTYPES = (*POINTWISE, "mean", "variance", "std", "entropy")
"""The methods whose float32 values are compared with their own float64 values."""


def _partner(case: Case, method: str) -> str | None:
    """The form that a method is compared with: one that is listed before it, of the same tail if possible."""
    forms = case.subject.offered(*(DENSITIES if method in DENSITIES else TAILS))
    earlier = forms[: forms.index(method)]
    return min(earlier, key=lambda other: METHODS[other].upper != METHODS[method].upper, default=None)


@check(
    "consistency.forms",
    needs=[DENSITIES + TAILS],
    cases=20,
    thorough=1,
    decisive=True,
    overlaps=True,
    screens=COSTLY,
)
def forms_agree(case: Case) -> Iterator[Evidence]:
    """Each log form is the log of its plain form, and the two tails total 1."""
    for method in case.subject.offered(*DENSITIES, *TAILS):
        if partner := _partner(case, method):
            yield from judge_by_law(case, method, ByForm(case, partner), among_methods(case, method))


@check(
    "consistency.integral",
    needs=[TAILS, DENSITIES],
    when=univariate,
    cases=14,
    thorough=1,
    decisive=True,
    overlaps=True,
    screens=COSTLY,
)
def tails_integrate_the_density(case: Case) -> Iterator[Evidence]:
    """The cdf and the survival function are the integrals, or sums, of the density."""
    stated = case.stated
    if not stated.density:
        raise NoVerdict("unopposed", NO_LAW)
    for method in case.subject.offered(*TAILS):
        if stated.is_slow:  # The whole density is too slow to integrate, so only short stretches are.
            stretches = ByStretches(stated.layout)
            yield from judge_by_law(
                case, method, stretches, [points for points in stretches.points if len(points.x)]
            )
        else:
            yield from judge_by_law(case, method, stated.density, among_methods(case, method))


@check(
    "consistency.quantiles",
    needs=[(*QUANTILES, "median"), POINTWISE],
    when=univariate,
    cases=14,
    thorough=1,
    decisive=True,
    overlaps=True,
    screens=COSTLY,
)
def quantiles_invert_the_cdf(case: Case) -> Iterator[Evidence]:
    """The implementation's own probability of being at most a quantile is that quantile's level."""
    for method in case.subject.offered(*QUANTILES, "median"):
        yield from judge_by_law(case, method, case.stated.without(method), among_methods(case, method))


@check(
    "consistency.formulas",
    needs=["std moment", "mean variance"],
    when=univariate_outside_catalog,
    cases=14,
    screens=COSTLY,
)
def formulas_agree(case: Case) -> Iterator[Evidence]:
    """The standard deviation is the root of the variance, and raw moments follow from it and the mean."""
    for method in case.subject.offered("std", "moment"):
        # Only the first two raw moments follow from the mean and the variance.
        yield from judge_by_law(case, method, ByFormulas(case), arguments(case, method)[:2])


def _has_two_dtypes(subject: Subject) -> bool:
    scalars = univariate_outside_catalog(subject) and not subject.space.dimensions
    return scalars and subject.implementation.declared and subject.implementation.runs_in_double


@check("consistency.dtypes", needs=[COMPARED_ACROSS_DTYPES], when=_has_two_dtypes, cases=24)
def float32_agrees_with_float64(case: Case) -> Iterator[Evidence]:
    """In float32 it gives what it gives in float64, up to what rounding the inputs excuses."""
    for method in case.offered(*COMPARED_ACROSS_DTYPES):  # The twin is the same code, run in float64.
        yield from judge_by_law(case, method, Twin(case), in_the_body(case, method))
