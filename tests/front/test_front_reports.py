"""report.json, junit.xml, the summary and the diff, from a frozen report of the first schema."""

import html
import math
from xml.etree import ElementTree

import pytest
from front_project import FIXTURES, saved
from msgspec.structs import replace

from distcheck import Report, UsageError
from distcheck.reporting import diff, junit

AWKWARD = "[/bold] [red]x[/] \x1b[2J \x00 \x9b \ud800 ]]> <b a=\"1\"> & 'é'"


@pytest.fixture
def report():
    return Report.load(FIXTURES / "report-1.json")


def failing(report):
    return next(result for result in report.results if result.status == "fail")


def test_the_first_schema_always_loads(report):
    assert (report.schema, report.ok) == (1, False)
    assert {(finding.method, finding.kind) for finding in report.failures} >= {("mean", "wrong")}


def test_a_report_of_the_last_release_gains_the_fields_that_it_lacks():
    findings = Report.load(FIXTURES / "report-1-with-an-exception.json").findings
    assert {finding.failure for finding in findings if finding.method == "std"} == {"OverflowError: too wide"}


def test_a_report_round_trips_through_strict_json(report, tmp_path):
    finding = report.findings[0]
    finding.got, finding.expected, finding.x = math.nan, [-math.inf, 1.0], math.inf
    finding.message = AWKWARD
    report.write(tmp_path)
    written = next(each for result in saved(tmp_path)["results"] for each in result["findings"])
    assert (written["got"], written["expected"], written["x"]) == ("nan", ["-inf", 1.0], "inf")
    again = Report.load(tmp_path)
    assert math.isnan(again.findings[0].got) and again.to_json() == report.to_json()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["junit.xml", "report.html", "report.json"]


@pytest.mark.parametrize(
    ("content", "said"), [('{"schema": 2}', "upgrade"), ("{}", "not a distcheck report"), ("<", "not valid")]
)
def test_another_file_is_refused_by_name(tmp_path, content, said):
    (tmp_path / "other.json").write_text(content)
    with pytest.raises(UsageError, match=rf"other\.json.*{said}"):
        Report.load(tmp_path / "other.json")


def test_ok_needs_a_verdict_a_whole_run_and_no_new_failure(report):
    for finding in report.findings:
        finding.severity = "warning"
    assert report.ok
    assert not replace(report, strict=True).ok
    assert not replace(report, partial=True).ok
    assert not replace(report, results=[replace(failing(report), status="inconclusive", findings=[])]).ok
    for finding in report.findings:
        finding.known = True
    assert replace(report, strict=True).ok


def test_target_text_stays_text(report):
    for finding in report.findings:
        finding.message = finding.call = finding.reproducer = AWKWARD
    failing(report).implementation = AWKWARD
    spelt = r"""[/bold] [red]x[/] \x1b[2J \x00 \x9b \ud800 ]]> <b a="1"> & 'é'"""
    assert spelt in str(report) and "\x1b" not in str(report)
    failure = ElementTree.fromstring(junit.render(report).encode()).find(".//failure")
    assert failure.get("message") == spelt and spelt in failure.text


def test_junit_has_only_the_totals_that_its_schema_allows(report):
    root = ElementTree.fromstring(junit.render(report).encode())
    assert root.attrib.keys() == {"name", "time", "tests", "failures", "errors"}
    assert root[0].attrib.keys() == {*root.attrib, "skipped"}


def test_junit_passes_neither_an_inconclusive_check_nor_a_partial_run(report):
    unsure = replace(failing(report), status="inconclusive", reason="no answer", findings=[])
    root = ElementTree.fromstring(junit.render(replace(report, results=[unsure], partial=True)).encode())
    assert [root.get(total) for total in ("tests", "errors", "failures")] == ["2", "1", "0"]
    assert root[0].get("skipped") == "1"
    assert root.find(".//skipped").get("message") == "inconclusive: no answer"


def test_the_summary_lists_causes_and_stays_short(report):
    result = failing(report)
    cause = replace(next(f for f in result.findings if f.severity == "error"), id="cause", cause=None)
    effect = replace(cause, id="effect", cause="cause", message="an effect")
    report.results = [replace(result, findings=[cause, effect])]
    assert "explains 1 more finding" in str(report) and "an effect" not in str(report)
    cause.known = True
    assert "an effect" in str(report)

    report.results = [
        replace(result, implementation=f"Law{n}", findings=[replace(cause, id=str(n), known=False)])
        for n in range(300)
    ]
    assert "300 errors" in repr(report) and len(str(report).splitlines()) < 40


def test_a_notebook_gets_the_page_in_a_sandbox(report):
    opening, page = report._repr_html_().split('srcdoc="')
    assert 'sandbox="allow-scripts"' in opening
    assert "<" not in page.removesuffix("</iframe>") and "Wrong" in html.unescape(page)


def test_a_finding_is_fixed_only_if_its_check_was_judged_again(report):
    def after(status):
        results = [replace(r, findings=[], status=status) if r.findings else r for r in report.results]
        return replace(report, results=results)

    mended, unjudged = diff.compare(report, after("pass")), diff.compare(report, after("skipped"))
    assert mended.fixed and not (mended.broken or mended.not_rechecked)
    assert not unjudged.fixed and unjudged.not_rechecked == mended.fixed
    assert diff.compare(after("pass"), report).broken == mended.fixed
    assert diff.compare(after("skipped"), report).newly_checked == mended.fixed
