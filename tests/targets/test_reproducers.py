"""Reproducers fail exactly while their claim is false, whatever text they carry."""

import math
import subprocess
import sys

import numpy as np
import pytest
from checks.auditing import Slip, assert_caught_until_mended, case_of, having

import distcheck
from distcheck.model.calls import Call, Claim
from distcheck.targets.connect import connect, specs
from distcheck.targets.source import literal
from distcheck.verdicts.mismatch import Mismatch

SUBJECT = """
import os
import numpy as np
import distcheck

@distcheck.implements("Poisson", ranges={"rate": distcheck.positive(1, 9)})
class Subject:
    def __init__(self, rate):
        self.rate = rate

    def mean(self):
        ways = {1: lambda: sum(range(10**9)), 2: lambda: os._exit(0), 3: lambda: np.ones(10**8), 4: str}
        return ways.get(self.rate, lambda: self.rate)()

@distcheck.updates("Gamma-Poisson")
def update(prior, data):
    return {"shape": prior["shape"] + data.sum(), "rate": prior["rate"] + len(data)}
"""
HOSTILE = "coding: rot13\n\"\"\"'''\\\rraise SystemExit(7)\x0c\x00\x1b[2J\u2028\ud800 {seconds} é\\"
WITHOUT_DISTCHECK = (
    "import sys; sys.modules['distcheck'] = None; exec(compile(sys.stdin.buffer.read(), 'script', 'exec'))"
)


@pytest.fixture(scope="module")
def spec(tmp_path_factory):
    folder = tmp_path_factory.mktemp("subject") / "it's {dtype} é"
    folder.mkdir()
    (folder / "random.py").write_text("raise SystemExit(9)")
    (folder / "subject.py").write_text(SUBJECT)
    return specs([folder / "subject.py"])[0]


def run(spec, claim):
    language, script = connect(spec).reproducer(claim, HOSTILE)
    assert language == "python"
    command = [sys.executable, "-c", WITHOUT_DISTCHECK]
    done = subprocess.run(command, input=script.encode(), capture_output=True)
    return done.returncode, (done.stdout + done.stderr).decode()


def mean(rate):
    return {"got": Call("Subject", "mean", {"rate": rate})}


@pytest.mark.parametrize(("measure", "status"), [("got", 0), ("got + 1", 1), ("got * np.nan", 1)])
def test_the_status_follows_the_claim(spec, measure, status):
    code, output = run(spec, Claim(mean(5.0), measure, -math.inf, 5.5))
    assert code == status, output
    assert "observed" in output
    assert "-inf to 5.5" in output


def test_a_claim_may_span_implementations_steps_and_constants(spec):
    data = np.arange(50)
    calls = mean(5) | {"x": Call("update", "update", {"shape": 1.0, "rate": 1.0}, data)}
    calls["again"] = calls["x"]
    claim = Claim(calls, "total - got", 1221, 1221, {"one": np.ones(1)}, {"total": "x['shape'] * one[0]"})
    code, output = run(spec, claim)
    assert code == 0, output


@pytest.mark.parametrize(("rate", "status"), [(4, 1), (5, 0)])
def test_a_claim_without_a_measure_asks_for_numbers(spec, rate, status):
    assert run(spec, Claim(mean(rate)))[0] == status


@pytest.mark.parametrize(("rate", "seconds", "status"), [(1, 0.2, 1), (2, 30, 1), (3, 30, 1), (5, 30, 0)])
def test_a_hang_an_exit_and_a_blow_up_all_fail(spec, rate, seconds, status):
    if rate == 3 and sys.platform != "linux":
        pytest.skip("reproducers measure memory only on Linux")
    code, output = run(spec, Claim(mean(rate), seconds=seconds))
    assert code == status, output
    assert "allowed" in output


@pytest.mark.parametrize(
    "value",
    [
        np.array([np.nan, -np.inf, -0.0, 5e-324, 0.1]),
        np.array([[0.1, np.inf]], np.float32),
        np.arange(-3, 40, dtype=np.int32),
        np.array([2**62 + 1]),
        np.empty((0, 3), np.int64),
        np.array([True]),
        np.float32(0.1),
    ],
)
def test_literals_are_exact(value):
    back = eval(literal(value))
    assert (back.dtype, back.shape, back.tobytes()) == (value.dtype, value.shape, value.tobytes())


def test_a_class_of_a_script_is_reached_through_its_file(tmp_path):
    main = """
if __name__ == "__main__":
    from distcheck.model.calls import Call, Claim
    from distcheck.targets.connect import connect, specs
    target = connect(specs([Subject])[0])
    assert not target.isolated
    print(target.reproducer(Claim({"got": Call("Subject", "mean", {"rate": 5})}, "got", 5, 5), "")[1])
"""
    (tmp_path / "script.py").write_text(SUBJECT + main)
    script = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, check=True).stdout
    done = subprocess.run([sys.executable, "-c", WITHOUT_DISTCHECK], input=script, capture_output=True)
    assert (done.returncode, done.stdout.split()[:2]) == (0, [b"observed:", b"5.0"])


ENDLESS = """
import numpy as np
import distcheck

@distcheck.distribution({}, distcheck.interval(1, np.inf))
class Subject:
    def pdf(self, x):
        return np.where((x < 1) | (x == np.inf), 0, np.maximum(0.25 * np.abs(x) ** -1.25, 0))
"""


def test_the_reproducer_of_a_total_that_is_infinite_only_by_extrapolation_fails(tmp_path):
    slip = Slip("normalization", "pdf", "inconsistent", ("-1.25, 0)", "-1.25, 1e-55)"))
    assert_caught_until_mended(tmp_path, ENDLESS, slip, plotted=False)


def test_a_reproducer_leaves_out_the_points_at_which_the_call_raises():
    def cdf(self, x):
        if np.any(x > 90):
            raise OverflowError("too large")
        return -np.expm1(-x) / (1 if np.size(x) == 1 else 2)

    case = case_of(distcheck.implements("Exponential")(having(cdf=cdf)), rate=1.0)
    reading = case.values("cdf", [99, *np.linspace(1, 2, 80)])
    exact = case.exact.at("cdf", reading.x)
    mismatch = Mismatch(case=case, reading=reading, index=80, bounds=exact, kind="wrong", allowed=(0.8, 0.9))
    claim = mismatch.claim()
    got = case.subject.target.call(claim.calls["got"], 10)
    assert eval(claim.measure, {"got": got}) == mismatch.got < claim.low
