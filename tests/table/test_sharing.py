"""All checks read one table, and what they find does not depend on who filled it."""

from collections import Counter

import pytest
from checks import specimens
from checks.auditing import audit, errors, faults
from checks.planted import EXPONENTIAL, OWN
from checks.toy_library import installed

import distcheck
from distcheck.model import files
from distcheck.table import fetching


def declared(declaration, kind):
    return eval(declaration, {"distcheck": distcheck})(kind)


def test_a_density_is_integrated_once_for_all_checks():
    calls = []

    class Counted(specimens.Exponential):
        def logpdf(self, x):
            calls.append((self.rate, x.tobytes()))
            return super().logpdf(x)

        pdf = None

    audit(
        declared(OWN, Counted), ["normalization", "moments.density", "consistency.integral"], profile="small"
    )
    integrals = Counter(call for call in calls if len(call[1]) > 8 * 1000)
    assert len(integrals) > 10 and max(integrals.values()) <= 2  # A rate is tried as an int and as a float.


def test_checks_of_draws_screen_the_same_sample():
    def draws_of(*checks):
        counts = []

        class Counted(specimens.Exponential):
            def sample(self, n, rng):
                counts.append(n)
                return super().sample(n, rng)

        audit(declared(EXPONENTIAL, Counted), checks, profile="small")
        return sum(counts)

    together = draws_of("sampling.fit", "moments.draws", "independence.within")
    assert together < 1.1 * draws_of("sampling.fit")


class ManyFaults(specimens.SlowSurvival, specimens.LongDraws, specimens.VarianceIsSd, specimens.NanAtZero):
    pass


@pytest.mark.parametrize("declaration", [EXPONENTIAL, OWN], ids=["in the catalog", "outside it"])
def test_a_check_finds_the_same_alone_as_among_all(declaration):
    def essence(result):
        findings = [files.to_plain(finding) | {"cause": None} for finding in result.findings]
        return result.status, result.cases, result.points, result.coverage, findings

    subject = declared(declaration, ManyFaults)
    failing = [result for result in audit(subject, profile="small").results if result.findings]
    assert len(failing) > 5
    for result in failing:
        alone = next(
            r for r in audit(subject, result.check, profile="small").results if r.check == result.check
        )
        assert essence(alone) == essence(result)


def broadcasting(monkeypatch, mean):
    name = installed(monkeypatch, {"mean": mean})
    joined, broadcast = [], fetching._broadcast
    monkeypatch.setattr(fetching, "_broadcast", lambda requests: joined.append(1) or broadcast(requests))
    report = audit(name, "accuracy.statistics")
    assert joined
    return report


def test_a_fault_that_only_broadcasting_causes_is_not_blamed_on_a_plain_call(monkeypatch):
    assert not broadcasting(monkeypatch, "np.full(np.shape({rate}), 1 / np.mean({rate}))").findings


def test_a_fault_that_broadcasting_hides_is_still_found(monkeypatch):
    report = broadcasting(monkeypatch, "(1 if np.ndim({rate}) else 2) / np.asarray({rate})")
    assert faults(report) == {("mean", "wrong")}


def test_a_fault_that_a_broadcast_call_meets_is_reported_for_a_plain_one(monkeypatch):
    report = broadcasting(monkeypatch, "np.where(({rate} > 13) & ({rate} < 90), 2, 1) / {rate}")
    assert [13 < finding.params["rate"] < 90 for finding in errors(report)] == [True]
