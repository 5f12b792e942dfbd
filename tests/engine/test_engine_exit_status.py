"""Whole audits of small files whose name says whether the run must be green. Hangs are among them."""

import importlib.util
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
spec = importlib.util.spec_from_file_location("score_verdicts", BENCHMARKS / "score_verdicts.py")
scorer = importlib.util.module_from_spec(spec)
spec.loader.exec_module(scorer)


@pytest.mark.parametrize(
    "path",
    [*sorted(BENCHMARKS.glob("verdicts/*.py")), *sorted(BENCHMARKS.glob("beyond/*.py"))],
    ids=lambda path: path.stem,
)
def test_the_exit_status_is_right(path):
    assert scorer.is_right(path, ["-j1"])
