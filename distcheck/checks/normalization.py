"""The mass or the density totals 1."""

import math
from collections.abc import Iterator

import numpy as np

from distcheck.cases import integrals
from distcheck.cases.blame import culprit
from distcheck.cases.case import Case
from distcheck.cases.fault import Details, Fault, LeftOut
from distcheck.cases.survey import PILOT, Survey
from distcheck.checks.registry import DENSITY, check
from distcheck.evidence.precision import Array
from distcheck.evidence.quadrature import Estimate
from distcheck.model.words import apart

PLAINLY_MISSING = 0.005
PROBES = 2**14


def _is_missing(survey: Survey, missing: float) -> bool:
    """Whether a cdf or draws show that the mass lies where the sum looked, not in a peak that it missed."""
    mesh, support, draws = survey.mesh, survey.support, survey.pilot
    first, last = mesh.x[0, 0] - support.discrete, mesh.x[-1, -1]
    if survey.tail:
        return bool(np.diff(survey.cdf(np.array([first, last])))[0] - mesh.inside().value > missing / 2)
    if support.discrete and (first, last) == (support.low - 1, support.high):
        return True
    if missing < PLAINLY_MISSING or len(draws) < PILOT or not first < draws[0] <= draws[-1] <= last:
        return False
    return not _has_hidden_features(survey, survey.inside(draws))


def _has_hidden_features(survey: Survey, x: Array) -> bool:
    """Whether the density at some of the points is far from its values at the nodes on either side."""
    nodes, logs = survey.mesh.x.ravel(), survey.mesh.log_density.ravel()
    after = np.searchsorted(nodes, x).clip(1, len(nodes) - 1)
    got, neighbours = survey.log_density(survey.precision.snapped(x)), logs[[after - 1, after]]
    return not survey.support.discrete and bool(
        np.any((got > neighbours.max(0) + 0.1) | (got < neighbours.min(0) - 0.1))
    )


def _is_excess(survey: Survey, excess: float) -> bool:
    """Whether the mass is really there. A gap that holds the excess would meet evenly spread probes."""
    mesh = survey.mesh
    if survey.support.discrete or survey.tail:  # a sum has no gaps, and the cdf has pointed out any
        return True
    mass = np.cumsum(np.nan_to_num(mesh.weights * np.exp(mesh.log_density), posinf=0))
    probes = np.interp((np.arange(PROBES) + 0.5) / PROBES * mass[-1], mass, mesh.x.ravel())
    return excess > 3 / PROBES and not _has_hidden_features(survey, probes)


@check("normalization", needs=DENSITY, cases=24, overlaps=True)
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
    shown = _is_missing if total.value < 1 else _is_excess
    if not case.has_reference and not shown(case.survey, abs(1 - total.value)):
        raise LeftOut("the total was off, but a narrow peak or gap could explain that")
    method = culprit(case, [rule.method], rule.spread())

    def details() -> Details:
        seen = apart(total.value, 1)[0]
        message = (
            f"The {'mass' if case.discrete else 'density'} totals {seen} {case.where}, but it must total 1."
        )
        return Details(message, rule.claim("1", total.value, 1), got=total.value, expected=1.0)

    yield case.fault(method, "inconsistent", details, min(abs(total.value - 1), 1))
