"""Every check passes right code, and has a test in which it catches a fault."""

import pytest
from checks import (
    test_array_library,
    test_autodiff,
    test_chains,
    test_copies,
    test_fits,
    test_joint,
    test_library_classes,
    test_more_methods,
    test_posteriors,
    test_validation,
)
from checks.auditing import audit, faults, judged_by_any_check, statuses
from checks.planted import ROWS
from checks.specimens import GammaDraws
from checks.toy_library import installed
from targets import test_whole_libraries

import distcheck
from distcheck.checks import CHECKS

LIBRARY_FAULTS = {
    "arrays.batch": ("mean", "inconsistent", {"mean": "np.full(np.shape({rate}), 1 / np.mean({rate}))"}),
    "arrays.batch_draws": (
        "sample",
        "dependent",
        {"sample": "np.divide.outer({rng}.standard_exponential({size}), {rate})"},
    ),
    "divergence": ("kl", "wrong", {"kl": "np.log({other}) - np.log({dist}) + {dist} / {other} - 1"}),
    "fit.likelihood": ("fit", "wrong", {"fit": "1.1 / np.mean({x})"}),
    "gradients": ("grad", "wrong", {"logpdf": "np.log(np.real({rate})) - {rate} * {x}"}),
}
"""Checks that only a library gets: the method and kind of a fault, and the templates that have it."""


def test_the_tables_cover_every_check():
    covered = {".".join(row.check.split(".")[:2]) for row in ROWS} | {*LIBRARY_FAULTS}
    covered |= {
        slip.check
        for module in (
            test_array_library,
            test_autodiff,
            test_chains,
            test_copies,
            test_fits,
            test_joint,
            test_library_classes,
            test_more_methods,
            test_posteriors,
            test_validation,
            test_whole_libraries,
        )
        for slip in module.SLIPS.values()
    }
    assert covered == {
        name for name, check in CHECKS.items() if check.function.__module__.startswith("distcheck.")
    }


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
def test_a_wrong_library_fails(monkeypatch, check):
    method, kind, templates = LIBRARY_FAULTS[check]
    assert (method, kind) in faults(audit(installed(monkeypatch, templates), check, profile="small"))


@pytest.mark.parametrize("check", LIBRARY_FAULTS)
def test_a_right_library_passes(monkeypatch, check):
    report = audit(installed(monkeypatch, {}), check)
    assert LIBRARY_FAULTS[check][0] in judged_by_any_check(report)
    assert statuses(report) == {"pass"}, [f.message for f in report.findings] or report.results[0].reason


def test_a_wrong_law_is_not_called_dependent():
    assert statuses(audit(distcheck.implements("Exponential")(GammaDraws), "independence")) == {"pass"}
