"""Small audits, of code that a test declares on the spot."""

import subprocess
import sys
from typing import NamedTuple

import distcheck
from distcheck.model.profiles import PROFILES
from distcheck.table.subject import Subject
from distcheck.table.trial import Budget, Trial
from distcheck.targets.connect import connect, specs
from distcheck.verdicts.case import Case


def audit(target, checks=(), **options):
    return distcheck.audit(target, checks=checks, **{"profile": "quick", "jobs": 1} | options)


def case_of(target, **inputs):
    """One case of a declared class, as a check receives it."""
    opened = connect(specs([target])[0])
    subject = Subject(opened, *opened.implementations.values())
    return Case(Trial(subject, Budget(verdicts=0), PROFILES["quick"], seed=0), subject, inputs)


def errors(report):
    return [finding for finding in report.findings if finding.severity == "error"]


def faults(report):
    return {(finding.method, finding.kind) for finding in errors(report)}


def statuses(report):
    return {result.status for result in report.results}


def judged_by_any_check(report):
    return {each.method for result in report.results for each in result.coverage if each.judged}


def accounts(report):
    return {account.method: account.status for account in report.methods}


def having(**methods):
    """A class with just these methods, whose parameters are its attributes."""
    return type("Subject", (), {"__init__": lambda self, **params: vars(self).update(params), **methods})


class Slip(NamedTuple):
    """A fault for one check to catch. `change` is the replacement that makes right source wrong."""

    check: str
    method: str
    kind: str
    change: tuple[str, str]


def assert_caught_until_mended(folder, source, slip, plotted=True):
    """The check finds the slip. Its reproducer fails, and passes on right code, which the check judges."""
    path = folder / "subject.py"
    assert source.count(slip.change[0]) == 1
    path.write_text(source.replace(*slip.change))
    found = [
        f
        for f in errors(audit(path, slip.check, profile="small"))
        if (f.method, f.kind) == (slip.method, slip.kind)
    ]
    assert found and (found[0].plot or not plotted)
    failing = run_reproducer(found[0])
    assert failing.returncode == 1 and "observed" in failing.stdout, failing.stderr
    path.write_text(source)
    mended = run_reproducer(found[0])
    assert mended.returncode == 0, mended.stdout + mended.stderr
    report = audit(path, slip.check, profile="small")
    assert not errors(report) and slip.method in judged_by_any_check(report)


def run_reproducer(finding):
    # Without -B, a mended file of the same size and second would be read from its stale bytecode.
    command = [sys.executable, "-B", "-"]
    return subprocess.run(command, input=finding.reproducer, capture_output=True, text=True, check=False)
