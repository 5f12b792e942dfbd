"""Pickled and deep-copied objects."""

import copy

import pytest
from checks.auditing import (
    Slip,
    assert_caught_until_mended,
    audit,
    errors,
    faults,
    having,
    run_reproducer,
    statuses,
)

import distcheck

SOURCE = """
import math

import distcheck

@distcheck.implements("Poisson", ranges={"rate": distcheck.positive(0.1, 100)})
class Count:
    def __init__(self, rate):
        self.rate, self.known = rate, False

    def __getstate__(self):
        state = dict(self.__dict__)
        state["log_rate"] = math.log(state.pop("rate"))
        state.update(cached=None, known=False)
        return state

    def __setstate__(self, state):
        self.rate = math.exp(state["log_rate"])
        self.cached, self.known = state["cached"] or 0.0, state["known"]

    def mean(self):
        if not self.known:
            self.cached, self.known = self.rate, True
        return self.cached

    def mode(self):
        return math.floor(self.rate)
"""
"""Its copies are right, though the rate comes back rounded, which moves the mode at a whole rate."""
CHECK = "consistency.copies"
SLIPS = {
    "wrong parameter": Slip(CHECK, "mean", "inconsistent", ('exp(state["log', 'exp(2 * state["log')),
    "stale cache": Slip(CHECK, "mean", "inconsistent", ("None, known=False", "None")),
}


@pytest.mark.parametrize("slip", SLIPS.values(), ids=SLIPS)
def test_a_wrong_copy_is_caught(tmp_path, slip):
    assert_caught_until_mended(tmp_path, SOURCE, slip, plotted=False)


def test_copying_must_leave_the_original_alone(tmp_path):
    (tmp_path / "count.py").write_text(SOURCE.replace("dict(self.__dict__)", "self.__dict__"))
    found = errors(audit(tmp_path / "count.py", CHECK, profile="small"))
    assert "on an object that was deep-copied: AttributeError" in found[0].message


def test_the_reproducer_can_pickle_a_class_from_a_file_that_has_no_module_name(tmp_path):
    path = tmp_path / "my-counts.py"
    source = SOURCE + "\n    def __deepcopy__(self, memo):\n        return Count(self.rate)\n"
    path.write_text(source.replace(*SLIPS["wrong parameter"].change))
    finding = errors(audit(path, CHECK, profile="small"))[0]
    assert "pickle.loads" in finding.call and "observed" in run_reproducer(finding).stdout
    path.write_text(source)
    assert run_reproducer(finding).returncode == 0


def refuse(self, memo):
    raise NotImplementedError


@pytest.mark.parametrize(("more", "status"), [({}, "pass"), ({"__deepcopy__": refuse}, "skipped")])
def test_a_class_that_cannot_be_pickled_has_no_fault(more, status):
    local = distcheck.implements("Exponential")(having(mean=lambda self: 1 / self.rate, **more))
    report = audit(local, CHECK, profile="small")
    assert statuses(report) == {status} and not report.findings


def test_a_copy_of_scipys_normal_is_the_standard_one():
    stats = pytest.importorskip("scipy.stats")
    is_wrong = hasattr(stats, "Normal") and copy.deepcopy(stats.Normal(mu=3, sigma=2)).mean() != 3
    assert (("mean", "inconsistent") in faults(audit("scipy", CHECK, families=["Normal"]))) == is_wrong
