"""The range in which a method's values must lie whatever the law, such as 0 to 1 for a cdf."""

import math

from distcheck.model.methods import DENSITIES, METHODS, QUANTILES
from distcheck.verdicts.case import Case

NOT_POSSIBLE = "that is not a possible value"


def possible_range(case: Case, method: str) -> tuple[float, float, str]:
    """The least and the greatest possible value, allowing for rounding, and the words for a breach."""
    row, precision, support = METHODS[method], case.subject.precision_of(method), case.support
    ends = [abs(end) for end in (support.low, support.high) if math.isfinite(end)]
    magnitude = max(ends, default=1 if case.discrete else 0)
    slack = precision.error_tolerance * magnitude + precision.tiny
    if row.located:  # It gives a value of the variable, as a mean or a quantile does.
        if method in QUANTILES:
            slack += precision.sqrt_eps * case.law.bulk.width
        return support.low - slack, support.high + slack, "that is outside the support"
    if row.order:  # It is a measure of spread, such as the variance.
        return -slack * slack - precision.tiny, math.inf, "a spread is never negative"
    if case.discrete and method in DENSITIES:  # A mass is a probability, and so has the range of a cdf.
        row = METHODS["logcdf" if row.log else "cdf"]
    low, high = row.possible
    return low - precision.warning_tolerance, high + precision.warning_tolerance, NOT_POSSIBLE
