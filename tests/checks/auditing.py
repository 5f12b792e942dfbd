"""Small audits, of code that a test declares on the spot."""

import subprocess
import sys

import distcheck


def audit(target, checks=(), **options):
    return distcheck.audit(target, checks=checks, **{"profile": "quick", "jobs": 1} | options)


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


def run_reproducer(finding):
    # Without -B, a mended file of the same size and second would be read from its stale bytecode.
    command = [sys.executable, "-B", "-"]
    return subprocess.run(command, input=finding.reproducer, capture_output=True, text=True, check=False)
