"""Hazards, transforms, intervals, the stated support, high moments and the cdf of vectors."""

import math

import numpy as np
import pytest
from checks.auditing import (
    Slip,
    accounts,
    assert_caught_until_mended,
    audit,
    errors,
    having,
    judged_by_any_check,
)

import distcheck

WITH_A_REFERENCE = 'implements("Exponential", ranges=RANGES)'
WITH_NONE = "distribution(params=RANGES, support=distcheck.interval(0, math.inf))"
WAITS = """
import math

import numpy as np
from scipy.integrate import quad

import distcheck

RANGES = {"rate": distcheck.positive(0.5, 5)}

@distcheck.DECLARATION
class Wait:
    def __init__(self, rate):
        self.rate = rate

    def logpdf(self, x):
        return np.where(x < 0, -np.inf, math.log(self.rate) - self.rate * x)

    def logsf(self, x):
        return -self.rate * np.maximum(x, 0)

    def hazard(self, x):
        hazard = np.where(x < 0, 0, self.rate)
        return hazard

    def cumhazard(self, x):
        cumhazard = self.rate * np.maximum(x, 0)
        return cumhazard

    def mgf(self, t):
        mgf = np.where(t < self.rate, self.rate / (self.rate - t), np.inf)
        return mgf

    def cf(self, t):
        cf = self.rate / (self.rate - 1j * t)
        return cf

    def expect(self, f):
        expect = quad(lambda z: f(z / self.rate) * math.exp(-z), 0, 50, epsabs=1e-12)[0]
        return expect

    def interval(self, confidence):
        interval = -np.log([(1 + confidence) / 2, (1 - confidence) / 2]) / self.rate
        return interval

    def support(self):
        support = np.array([0, math.inf])
        return support

    def moment(self, order):
        moment = math.factorial(order) / self.rate**order
        return moment
"""
CHECKS = {
    "hazard": "consistency.hazards",
    "cumhazard": "consistency.hazards",
    "mgf": "moments.transforms",
    "cf": "moments.transforms",
    "expect": "moments.transforms",
    "interval": "consistency.interval",
    "support": "support.ends",
}
SIGNS_AND_FACTORS = [
    (method, wrong)
    for method in CHECKS
    if method != "support"
    for wrong in (f"-{method}", f"1.01 * {method}")
]
IN_ONE_PLACE = [
    ("hazard", "np.where(self.rate * x > 9, 0.9 * hazard, hazard)"),
    ("cumhazard", "np.minimum(cumhazard, 9)"),
    ("mgf", "self.rate / (self.rate - t)"),
    ("mgf", "np.where(t < -self.rate, 0.9 * mgf, mgf)"),
    ("cf", "np.conj(cf)"),
    ("cf", "np.where(t < -self.rate, 0, cf)"),
    ("expect", "quad(lambda z: f(z / self.rate) * math.exp(-z), 0, 4)[0]"),
    ("interval", "np.minimum(interval, 7 / self.rate)"),
    ("support", "-support"),
    ("support", "support + 0.01"),
    ("support", "np.minimum(support, 30 / self.rate)"),
]

COPULA = """
import math

import numpy as np

import distcheck

@distcheck.distribution(
    params={"theta": distcheck.positive(0.5, 3)}, support=distcheck.vector(distcheck.interval(0, 1), 2)
)
class Clayton:
    def __init__(self, theta):
        self.theta = theta

    def logpdf(self, u):
        t = self.theta
        return math.log1p(t) - (t + 1) * np.log(u).sum(-1) - (2 + 1 / t) * np.log((u**-t).sum(-1) - 1)

    def cdf(self, u):
        cdf = ((u**-self.theta).sum(-1) - 1) ** (-1 / self.theta)
        return cdf

    def sample(self, n, rng):
        frailty = rng.gamma(1 / self.theta, size=(n, 1))
        return (1 + rng.exponential(size=(n, 2)) / frailty) ** (-1 / self.theta)
"""
JOINT_CDF = "consistency.joint_cdf"


def returning(method, wrong):
    """The replacement that makes a method of these sources return something else."""
    return f"return {method}\n", f"return {wrong}\n"


