"""A baseline accepts the faults that it lists, as they were, and nothing else."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from front_project import FIXTURES, python

from distcheck import Report
from distcheck.catalog import FAMILIES
from distcheck.model.profiles import PROFILES
from distcheck.model.words import short
from distcheck.search.cube import cover, point_at
from distcheck.search.space import Space

WAIT = """
import numpy as np
import distcheck

@distcheck.implements("Exponential")
class Wait:
    def __init__(self, rate):
        self.rate = rate
    def variance(self):
        return 1 / self.rate / self.rate
"""
SLIGHT = "(1 + 1e-5 * (self.rate > 1e5)) / self.rate"
BIASED = "return rng.exponential(1.3 / self.rate, n)"
KNOWN = ("--baseline", "known.json")


def mean(expression, file="wait.py"):
    Path(file).write_text(f"{WAIT}    def mean(self):\n        return {expression}\n")


def sample(statement):
    Path("wait.py").write_text(
        f"{WAIT}    def sample(self, n, rng):\n        {statement}\n" if statement else WAIT
    )


def entries():
    return json.loads(Path("known.json").read_text(encoding="utf-8"))["known"]


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("self.rate", "grew"),
        ("(1 + 1e-3 * (self.rate > 1e5)) / self.rate", "grew from 1e-5 to 0.001"),
        ("(1 + 1e-5) / self.rate", "spread"),
        (f"{SLIGHT} * (1 + 0.01 * (self.rate < 1e-5))", "spread"),
    ],
)
def test_a_known_fault_that_grows_or_spreads_is_new(cli, project, expression, words):
    mean(SLIGHT)
    cli("baseline", "write", "wait.py", *KNOWN)
    assert cli("audit", "wait.py", *KNOWN, "--out", "before").status == 0
    mean(expression)
    ran, diff = cli("audit", "wait.py", *KNOWN, "--out", "after"), cli("diff", "before", "after")
    assert (ran.status, words in ran.out) == (diff.status, words in diff.out) == (1, True)

    (project / "test_wait.py").write_text("import distcheck\ntest_wait = distcheck.suite('wait.py')\n")
    tested = python("-m", "pytest", "--distcheck-baseline=known.json", cwd=project)
    assert (tested.returncode, words in tested.stdout) == (1, True)

    cli("baseline", "write", "wait.py", *KNOWN)
    assert cli("audit", "wait.py", *KNOWN).status == 0


def test_a_known_bias_that_grows_or_spreads_is_new(cli):
    biased = "return rng.exponential((1 + {} * (self.rate > {})) / self.rate, n)"
    sample(biased.format(0.15, 1e3))
    cli("baseline", "write", "wait.py", *KNOWN)
    for worse, words in ((biased.format(1, 1e3), "grew"), (biased.format(0.15, 0), "spread")):
        sample(worse)
        ran = cli("audit", "wait.py", *KNOWN)
        assert (ran.status, words in ran.out) == (1, True)


TRIALS = """
import distcheck

@distcheck.implements("Binomial")
class Trials:
    def __init__(self, n, p):
        self.n, self.p = n, p
    def sample(self, size, rng):
        n, p = self.n, self.p
        return rng.binomial(n, 0.9 if 0.999 < p < 1 else {}, size)
