"""The mass or the density totals 1."""

import math
from collections.abc import Iterator

import numpy as np

from distcheck.cases import integrals
from distcheck.cases.blame import culprit
from distcheck.cases.case import Case
from distcheck.cases.fault import Details, Fault, LeftOut
from distcheck.cases.survey import Survey
from distcheck.checks.registry import (
    DENSITY,
    check,
)
from distcheck.evidence.quadrature import Estimate
from distcheck.words import apart

PLAINLY_MISSING = 0.02


def _is_missing(survey: Survey, missing: float) -> bool:
    """Whether a cdf or draws show that the mass lies where the sum looked, and not in a peak that it missed."""
    mesh = survey.mesh
    first, last = mesh.x[0, 0] - survey.support.discrete, mesh.x[-1, -1]
    if survey.tail:
        return bool(np.diff(survey.cdf(np.array([first, last])))[0] - mesh.inside().value > missing / 2)
    if survey.support.discrete and (first, last) == (survey.support.low - 1, survey.support.high):
        return True
    draws = survey.pilot
    if (
        missing < PLAINLY_MISSING
        or not len(draws)
        or (survey.support.discrete and not first < draws[0] <= draws[-1] <= last)
    ):
        return False
    return survey.integrate(np.unique(draws[::8])).integral().value < 1 - missing / 2


@check("normalization", needs=DENSITY, cases=24)
def density_totals_one(case: Case) -> Iterator[Fault]:
    """The mass function sums to 1, or the density integrates to 1."""
    rule = integrals.rule(case)
    total, tolerance = rule.integral("1"), case.precision.wrong
    if case.has_reference and rule.survey:  # the reference knows the mass beyond the nodes
        mesh = rule.survey.mesh
        below, above = case.oracle.reference.tails([mesh.x[0, 0] - case.discrete, mesh.x[-1, -1]])[
            :2
        ].diagonal()
        total = Estimate(mesh.inside().value + below + above, mesh.inside().uncertainty)
    if not abs(total.value - 1) > tolerance + total.uncertainty:
        if not total.uncertainty < 100 * tolerance or math.isnan(total.value):
            raise LeftOut("the integral did not converge")
        case.trial.points += 1
        case.trial.rules_out = f"a total that is off by more than {100 * tolerance:.1g}"
        return
    if (
        not case.has_reference
        and total.value < 1
        and not (rule.survey and _is_missing(rule.survey, 1 - total.value))
    ):
        raise LeftOut("the total fell short, and no cdf or draws show where the rest of the mass should lie")
    method = culprit(case, [rule.method], rule.spread())

    def details() -> Details:
        seen = apart(total.value, 1)[0]
        message = (
            f"The {'mass' if case.discrete else 'density'} totals {seen} {case.where}, but it must total 1."
        )
        return Details(message, rule.claim("1", total.value, 1), got=total.value, expected=1.0)

    yield case.fault(method, "inconsistent", details, min(abs(total.value - 1), 1))