SLIPS = {
    "hazard": Slip("consistency.hazards", "hazard", "wrong", returning("hazard", "1.01 * hazard")),
    "cf": Slip("moments.transforms", "cf", "wrong", returning("cf", "np.conj(cf)")),
    "interval": Slip("consistency.interval", "interval", "wrong", returning("interval", "1.01 * interval")),
    "support": Slip("support.ends", "support", "wrong", returning("support", "support + 0.01")),
    "joint cdf": Slip(JOINT_CDF, "cdf", "inconsistent", returning("cdf", "u.prod(-1)")),
}
each_declaration = pytest.mark.parametrize(
    "declaration", [WITH_A_REFERENCE, WITH_NONE], ids=["reference", "none"]
)


def audit_source(folder, source, checks):
    (folder / "subject.py").write_text(source)
    return audit(folder / "subject.py", checks, profile="small")


@pytest.mark.parametrize("slip", SLIPS.values(), ids=SLIPS)
def test_the_reproducer_fails_until_the_slip_is_mended(tmp_path, slip):
    source = COPULA if slip.check == JOINT_CDF else WAITS.replace("DECLARATION", WITH_A_REFERENCE)
    assert_caught_until_mended(tmp_path, source, slip, plotted=False)


@each_declaration
def test_right_methods_are_judged_and_pass(tmp_path, declaration):
    report = audit_source(tmp_path, WAITS.replace("DECLARATION", declaration), sorted({*CHECKS.values()}))
    assert not errors(report) and judged_by_any_check(report) >= {*CHECKS}


@each_declaration
@pytest.mark.parametrize(("method", "wrong"), SIGNS_AND_FACTORS + IN_ONE_PLACE)
def test_a_mutant_is_caught(tmp_path, declaration, method, wrong):
    source = WAITS.replace("DECLARATION", declaration).replace(*returning(method, wrong))
    assert method in {finding.method for finding in errors(audit_source(tmp_path, source, CHECKS[method]))}


@pytest.mark.parametrize("wrong", ["-cdf", "0.95 * cdf", "np.where(u[..., 0] < 0.03, 0, cdf)"])
def test_a_mutant_of_a_joint_cdf_is_caught(tmp_path, wrong):
    report = audit_source(tmp_path, COPULA.replace(*returning("cdf", wrong)), JOINT_CDF)
    assert "cdf" in {finding.method for finding in errors(report)}


@each_declaration
@pytest.mark.parametrize(
    ("above_four", "is_wrong"), [("moment", False), ("1.01 * moment", True), ("[][0]", False)]
)
def test_high_moments_are_judged_but_may_be_refused(tmp_path, declaration, above_four, is_wrong):
    change = returning("moment", f"{above_four} if order > 4 else moment")
    source = WAITS.replace("DECLARATION", declaration).replace(*change)
    report = audit_source(tmp_path, source, ["accuracy.statistics", "moments.density"])
    assert {finding.method for finding in errors(report)} == ({"moment"} if is_wrong else set())


@pytest.mark.parametrize(("factor", "status"), [(1, "judged"), (1.01, "faulty")])
def test_a_cumulative_hazard_alone_fixes_the_law(factor, status):
    survival = having(
        cumhazard=lambda self, x: np.maximum(x, 0) ** self.shape,
        hazard=lambda self, x: factor * self.shape * np.maximum(x, 0) ** (self.shape - 1),
    )
    declare = distcheck.distribution(
        params={"shape": distcheck.positive(1.5, 4)}, support=distcheck.interval(0, math.inf)
    )
    assert accounts(audit(declare(survival), profile="small"))["hazard"] == status


@pytest.mark.parametrize(("methods", "is_judged"), [(None, True), ({"hazard": None}, False)])
def test_a_name_that_means_something_else_can_be_left_out(methods, is_judged):
    insured = having(mean=lambda self: 1 / self.rate, hazard=lambda self, x: 0 * x + 7.0)
    report = audit(distcheck.implements("Exponential", methods=methods)(insured), profile="small")
    assert bool(errors(report)) == is_judged
