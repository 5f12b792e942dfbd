"""What the page says of real audits is so."""

import math
import re

import pytest
from checks.auditing import audit, errors
from sample_reports import digit_map, finding, report, result

import distcheck
from distcheck.reporting.html import compare, outline, render, render_index
from distcheck.reporting.html.error_plot import clearest_plot
from distcheck.results import DigitMap


def cells(*reports):
    """By family or method, the entries of the last audit."""
    lines = compare.families(outline.audits(reports))
    return {line.name: line.entries[-1] for whole, parts in lines for line in (whole, *parts)}


def waits(**terms):
    @distcheck.implements("Exponential", **terms)
    class Waits:
        def __init__(self, rate):
            self.rate = rate

        def mean(self):
            return 1 / self.rate

        def sample(self, n, rng):
            return rng.exponential(self.rate, n)

    return Waits


def test_a_sampler_that_no_check_pinned_down_has_not_passed():
    found = cells(audit(waits(), ["support", "accuracy"]))
    assert [found[name][0].status for name in ("Exponential", "mean", "sample")] == [
        "partly",
        "pass",
        "skipped",
    ]


def test_each_dtype_and_profile_is_named():
    classes = waits(name="single", dtype="float32"), waits(name="double")
    run = distcheck.audit(*classes, checks="accuracy", profile="quick", jobs=1)
    assert {entry.name for entry in cells(run)["mean"]} == {"single float32", "double float64"}
    assert "float32 and float64 on cpu" in render([run])
    assert "quick profile" in render_index({"a.html": run, "b.html": report(result())})


def test_the_plot_of_a_wrong_update_has_its_own_posterior():
    @distcheck.updates("Beta-Bernoulli")
    def swapped(prior, data):
        return {"alpha": prior["alpha"] + len(data) - data.sum(), "beta": prior["beta"] + data.sum()}

    plot = errors(audit(swapped, "conjugacy.bayes"))[0].plot
    curves = {series.label: series.y for series in plot.series}
    assert curves["the code's posterior"] != curves["exact posterior"]
    assert "prior alpha=" in plot.title and "data [" in plot.title


@pytest.fixture(scope="module")
def statistics():
    pytest.importorskip("scipy", "1.17")
    families = ["Beta", "Gamma", "Poisson", "DiscreteUniform"]
    return audit("scipy", "accuracy.statistics", families=families, profile="default")


def test_a_message_says_when_it_takes_integers(statistics):
    negative = next(f for f in statistics.findings if f.method == "variance" and (f.got or 0) < 0)
    assert "passed as int" in negative.message


def test_the_page_gives_the_ordinary_ranges_and_what_was_not_checked(statistics):
    page = render([statistics])
    assert "shape from 0.01 to 100000, rate from 1e-6 to 1000000; it is given scale = 1 / rate" in page
    for fact in ("Not judged: fit", "loc where the family has no location", "any family but those selected"):
        assert fact in page.partition('<details class="gaps">')[0]


def test_a_map_of_digits_blames_no_parameter_that_only_came_along(statistics):
    exhibits = next(each for each in statistics.results if each.family == "Gamma").exhibits
    entropy = next(shown for shown in exhibits if isinstance(shown, DigitMap) and shown.method == "entropy")
    rows = dict(zip(entropy.rows, entropy.digits, strict=True))
    assert all(digits[0] > 10 for row, digits in rows.items() if re.match(r"rate from 1e(8|12|16)$", row))
    assert "several at once, extreme" in rows


def test_the_reach_holds_every_parameter_that_was_seen_to_fail():
    @distcheck.implements("Gamma")
    class Diagonal:
        def __init__(self, shape, rate):
            self.shape, self.rate = shape, rate

        def mean(self):
            return 0 if self.shape > 30 * self.rate else self.shape / self.rate

    found = errors(audit(Diagonal, "accuracy.statistics", profile="default"))[0]
    spans = {
        name: (float(a), float(b)) for name, a, b in re.findall(r"(\w+) from (\S+) to ([^,]+)", found.reach)
    }
    assert spans["shape"][0] < 0.1 and spans["rate"][1] > 100 and "may occur elsewhere" in found.reach


def test_a_small_error_is_plotted_with_its_size():
    run = audit("scipy", "accuracy.points", families=["Bernoulli"], profile="default")
    slight = next(f for f in run.findings if f.kind == "imprecise" and f.method.startswith("log"))
    exact, observed = slight.plot.series
    assert exact.y != observed.y


def test_an_error_with_no_curve_is_plotted_by_its_cases():
    @distcheck.implements("Poisson")
    class Refusing:
        def __init__(self, rate):
            self.rate = rate

        def mean(self):
            return self.rate + 0 * math.exp(self.rate)

    plot = clearest_plot(errors(audit(Refusing, "accuracy.statistics"))[0])
    failed, passed = plot.series
    assert min(failed.x) > 709 > max(passed.x)


def test_a_limit_names_its_distance_and_its_parameters():
    run = audit("scipy", "relations.limit", families=["Poisson"])
    shown = [each for one in run.results for each in one.exhibits if "total variation" in each.y_label]
    assert shown and all("within the bulk" in each.y_label for each in shown)
    assert any("rate=" in each.title for each in shown)


def test_a_cell_opens_its_gravest_finding_and_its_digits_agree_with_that():
    outside = [
        finding("slight", "cdf", got=0.0283, expected=0.028),
        finding("grave", "cdf", got=0.074, expected=0.028),
    ]
    accurate = result(exhibits=[digit_map("cdf", 11)])
    found = cells(report(accurate, result("support.outside", "fail", findings=outside)))
    assert [(e.href, e.digits) for e in (*found["Poisson"], *found["cdf"])] == [("#finding-grave", 0)] * 2


def test_a_warning_in_everyday_use_stands_out_from_one_far_away():
    def cell(region, rate):
        found = finding("a", severity="warning", region=region, params={"rate": rate})
        return cells(report(result(status="warn", findings=[found])))["entropy"][0]

    assert (cell("tail", 4).status, cell("tail", 4).note) == ("warn", "in a tail")
    assert (cell("extreme", 1e200).status, cell("extreme", 1e200).note) == ("slight", "at 1e200")


def test_two_implementations_of_one_name_are_told_apart():
    names = "jax.random.poisson", "jax.scipy.stats.poisson"
    found = cells(report(*(result(implementation=name) for name in names)))
    assert [entry.name for entry in found["Poisson"]] == ["random.poisson", "stats.poisson"]


def test_two_runs_go_by_their_names_and_show_what_changed():
    before = report(result(status="fail", findings=[finding("a", "entropy")]))
    after = report(result(status="fail", findings=[finding("b", "mean")]))
    page = render([before, after], ["before.json", "after.json"])
    assert "lib 1.0, before.json" in page and "run 1" not in page
    assert re.search(r'id="finding-a"[^>]*data-state="fixed"', page)
    assert re.search(r'id="finding-b"[^>]*data-state="broken"', page)
