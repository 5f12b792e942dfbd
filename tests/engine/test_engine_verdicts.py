"""What an audit makes of its checks: statuses, seeds, causes and the usual slips."""

import math

import numpy as np
import pytest
from checks import specimens
from checks.auditing import audit, errors, faults, having, statuses
from scipy import special

import distcheck
from distcheck.engine.options import Options
from distcheck.engine.plan import make_plan

exponential = distcheck.implements("Exponential")
own = distcheck.distribution({"rate": distcheck.positive(0.1, 10)}, distcheck.interval(0, math.inf))


def by_check(report):
    return {result.check: result for result in report.results}


def test_the_same_seed_gives_the_same_findings_whatever_else_is_selected():
    subject = exponential(specimens.LongDraws)
    alone = audit(subject, "moments.draws", seed=5, profile="default").findings
    among = audit(subject, ["support.draws", "moments", "arrays.sizes"], seed=5, profile="default")
    assert alone and by_check(among)["moments.draws"].findings == alone


def test_another_seed_gives_other_draws_and_the_same_ids():
    first, second = (
        audit(exponential(specimens.LongDraws), "moments.draws", seed=s).findings[0] for s in (1, 2)
    )
    assert first.got != second.got
    assert first.id == second.id


def test_the_false_alarm_bound_counts_only_checks_that_judge_draws():
    subject = exponential(specimens.Exponential)
    assert audit(subject, "support.edges").false_alarm_bound == 0
    assert (
        0
        < audit(subject, "moments.draws").false_alarm_bound
        < make_plan([subject], Options()).false_alarm_bound
    )


def test_a_skipped_check_is_no_pass():
    report = audit(exponential(having(mean=specimens.Exponential.mean)), "sampling")
    assert statuses(report) == {"skipped"}
    assert "sample" in report.results[0].reason
    assert not report.ok


def test_an_inconclusive_check_is_no_pass():
    # A tail this heavy has mass beyond the largest float, and no power law describes it.
    def pdf(self, x):
        return 0.1 / (x + math.e) / np.log(x + math.e) ** 1.1

    report = audit(own(having(pdf=pdf)), "normalization")
    found = {result.check: result.status for result in report.results}
    assert found == {"normalization": "inconclusive", "normalization.tails": "skipped"}
    assert report.results[0].reason
    assert not report.ok


def test_a_pass_on_draws_says_what_it_rules_out():
    (result,) = audit(own(specimens.Exponential), "sampling.fit").results
    assert result.status == "pass" and result.draws
    assert "cdf error" in result.rules_out


def test_a_fault_in_the_far_tail_is_a_warning_unless_strict():
    subject = exponential(having(sf=lambda self, x: 1 - specimens.Exponential.cdf(self, x)))
    report = audit(subject, "accuracy.points")
    assert statuses(report) == {"warn"} and report.ok
    assert "tail" in {finding.region for finding in report.findings}
    assert not audit(subject, "accuracy.points", strict=True).ok


def normal_cdf(x, mu, sigma):
    return special.ndtr((x - mu) / sigma)


