"""The order and the grouping of findings, and the files that reports are read from and written to."""

import gzip
import json
import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from distcheck import audit, implements, positive
from distcheck.errors import UsageError
from distcheck.reporting.assemble import settle
from distcheck.reporting.report import Report
from distcheck.results import Finding, Result, TargetInfo


def found(name, check="accuracy.points", implementation="", **changes):
    fields = {"method": "cdf", "kind": "wrong", "region": "ordinary", "params": {"rate": 4.0}, "x": 2.0}
    fields |= {"got": 0.1, "expected": 0.9, "message": f"{name} is off."} | changes
    severity = "error" if fields["region"] == "ordinary" and fields["kind"] != "imprecise" else "warning"
    finding = Finding(id=name, dtype="float64", severity=severity, **fields)
    implementation = implementation or name
    return Result(
        target="lib",
        implementation=implementation,
        family=implementation,
        check=check,
        status="fail",
        findings=[finding],
    )


def ranked(*results):
    targets = [TargetInfo(name="lib", dtype="float64", versions={})]
    return settle(Report(seed=0, false_alarm_bound=0, targets=targets, results=list(results)))


def order(*results):
    return [entry["findings"] for entry in json.loads(ranked(*results).to_json())["entries"]]


@pytest.mark.parametrize(
    "lesser",
    [
        {"got": 0.8999},
        {"kind": "nan", "got": math.nan},
        {"warned": "RuntimeWarning: overflow encountered in exp"},
        {"params": {"rate": 1e12}, "region": "extreme"},
        {"degenerate": True},
        {"x": math.inf},
        {"excuse": "it says so", "region": "tail"},
    ],
)
def test_a_gross_and_silent_fault_in_everyday_use_comes_first(lesser):
    assert order(found("lesser", **lesser), found("plain")) == [["plain"], ["lesser"]]


@pytest.mark.parametrize("graver", [{"got": -0.5}, {"kind": "crash", "aborted": True}])
def test_impossible_values_and_aborts_rise(graver):
    assert order(found("plain"), found("graver", **graver))[0] == ["graver"]


@pytest.mark.parametrize(
    "shared",
    [
        {"params": {"rate": 1e206}, "region": "extreme"},
        {"x": math.inf, "kind": "nan", "region": "tail"},
        {"check": "support.outside", "x": -2.0},
        {"warned": "RuntimeWarning: expect(): sum did not converge"},
    ],
)
def test_one_mechanism_is_one_entry_across_families(shared):
    assert sorted(order(found("a", **shared), found("b", **shared), found("c"))) == [["a", "b"], ["c"]]


def test_the_forms_of_a_class_share_an_entry():
    assert order(found("Binomial"), found("Binomial(logits)")) == [["Binomial", "Binomial(logits)"]]


def test_lost_digits_do_not_follow_from_a_missing_check_of_the_support():
    outside = found("outside", "support.outside", "Weibull", x=-2.0)
    assert order(outside, found("digits", implementation="Weibull", kind="imprecise")) == [
        ["outside"],
        ["digits"],
    ]


def test_the_terminal_names_the_gravest_warnings():
    slight = [found(f"slight{index}", kind="imprecise") for index in range(9)]
    lines = str(ranked(*slight, found("grave", region="tail"))).splitlines()
    assert lines[:2] == ["Warnings: 10 causes, of which the gravest:", "  grave: grave is off."]


def distcheck(folder, *arguments):
    command = [sys.executable, "-m", "distcheck", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_a_published_report_is_read_as_it_is(tmp_path):
    packed = gzip.compress(ranked(found("a")).to_json().encode())
    (tmp_path / "report.json.gz").write_bytes(packed)
    assert distcheck(tmp_path, "diff", "report.json.gz", ".").returncode == 0
    (tmp_path / "cut.json.gz").write_bytes(packed[:-20])
    with pytest.raises(UsageError, match="not a whole gzip file"):
        Report.load(tmp_path / "cut.json.gz")


def test_a_comparison_does_not_replace_the_page_of_a_run(tmp_path):
    ranked(found("b")).write(tmp_path / "b")
    page = ranked(found("a")).write(tmp_path / "a")
    own = page.read_bytes()
    done = distcheck(tmp_path, "report", "b", "a", "--out", "a")
    assert page.read_bytes() == own and "comparison.html" in done.stdout


def test_a_reproducer_holds_no_path_of_the_machine(tmp_path):
    (tmp_path / "src").mkdir()
    source = "import distcheck\n@distcheck.implements('Poisson')\nclass Mine:\n"
    source += "    def __init__(self, rate): pass\n    def mean(self): return 1\n"
    (tmp_path / "src/mine.py").write_text(source)
    distcheck(tmp_path, "audit", "src/mine.py", "--check=accuracy", "--profile=quick", "--out=out")
    script = Report.load(tmp_path / "out").findings[0].reproducer
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert tmp_path.name not in script and "observed" in done.stdout


def exponential(**methods):
    """An Exponential with these methods, each of which takes the rate and a point."""
    members = {name: lambda self, x, f=f: f(self.rate, np.asarray(x)) for name, f in methods.items()}
    kind = type("Wait", (), {"__init__": lambda self, rate: setattr(self, "rate", rate), **members})
    return implements("Exponential", ranges={"rate": positive(0.1, 100)})(kind)


@pytest.mark.parametrize(("where_off", "count"), [(lambda rate: rate > 30, 2), (lambda rate: rate < 0.5, 1)])
def test_a_consequence_occurs_at_the_cases_of_its_cause(where_off, count):
    def logpdf(rate, x):
        return np.log(rate) - rate * x + (rate < 0.5)

    def pdf(rate, x):
        return rate * np.exp(-rate * x) * (2 if where_off(rate) else 1)

    report = audit(exponential(logpdf=logpdf, pdf=pdf), checks=["accuracy.points"], profile="quick", jobs=1)
    errors = [finding for finding in report.findings if finding.severity == "error"]
    assert len(errors) == 2 and sum(finding.cause is None for finding in errors) == count


def test_another_exception_is_another_cause():
    failures = {"a": "ValueError: 1 is too small", "b": "ValueError: 2 is too small", "c": "KeyError: 'x'"}
    results = [
        found(name, implementation="Wait", kind="exception", failure=text) for name, text in failures.items()
    ]
    assert [finding.cause for finding in ranked(*results).findings] == [None, "a", None]


@pytest.mark.parametrize(("library", "name"), [("pymc", "pymc.Wald"), ("jax", "jax.scipy.stats.chi2")])
def test_a_published_gradient_follows_from_the_wrong_value(library, name):
    saved = Path(__file__).parents[2] / "reports" / library / "report.json.gz"
    if not saved.exists():
        pytest.skip("the published reports are not in this copy")
    report = settle(Report.load(saved, plots=False))
    own = {f.id: f for result in report.results if result.implementation == name for f in result.findings}
    gradient = next(f for f in own.values() if (f.method, f.kind) == ("grad", "wrong"))
    assert own[gradient.cause].method == "logcdf"
