"""`distcheck init`, and the calls that its declarations spell out."""

import shutil
from pathlib import Path

import pytest
from checks.auditing import audit, errors, run_reproducer

import distcheck
from distcheck.errors import UsageError
from distcheck.frontends.cli.main import main

UNDECLARED = Path(__file__).parents[2] / "benchmarks/undeclared"


def findings(report):
    return [(f.method, f.kind, f.params, f.message) for f in errors(report)]


@pytest.mark.parametrize("name", ["red_classes", "red_functions", "red_unknown_family"])
def test_the_file_gives_the_same_findings(name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(UNDECLARED / f"{name}.py", tmp_path)
    assert main(["init", f"{name}.py"]) == 0
    assert f"distcheck.suite('{name}_declarations.py')" in capsys.readouterr().out
    found, declared = (
        audit(path, ["accuracy", "moments"], profile="small")
        for path in (f"{name}.py", f"{name}_declarations.py")
    )
    assert findings(found) and findings(found) == findings(declared)
    for report in (found, declared):
        done = run_reproducer(errors(report)[0])
        assert done.returncode == 1 and "observed" in done.stdout, done.stderr


def test_nothing_is_overwritten(tmp_path, capsys):
    (tmp_path / "mine.py").write_text("precious = 1\n")
    assert main(["init", str(UNDECLARED / "green_classes.py"), "--out", str(tmp_path / "mine.py")]) == 2
    assert "overwrites nothing" in capsys.readouterr().err
    assert (tmp_path / "mine.py").read_text() == "precious = 1\n"


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ({"methods": {"cdf": "{dist}.cdf({x}, {rat})"}}, "did you mean 'rate'"),
        ({"methods": {"cdf": "{dist}.cdf({x}"}}, "no Python expression"),
        ({"build": "Theirs(rate)"}, "is no call"),
    ],
)
def test_a_wrong_call_is_told_how_to_mend(terms, message):
    with pytest.raises(UsageError, match=message):
        distcheck.distribution({"rate": distcheck.positive()}, reference="Exponential(rate)", **terms)
