"""Which method is at fault, when several of them disagree."""

from collections.abc import Sequence

import numpy as np

from distcheck.cases import quantiles, statistics, values
from distcheck.cases.case import Case
from distcheck.cases.fault import LeftOut
from distcheck.cases.survey import Survey
from distcheck.catalog.reference import DENSITIES, TAILS
from distcheck.evidence.precision import Array
from distcheck.model.calls import STATISTICS

MOST_POINTS = 64


def is_off(case: Case, method: str, x: Array | None = None) -> bool:
    """Whether the reference holds the method to be plainly wrong at x, or else at the usual points."""
    if method in STATISTICS:
        faults = statistics.compare(case, method)
    else:
        inverse = method in ("ppf", "isf")
        points = (quantiles.levels(case) if inverse else values.placed(case))[0]
        if x is not None:
            x = np.asarray(x, dtype=float)[:: len(x) // MOST_POINTS + 1]
            points = values.Points(x, "ordinary", np.zeros(len(x)))
        faults = (quantiles.compare if inverse else values.compare)(case, method, points)
    return any(fault.signature.is_error for fault in faults)


def tail_gaps(survey: Survey, method: str) -> tuple[Array, Array, Array, Array]:
    """At the rungs: a tail method as a probability, bounds on it from the density, and the gap."""
    got = survey.case.values(method, survey.rungs, refusable=True).got
    got = np.exp(got) if method.startswith("log") else got
    low, high = survey.integrated_tail(survey.rungs, upper=method.endswith("sf"))
    return got, low, high, np.nan_to_num(np.maximum(np.maximum(low - got, got - high), 0))


def _stands_apart(survey: Survey, method: str) -> bool:
    if method in DENSITIES:
        return method == survey.density and not survey.is_normalized
    if method not in TAILS or not survey.is_normalized:
        return False
    return bool(tail_gaps(survey, method)[-1].max(initial=0) > survey.precision.wrong)


def culprit(case: Case, methods: Sequence[str], x: Array | None = None) -> str:
    """The method to name. A reference must agree that one is wrong, or else the case is left out.

    With no reference it is the first that the density's integrals speak against, or else the last.
    """
    if not case.has_reference:
        return next((method for method in methods if _stands_apart(case.survey, method)), methods[-1])
    for method in methods:
        if is_off(case, method, None if method in ("ppf", "isf") else x):
            return method
    raise LeftOut("a disagreement was within what rounding excuses")
