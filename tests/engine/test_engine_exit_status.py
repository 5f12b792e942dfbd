"""Whole audits of small files whose name says whether the run must be green. Hangs are among them.

`benchmarks/score_verdicts.py` scores the same files in the way that a user runs them.
"""

import re
from pathlib import Path

import pytest

from distcheck import Report
from distcheck.frontends.cli.main import main

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
FILES = [
    path
    for folder in ("verdicts", "beyond", "beyond/torch", "doubts", "methods", "undeclared")
    for path in sorted((BENCHMARKS / folder).glob("*.py"))
    if path.stem != "red_slow_and_wrong"  # It uses up its whole time, and a quicker test covers slow code.
]


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_the_exit_status_is_right(path, tmp_path, monkeypatch, short_waits):
    if path.parent.name == "torch":
        pytest.importorskip("torch")
    monkeypatch.chdir(tmp_path)
    own = re.search(r"^# options: (.*)", path.read_text(), re.M)
    options = own[1].split() if own else []
    status = main(["audit", str(path), "--out", "out", "-j1", "--profile", "quick", *options])
    report = Report.load("out")
    assert report.results and not report.problems
    assert (status == 0) == path.name.startswith("green")
