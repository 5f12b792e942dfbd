"""What the page says, read without a browser."""

import html
import re

import pytest
from markdown_it import MarkdownIt
from sample_reports import HOSTILE, digit_map, failing, finding, hostile, report, result

from distcheck.reporting.html import bug_report, compare, outline, render, render_index, verdict
from distcheck.reporting.html.error_plot import clearest_plot
from distcheck.reporting.text import visible
from distcheck.results import Plot, Series, TargetInfo

WARNED = result(status="warn", findings=[finding("a", severity="warning", region="tail")])
SKIPPED = result("accuracy.moments", "skipped", reason="no such method")


def words(page):
    body = re.sub(r"<(script|style)\b.*?</\1>", "", page, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", body)).split())


def labels(*reports):
    audits = outline.audits(reports)
    outline.tell_apart(audits)
    return [audit.label for audit in audits]


@pytest.mark.parametrize(
    ("run", "status", "opening"),
    [
        (report(result()), "pass", "No fault found: 1 check passed."),
        (report(result(), SKIPPED), "partly", "No fault found: 1 check passed, and 1 reached no verdict."),
        (report(SKIPPED), "skipped", "Nothing was verified"),
        (report(), "skipped", "Nothing was verified"),
        (report(result(), partial=True), "partly", "The audit is partial"),
        (report(WARNED), "warn", "No error in ordinary use, but 1 warning"),
        (failing(), "fail", "1 error in ordinary use, in 1 of 2 implementations; 1 is new."),
    ],
)
def test_the_verdict_never_claims_more_than_was_checked(run, status, opening):
    assert verdict.status(outline.audits([run])) == status
    assert opening in words(render([run]))


def test_the_top_says_how_the_run_was_made_and_what_it_left_out():
    target = TargetInfo(name="lib", dtype="float64", versions={"lib": "1.0"}, isolated=False, notes=["n < 9"])
    top = words(
        render([failing(targets=[target], partial=True, problems=["It was interrupted."])]).partition(
            "</header>"
        )[0]
    )
    facts = ["lib 1.0", "seed 7", "at most 3.1e-9", "distcheck audit lib --seed 7", "n < 9", "not isolated"]
    for fact in [*facts, "interrupted", "it has no variance", "the integral did not converge"]:
        assert fact in top


def test_findings_and_evidence_are_readable_without_a_script():
    page = words(render([failing()]))
    facts = ["Values are exact.", "Observed 3.29 Expected 6.57", "rate from about 1e4 up", "import lib"]
    for fact in [*facts, "any cdf error above 0.003", "mean 0.25", "of 15: cdf 14, entropy 0."]:
        assert fact in page


def test_a_plugin_topic_gets_a_column_after_the_others():
    (audit,) = outline.audits([report(result("aardvark.legs"), result("sampling.fit"), result("support"))])
    assert audit.topics == ["support", "sampling", "aardvark"]


def test_no_finding_is_lost_to_a_chain_a_cycle_or_a_missing_cause():
    causes = {"a": None, "b": "a", "c": "b", "d": "gone", "e": "f", "f": "e", "g": "g"}
    findings = [finding(id, cause=cause) for id, cause in causes.items()]
    (audit,) = outline.audits([report(result(status="fail", findings=findings))])
    groups = ["".join(fault.finding.id for fault in cause.group) for cause in audit.faults]
    assert groups == ["abc", "d", "e", "f", "g"]


def test_an_error_does_not_hide_under_a_warning():
    findings = [finding("a", severity="warning"), finding("b", cause="a")]
    assert "1 error in ordinary use" in words(render([report(result(status="fail", findings=findings))]))


def test_a_fault_too_small_to_see_is_plotted_as_an_error():
    def shown(got, x=(1, 2)):
        series = [Series("exact", "line", list(x), [1, 100]), Series("observed", "points", list(x), [1, got])]
        return clearest_plot(finding("a", got=got, expected=100, plot=Plot("cdf", "x", "cdf", series)))

    assert shown(50).series[1].y == [1, 50]
    assert shown(100.001).series[0].y == [0, pytest.approx(1e-5)]
    assert shown(50, x=(1, 1)) is None


def test_every_link_has_one_target():
    page = render([failing(), failing(), hostile()])
    ids = re.findall(r' id="([^"]*)"', page)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r' href="#([^"]*)"', page)) <= set(ids)


def test_runs_of_one_library_are_told_apart():
    assert labels(report(), report(version="2.0")) == ["lib 1.0", "lib 2.0"]
    assert labels(report(), report(dtype="float32")) == ["lib 1.0, float64", "lib 1.0, float32"]
    assert labels(report(), report(seed=8)) == ["lib 1.0, seed 7", "lib 1.0, seed 8"]
    assert labels(report(), report()) == ["lib 1.0, run 1", "lib 1.0, run 2"]


def test_one_run_at_two_dtypes_keeps_their_results_apart():
    targets = [TargetInfo(name="lib", dtype=dtype, versions={}) for dtype in ("float32", "float64")]
    audits = outline.audits([report(WARNED, result(dtype="float32"), targets=targets)])
    assert [verdict.status([audit]) for audit in audits] == ["pass", "warn"]


def test_the_comparison_gives_verdict_and_digits_by_family_and_method():
    mended = report(result(exhibits=[digit_map("cdf", 13), digit_map("entropy", 15)]))
    (normal, _), (poisson, methods) = compare.families(outline.audits([failing(), mended]))
    table = {
        line.name: [[(entry.status, entry.digits) for entry in entries] for entries in line.entries]
        for line in (normal, poisson, *methods)
    }
    assert table["Normal"] == [[("partly", None)], []]
    assert table["Poisson"] == [[("fail", 0)], [("pass", 13)]]
    assert table["cdf"] == [[("pass", 14)], [("pass", 13)]]
    assert table["entropy"] == [[("fail", 0)], [("pass", 15)]]


def test_the_index_links_into_each_report():
    entries = {"old one/report.html": failing(), "javascript:alert(1)": report(result(), version="2.0")}
    links = re.findall(r'<a href="([^"#]+)#?([^"]*)"', render_index(entries))
    pages = dict(zip(["old%20one/report.html", "javascript%3Aalert%281%29"], entries.values(), strict=True))
    assert {path for path, _ in links} == set(pages)
    for path, fragment in links:
        assert not fragment or f'id="{fragment}"' in render([pages[path]])


def test_hostile_text_stays_text_in_a_bug_report():
    (audit,) = outline.audits([hostile()])
    tokens = MarkdownIt().parse(bug_report.markdown(audit.faults[0]))
    inline = [child for token in tokens for child in token.children or []]
    assert [token.content for token in tokens if token.type == "fence"] == [visible(HOSTILE) + "\n"]
    assert [token.tag for token in tokens if token.type == "heading_open"] == ["h2", "h3", "h3"]
    assert not [token for token in tokens + inline if token.type.startswith(("html", "link", "image"))]
    assert " ".join(visible(HOSTILE).split()) in [token.content for token in inline if token.type == "text"]
