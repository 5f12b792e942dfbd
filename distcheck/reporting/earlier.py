"""Brings a report of an earlier release up to date.

Those releases had no fields for a few facts, and stated them only in fixed words. This is the one place that
reads the words.
"""

from distcheck.model.record import Record
from distcheck.results import Finding


def _fill_in(finding: Finding) -> None:
    if finding.kind in ("exception", "hang", "crash"):
        finding.failure = finding.message.split(": ", 1)[-1]
    finding.aborted = finding.kind == "crash" and "the process " in finding.message


def upgrade(report: Record) -> None:
    for finding in report.findings:
        if finding.source is None:
            _fill_in(finding)
    for target in report.targets:
        target.not_judged = target.not_judged or [
            note for note in target.notes if note.startswith("Not judged")
        ]
