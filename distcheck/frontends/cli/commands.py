"""What each command does. Each returns the exit status, and imports only what it needs."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from distcheck.errors import UsageError, unknown
from distcheck.frontends import baseline as baselines
from distcheck.frontends import settings
from distcheck.frontends.cli import NOT_DONE
from distcheck.frontends.cli.terminal import progress_bar, show
from distcheck.frontends.settings import Settings
from distcheck.model import files
from distcheck.model.known import entry_key
from distcheck.reporting.report import Report
from distcheck.reporting.summary import summarize, verdict
from distcheck.reporting.text import count, visible

DEFAULT_BASELINE = "distcheck-baseline.json"


def audit(arguments: Namespace) -> int:
    asked = _settings(arguments)
    return _conclude(_run(asked, arguments.shard), asked, arguments.exit_zero)


def merge(arguments: Namespace) -> int:
    from distcheck.reporting import assemble

    merged = assemble.merge([(name, Report.load(name)) for name in arguments.reports])
    return _conclude(merged, _settings(arguments), arguments.exit_zero)


def baseline(arguments: Namespace) -> int:
    if arguments.action not in ("write", "prune"):
        raise unknown("baseline action", arguments.action, ("write", "prune"))
    writing = arguments.action == "write"
    asked = _settings(arguments)
    path = Path(asked.baseline or DEFAULT_BASELINE)
    fresh = writing and not path.exists()
    before = [] if fresh else baselines.load(path)
    files.require_writable(path.parent)
    reports = _saved_reports(arguments.targets)
    if not reports:
        reports = [_run(asked.override({"baseline": "" if fresh else path}), None)]
        if reports[0].partial or not reports[0].judged:
            _conclude(reports[0], asked, exit_zero=False)
            raise UsageError(f"the audit could not be done, so {path} is unchanged")

    fixed = [entry for each in reports for entry in each.fixed]
    if writing:
        after = baselines.record(before, [result for each in reports for result in each.results])
    elif all(each.baseline for each in reports):
        after = baselines.prune(before, fixed)
    else:
        raise UsageError(f"only a run with --baseline {path} can tell what is fixed, and this one had none")
    if fresh or after != before:
        baselines.save(path, after)

    old_keys, new_keys = ({entry_key(entry) for entry in each} for each in (before, after))
    for name, _, method, kind, region in sorted(old_keys - new_keys):
        show(f"fixed: {name} {method} ({kind}, {region})")
    change = f"{len(new_keys - old_keys):,} added" if writing else f"{len(old_keys - new_keys):,} removed"
    show(f"{path}: {count(len(after), 'known finding')}, {change}.")
    if writing and fixed:
        show(f"{len(fixed):,} of them no longer fail: remove them with `distcheck baseline prune`.")
    if fresh and not asked.baseline:
        show(f"To use it, pass --baseline {path} or set baseline in [tool.distcheck].")
    return 0


def report(arguments: Namespace) -> int:
    from distcheck.reporting.html import render

    reports = [Report.load(name) for name in arguments.reports]
    page = Path(_settings(arguments).out, "report.html")
    files.write_text(page, render(reports))
    for each in reports:
        show(verdict(each))
    show(f"Report: {page}")
    return 0


def diff(arguments: Namespace) -> int:
    from distcheck.reporting.diff import compare, describe

    old, new = Report.load(arguments.old), Report.load(arguments.new)
    changes = compare(old, new)
    show(describe(changes, old, new, arguments.all))
    if new.partial:
        raise UsageError(f"{arguments.new} is partial, so more may have broken")
    broke = any(arguments.strict or finding.severity == "error" for finding in changes.broken.values())
    return int(broke and not arguments.exit_zero)


def listing(arguments: Namespace) -> int:
    from distcheck.frontends.cli.listing import describe

    show(describe(arguments.what, _settings(arguments).plugins))
    return 0


COMMANDS: dict[str, Callable[[Namespace], int]] = {
    "audit": audit,
    "list": listing,
    "baseline": baseline,
    "report": report,
    "diff": diff,
    "merge": merge,
}


def _settings(arguments: Namespace) -> Settings:
    flags = {name: getattr(arguments, name, None) for name in Settings.__struct_fields__}
    return settings.load(Path.cwd()).override(flags | {"targets": flags["targets"] or None})


def _saved_reports(sources: list[str]) -> list[Report]:
    saved = [
        source
        for source in sources
        if not source.startswith("exec:")
        and (source.endswith(".json") or os.path.isfile(os.path.join(source, "report.json")))
    ]
    if saved and saved != sources:
        raise UsageError("give either saved reports or targets to audit, not both")
    return [Report.load(source) for source in saved]


def _run(asked: Settings, shard: tuple[int, int] | None) -> Report:
    if not asked.targets:
        raise UsageError("nothing to audit: name a target such as scipy, or set targets in [tool.distcheck]")
    files.require_writable(Path(asked.out))
    with progress_bar() as progress:
        from distcheck.frontends.api import AuditFault, run

        outcome = run(asked.targets, asked, shard, progress)
    if isinstance(outcome.error, UsageError):
        if outcome.report.judged:
            _conclude(outcome.report, asked, exit_zero=False)
        raise outcome.error
    if isinstance(outcome.error, AuditFault):
        print(visible(f"{outcome.error}\nThis is no fault of the target. Please report it."), file=sys.stderr)
    return outcome.report


def _conclude(done: Report, asked: Settings, exit_zero: bool) -> int:
    try:
        page = done.write(asked.out)
    finally:
        show(summarize(done))
    show(f"Report: {page}")
    # A shard may be left with nothing to judge. The merge decides whether the audit was.
    if done.partial or not (done.judged or done.shard):
        return NOT_DONE
    return int(bool(done.failures) and not exit_zero)
