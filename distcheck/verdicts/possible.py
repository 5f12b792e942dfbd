"""The values that a method can take whatever the law."""

import math

from distcheck.model.methods import DENSITIES, METHODS, QUANTILES
from distcheck.verdicts.case import Case

NOT_POSSIBLE = "that is not a possible value"


def possible_range(case: Case, method: str) -> tuple[float, float, str]:
    """The values that a method can take whatever the law, give or take rounding; and why."""
    row, precision, support = METHODS[method], case.subject.precision_of(method), case.support
    ends = (abs(end) for end in (support.low, support.high) if math.isfinite(end))
    slack = precision.error_tolerance * max(ends, default=case.discrete) + precision.tiny
    if row.located:
        slack += precision.sqrt_eps * case.law.bulk.width if method in QUANTILES else 0
        return support.low - slack, support.high + slack, "that is outside the support"
    if row.order:
        return -slack * slack - precision.tiny, math.inf, "a spread is never negative"
    low, high = (
        METHODS["logcdf" if row.log else "cdf"] if case.discrete and method in DENSITIES else row
    ).possible
    return low - precision.warning_tolerance, high + precision.warning_tolerance, NOT_POSSIBLE
