"""The checks that only a library gets: of its gradients, its batches, and its divergences between classes."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest
from checks.auditing import Slip, audit, run_reproducer

from distcheck.catalog import FAMILIES, Law
from distcheck.laws.divergence import AtLeast, expected_log_ratio
from distcheck.laws.exact import Exact
from distcheck.libraries import LIBRARIES
from distcheck.libraries.library import Library
from distcheck.libraries.templates import spelled
from distcheck.model.implementation import Implementation, Runtime
from distcheck.targets import connect

SOURCE = """
class Exponential:
    def __init__(self, rate):
        self.rate = np.asarray(rate) * 1.0
        self.given = np.asarray(rate)

    def expand(self, shape):
        return Exponential(np.broadcast_to(self.rate, shape))

    def logpdf(self, x):
        return np.where(np.real(x) < 0, -np.inf, np.log(self.rate) - self.rate * x)

    def cdf(self, x):
        return np.where(np.real(x) < 0, 0, -np.expm1(-self.rate * x))

    def ppf(self, q):
        return -log1p(-q) / self.rate

    def variance(self):
        return 1 / self.rate**2

    def entropy(self):
        return 1 - np.log(self.rate)

class Laplace:
    def __init__(self, loc, scale):
        self.loc, self.scale = np.broadcast_arrays(loc, scale)

    def mean(self):
        return self.loc

def log1p(z):
    return np.log1p(np.real(z)) + (1j * np.imag(z) / (1 + np.real(z)) if np.iscomplexobj(z) else 0)

def kl(p, q):
    if isinstance(p, Laplace):
        raise NotImplementedError
    if isinstance(q, Exponential):
        ratio = q.rate / p.rate
        return ratio - np.log(ratio) - 1
    above = np.maximum(q.loc, 0)
    distance = np.abs(q.loc) + (2 * np.exp(-p.rate * above) - 1) / p.rate
    return np.log(2 * q.scale) + distance / q.scale - p.entropy()
"""
COMPLEX_STEP = """
def gradient(function, at, *more):
    step = 1e-20 * np.where(at == 0, 1, np.abs(at))
    return np.imag(function(at + 1j * step, *more)) / step
