"""The C++ header, and the audit of libstdc++'s <random> that is written with it."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import distcheck

EXAMPLE = Path(__file__).parents[2] / "examples/cpp/random.cpp"


@pytest.fixture(scope="module")
def std_random(tmp_path_factory):
    if not shutil.which("g++") or sys.platform != "linux":
        pytest.skip("g++ with libstdc++ is not installed")
    program = tmp_path_factory.mktemp("cpp") / "random"
    subprocess.run(["g++", "-std=c++17", "-Wall", "-Werror", EXAMPLE, "-o", program], check=True)
    return "exec:" + shlex.quote(str(program))


def test_libstdcxx_is_audited_whole_and_its_faults_are_shown_in_cpp(std_random):
    """One test, so that parallel runs compile once."""
    report = distcheck.audit(std_random, checks=["sampling"], profile="quick", jobs=1)
    judged = {result.implementation for result in report.results if result.status in ("pass", "warn")}
    assert len(judged) == 20
    assert not [finding for finding in report.findings if finding.severity == "error"]
    assert any("the standard requires 0 < mean" in note for note in report.targets[0].notes)

    # It works with log(1 - p), in which a tiny p is lost.
    finding = next(f for f in report.findings if "binomial_distribution" in f.call and f.kind == "biased")
    assert finding.params["p"] < 1e-15
    assert f"d({finding.params['n']}, {finding.params['p']})" in finding.call
    assert "std::binomial_distribution<long long>" in finding.reproducer
    result = subprocess.run([sys.executable, "-"], input=finding.reproducer, text=True, capture_output=True)
    assert result.returncode == 1 and "observed" in result.stdout
