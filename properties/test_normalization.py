from hypothesis import given
from hypothesis import strategies as st

from distcheck.testing import assert_totals_one, for_each_implementation


@for_each_implementation(needs="logpdf")
@given(data=st.data())
def test_density_totals_one(implementation, data):
    """The mass function sums to 1, or the density integrates to 1."""
    dist = implementation(**data.draw(implementation.parameters()))

    assert_totals_one(dist.logpdf, dist.exact, log=True)