"""
BINDINGS = (
    Implementation(
        "toy.Exponential",
        "Exponential",
        spelled("{dist}.@({x})", "logpdf cdf ppf")
        | spelled("{dist}.@()", "variance entropy")
        | {"kl": "kl({dist}, {other})"},
        "Exponential({rate})",
        batched=True,
        expands=True,
        differentiable=True,
    ),
    Implementation(
        "toy.Laplace", "Laplace", {"mean": "{dist}.mean()"}, "Laplace({loc}, {scale})", batched=True
    ),
)
SLIPS = {
    "quantile": Slip("gradients.quantiles", "grad", "wrong", ("(-q) / self.rate", "(-q) / self.rate.real")),
    "entropy": Slip(
        "gradients.entropy", "grad", "wrong", ("1 - np.log(self.rate)", "1 - np.log(self.rate.real)")
    ),
    "first law": Slip("gradients.divergence", "grad", "wrong", ("q.rate / p.rate", "q.rate / p.rate.real")),
    "second law": Slip("gradients.divergence", "grad", "wrong", ("q.rate / p.rate", "q.rate.real / p.rate")),
    "one side of a kink": Slip(
        "divergence.between", "kl", "wrong", ("np.maximum(q.loc, 0)", "np.abs(q.loc)")
    ),
    "summed": Slip("arrays.divergence", "kl", "inconsistent", ("np.log(ratio)", "np.log(ratio).mean()")),
    "unlike parameters": Slip(
        "arrays.batch", "mean", "shape", ("np.broadcast_arrays(loc, scale)", "loc, scale")
    ),
    "expand": Slip("arrays.expand", "entropy", "shape", ("np.broadcast_to(self.rate, shape)", "self.rate")),
    "far out": Slip(
        "gradients",
        "grad",
        "nan",
        ("-np.expm1(-self.rate * x)", "np.expm1(self.rate * x) / np.exp(self.rate * x)"),
    ),
    "unlike batches": Slip(
        "arrays.divergence",
        "kl",
        "exception",
        ("ratio = q.rate / p.rate", "ratio = q.rate * 1; ratio /= p.rate"),
    ),
    "overflow": Slip("arrays.integers", "variance", "inconsistent", ("self.rate**2", "self.given**2")),
    "nan": Slip("arrays.nan", "cdf", "wrong", ("np.real(x) < 0, 0,", "~(np.real(x) >= 0), 0,")),
}
WARNINGS = ("far out", "unlike batches", "overflow", "nan")


@pytest.fixture
def library(monkeypatch):
    """Installs an adapter for the source, and gives its name."""

    def install(source):
        toy = Library(Runtime(source, gradient=COMPLEX_STEP), BINDINGS)
        monkeypatch.setitem(sys.modules, "distcheck.libraries.toy", SimpleNamespace(LIBRARY=toy))
        monkeypatch.setitem(LIBRARIES, "toy", "a library of two families")
        monkeypatch.setattr(connect, "debugging", lambda: True)  # a worker could not import the adapter
        return "toy"

    return install


@pytest.mark.parametrize("name", SLIPS)
def test_a_slip_is_caught_and_its_reproducer_fails_until_it_is_mended(library, name):
    slip = SLIPS[name]
    assert SOURCE.count(slip.change[0]) == 1
    wrong = SOURCE.replace(*slip.change)
    findings = audit(library(wrong), slip.check).findings
    found = [f for f in findings if (f.method, f.kind) == (slip.method, slip.kind) and f.region != "extreme"]
    assert ("error" not in {finding.severity for finding in found}) == (name in WARNINGS)
    assert run_reproducer(found[0]).returncode == 1
    mended = SimpleNamespace(reproducer=found[0].reproducer.replace(wrong, SOURCE))
    assert run_reproducer(mended).returncode == 0, mended.reproducer


def test_the_right_library_passes_and_only_offered_pairs_are_tried(library):
    report = audit(library(SOURCE), sorted({slip.check for slip in SLIPS.values()}))
    assert not [f.message for f in report.findings if f.region != "extreme"]  # where the complex step fails
    judged = {".".join(result.check.split(".")[:2]) for result in report.results if result.points}
    assert judged >= {slip.check for slip in SLIPS.values()}
    between = [(r.family, r.check) for r in report.results if r.check.startswith("divergence.between")]
    assert between == [("Exponential", "divergence.between.Laplace")]


def test_mass_where_the_first_density_underflows_is_not_taken_for_none():
    """The true value is near exp(8e6), nearly all of it from 4,000 standard deviations out."""
    p = Exact.of(Law(FAMILIES["Normal"], {"mu": 19.0, "sigma": 0.04}), "float64")
    q = Exact.of(Law(FAMILIES["Gumbel"], {"loc": 3.0, "scale": 1e-5}), "float64")
    with np.errstate(all="ignore"):
        assert isinstance(expected_log_ratio(p.reference, q.reference, p, q), AtLeast)


def test_torch_sums_the_divergence_of_wisharts_over_a_batch():
    pytest.importorskip("torch")
    report = audit("torch", "arrays.divergence", families=["Wishart"])
    assert not report.partial and [f.kind for f in report.findings] == ["inconsistent"]


def test_torch_has_faults_of_these_kinds():
    pytest.importorskip("torch")
    checks = ["gradients.divergence", "divergence.between.Bernoulli", "arrays.expand"]
    report = audit("torch", checks, families=["Categorical", "Multinomial", "Poisson"])
    found = {(r.family, f.method, f.kind, f.region) for r in report.results for f in r.findings}
    assert found >= {
        ("Categorical", "grad", "nan", "tail"),  # by the logits, if one of them is -inf
        ("Multinomial", "entropy", "exception", "ordinary"),  # `expand` loses an attribute
        ("Poisson", "kl", "wrong", "ordinary"),  # infinite to a Bernoulli, even from a rate of 0
    }
