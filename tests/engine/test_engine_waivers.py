"""A limit that only warns excuses the faults within it, and no others."""

import numpy as np

import distcheck
from distcheck.model.implementation import Exclusion

BELOW = Exclusion("x < 0", "it takes no negative points", ("cdf",), warns=True)


def audited(cdf):
    @distcheck.implements("Uniform", limits=[BELOW])
    class Flat:
        def __init__(self, low, high):
            self.low, self.high = low, high

        def cdf(self, x):
            return cdf(x, np.clip((x - self.low) / (self.high - self.low), 0, 1))

    return distcheck.audit(Flat, checks="support.outside", profile="quick", jobs=1)


def findings(report):
    return [finding for result in report.results for finding in result.findings]


def test_a_fault_within_the_limit_is_a_warning_with_the_reason():
    report = audited(lambda x, right: np.where(x < 0, 0.5, right))
    (finding,) = findings(report)
    assert finding.severity == "warning"
    assert finding.message.endswith("It is only a warning, as it takes no negative points.")
    assert "gets at most a warning for cdf where x < 0" in " ".join(report.targets[0].notes)


def test_the_same_fault_beyond_the_limit_is_still_an_error():
    report = audited(lambda x, right: np.where((x < 0) | (right == 1), 0.5, right))
    (error,) = (finding for finding in findings(report) if finding.severity == "error")
    assert error.x > 0 and "only a warning" not in error.message


def test_right_values_within_the_limit_are_judged():
    (result,) = audited(lambda x, right: right).results
    assert (result.status, result.reason) == ("pass", None)
