"""A warning in a baseline of an earlier format accepts the error that it has become, and no other."""

import pytest

from distcheck.model.earlier_entries import accepts
from distcheck.model.ledger import Fault, Signature
from distcheck.results import Known


@pytest.mark.parametrize(
    ("entry", "size", "error", "accepted"),
    [
        (("sf", "nan", "tail"), None, ("sf", "nan"), True),
        (("cdf", "nan", "tail"), None, ("sf", "nan"), False),
        (("sf", "wrong", "tail"), 1.0, ("sf", "nan"), False),
        (("sf", "nan", "tail"), None, ("sf", "wrong"), False),
        (("kurtosis", "imprecise", "ordinary"), 1.0, ("kurtosis", "inconsistent"), True),
        (("kurtosis", "imprecise", "ordinary"), 1e-7, ("kurtosis", "inconsistent"), False),
        (("variance", "imprecise", "ordinary"), 1.0, ("variance", "inconsistent"), False),
    ],
)
@pytest.mark.parametrize("earlier", [True, False])
def test_a_warning_accepts_only_what_was_then_a_warning(entry, size, error, accepted, earlier):
    key = dict(zip(("method", "kind", "region"), entry, strict=True))
    known = Known(implementation="Law", dtype="float64", check="support", size=size, earlier=earlier, **key)
    fault = Fault(Signature(*error, "ordinary"), params={}, size=1.0, details=None)
    assert accepts(known, fault, size=1.0, has_reference=False) == (accepted and earlier)
