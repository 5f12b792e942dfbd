"""What the search finds, and says that it covered, in whole audits."""

import numpy as np
import pytest
from checks.auditing import audit, errors, faults, having
from scipy import special

import distcheck
from distcheck.declare.constants import numbers_in_library
from distcheck.model.profiles import PROFILES
from distcheck.model.words import range_covered


def gamma(**methods):
    return distcheck.implements("Gamma")(having(**methods))


def is_in_pocket(self):
    """1% of the range, with no bound in the source."""
    bounds = np.array(["6.1", "31", "0.0033", "0.052"], dtype=float)
    return bounds[0] < self.shape < bounds[1] and bounds[2] < self.rate < bounds[3]


POCKETS = {
    "mean": lambda self: self.shape / self.rate * (0.99 if is_in_pocket(self) else 1),
    "cdf": lambda self, x: special.gammainc(self.shape, self.rate * x) * (0.99 if is_in_pocket(self) else 1),
    "ppf": lambda self, q: (
        special.gammaincinv(self.shape, q) / self.rate * (0.99 if is_in_pocket(self) else 1)
    ),
    "sample": lambda self, n, rng: rng.gamma(self.shape, 0.9 if is_in_pocket(self) else 1, n) / self.rate,
}


@pytest.mark.parametrize("method", POCKETS)
def test_a_pocket_of_one_percent_is_found(method):
    report = audit(gamma(**{method: POCKETS[method]}), ["accuracy", "sampling"], profile="default")
    assert errors(report) and all(6.1 < finding.params["shape"] < 31 for finding in errors(report))


@pytest.mark.parametrize(
    "is_wrong",
    [
        lambda self: self.shape == 37.25,
        lambda self: 123.4 < self.rate < 123.5,
        lambda self: 41 < self.shape < 42 and 0.017 < self.rate < 0.018,
    ],
    ids=["equal", "window", "box"],
)
def test_numbers_of_the_source_are_tried_as_parameters(is_wrong):
    subject = gamma(mean=lambda self: self.shape / self.rate * (2 if is_wrong(self) else 1))
    assert faults(audit(subject, "accuracy")) == {("mean", "wrong")}


def test_numbers_of_the_source_are_tried_as_points_and_levels():
    def cdf(self, x):
        return special.gammainc(self.shape, self.rate * x) * np.where((x > 2.371) & (x < 2.372), 0.5, 1)

    def ppf(self, q):
        return special.gammaincinv(self.shape, q) / self.rate * np.where(1 - q == 1 - (1 - 0.02425), 2, 1)

    assert faults(audit(gamma(cdf=cdf, ppf=ppf), "accuracy")) == {("cdf", "wrong"), ("ppf", "wrong")}


def test_numbers_of_a_librarys_source_are_read():
    assert 4.96e6 in numbers_in_library("scipy.stats.beta")  # where its entropy changes formula
    assert numbers_in_library("numpy.random.Generator.beta") == []


@pytest.mark.parametrize("edge", [0, np.inf])
def test_an_edge_that_spoils_the_rest_of_an_array_is_found(edge):
    def cdf(self, x):
        spoilt = np.ravel(x)[0] == edge
        return special.gammainc(self.shape, self.rate * np.maximum(np.where(spoilt, edge, x), 0))

    assert faults(audit(gamma(cdf=cdf), "arrays")) == {("cdf", "inconsistent")}


@pytest.mark.parametrize(("profile", "share"), [("quick", 5), ("default", 1)])
def test_a_pass_says_how_much_of_the_range_it_covered(profile, share):
    report = audit(gamma(mean=lambda self: self.shape / self.rate), "accuracy.statistics", profile=profile)
    words = f"a fault in {share}% of the range would have been met 19 times in 20"
    assert words in report.results[0].rules_out and words in str(report)
    assert report.methods[0].drawn == PROFILES[profile].cover


def test_the_share_is_rounded_against_us():
    assert " 1% " in range_covered(299) and " 2% " in range_covered(298)


BRANCHES = """\
import distcheck

def halved(x):
    return x / 2

@distcheck.implements("Gamma")
class Branches:
    def __init__(self, shape, rate):
        self.shape, self.rate = shape, rate

    def mean(self):
        '''The docstring is no line to reach.'''
        if self.shape > 1e250:
            return halved(2 / self.rate) * self.shape
        if self.shape < 0:
            return "<b>never</b>"
        return (
            self.shape
            / self.rate
        )

    def __repr__(self):
        return "no check calls this"
"""


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_lines_that_no_case_reached_are_shown(jobs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "branches.py").write_text(BRANCHES)
    report = audit("branches.py", jobs=jobs, out="out", profile="default")
    assert [(line.file, line.number) for line in report.unreached[0].lines] == [("branches.py", 16)]
    assert "no case ran 1 line of Branches (branches.py:16)" in str(report)
    assert "&lt;b&gt;never" in (tmp_path / "out/report.html").read_text("utf-8")
    assert not list(tmp_path.glob(".coverage*"))


def test_code_that_was_run_throughout_has_no_such_lines(tmp_path):
    (tmp_path / "whole.py").write_text(
        BRANCHES.replace('return "<b>never</b>"', "pass").replace("< 0", "> 0")
    )
    assert not audit(tmp_path / "whole.py", profile="default").unreached
