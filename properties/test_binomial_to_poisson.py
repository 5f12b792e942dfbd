"""Binomial(n, p) is within min(p, n p^2) of Poisson(n p) in total variation (Barbour and Hall, 1984).

One side is the implementation, and the other is exact.
"""

import numpy as np
from hypothesis import given

import distcheck
from distcheck.strategies import parameters
from distcheck.testing import assert_at_most, for_each_implementation

RARE_EVENTS = parameters({"n": distcheck.count(20, 1000), "rate": distcheck.positive(1, 8)})
COUNTS = np.arange(21)  # leaving out the larger ones can only shorten the distance


def total_variation(first, second):
    return np.abs(first.pmf(COUNTS) - second.pmf(COUNTS)).sum() / 2


@for_each_implementation("Binomial", needs="pmf")
@given(params=RARE_EVENTS)
def test_binomial_tends_to_poisson(implementation, params):
    """Binomial(n, p) is within min(p, n p^2) of Poisson(n p) in total variation."""
    n, p = params["n"], params["rate"] / params["n"]
    distance = total_variation(implementation(n=n, p=p), distcheck.exact("Poisson", rate=n * p))

    assert_at_most(distance, min(p, n * p**2), dtype=implementation.dtype)


@for_each_implementation("Poisson", needs="pmf")
@given(params=RARE_EVENTS)
def test_poisson_is_the_limit_of_binomials(implementation, params):
    """Poisson(n p) is within min(p, n p^2) of Binomial(n, p) in total variation."""
    n, p = params["n"], params["rate"] / params["n"]
    distance = total_variation(implementation(rate=n * p), distcheck.exact("Binomial", n=n, p=p))

    assert_at_most(distance, min(p, n * p**2), dtype=implementation.dtype)
