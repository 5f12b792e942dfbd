"""Writes a report as junit.xml, with a test suite for each target and a test case for each check."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from distcheck.model.record import Record, fails_run, has_verdict
from distcheck.reporting.summary import GAP_ADVICE, describe_gap, explain
from distcheck.reporting.text import visible
from distcheck.results import Result


def render(report: Record) -> str:
    root = Element("testsuites", name="distcheck")
    suites: dict[str, Element] = {}
    for result in report.results:
        if result.target not in suites:
            suites[result.target] = _add(root, "testsuite", name=result.target)
        _case(suites[result.target], result, report.strict)
    for gap in report.gaps:
        case = _add(
            suites[gap.target], "testcase", classname=gap.implementation, name=f"{gap.method} is judged"
        )
        _add(case, "failure", GAP_ADVICE, message=describe_gap(gap), type="gap")
    # CI that reads only this file must not show an unfinished or empty audit as green.
    if report.partial or not (report.judged or report.shard):
        case = _add(
            _add(root, "testsuite", name="distcheck"), "testcase", classname="distcheck", name="audit"
        )
        message = "the audit is partial" if report.partial else "nothing was judged"
        _add(case, "error", "\n".join(report.problems), message=message)
    for group in (root, *root):
        totals = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
        for total, tag in totals.items():
            group.set(total, str(len(list(group.iter(tag)))))
        group.set("time", f"{sum(float(case.get('time', 0)) for case in group.iter('testcase')):.3f}")
    del root.attrib["skipped"]  # The schema junit-10.xsd allows that total only on a single suite.
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _case(suite: Element, result: Result, strict: bool) -> None:
    seconds = f"{result.seconds:.3f}"
    case = _add(suite, "testcase", classname=result.implementation, name=result.check, time=seconds)
    failures = [finding for finding in result.findings if fails_run(finding, strict)]
    others = [finding for finding in result.findings if not fails_run(finding, strict)]
    if failures:
        _add(case, "failure", explain(result, strict), message=failures[0].message, type=failures[0].kind)
    elif not has_verdict(result):
        _add(case, "skipped", message=f"{result.status}: {result.reason}")
    if others:
        lines = [f"{'known ' if each.known else ''}{each.severity}: {each.message}" for each in others]
        _add(case, "system-out", "\n".join(lines))


def _add(parent: Element, tag: str, text: str = "", **attributes: str) -> Element:
    child = ElementTree.SubElement(parent, tag, {name: visible(value) for name, value in attributes.items()})
    child.text = visible(text) or None
    return child
