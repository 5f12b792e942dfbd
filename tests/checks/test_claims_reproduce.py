"""A reproducer fails for as long as the fault stands, and no longer."""

from pathlib import Path

import pytest
from checks.auditing import audit, errors, run_reproducer
from checks.planted import ROWS, UPDATE

INTEGRALS = ("normalization", "consistency.integral", "moments.density")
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


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.label)
def test_reproducer_fails_until_the_code_is_mended(row, tmp_path):
    file = tmp_path / "subject.py"
    write(file, row, row.wrong)
    finding = next(f for f in errors(audit(file, row.check)) if (f.method, f.kind) == (row.method, row.kind))

    before = run_reproducer(finding)
    assert before.returncode == 1, finding.reproducer
    assert "observed" in before.stdout and "Traceback" not in before.stderr, before.stderr

    write(file, row, row.right)
    after = run_reproducer(finding)
    assert after.returncode == 0, finding.reproducer + after.stdout + after.stderr


@pytest.mark.parametrize("row", [row for row in ROWS if row.check in INTEGRALS], ids=lambda row: row.label)
def test_the_reproducer_of_an_integral_is_short_enough_to_paste(row):
    assert max(len(f.reproducer) for f in errors(audit(row.declared(row.wrong), row.check))) < 30_000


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
