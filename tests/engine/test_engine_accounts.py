"""Every offered method ends as judged, faulty or unjudged, and a gap fails the run without accusing."""

import math
from xml.etree import ElementTree

import numpy as np
import pytest
from checks import specimens
from checks.auditing import accounts, audit, errors, faults, having
from scipy import stats

import distcheck
from distcheck.reporting import junit

exponential = distcheck.implements("Exponential")
own = distcheck.distribution({"rate": distcheck.positive(0.1, 10)}, distcheck.interval(0, math.inf))
RIGHT = {name: getattr(specimens.Exponential, name) for name in ("cdf", "mean", "sample")}


def stub(*arguments):
    raise NotImplementedError


def refusing(where):
    return lambda self, n, rng: stub() if where(self.rate) else RIGHT["sample"](self, n, rng)


@pytest.mark.parametrize("declare", [exponential, own], ids=["in the catalog", "outside it"])
def test_every_method_of_right_code_is_judged(declare):
    report = audit(declare(specimens.MoreMethods))
    assert report.ok and set(accounts(report).values()) == {"judged"}
    assert {"std", "moment", "kl"} < set(accounts(report))


def test_a_method_that_is_refused_in_part_is_a_gap_and_no_finding():
    report = audit(exponential(having(mean=RIGHT["mean"], sample=refusing(lambda rate: rate < 1))))
    assert not report.ok and not report.findings
    assert accounts(report) == {"mean": "judged", "sample": "unjudged"}
    assert "Subject sample was not judged" in str(report) and "rate from 1e-6 to 0.9" in str(report)
    assert ElementTree.fromstring(junit.render(report).encode()).find(".//failure").get("type") == "gap"
    assert "Where the gaps are" in report._page()


def test_a_narrower_range_accepts_a_gap():
    declare = distcheck.implements("Exponential", ranges={"rate": distcheck.positive(1, 100)})
    report = audit(declare(having(sample=refusing(lambda rate: rate < 1))), "sampling")
    assert report.ok and accounts(report) == {"sample": "judged"}


@pytest.mark.parametrize(("when", "gap"), [("rate > 1e-9", True), ("x > 1e-12", True), ("rate > 100", False)])
def test_a_limit_is_a_gap_only_if_it_covers_nearly_everything(when, gap):
    declare = distcheck.implements("Exponential", limits=[distcheck.limit(when, "the table ends", "cdf")])
    report = audit(declare(having(cdf=RIGHT["cdf"], mean=RIGHT["mean"])))
    assert (report.ok, "the table ends" in str(report)) == (not gap, True)


def test_stubs_and_unknown_methods_are_named_and_do_not_fail():
    report = audit(own(having(**RIGHT, pdf=stub, entropy=stub, fit=lambda self, data: None)))
    assert report.ok and accounts(report)["mean"] == accounts(report)["sample"] == "judged"
    assert "Subject pdf, entropy: it raises NotImplementedError" in str(report)
    assert "No check knows: Subject fit" in str(report)


def test_where_nothing_could_contradict_a_method_naming_it_is_enough():
    report = audit(own(having(mean=RIGHT["mean"])))
    assert (
        report.ok and accounts(report) == {"mean": "unjudged"} and "Not judged: Subject mean" in str(report)
    )


def test_a_side_condition_does_not_make_a_method_judged():
    assert accounts(audit(exponential(having(**RIGHT)), "support"))["sample"] == "unjudged"


@pytest.mark.parametrize(("factor", "status"), [(1, "judged"), (10, "unjudged")])
def test_a_mean_that_draws_do_not_bear_out_is_a_gap(factor, status):
    report = audit(own(having(sample=RIGHT["sample"], mean=lambda self: factor / self.rate)))
    assert (accounts(report)["mean"], report.ok, report.findings) == (status, factor == 1, [])


def test_a_density_that_cannot_be_integrated_is_a_gap():
    report = audit(
        own(having(pdf=lambda self, x: np.where(x < 0, 0, 0.1 / (x + math.e) / np.log(x + math.e) ** 1.1)))
    )
    assert not errors(report) and [gap.method for gap in report.gaps] == ["pdf"]


PARETO = {
    "pdf": lambda self, x: stats.pareto.pdf(x, self.b),
    "sf": lambda self, x: stats.pareto.sf(x, self.b),
    "cdf": lambda self, x: stats.pareto.cdf(x, self.b),
    "ppf": lambda self, q: stats.pareto.ppf(q, self.b),
}


@pytest.mark.parametrize("basis", PARETO)
@pytest.mark.parametrize(
    ("method", "value", "found"),
    [
        ("variance", math.inf, set()),
        ("skewness", math.nan, set()),
        ("variance", 3.0, {("variance", "wrong")}),
        ("kurtosis", 3.0, {("kurtosis", "wrong")}),
        ("mean", math.nan, {("mean", "nan")}),
        ("mean", math.inf, {("mean", "inconsistent")}),
    ],
)
def test_any_method_that_fixes_the_law_tells_which_moments_exist(basis, method, value, found):
    declare = distcheck.distribution({"b": distcheck.positive(1.5, 1.8)}, distcheck.interval(1, math.inf))
    report = audit(declare(having(**{basis: PARETO[basis], method: lambda self: value})), "moments.density")
    assert (faults(report), accounts(report)[method]) == (found, "faulty" if found else "judged")


def test_declared_ranges_are_never_left():
    seen = []

    def mean(self):
        seen.append((self.a, self.b))
        return self.a

    declare = distcheck.distribution(
        {"a": distcheck.positive(1, 2), "b": distcheck.positive(3, 4)}, distcheck.interval(0, 5)
    )
    audit(declare(having(mean=mean)), profile="default")
    assert seen and all(1 <= a <= 2 and 3 <= b <= 4 for a, b in seen)


@pytest.mark.parametrize("declare", [exponential, own], ids=["in the catalog", "outside it"])
@pytest.mark.parametrize(
    ("method", "far_out", "severity"),
    [("sf", 0.3, "error"), ("sf", -1e-5, "error"), ("pdf", -1e-3, "error"), ("sf", math.nan, "warning")],
)
def test_only_an_impossible_or_gross_value_in_a_tail_is_an_error(declare, method, far_out, severity):
    def function(self, x):
        right = getattr(specimens.Exponential(self.rate), method)(x)
        return np.where((self.rate * x > 25) & np.isfinite(x), far_out, right)

    report = audit(declare(having(**{method: function})), ["accuracy", "consistency"])
    assert min(finding.severity for finding in report.findings) == severity
