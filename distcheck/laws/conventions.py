"""Values for which more than one answer is right: a density on an edge or at an atom, and a mode.

`Exact` asks these functions before it holds such a value to the reference's own answer.
"""

import math

import numpy as np

from distcheck.catalog.reference import Reference
from distcheck.laws.law import WholeLaw
from distcheck.model.methods import METHODS
from distcheck.model.precision import INPUT_ULPS, Precision

SEARCH_ERROR = 10
"""A search for a peak may stop this many times further from it than the rounding of the density explains."""


def density_on_edge(
    reference: Reference, precision: Precision, method: str, x: float, *, got: float, exact: float
) -> float:
    """The value to expect of a density on an edge, where it may be either its limit from inside or 0."""
    zero = -math.inf if METHODS[method].log else 0.0
    if got == zero:
        return zero
    if exact != zero or x == 0:
        return exact
    # An edge that is a sum of inputs lies between floats, and this point may be just outside it.
    reach = INPUT_ULPS * precision.ulp(x)
    inside = float(reference.at(method, [x - reach, x + reach]).max())
    if zero < got <= inside:
        return got
    return inside if math.isfinite(got) else exact


def density_at_atom(
    reference: Reference, precision: Precision, method: str, x: float, *, got: float
) -> float:
    """The value to expect of a density at an atom: its mass, unless the code has the atom an ulp away."""
    reach = INPUT_ULPS * precision.ulp(x)
    mass, *beside = reference.at(method, [x, x - reach, x + reach]).tolist()
    return float(next((v for v in beside if math.isclose(got, v, rel_tol=precision.error_tolerance)), mass))


def is_also_a_mode(law: WholeLaw, *, got: float, exact: float) -> bool:
    """Whether `got` is acceptable as the mode of a univariate law, although the reference gives `exact`."""
    if not math.isfinite(got):  # Many texts define no mode where a density peaks on an edge.
        return not law.support.discrete and math.isnan(got) and exact in (law.support.low, law.support.high)
    # A search places a peak to half of the digits, which is no relative accuracy for a mode near 0.
    if not (
        law.support.discrete or abs(got - exact) < SEARCH_ERROR * law.precision.sqrt_eps * law.bulk.width
    ):
        return False
    # Two counts can be equally likely too, and rounding may favour either.
    at_got, at_exact = law.log_density(np.array([got, exact]))
    return bool(at_got > at_exact - (1 if law.support.discrete else SEARCH_ERROR) * law.precision.sqrt_eps)
