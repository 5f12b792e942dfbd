"""Whole audits of small files whose name says whether the run must be green. Hangs are among them."""

import importlib.util
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
spec = importlib.util.spec_from_file_location("score_verdicts", BENCHMARKS / "score_verdicts.py")
scorer = importlib.util.module_from_spec(spec)
spec.loader.exec_module(scorer)


def each_of(pattern):
    return pytest.mark.parametrize("path", sorted(BENCHMARKS.glob(pattern)), ids=lambda path: path.stem)


@each_of("verdicts/*.py")
def test_the_exit_status_is_right(path):
    assert scorer.is_right(path, ["-j1"])


@each_of("beyond/*.py")
def test_the_exit_status_is_right_beyond_the_catalog(path):
    assert scorer.is_right(path, ["-j1", "--profile", "quick"])


@each_of("beyond/torch/*.py")
def test_the_exit_status_is_right_for_a_torch_class(path):
    pytest.importorskip("torch")
    assert scorer.is_right(path, ["-j1", "--profile", "quick"])
