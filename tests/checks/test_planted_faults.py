"""Each check catches a fault of its kind, and hands over a script that fails until it is wholly mended."""

import sys
from pathlib import Path

import numpy as np
import pytest
from checks import specimens
from checks.auditing import audit, errors, run_reproducer
from checks.planted import ROWS, UPDATE

from distcheck.checks import CHECKS

LONGEST_REPRODUCER = 15_000
OF_VALUES = ("accuracy", "normalization", "moments.density", "divergence", "relations.identity")
OF_VALUES += tuple(f"consistency.{name}" for name in ("forms", "integral", "quantiles", "formulas"))
HEAD = f"""\
import sys
sys.path.append({str(Path(__file__).parents[1])!r})
import distcheck
from checks import specimens
"""


def write(file, row, name):
    if row.declaration == UPDATE:
        body = f"def subject(prior, data):\n    return specimens.{name}(prior, data)"
    else:
        body = f"class Subject(specimens.{name}):\n    pass"
    file.write_text(f"{HEAD}\n@{row.declaration}\n{body}\n")


def partly_mended(row):
    """The specimen with a quarter of its error left."""
    wrong, right = getattr(specimens, row.wrong), getattr(specimens, row.right)

    def method(self, *arguments):
        bad, good = (getattr(kind, row.method)(self, *arguments) for kind in (wrong, right))
        return np.where(bad == good, good, good + (bad - good) / 4)

    return type("PartlyMended", (wrong,), {row.method: method})


@pytest.fixture
def status_of(monkeypatch, capsys):
    """Runs a reproducer in this process, which saves starting an interpreter hundreds of times."""
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(sys, "path", [*sys.path])

    def run(finding):
        try:
            with np.errstate(all="ignore"), pytest.raises(SystemExit) as ending:
                exec(finding.reproducer + "\nraise SystemExit(0)", {"__name__": "__main__"})
        finally:
            sys.modules.pop("subject", None)
        assert not ending.value.code or "observed" in capsys.readouterr().out
        return ending.value.code

    return run


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.label)
def test_a_fault_is_caught_and_reproduced_until_it_is_mended(row, tmp_path, status_of, monkeypatch):
    file = tmp_path / "subject.py"
    write(file, row, row.wrong)
    report = audit(file, row.check, profile="small")
    # The name of a check also selects those that extend it, such as "normalization.tails".
    named = [each for each in report.results if each.check == row.check] or report.results
    assert {each.status for each in named} == {"fail"} and not report.ok
    finding = next(f for f in errors(report) if (f.method, f.kind) == (row.method, row.kind))
    assert len(finding.reproducer) < LONGEST_REPRODUCER
    assert status_of(finding) == 1, finding.reproducer

    if row.check.startswith(OF_VALUES) and not CHECKS[".".join(row.check.split(".")[:2])].draws:
        monkeypatch.setattr(specimens, "PartlyMended", partly_mended(row), raising=False)
        write(file, row, "PartlyMended")
        assert status_of(finding) == 1, finding.reproducer

    write(file, row, row.right)
    assert status_of(finding) == 0, finding.reproducer


ATOM_IN_FLOAT32 = """
import numpy as np
import distcheck

@distcheck.implements("Exponential", dtype="float32")
class Clamped:
    def __init__(self, rate):
        self.rate = rate

    def sample(self, n, rng):
        x = rng.exponential(1 / self.rate, n).astype(np.float32)
        return np.where(rng.random(n) < 0.2, np.float32(1e-30), x)
"""


def test_a_reproducer_sees_an_atom_among_float32_draws(tmp_path):
    (tmp_path / "clamped.py").write_text(ATOM_IN_FLOAT32)
    findings = audit(tmp_path / "clamped.py", "sampling").findings
    assert any("are exactly" in finding.message for finding in findings)
    assert {run_reproducer(finding).returncode for finding in findings} == {1}
