"""Moments and entropy against integrals of the law that the implementation states."""

from collections.abc import Iterable, Iterator

import numpy as np

from distcheck.checks.registry import COSTLY, check, has_marginals
from distcheck.laws.by_density import NOT_NORMALIZED
from distcheck.laws.by_integrals import UNSETTLED, ByIntegrals
from distcheck.laws.by_nodes import on_cubature
from distcheck.laws.law import Points
from distcheck.model.ledger import Evidence, Judged, NoVerdict
from distcheck.model.methods import MOMENTS, POINTWISE
from distcheck.verdicts.against import against
from distcheck.verdicts.arguments import arguments
from distcheck.verdicts.case import Case
from distcheck.verdicts.judging import settled

INTEGRALS = (*MOMENTS, "entropy")
NEITHER = "it gives no finite value, and the integral does not converge either"


def _laws(case: Case) -> Iterator[ByIntegrals]:
    """The ways to take an expectation, the most accurate first."""
    if not case.event:
        yield from case.stated.integrators()
    elif (rule := on_cubature(case, case.exact)).is_normalized:
        yield rule
    else:
        raise NoVerdict("inconclusive", NOT_NORMALIZED)


def by_first_that_tells(
    case: Case, method: str, points: Points | None, laws: Iterable[ByIntegrals]
) -> list[Evidence]:
    why = NoVerdict("inconclusive", UNSETTLED)
    for law in laws:
        try:
            evidence = settled(case, against(case, method, law, points))
        except NoVerdict as doubt:
            why = doubt
            continue
        reading = case.statistic(method, True, int(points.x[0]) if points else 0)
        has_verdict = any(not isinstance(each, Judged) or each.values for each in evidence)
        if has_verdict or not (reading.answered.all() or reading.refused):
            return evidence
        if not np.isfinite(reading.got).all():
            why = NoVerdict("unopposed", NEITHER)
    return [why.of(method)]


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
            try:
                yield from by_first_that_tells(case, method, points, _laws(case))
            except NoVerdict as why:
                yield why.of(method)
