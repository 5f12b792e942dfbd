"""Brings a report of an earlier release up to date.

Those releases had no fields for a few facts, and stated them only in fixed words. This is the one place that
reads the words.
"""

import re

from distcheck.model.record import Record
from distcheck.results import Finding


def _fill_in(finding: Finding) -> None:
    if finding.kind in ("exception", "hang", "crash"):
        finding.failure = finding.message.split(": ", 1)[-1]
    finding.aborted = finding.kind == "crash" and "the process " in finding.message
    # Those releases did not look at the value, so it is left to `causes.py` to find a fault of it there.
    # NaN and faults at extreme parameters too often arise in the derivative alone for that to be safe.
    differentiated = re.match(r"The derivative of (\w+).* but the exact value is", finding.message)
    if differentiated and finding.kind != "nan" and finding.region != "extreme":
        finding.follows = differentiated[1]


def upgrade(report: Record) -> None:
    for finding in report.findings:
        if finding.source is None:
            _fill_in(finding)
    for target in report.targets:
        target.not_judged = target.not_judged or [
            note for note in target.notes if note.startswith("Not judged")
        ]
