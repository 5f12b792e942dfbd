"""Having waited changes nothing. The waits are whole numbers for a Geometric, which counts from 1."""

from hypothesis import assume, given
from hypothesis import strategies as st

from distcheck.testing import assert_close, assert_same_law, for_each_implementation


@for_each_implementation("Exponential", "Geometric", needs="sf")
@given(data=st.data(), levels=st.tuples(st.floats(0.1, 0.9), st.floats(0.1, 0.9)))
def test_waiting_changes_nothing(implementation, data, levels):
    """P(X > s + t) = P(X > s) P(X > t)."""
    dist = implementation(**data.draw(implementation.parameters()))
    s, t = dist.exact.ppf(levels)
    assume(dist.exact.sf(s + t) > 1e-3)  # further out, 1 - cdf is a fair way to compute it and has few digits

    assert_close(dist.sf(s + t), dist.sf(s) * dist.sf(t))


@for_each_implementation("Exponential", "Geometric", needs="sample")
@given(data=st.data())
def test_survivors_start_afresh(implementation, data):
    """What is left of the draws that outlast a wait has the law of a fresh draw."""
    dist = implementation(**data.draw(implementation.parameters()))
    wait = dist.exact.median()
    assume(dist.exact.sf(wait) > 0.25)

    def rest_of_the_wait(n, rng):
        x = dist.sample(5 * n + 1000, rng)  # all but sure to hold n survivors
        return (x[x > wait] - wait)[:n]

    assert_same_law(rest_of_the_wait, dist.sample, draws=2**14)
