"""Special functions and sums for the families: true enclosures, in bounded work, at any valid parameters."""

from distcheck.catalog.special.elementary import (
    log_beta,
    log_choose,
    log_sqrt_2pi,
    normal_tails,
    square,
    xlog1py,
    xlogy,
)
from distcheck.catalog.special.incomplete import IncompleteBeta, IncompleteGamma

__all__ = [
    "IncompleteBeta",
    "IncompleteGamma",
    "log_beta",
    "log_choose",
    "log_sqrt_2pi",
    "normal_tails",
    "square",
    "xlog1py",
    "xlogy",
]
