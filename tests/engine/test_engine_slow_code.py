"""Code that hangs, crawls or is killed, through whole audits of a file. Only the waits are made shorter."""

import os
import time
from dataclasses import replace
from pathlib import Path

import pytest
from checks.auditing import accounts, audit, faults, having

import distcheck
from distcheck.model.profiles import PROFILES
from distcheck.table import caller, sampler

HEAD = """
import os, pathlib, signal, time
import numpy as np
import distcheck

NOTES = pathlib.Path(__file__).with_name("notes")

def note():
    with NOTES.open("a") as stream:
        stream.write("x")

def spin(seconds=120):
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass

@distcheck.implements("Exponential", ranges={"rate": distcheck.positive(1, 10)})
class Wait:
    def __init__(self, rate):
        self.rate = rate
    def mean(self):
        return 1 / self.rate
"""
CDF = "    def cdf(self, x):\n        {}\n        return -np.expm1(-self.rate * np.maximum(x, 0)){}\n"
SAMPLE = """
    def sample(self, n, rng):
        x = rng.exponential(1 / self.rate, n){1}
        {0}
        return x
"""


@pytest.fixture
def audited(tmp_path, monkeypatch, short_waits):
    monkeypatch.setattr(caller, "FIRST_LIMIT", 2.0)
    monkeypatch.setitem(PROFILES, "hurried", replace(PROFILES["small"], name="hurried", seconds=1.5))

    def run(method, statement, slip="", checks=()):
        (tmp_path / "wait.py").write_text(HEAD + method.format(statement, slip))
        return audit(tmp_path / "wait.py", checks, profile="hurried")

    return run


@pytest.mark.parametrize(
    ("method", "statement"),
    [
        (CDF, "note(); spin()"),
        (CDF, "np.size(x) > 1 and (note(), spin())"),
        (CDF, "np.any((self.rate * x > 3) & (self.rate * x < 18)) and (note(), spin())"),
        (CDF, "note(); time.sleep(120)"),
        (SAMPLE, "note(); spin()"),
        (SAMPLE, "np.any(self.rate * x > 9) and (note(), spin())"),
    ],
    ids=["always", "on arrays", "at some points", "asleep", "a sampler", "a rare draw"],
)
def test_a_hang_is_reported_and_waited_for_once(audited, tmp_path, method, statement):
    report = audited(method, statement)
    name = "cdf" if method is CDF else "sample"
    assert faults(report) == {(name, "hang")}
    assert accounts(report) == {name: "faulty", "mean": "judged"} and not report.gaps
    assert len(Path(tmp_path, "notes").read_text()) <= 3  # the long wait, and a short one before and after


@pytest.mark.parametrize("check", ["support.outside", "consistency.monotone", "arrays.elements"])
def test_whichever_check_meets_a_hang_reports_it(audited, check):
    assert faults(audited(CDF, "spin()", checks=check)) == {("cdf", "hang")}


@pytest.mark.parametrize(
    ("method", "statement", "slip", "status"),
    [
        (CDF, "NOTES.exists() or (spin(1.5), note())", "", "judged"),
        (CDF, "NOTES.exists() or (spin(1.5), note())", " * 0.5", "faulty"),
        (CDF, "spin(0.06 * np.size(x))", "", "unjudged"),
        (CDF, "spin(0.06 * np.size(x))", " * 0.5", "faulty"),
        (SAMPLE, "spin(0.001 * n)", "", "unjudged"),
        (SAMPLE, "spin(0.001 * n)", " * 0.5", "faulty"),
    ],
)
def test_a_slow_method_is_judged_where_time_allows_and_is_no_hang(audited, method, statement, slip, status):
    report = audited(method, statement, slip, ["sampling", "accuracy.points"])
    assert accounts(report)["cdf" if method is CDF else "sample"] == status
    assert not any(finding.kind == "hang" for finding in report.findings)


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize(("condition", "found"), [("NOTES.exists()", set()), ("False", {("cdf", "crash")})])
def test_one_kill_from_outside_is_not_a_crash(audited, condition, found):
    statement = f"self.rate < 5 or {condition} or (note(), os.kill(os.getpid(), signal.SIGKILL))"
    report = audited(CDF, statement, checks="accuracy.points")
    assert (faults(report), accounts(report)["cdf"]) == (found, "faulty" if found else "judged")


SUMMED = """
import math
import numpy as np
from scipy import special
import distcheck

@distcheck.distribution({"s": distcheck.positive(2.5, 3)}, distcheck.integers(1, math.inf))
class Zipf:
    def __init__(self, s):
        self.s = s
    def pmf(self, k):
        return float(k) ** -self.s / special.zeta(self.s) if k >= 1 and k % 1 == 0 else 0.0
    def cdf(self, k):
        return np.sum(np.arange(1.0, k + 1) ** -self.s) / special.zeta(self.s)
"""


def test_a_sum_that_is_too_long_far_in_a_tail_is_no_error(tmp_path):
    (tmp_path / "zipf.py").write_text(SUMMED)
    report = audit(tmp_path / "zipf.py", "consistency.integral")
    assert report.ok and set(accounts(report).values()) == {"judged"}


@pytest.mark.parametrize(("seconds", "ok"), [(0.1, False), (30, True)])
def test_cases_that_are_dropped_for_time_make_a_gap_that_more_time_closes(monkeypatch, seconds, ok):
    def mean(self):
        end = time.process_time() + 0.02
        while time.process_time() < end:
            pass
        return 1 / self.rate

    monkeypatch.setitem(PROFILES, "timed", replace(PROFILES["quick"], name="timed", seconds=seconds))
    declare = distcheck.implements("Exponential", ranges={"rate": distcheck.positive(1, 10)})
    report = audit(declare(having(mean=mean)), "accuracy", profile="timed")
    assert report.ok == ok and ("A deeper --profile" in " ".join(str(report).split())) != ok


def test_a_sampler_that_is_too_hungry_at_one_end_of_its_range_is_judged_over_the_rest():
    def sample(self, n, rng):
        if self.rate >= 100 and n > sampler.PROBE:
            raise MemoryError
        return rng.exponential(1 / self.rate, n)

    declare = distcheck.implements("Exponential", ranges={"rate": distcheck.positive(1, 100)})
    report = audit(declare(having(sample=sample)), "sampling.fit")
    assert report.ok and accounts(report) == {"sample": "judged"} and "too much memory" in str(report)
