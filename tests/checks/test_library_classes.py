"""Arguments in float32, large laws, and the gradients of a library's own classes."""

import numpy as np
import pytest
from checks.auditing import Slip, audit, faults, judged_by_any_check, run_reproducer, statuses
from checks.toy_library import installed

from distcheck.catalog import FAMILIES, Law
from distcheck.catalog.large import ENLARGED, SMALL, repeated
from distcheck.catalog.reference import Reference
from distcheck.search.space import Space
from distcheck.targets.source import literal

LARGE = """
import numpy as np

import distcheck

@distcheck.implements("MultivariateNormal")
class Normals:
    def __init__(self, mu, cov):
        self.cov = cov

    def entropy(self):
        return np.linalg.slogdet(2 * np.pi * np.e * self.cov)[1] / 2

@distcheck.implements("Categorical")
class Choice:
    def __init__(self, probs):
        self.probs = probs

    def sample(self, n, rng):
        return np.searchsorted(np.cumsum(self.probs)[:-1], rng.random(n), side="right")
"""
SLIPS = {
    "determinant": Slip(
        "arrays.large",
        "entropy",
        "wrong",
        (
            "np.linalg.slogdet(2 * np.pi * np.e * self.cov)[1]",
            "np.log(np.linalg.det(2 * np.pi * np.e * self.cov))",
        ),
    ),
    "coarse uniforms": Slip(
        "arrays.large", "sample", "biased", ("random(n)", "integers(2**16, size=n) / 2**16")
    ),
    "float32": Slip("arrays.float32", "ppf", "nan", ("", "")),
    "cache": Slip("gradients.own_draws", "grad", "inconsistent", ("", "")),
}


@pytest.mark.parametrize("name", ["determinant", "coarse uniforms"])
def test_a_fault_that_takes_a_large_law_is_a_warning(tmp_path, name):
    path, slip = tmp_path / "large.py", SLIPS[name]
    path.write_text(LARGE.replace(*slip.change))
    (finding,) = audit(path, slip.check).findings
    assert (finding.method, finding.kind, finding.severity) == (slip.method, slip.kind, "warning")
    failing = run_reproducer(finding)
    assert failing.returncode == 1 and "observed" in failing.stdout and len(finding.reproducer) < 3000
    path.write_text(LARGE)
    assert run_reproducer(finding).returncode == 0
    assert statuses(audit(path, slip.check)) == {"pass"}


@pytest.mark.parametrize("name", [name for name in ENLARGED if name != "Categorical"])
def test_the_points_of_a_large_law_lie_in_its_support(name):
    family = FAMILIES[name]
    space = Space.of(family.parameters, "float64")
    small = Law(family, space.rounded(space.exact(space.start() | {"dim": SMALL})))
    x = Reference.of(small).spec().points(np.random.default_rng(0))[0][:2]
    large = ENLARGED[name](small, x)
    assert large.x.shape == (2, 1024) and np.isfinite(large.log_density()).all()
    if name != "MultivariateNormal":  # Its support is everything, and a ball for each entry of cov is slow.
        assert Reference(family, repeated(large.period, large.copies)).spec().contains(large.x, 1e-16).all()


@pytest.mark.parametrize(
    "value",
    [np.tile([0.25, 0.5], 600), np.tile([[1, 2], [3, 4]], 600), np.kron(np.eye(500), [[2, 1], [1, 3.0]])],
)
def test_a_repetition_is_written_short_and_exactly(value):
    source = literal(value)
    assert len(source) < 80 and np.array_equal(eval(source), value)


@pytest.mark.parametrize(
    ("ppf", "found"),
    [
        ("-np.log1p(-{x}) / {rate}", set()),
        # In float32 this quotient is not always 1, so it can lie below a level near 1.
        ("-np.log(1 / {rate} * {rate} - {x}) / {rate}", {("ppf", "nan", "warning")}),
    ],
)
def test_parameters_in_float32(monkeypatch, ppf, found):
    report = audit(installed(monkeypatch, {"ppf": ppf}), "arrays.float32")
    assert {(f.method, f.kind, f.severity) for f in report.findings} == found
    assert "ppf" in judged_by_any_check(report)
    for finding in report.findings:
        assert "observed: nan" in run_reproducer(finding).stdout


def test_torchs_own_classes_get_batches_and_gradients_of_draws():
    pytest.importorskip("torch")
    families = ["Beta", "RelaxedOneHotCategorical"]
    report = audit("torch", ["gradients.draws", "arrays.batch"], families=families)
    assert {account.status for account in report.methods if account.method == "rsample"} == {"judged"}
    assert ("logpdf", "shape") in faults(report)


def test_a_cached_transform_loses_a_gradient_at_its_own_draws():
    pytest.importorskip("torch")
    report = audit("torch", "gradients.own_draws", families=["TransformedDistribution"])
    failed = [result for result in report.results if result.status == "fail"]
    assert [result.implementation.rpartition("(")[2] for result in failed] == ["cached power)"]
    failing = run_reproducer(failed[0].findings[0])
    assert failing.returncode == 1 and "observed" in failing.stdout
