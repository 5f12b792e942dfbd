"""Faults of the pinned releases of real libraries, found with no hint but the family and the check."""

import importlib.util

import pytest
from checks.auditing import audit, errors, run_reproducer
from scipy import stats

from distcheck.engine import pool
from distcheck.engine.options import Options
from distcheck.engine.plan import make_plan


def test_the_false_alarm_bound_of_whole_libraries_is_at_most_one_in_a_million():
    try:
        plan = make_plan(["scipy", "numpy"], Options(profile="deep"))
    finally:
        pool.release_targets()
    assert 0 < plan.false_alarm_bound <= 1e-6


def test_scipy_poisson_entropy_is_wrong_at_large_rates():
    report = audit("scipy", "accuracy.statistics", families="Poisson")
    (finding,) = [f for f in errors(report) if (f.method, f.kind) == ("entropy", "wrong")]
    assert finding.params["rate"] >= 1000
    assert finding.got < finding.expected


@pytest.mark.skipif(not hasattr(stats, "Binomial"), reason="this SciPy has no Binomial class")
def test_scipy_binomial_cdf_is_wrong_between_integers():
    report = audit("scipy", "support.outside", families="Binomial")
    (result,) = [result for result in report.results if result.implementation == "scipy.stats.Binomial"]
    (finding,) = [f for f in result.findings if (f.method, f.kind, f.severity) == ("cdf", "wrong", "error")]
    assert finding.params == {"n": 10, "p": 0.3}
    assert finding.x % 1


def test_numpy_dirichlet_gives_exact_zeros_at_small_alphas():
    report = audit("numpy", "sampling", families="Dirichlet")
    (finding,) = [f for f in errors(report) if (f.method, f.kind) == ("sample", "biased")]
    assert max(finding.params["alpha"]) < 0.1
    run = run_reproducer(finding)
    assert run.returncode == 1 and "observed" in run.stdout


@pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="torch is not installed")
def test_torch_binomial_divergence_is_wrong_where_success_is_certain():
    report = audit("torch", "divergence", families="Binomial")
    assert any(finding.method == "kl" and finding.params["p"] == 1 for finding in errors(report))
