"""Checks the hazard and the cumulative hazard, against the exact law or else against the stated one."""

from collections.abc import Iterator

import numpy as np

from distcheck.checks.registry import check, on_the_line
from distcheck.laws.hazards import Hazards
from distcheck.laws.law import Points
from distcheck.model.ledger import Evidence, Judged, NoVerdict
from distcheck.model.methods import having
from distcheck.verdicts.arguments import arguments
from distcheck.verdicts.case import Case
from distcheck.verdicts.judging import judge_by_law

HAZARDS = having("hazard")
DEEPEST = 1e4
"""Beyond a tail probability of exp(-DEEPEST), the logs of the density and of the tail cancel too far."""


def _with_a_hazard(case: Case, points: Points) -> Points:
    """The points without the atoms and the ends of a continuous law, where texts define no hazard."""
    support, x = case.support, points.x
    kept = ~np.isin(x, case.precision.snapped(support.atoms)) & (points.depth < DEEPEST)
    if not case.discrete:
        kept &= (x > support.low) & (x < support.high)
    return Points(x[kept], points.region, points.depth[kept])


@check(
    "consistency.hazards",
    needs=[HAZARDS],
    when=on_the_line,
    cases=44,
    extremes=24,
    thorough=1,
    decisive=True,
    screens=1,
)
def hazards_follow_from_the_law(case: Case) -> Iterator[Evidence]:
    """The hazard is the density over the chance of reaching the point, and the cumulative one is -log sf."""
    law, stand_ins = Hazards(case.law, case.label), case.subject.implementation.stand_ins

    def judge(method: str) -> Iterator[Evidence]:
        if not case.reference and (method in stand_ins.values() or not case.stated.determines_the_law):
            raise NoVerdict("unopposed", "there is no density, cdf or quantile function to compare it with")
        groups = [_with_a_hazard(case, points) for points in arguments(case, method) if points]
        for evidence in judge_by_law(case, method, law, [points for points in groups if len(points.x)]):
            yield evidence
            if isinstance(evidence, Judged):  # A method that stands in for a tail is judged by the other.
                yield from (
                    Judged(stand_ins[m], evidence.values) for m in evidence.stated_by if m in stand_ins
                )

    yield from case.each(HAZARDS, judge)
