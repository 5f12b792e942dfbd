"""Special functions and sums for the families' formulas.

Each returns a ball, flint's midpoint with a radius, that encloses the true value. Each takes bounded work at
any valid parameters, which flint's own functions do not always do.
"""

from distcheck.catalog.special.accuracy import exactly, guarded
from distcheck.catalog.special.circle import von_mises_tail
from distcheck.catalog.special.elementary import (
    central_moment,
    log_beta,
    log_choose,
    log_sqrt_2pi,
    square,
    symmetric_tails,
    xlog1py,
    xlogy,
)
from distcheck.catalog.special.gaussian import NormalSlice, normal_sf, normal_tails
from distcheck.catalog.special.incomplete import IncompleteBeta, IncompleteGamma
from distcheck.catalog.special.lattice import Lattice
from distcheck.catalog.special.terms import Product
from distcheck.catalog.special.zeta import zeta_derivative, zeta_tail

__all__ = [
    "IncompleteBeta",
    "IncompleteGamma",
    "Lattice",
    "NormalSlice",
    "Product",
    "central_moment",
    "exactly",
    "guarded",
    "log_beta",
    "log_choose",
    "log_sqrt_2pi",
    "normal_sf",
    "normal_tails",
    "square",
    "symmetric_tails",
    "von_mises_tail",
    "xlog1py",
    "xlogy",
    "zeta_derivative",
    "zeta_tail",
]
