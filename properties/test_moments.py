from hypothesis import given
from hypothesis import strategies as st

from distcheck.testing import assert_moments_match, for_each_implementation


@for_each_implementation(needs="sample")
@given(data=st.data())
def test_moments_match_monte_carlo(implementation, data):
    """The draws have the exact mean and variance, and those of the implementation's own formulas."""
    dist = implementation(**data.draw(implementation.parameters()))
    mean, variance = getattr(dist, "mean", None), getattr(dist, "variance", None)

    assert_moments_match(dist.sample, dist.exact, mean=mean, variance=variance, draws=2**14)
