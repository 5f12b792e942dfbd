"""The false-alarm bound rests on fresh draws for every verdict, and on a budget of verdicts."""

from collections import Counter

import pytest
from checks import specimens
from checks.auditing import audit, faults, having
from checks.planted import ROWS

import distcheck
from distcheck.checks import CHECKS
from distcheck.engine import trials
from distcheck.stats import confirm as verdicts
from distcheck.table.sampler import Sampler

STATISTICAL = [row for row in ROWS if CHECKS[".".join(row.check.split(".")[:2])].draws]
OF_SAMPLERS = [row for row in STATISTICAL if row.method != "update"]


@pytest.fixture
def confirmations(monkeypatch):
    """Grows by one for every statistical verdict that is taken."""
    taken, confirm = [], verdicts.confirm
    monkeypatch.setattr(verdicts, "confirm", lambda *args, **more: taken.append(1) or confirm(*args, **more))
    return taken


@pytest.mark.parametrize("row", OF_SAMPLERS, ids=lambda row: row.label)
def test_no_seed_serves_twice_within_a_case(row, monkeypatch, confirmations):
    uses, take = Counter(), Sampler.take

    def counted(sampler, call):
        uses.update((sampler.trial.seeds, seed) for seed in call.seeds if seed)  # probes have seed 0
        return take(sampler, call)

    monkeypatch.setattr(Sampler, "take", counted)
    assert (row.method, row.kind) in faults(audit(row.declared(row.wrong), row.check))
    assert confirmations and set(uses.values()) == {1}


def test_bad_luck_in_a_screen_is_no_finding(monkeypatch, confirmations):
    """The draws are far off whenever a screen takes them, and right whenever a verdict does."""
    confirming, confirm, spoilt = [], verdicts.confirm, set()

    def flagged(*args, **more):
        confirming.append(1)
        try:
            return confirm(*args, **more)
        finally:
            confirming.clear()

    def sample(self, n, rng):
        stream = rng.integers(2**62)
        if not confirming:
            spoilt.add(stream)
        return rng.exponential(1 / self.rate, n) * (3 if stream in spoilt else 1)

    monkeypatch.setattr(verdicts, "confirm", flagged)
    report = audit(distcheck.implements("Exponential")(having(sample=sample)), ["sampling", "moments"])
    assert confirmations and not report.findings


@pytest.mark.parametrize("row", STATISTICAL, ids=lambda row: row.label)
@pytest.mark.parametrize("budget", [0, 1])
def test_no_check_takes_more_verdicts_than_its_budget(row, budget, monkeypatch, confirmations):
    monkeypatch.setattr(trials, "MOST_VERDICTS", budget)
    report = audit(row.declared(row.wrong), row.check)
    assert len(confirmations) == budget
    assert budget or not report.findings


def test_a_suspicion_that_the_budget_leaves_untested_is_no_pass(monkeypatch):
    monkeypatch.setattr(trials, "MOST_VERDICTS", 0)
    report = audit(distcheck.implements("Exponential")(specimens.LongDraws), "sampling")
    assert not report.ok and [gap.method for gap in report.gaps] == ["sample"]