@pytest.mark.parametrize(
    ("family", "method", "function", "words"),
    [
        ("Exponential", "cdf", lambda d, x: -np.expm1(-x / d.rate), "rate is read as a scale"),
        ("Exponential", "mean", lambda d: d.rate, "rate is read as a scale"),
        ("Exponential", "sample", lambda d, n, rng: rng.exponential(d.rate, n), "rate is read as a scale"),
        ("Normal", "cdf", lambda d, x: normal_cdf(x, d.mu, d.sigma**0.5), "sigma is read as a variance"),
        (
            "Normal",
            "cdf",
            lambda d, x: normal_cdf(x, d.mu, d.sigma * d.sigma),
            "variance stands in for the sd",
        ),
        ("Normal", "variance", lambda d: d.sigma, "the sd, not the variance"),
        ("Bernoulli", "pmf", lambda d, k: np.where(k == 0, d.p, 1 - d.p), "p is read as 1 - p"),
        ("Poisson", "cdf", lambda d, k: specimens.Poisson.cdf(d, k - 1), "shifted by one"),
        ("Beta", "cdf", lambda d, x: special.betainc(d.beta, d.alpha, x), "alpha and beta are swapped"),
        ("Exponential", "cdf", specimens.Exponential.sf, "tails are swapped"),
        ("Exponential", "pdf", specimens.Exponential.sf, "constant factor"),
        ("Exponential", "entropy", lambda d: (1 - np.log(d.rate)) / math.log(2), "in bits"),
        ("Exponential", "kurtosis", lambda d: 9, "not the excess kurtosis"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_usual_slip_is_named(family, method, function, words):
    subject = distcheck.implements(family)(having(**{method: function}))
    finding = errors(audit(subject, "sampling" if method == "sample" else "accuracy"))[0]
    assert words in (finding.mix_up or "")


def test_no_slip_is_named_where_none_explains_the_values():
    subject = exponential(having(cdf=lambda self, x: np.tanh(self.rate * x)))
    assert {finding.mix_up for finding in errors(audit(subject, "accuracy.points"))} == {None}


def test_consequences_are_grouped_under_their_cause():
    checks = ["accuracy.points", "normalization", "relations.identity.exponential_is_gamma"]
    report = audit(exponential(specimens.Unnormalized), checks)
    (cause,) = [finding for finding in errors(report) if finding.cause is None]
    assert statuses(report) == {"fail"}
    assert cause in by_check(report)["accuracy.points"].findings
    assert {finding.cause for finding in errors(report)} == {None, cause.id}


def test_unrelated_faults_stay_apart_and_neither_masks_the_other():
    class Subject(specimens.SlowSurvival, specimens.Unnormalized):
        pass

    causes = [f for f in errors(audit(exponential(Subject), "accuracy.points")) if f.cause is None]
    assert len(causes) == 2 and "sf" in {finding.method for finding in causes}


def wrong_above_500():
    return having(mean=lambda self: 1 / min(self.rate, 500))


def test_a_finding_has_round_parameters_and_says_how_far_it_reaches():
    (finding,) = errors(audit(exponential(wrong_above_500()), "accuracy.statistics", profile="default"))
    assert finding.params == {"rate": 1000}
    assert (finding.got, finding.expected) == pytest.approx((0.002, 0.001))
    assert "rate from 50" in finding.reach


def test_beyond_a_users_range_a_fault_is_a_warning():
    declare = distcheck.implements("Exponential", ranges={"rate": distcheck.positive(0.1, 100)})
    report = audit(declare(wrong_above_500()), "accuracy.statistics", profile="default")
    assert {(finding.region, finding.severity) for finding in report.findings} == {("extreme", "warning")}


def test_beyond_a_documented_limit_nothing_is_judged():
    declare = distcheck.implements("Exponential", limits=[distcheck.limit("rate > 500", "the table ends")])
    report = audit(declare(wrong_above_500()), "accuracy.statistics")
    assert statuses(report) == {"pass"}
    assert "the table ends" in report.results[0].reason
    assert "the table ends" in report.targets[0].notes[-1]


@pytest.mark.parametrize(("dtype", "status"), [("float32", "pass"), ("float64", "warn")])
def test_code_is_held_to_its_declared_precision(dtype, status):
    subject = having(mean=lambda self: np.float32(1 / self.rate))
    report = audit(distcheck.implements("Exponential", dtype=dtype)(subject), "accuracy.statistics")
    assert [(result.dtype, result.status) for result in report.results] == [(dtype, status)]


@pytest.mark.parametrize(("factor", "found"), [(1, set()), (1.01, {("cdf", "wrong")})])
def test_functions_of_one_number_are_called_point_by_point(factor, found):
    subject = having(cdf=lambda self, x: -math.expm1(-factor * self.rate * x) if x > 0 else 0.0)
    report = audit(exponential(subject), ["accuracy.points", "support", "arrays"])
    assert faults(report) == found
    assert by_check(report)["accuracy.points"].points


@pytest.mark.parametrize(("method", "judged"), [("sample", "moments.draws"), ("logpdf", "normalization")])
def test_one_method_is_enough(method, judged):
    subject = exponential(having(**{method: getattr(specimens.Exponential, method)}))
    report = audit(subject, ["support", "normalization", "consistency", "moments", "arrays"])
    assert report.ok
    assert statuses(report) == {"pass", "skipped"}
    assert by_check(report)[judged].status == "pass"


@pytest.mark.parametrize(
    ("method", "function", "check", "kind"),
    [
        ("sample", lambda d, n, rng: rng.exponential(1 / d.rate, (n, 1)), "support.draws", "shape"),
        ("cdf", lambda d, x: np.stack([specimens.Exponential.cdf(d, x)] * 2), "accuracy.points", "shape"),
        ("mean", lambda d: [1 / d.rate] * 2, "accuracy.statistics", "shape"),
        ("mean", lambda d: 1 / d.rate if d.rate < 100 else d.missing, "accuracy.statistics", "exception"),
    ],
    ids=["a column of draws", "two rows of values", "two means", "an exception"],
)
def test_a_call_that_goes_wrong_is_a_finding(method, function, check, kind):
    assert faults(audit(exponential(having(**{method: function})), check)) == {(method, kind)}
