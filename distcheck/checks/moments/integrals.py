"""Checks the moments and the entropy against integrals of the implementation's own density or cdf."""

from collections.abc import Iterable, Iterator

import numpy as np

from distcheck.checks.registry import COSTLY, check, has_marginals
from distcheck.laws.by_density import NOT_NORMALIZED
from distcheck.laws.by_integrals import UNSETTLED, ByIntegrals
from distcheck.laws.by_nodes import on_cubature
from distcheck.laws.law import Points
from distcheck.model.ledger import Evidence, Judged, NoVerdict, Unjudged
from distcheck.model.methods import MOMENTS, POINTWISE
from distcheck.table.instance import Reading
from distcheck.verdicts.against import against
from distcheck.verdicts.arguments import arguments
from distcheck.verdicts.case import Case
from distcheck.verdicts.judging import settled

INTEGRALS = (*MOMENTS, "entropy")
NEITHER = "it gives no finite value, and the integral does not converge either"


def _laws(case: Case) -> Iterator[ByIntegrals]:
    """The ways to take an expectation, the most accurate first."""
    if not case.event:  # Its values are single numbers.
        yield from case.stated.integrators()
        return
    rule = on_cubature(case, case.exact)
    if not rule.is_normalized:
        raise NoVerdict("inconclusive", NOT_NORMALIZED)
    yield rule


def by_first_that_tells(
    case: Case, method: str, points: Points | None, laws: Iterable[ByIntegrals]
) -> list[Evidence]:
    """Judge a statistic by each way of integrating in turn, until one of them reaches a verdict.

    For a raw moment, `points` holds the order. If no way reaches a verdict, the last reason is recorded.
    """
    why = NoVerdict("inconclusive", UNSETTLED)
    for law in laws:
        try:
            evidence = settled(case, against(case, method, law, points))
        except NoVerdict as reason:
            why = reason
            continue
        reading = case.statistic(method, refusable=True, order=int(points.x[0]) if points else 0)
        has_verdict = any(not isinstance(each, Judged) or each.values for each in evidence)
        call_failed = not (reading.answered.all() or reading.refused)
        if has_verdict or call_failed:
            return evidence
        if not np.isfinite(reading.got).all():
            why = NoVerdict("unopposed", NEITHER)
    return [why.of(method)]


def _by_integrals(case: Case, method: str, points: Points | None) -> list[Evidence]:
    try:
        return by_first_that_tells(case, method, points, _laws(case))
    except NoVerdict as why:
        return [why.of(method)]


def is_left_open(case: Case, formula: Reading) -> bool:
    """Whether no integral judges a formula, because there is none to take or because none settles."""
    if not case.stated.determines_the_law:
        return True
    orders = formula.call.x
    points = None if orders is None else Points(orders, "ordinary", np.zeros(1))
    evidence = _by_integrals(case, formula.call.method, points)
    return any(isinstance(each, Unjudged) and each.reason in ("inconclusive", "time") for each in evidence)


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
    for method in case.subject.offered(*INTEGRALS):
        for points in arguments(case, method):
            yield from _by_integrals(case, method, points)
