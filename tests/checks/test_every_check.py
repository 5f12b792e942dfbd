"""Every check passes right code, and catches a fault of the kind that it is there for."""

import sys
from types import SimpleNamespace

import pytest
from checks import test_array_library, test_autodiff, test_joint, test_posteriors
from checks.auditing import audit, faults, judged_by_any_check, statuses
from checks.planted import ROWS
from checks.specimens import GammaDraws
from targets import test_whole_libraries

import distcheck
from distcheck.checks import CHECKS
from distcheck.libraries import LIBRARIES
from distcheck.libraries.library import Library
from distcheck.model.implementation import Implementation, Runtime
from distcheck.targets import connect

LIBRARY = {
    "logpdf": "np.where(np.real({x}) >= 0, np.log({rate}) - {rate} * {x}, -np.inf)",
    "mean": "1 / np.asarray({rate})",
    "sample": "{rng}.standard_exponential({dims}) / {rate}",
    "kl": "np.log({dist}) - np.log({other}) + {other} / {dist} - 1",
}
COMPLEX_STEP = """
def gradient(function, at, *more):
    return np.imag(function(at + 1e-30j, *more)) * 1e30
"""
LIBRARY_FAULTS = {
    "arrays.batch": ("mean", "inconsistent", {"mean": "np.full(np.shape({rate}), 1 / np.mean({rate}))"}),
    "arrays.batch_draws": (
        "sample",
        "dependent",
        {"sample": "np.divide.outer({rng}.standard_exponential({size}), {rate})"},
    ),
    "divergence": ("kl", "wrong", {"kl": "np.log({other}) - np.log({dist}) + {dist} / {other} - 1"}),
    "gradients": ("grad", "wrong", {"logpdf": "np.log(np.real({rate})) - {rate} * {x}"}),
}
"""Checks that only a library gets: the method and kind of a fault, and the templates that have it."""


@pytest.fixture
def library(monkeypatch):
    """Installs an adapter for one Exponential, and gives its name."""

    def install(**changes):
        methods = LIBRARY | changes
        binding = Implementation(
            "toy.expon", "Exponential", methods, "{rate}", batched=True, differentiable=True
        )
        toy = Library(Runtime("", gradient=COMPLEX_STEP), (binding,))
        monkeypatch.setitem(sys.modules, "distcheck.libraries.toy", SimpleNamespace(LIBRARY=toy))
        monkeypatch.setitem(LIBRARIES, "toy", "a library of one family")
        monkeypatch.setattr(connect, "debugging", lambda: True)  # a worker could not import the adapter
        return "toy"

    return install


def test_the_tables_cover_every_check():
    covered = {".".join(row.check.split(".")[:2]) for row in ROWS} | {*LIBRARY_FAULTS}
    covered |= {
        slip.check
        for module in (test_array_library, test_autodiff, test_joint, test_posteriors, test_whole_libraries)
        for slip in module.SLIPS.values()
    }
    assert covered == {
        name for name, check in CHECKS.items() if check.function.__module__.startswith("distcheck.")
    }


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.label)
def test_wrong_code_fails(row):
    report = audit(row.declared(row.wrong), row.check)
    assert statuses(report) == {"fail"}
    assert (row.method, row.kind) in faults(report)
    assert not report.ok


@pytest.mark.parametrize(
    "row",
    {(row.check, row.declaration, row.right): row for row in ROWS}.values(),
    ids=lambda row: row.label.replace(row.wrong, row.right),
)
def test_right_code_passes(row):
    report = audit(row.declared(row.right), row.check)
    assert statuses(report) == {"pass"}, [f.message for f in report.findings] or report.results[0].reason
    assert all(result.cases and result.points and result.law for result in report.results)
    assert row.method in judged_by_any_check(report)


@pytest.mark.parametrize("check", LIBRARY_FAULTS)
def test_a_wrong_library_fails(library, check):
    method, kind, templates = LIBRARY_FAULTS[check]
    assert (method, kind) in faults(audit(library(**templates), check))


@pytest.mark.parametrize("check", LIBRARY_FAULTS)
def test_a_right_library_passes(library, check):
    report = audit(library(), check)
    assert LIBRARY_FAULTS[check][0] in judged_by_any_check(report)
    assert statuses(report) == {"pass"}, [f.message for f in report.findings] or report.results[0].reason


def test_a_wrong_law_is_not_called_dependent():
    assert statuses(audit(distcheck.implements("Exponential")(GammaDraws), "independence")) == {"pass"}
