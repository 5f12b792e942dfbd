"""Discovery on released packages that have no adapter. `tox -e packages` installs them."""

import pytest
from checks.auditing import audit, errors

RIGHT = [
    ("arch", "Normal", "Normal(mu=0, sigma=1)"),
    ("numba_stats", "norm", "Normal(mu=loc, sigma=scale)"),
    ("openturns", "Uniform", "Uniform(low=a, high=b)"),
    ("surpyval", "Weibull", "Weibull(shape=beta, scale=alpha)"),
]
WRONG = [
    ("numba_stats", "laplace", {"pdf", "logpdf"}),
    ("arch", "StudentsT", {"moment"}),
    ("surpyval", "BetaGeometric", {"sample"}),
]


@pytest.mark.parametrize(("package", "name", "law"), RIGHT)
def test_a_right_distribution_is_identified_and_not_accused(package, name, law):
    pytest.importorskip(package)
    report = audit(package, families=[name])
    assert [*report.targets[0].taken_for.values()] == [law]
    assert not errors(report)


@pytest.mark.parametrize(("package", "name", "methods"), WRONG)
def test_a_known_fault_is_found_with_no_declaration(package, name, methods):
    pytest.importorskip(package)
    assert {finding.method for finding in errors(audit(package, families=[name]))} == methods
