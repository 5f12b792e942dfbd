"""The folder properties/, run on a user's file."""

import subprocess
import sys

from front_project import ROOT, python, saved

TARGET = """
import numpy as np
from scipy import stats
import distcheck

OFF = {off}

def declare(family, **methods):
    kind = type(family, (), {{"__init__": lambda self, **params: vars(self).update(params), **methods}})
    distcheck.implements(family)(kind)

declare("Binomial", pmf=lambda s, k: stats.binom.pmf(k, s.n, s.p * (1 - OFF)))
declare("Poisson", pmf=lambda s, k: stats.poisson.pmf(k, s.rate) * (1 - OFF))
declare(
    "Beta",
    logpdf=lambda s, x: stats.beta.logpdf(x, s.alpha * (1 + OFF), s.beta),
    sample=lambda s, n, rng: rng.beta(s.alpha * (1 + OFF), s.beta, n),
)
declare(
    "Dirichlet",
    logpdf=lambda s, x: stats.dirichlet.logpdf(x.T, s.alpha + OFF),
    sample=lambda s, n, rng: rng.dirichlet(s.alpha + OFF, n),
)
declare(
    "Exponential",
    sf=lambda s, x: np.exp(-((s.rate * np.maximum(x, 0)) ** (1 + OFF))),
    sample=lambda s, n, rng: rng.weibull(1 + OFF, n) / s.rate,
)

@distcheck.updates("Gamma-Poisson")
def update(prior, data):
    return {{"shape": prior["shape"] + data.sum(), "rate": prior["rate"] + len(data) * (1 + OFF)}}
"""


def run(folder, off, *more):
    (folder / "mine.py").write_text(TARGET.format(off=off))
    options = (
        "--distcheck-target=mine.py",
        "--distcheck-profile=quick",
        "-p",
        "no:cacheprovider",
        "--tb=short",
    )
    ran = python("-m", "pytest", *options, *more, "--distcheck-out=out", cwd=folder)
    return ran, saved(folder / "out")


def laws(folder, off, *more):
    return run(folder, off, str(ROOT / "properties"), "-k", "not test_audit", *more)


def checks(report, status):
    return {result["check"] for result in report["results"] if result["status"] == status}


def test_every_law_fails_on_a_wrong_target_and_none_on_a_right_one(tmp_path):
    passed, failed = laws(tmp_path, 0), laws(tmp_path, 0.25)
    written = sum(path.read_text().count("@given") for path in (ROOT / "properties").glob("test_*.py"))
    assert passed[0].returncode == 0 and len(checks(passed[1], "pass")) == written, passed[0].stdout
    assert failed[0].returncode == 1 and checks(failed[1], "fail") == checks(passed[1], "pass")
    assert "params={" in failed[0].stdout
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert "P(X &gt; s + t) = P(X &gt; s) P(X &gt; t)." in page and "test_waiting_changes_nothing(" in page

    script = next(r for r in failed[1]["results"] if "waiting" in r["check"])["findings"][0]["reproducer"]
    for off, status in ((0.25, 1), (0, 0)):
        (tmp_path / "mine.py").write_text(TARGET.format(off=off))
        again = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
        assert again.returncode == status, again.stdout


def test_a_fault_in_the_baseline_makes_a_law_an_expected_failure(tmp_path):
    (tmp_path / "mine.py").write_text(TARGET.format(off=0.25))
    python(
        "-m",
        "distcheck",
        "baseline",
        "write",
        "mine.py",
        "--family=Exponential",
        "--profile=quick",
        cwd=tmp_path,
    )
    options = "--distcheck-family=Exponential", "--distcheck-baseline=distcheck-baseline.json"
    ran, report = run(tmp_path, 0.25, str(ROOT / "properties"), *options)
    assert ran.returncode == 0 and "3 xfailed" in ran.stdout, ran.stdout
    assert {"accuracy.points", "properties.waiting_changes_nothing"} <= checks(report, "fail")
