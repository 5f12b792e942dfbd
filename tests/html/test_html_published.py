"""The command that regenerates the published audits."""

import gzip
import json
import runpy
import subprocess
import sys
import sysconfig
from pathlib import Path

from sample_reports import failing

SCRIPT = Path(__file__).parents[2] / "reports" / "regenerate.py"


def regenerate(*arguments):
    return subprocess.run([sys.executable, SCRIPT, *arguments], capture_output=True, text=True, check=False)


def test_saved_results_become_pages_and_an_index(tmp_path):
    for name in ("scipy", "r"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "report.json.gz").write_bytes(gzip.compress(failing().to_json().encode()))
    assert regenerate("--pages-only", "--into", tmp_path).returncode == 0
    index = (tmp_path / "index.html").read_text(encoding="utf-8")
    for name in ("scipy", "r"):
        assert f'href="{name}/report.html"' in index
        assert "entropy gives 3.29" in (tmp_path / name / "report.html").read_text(encoding="utf-8")


def test_an_unknown_library_is_refused(tmp_path):
    run = regenerate("skipy", "--into", tmp_path)
    assert run.returncode == 2
    assert "unknown library 'skipy'" in run.stderr


def test_local_paths_are_taken_out(tmp_path):
    scrub = runpy.run_path(str(SCRIPT))["without_local_paths"]
    source = Path("lib", "core.py")
    message = f"raised in\n{sysconfig.get_path('purelib') / source}: 1/2"
    scrubbed = json.loads(scrub(json.dumps(message), tmp_path))
    assert scrubbed == f"raised in\n{'site-packages' / source}: 1/2"