"""


def test_a_failing_case_far_from_every_known_one_is_new(cli):
    audit = ("trials.py", *KNOWN, "--check", "sampling")
    Path("trials.py").write_text(TRIALS.format("p"))
    cli("baseline", "write", *audit)
    assert cli("audit", *audit, "--out", "before").status == cli("audit", *audit, "--seed", 1).status == 0

    Path("trials.py").write_text(TRIALS.format("1 - p if p > 0.5 and n * (1 - p) > 30 else p"))
    for seed in (1, 0):
        ran = cli("audit", *audit, "--seed", seed, "--out", "after")
        (new,) = Report.load("after").failures
        assert (ran.status, new.message in ran.out, "far from" in ran.out) == (1, True, True)
        assert 0.5 < new.params["p"] < 0.999
    assert cli("diff", "before", "after").status == 1
    cli("baseline", "write", "after", *KNOWN)
    assert cli("audit", *audit, "--seed", 2).status == 0


def test_a_far_case_is_new_in_a_check_that_did_not_see_the_known_fault(cli):
    audit = ("wait.py", *KNOWN, "--check", "sampling", "--check", "moments.draws")
    # Two values with the right mean and variance fool the check of moments, and not that of the fit.
    draws = "return (2.0 * (rng.random(n) < 0.5) if self.rate < 1e-5 else rng.exponential({}, n)) / self.rate"
    sample(draws.format(1))
    cli("baseline", "write", *audit)
    assert [list(entry["extents"]) for entry in entries() if "extents" in entry] == [["sampling.fit"]]
    sample(draws.format("1 + (self.rate > 1e5)"))
    cli("audit", *audit, "--out", "after")
    new = [each.check for each in Report.load("after").results if any(f.change for f in each.findings)]
    assert "moments.draws" in new


def test_a_far_case_that_the_baselines_search_only_missed_is_known(cli):
    space = Space(FAMILIES["Exponential"].parameters, "float64")
    rates = (float(point_at(space, at)["rate"]) for at in cover(1, PROFILES["default"].cover, seed=1))
    pocket = next(rate for rate in rates if 1 < rate < 100)  # As text, the search cannot read it.
    mean(f"(1 + (self.rate > 1e5 or self.rate == float('{pocket}'))) / self.rate")
    audit = ("wait.py", *KNOWN, "--check", "accuracy.statistics")
    cli("baseline", "write", *audit)
    cli("audit", *audit, "--no-baseline", "--out", "quick")
    cli("audit", *audit, "--no-baseline", "--out", "default", "--profile", "default", "--seed", 1)
    met = [
        f"rate from {short(pocket, 3)} " in Report.load(name).failures[0].reach
        for name in ("quick", "default")
    ]
    assert met == [False, True]
    assert cli("audit", *audit, "--profile", "default", "--seed", 1).status == 0


def test_narrowing_the_ranges_past_a_counterexample_fixes_nothing(cli):
    audit = ("wait.py", *KNOWN, "--check", "accuracy")
    mean(SLIGHT)
    cli("baseline", "write", *audit)
    cli("audit", *audit, "--out", "before")
    written, ranges = entries(), '"Exponential", ranges={"rate": distcheck.positive(1, 10)}'
    Path("wait.py").write_text(Path("wait.py").read_text().replace('"Exponential"', ranges))
    assert "Not judged again: Wait mean" in cli("audit", *audit, "--out", "after").out
    assert "Fixed: 0 errors" in cli("diff", "before", "after").out
    cli("baseline", "prune", *audit)
    assert entries() == written


def test_a_known_fault_does_not_hide_one_at_other_points(cli):
    cdf = WAIT + "    def cdf(self, x):\n        return -np.expm1(-self.rate * x) * {}\n"
    Path("wait.py").write_text(cdf.format(1))
    cli("baseline", "write", "wait.py", *KNOWN)
    Path("wait.py").write_text(cdf.format("np.where((x > 0) & (self.rate * x < 5), 0.99, 1)"))
    assert cli("audit", "wait.py", *KNOWN).status == 1


@pytest.mark.parametrize("written_at", ["quick", "default"])
def test_a_known_fault_stays_known_at_any_seed_and_profile_and_after_harmless_edits(cli, written_at):
    sample(f"{BIASED}\n    def mean(self):\n        return {SLIGHT}")
    cli("baseline", "write", "wait.py", *KNOWN, "--profile", written_at)
    written = Path("known.json").read_bytes()
    edited = "return -1.3 * np.log1p(-rng.random(n)) / self.rate"
    sample(f"{edited}\n    def mean(self):\n        return {SLIGHT} * 3 / 3")
    for seed, profile in ((1, "quick"), (2, "default"), (3, "quick")):
        ran = cli("audit", "wait.py", *KNOWN, "--seed", seed, "--profile", profile)
        assert (ran.status, "Fixed" in ran.out) == (0, False), ran.out
    Path("wait.py").rename("moved.py")
    assert cli("audit", "moved.py", *KNOWN).status == 0
    cli("baseline", "prune", "moved.py", *KNOWN)
    assert Path("known.json").read_bytes() == written


@pytest.mark.parametrize(
    "statement", ["raise ValueError", "return np.full(n, np.nan)", "raise NotImplementedError", ""]
)
def test_a_fault_is_fixed_only_when_judged_again_and_right(cli, statement):
    sample(BIASED)
    cli("baseline", "write", "wait.py", *KNOWN)
    cli("audit", "wait.py", "--out", "before")
    written = entries()
    sample(statement)
    ran = cli("audit", "wait.py", *KNOWN, "--out", "after")
    assert "Fixed" not in ran.out and "Not judged again: Wait sample" in ran.out
    assert "Fixed: 0 errors" in cli("diff", "before", "after").out
    cli("baseline", "prune", "wait.py", *KNOWN)
    assert entries() == written

    sample(BIASED.replace("1.3", "1"))
    cli("baseline", "prune", "wait.py", *KNOWN)
    assert not [entry for entry in entries() if entry["method"] == "sample"]


def test_a_limit_over_the_point_at_fault_fixes_nothing(cli):
    source = WAIT + "    def cdf(self, x):\n        return -np.expm1(-self.rate * x)\n"
    Path("wait.py").write_text(source)
    cli("baseline", "write", "wait.py", *KNOWN)
    limit = 'limits=[distcheck.limit("(x < 0) & (x > -np.inf)", "undefined")]'
    Path("wait.py").write_text(source.replace('"Exponential"', f'"Exponential", {limit}'))
    assert " 0 removed" in cli("baseline", "prune", "wait.py", *KNOWN).out


def test_a_class_of_the_same_name_in_another_file_is_another_implementation(cli, project):
    (project / "other").mkdir()
    mean("self.rate")
    cli("baseline", "write", "wait.py", *KNOWN)
    written = entries()
    for other in ("other.py", "other/wait.py"):
        mean("1 / self.rate", other)
        cli("baseline", "prune", other, *KNOWN)
        assert entries() == written
        mean("self.rate", other)
        assert cli("audit", other, *KNOWN).status == 1


def test_a_baseline_holds_from_any_folder(cli, project, monkeypatch):
    mean("self.rate")
    mean("self.rate", "twin.py")
    cli("baseline", "write", "wait.py", *KNOWN)
    (project / "below").mkdir()
    monkeypatch.chdir("below")
    statuses = [
        cli("audit", name, "--baseline", "../known.json").status for name in ("../wait.py", "../twin.py")
    ]
    assert statuses == [0, 1]


def test_writes_at_the_same_time_are_all_kept(project):
    names = [f"wait{index}.py" for index in range(3)]
    command = [sys.executable, "-m", "distcheck", "baseline", "write", "--check", "accuracy", *KNOWN]
    for name in names:
        mean("self.rate", name)
    writers = [subprocess.Popen([*command, name]) for name in names]
    assert [writer.wait(300) for writer in writers] == [0, 0, 0]
    assert {entry["target"] for entry in entries()} == set(names)
    assert not list(project.glob(".known*"))


def test_the_baseline_accepts_a_gap_until_it_closes(cli):
    refusing = "if self.rate < 1: raise NotImplementedError\n        return rng.exponential(1 / self.rate, n)"
    sample(refusing)
    assert cli("audit", "wait.py").status == 1
    cli("baseline", "write", "wait.py", *KNOWN)
    ran = cli("audit", "wait.py", *KNOWN, "--profile", "default")
    assert (ran.status, "Known gap: Wait sample" in ran.out) == (0, True)
    sample(refusing.replace("self.rate < 1", "self.rate != 4"))
    assert cli("audit", "wait.py", *KNOWN, "--profile", "default").status == 1
    sample(refusing.replace("self.rate < 1", "False"))
    assert "fixed: Wait sample (unjudged" in cli("baseline", "prune", "wait.py", *KNOWN).out


def test_a_baseline_of_the_first_format_keeps_working_and_a_write_measures_it(cli, project):
    """The fixture was written by release 0.1.0 for the `waits.py` of this project, and then given notes."""
    shutil.copy(FIXTURES / "baseline-1-waits.json", "known.json")
    notes = {(entry["method"], entry["kind"], entry["region"]): entry["note"] for entry in entries()}
    ran = cli("audit", "waits.py", *KNOWN)
    assert (ran.status, "Unmeasured" in ran.out) == (0, True)
    Path("other.py").write_text(
        Path("waits.py").read_text().replace("self.rate  # the fault", "1 / self.rate")
    )
    assert "kept: Wrong mean" in cli("baseline", "prune", "other.py", *KNOWN).out

    cli("baseline", "write", "waits.py", *KNOWN)
    assert notes.items() <= {(e["method"], e["kind"], e["region"]): e["note"] for e in entries()}.items()
    assert {entry["target"] for entry in entries()} == {"waits.py"}
    assert "Unmeasured" not in cli("audit", "waits.py", *KNOWN).out
    Path("waits.py").write_text(
        Path("waits.py").read_text().replace("self.rate  # the fault", "1e3 * self.rate")
    )
    assert cli("audit", "waits.py", *KNOWN).status == 1


def test_a_baseline_of_the_second_format_holds_until_a_fault_grows(cli, project):
    """The fixture was written by commit 5ac4164, for `faulty_waits.py` under the name `waits.py`."""
    source = (FIXTURES / "faulty_waits.py").read_text()
    shutil.copy(FIXTURES / "baseline-2.json", "known.json")
    Path("waits.py").write_text(source.replace("1.001", "1.1"))
    cli("audit", "waits.py", *KNOWN, "--out", "worse")
    assert {finding.method for finding in Report.load("worse").failures} == {"mean", "cdf"}

    Path("waits.py").write_text(source)
    assert cli("audit", "waits.py", *KNOWN, "--out", "same").status == 0
    cli("baseline", "write", "same", *KNOWN)
    assert not any(entry.get("earlier") for entry in entries())


def test_an_earlier_entry_whose_fault_has_another_key_is_replaced_by_a_write_and_a_prune(cli):
    shutil.copy(FIXTURES / "faulty_waits.py", "waits.py")
    stored = (FIXTURES / "baseline-2.json").read_text()
    Path("known.json").write_text(stored.replace('"method": "cdf"', '"method": "ppf"'))
    audit = ("waits.py", *KNOWN, "--check", "consistency.quantiles")
    cli("baseline", "write", *audit)
    assert "fixed: WrongCdf ppf" in cli("baseline", "prune", *audit).out
    marked = {entry["implementation"] for entry in entries() if entry.get("earlier")}
    assert marked == {"WrongMean"} and cli("audit", *audit).status == 0
