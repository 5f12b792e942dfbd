"""What each command does. Each returns the exit status, and imports only what it needs."""

import os
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from distcheck.errors import UsageError, unknown
from distcheck.frontends import settings
from distcheck.frontends.baseline import changes
from distcheck.frontends.baseline import file as baselines
from distcheck.frontends.cli import NOT_DONE
from distcheck.frontends.cli.streams import complain
from distcheck.frontends.cli.terminal import progress_bar, show
from distcheck.frontends.settings import Settings
from distcheck.model import files
from distcheck.model.known import entry_key
from distcheck.reporting.report import Report, discard, is_from_pytest, saved_file
from distcheck.reporting.summary import summarize, verdict
from distcheck.reporting.text import count

DEFAULT_BASELINE = "distcheck-baseline.json"
NO_TARGET = "nothing to audit: name a target such as scipy, or set targets in [tool.distcheck]"


def audit(arguments: Namespace) -> int:
    if arguments.out:  # even if the settings turn out to be unreadable
        discard(arguments.out)
    asked = _settings(arguments)
    discard(asked.out)
    return _conclude(_run(asked, arguments.shard), asked, arguments.exit_zero)


def merge(arguments: Namespace) -> int:
    from distcheck.reporting import assemble

    asked = _settings(arguments)
    sources = {files.resolved(saved_file(name).parent) for name in arguments.reports}
    if files.resolved(asked.out) not in sources:  # Otherwise the report there is one of the shards.
        discard(asked.out)
    merged = assemble.merge([(name, Report.load(name)) for name in arguments.reports])
    return _conclude(merged, asked, arguments.exit_zero)


def baseline(arguments: Namespace) -> int:
    """Add the findings of an audit to the baseline ("write"), or remove what it shows to be fixed ("prune").

    The audit is read from saved reports if any are named, and is run now if there are targets. With neither,
    it is the last one that pytest ran.
    """
    if arguments.action not in ("write", "prune"):
        raise unknown("baseline action", arguments.action, ("write", "prune"))
    writing = arguments.action == "write"
    asked = _settings(arguments)
    reports = _saved_reports(arguments.targets) if asked.targets else [_report_of_pytest(asked)]
    # A suite may name its own baseline, which the settings then know nothing of.
    in_use = asked.baseline or (None if asked.targets else reports[0].baseline)
    path = Path(in_use or DEFAULT_BASELINE)
    is_new_file = writing and not files.exists(path)
    if not is_new_file:
        baselines.load(path)  # a damaged file is refused before any work is done
    files.require_writable(path.parent)
    if not reports:
        reports = [_run(asked.override({"baseline": "" if is_new_file else path}), None)]
        if reports[0].partial or not reports[0].judged:
            _conclude(reports[0], asked, exit_zero=False)
            raise UsageError(f"the audit could not be done, so {path} is unchanged")
    if not writing and not all(each.baseline for each in reports):
        raise UsageError(f"only a run with --baseline {path} can tell what is fixed, and this one had none")

    from distcheck.libraries import LIBRARIES

    # An entry that names no target may be about an implementation of the same name in another file. So it
    # is kept if it passed in a file that was named on the command line, and not in the settings.
    fixed = [(entry, result.origin) for each in reports for result in each.results for entry in result.fixed]
    doubtful = [e for e, origin in fixed if not e.target and arguments.targets and origin not in LIBRARIES]
    removable = [entry for entry, _ in fixed if entry not in doubtful]
    with baselines.locked(path):  # it may have changed while the audit ran
        before = baselines.load(path) if files.exists(path) else []
        after = changes.record(before, reports) if writing else changes.prune(before, removable)
        if is_new_file or sorted(after, key=entry_key) != sorted(before, key=entry_key):
            baselines.save(path, after)

    if writing:
        added = len(after) - len(before)
        updated = sum(entry not in before for entry in after) - added
        change = f"{added:,} added" + (f", {updated:,} updated" if updated else "")
    else:
        for entry in (entry for entry in before if entry not in after):
            show(f"fixed: {entry.implementation} {entry.method} ({entry.kind}, {entry.region})")
        change = f"{len(before) - len(after):,} removed"
    show(f"{path}: {count(len(after), 'known finding')}, {change}.")
    if writing and removable:
        show(f"{len(removable):,} of them no longer fail: remove them with `distcheck baseline prune`.")
    for entry in doubtful:
        show(
            f"kept: {entry.implementation} {entry.method} ({entry.kind}, {entry.region}) passes here, "
            'but its entry does not say which file it is about. Give it a "target", or delete it.'
        )
    if is_new_file and not in_use:
        flag = "--distcheck-baseline=" if reports[0].command.startswith("pytest") else "--baseline "
        show(f"To use it, pass {flag}{path} or set baseline in [tool.distcheck].")
    return 0


def report(arguments: Namespace) -> int:
    from distcheck.reporting.html import render

    reports = [Report.load(name) for name in arguments.reports]
    out = Path(_settings(arguments).out)
    page = out / "report.html"
    own = files.resolved(saved_file(out))
    if own.is_file() and [files.resolved(saved_file(name)) for name in arguments.reports] != [own]:
        page = out / "comparison.html"  # report.html is the page of the run in that folder
    files.write_text(page, render(reports, arguments.reports))
    for each in reports:
        show(verdict(each))
    show(f"Report: {page}")
    return 0


def diff(arguments: Namespace) -> int:
    from distcheck.reporting.diff import compare, describe

    old, new = Report.load(arguments.old, plots=False), Report.load(arguments.new, plots=False)
    found = compare(old, new)
    show(describe(found, old, new, arguments.all))
    if new.partial:
        raise UsageError(f"{arguments.new} is partial, so more may have broken")
    return 1 if found.fails(arguments.strict) and not arguments.exit_zero else 0


def init(arguments: Namespace) -> int:
    from distcheck.frontends.cli.init import initialise

    python = arguments.python or settings.load(Path.cwd()).python
    show(initialise(arguments.target, arguments.out, python, tuple(arguments.families or ())))
    return 0


def listing(arguments: Namespace) -> int:
    from distcheck.frontends.cli.listing import describe

    show(describe(arguments.what, _settings(arguments).plugins))
    return 0


COMMANDS: dict[str, Callable[[Namespace], int]] = {
    "audit": audit,
    "init": init,
    "list": listing,
    "baseline": baseline,
    "report": report,
    "diff": diff,
    "merge": merge,
}


def _settings(arguments: Namespace) -> Settings:
    """The settings of pyproject.toml, overridden by the flags."""
    flags = {name: getattr(arguments, name, None) for name in Settings.__struct_fields__}
    return settings.load(Path.cwd()).override(flags | {"targets": flags["targets"] or None})


def _saved_reports(sources: list[str]) -> list[Report]:
    """The reports that the sources name, or none if the sources are targets to audit."""
    saved = [
        source
        for source in sources
        if not source.startswith("exec:")
        and (
            source.endswith((".json", ".json.gz")) or (os.path.isdir(source) and saved_file(source).is_file())
        )
    ]
    if saved and saved != sources:
        raise UsageError("give either saved reports or targets to audit, not both")
    return [Report.load(source, plots=False) for source in saved]


def _report_of_pytest(asked: Settings) -> Report:
    """The report of the last pytest run, for a project whose targets are named only in its suites."""
    if not is_from_pytest(asked.out):
        raise UsageError(
            f"{NO_TARGET}. If your targets are in distcheck.suite, run pytest first, or name the report.json "
            "that it wrote"
        )
    show(f"There are no targets, so this goes by the last pytest run, in {saved_file(asked.out)}.")
    return Report.load(asked.out, plots=False)


def _run(asked: Settings, shard: tuple[int, int] | None) -> Report:
    """Run an audit with a progress bar. If a usage error stops it, the results so far are still written."""
    if not asked.targets:
        raise UsageError(NO_TARGET)
    files.require_writable(Path(asked.out))
    with progress_bar() as progress:
        from distcheck.frontends.api import AuditFault, run

        outcome = run(asked.targets, asked, shard, progress)
    if isinstance(outcome.error, UsageError):
        if outcome.report.judged:
            _conclude(outcome.report, asked, exit_zero=False)
        raise outcome.error
    if isinstance(outcome.error, AuditFault):
        complain(f"{outcome.error}\nThis is no fault of the target. Please report it.")
    return outcome.report


def _conclude(done: Report, asked: Settings, exit_zero: bool) -> int:
    """Write a report and show its summary, and return the exit status."""
    try:
        page = done.write(asked.out)
    finally:
        show(summarize(done))
    show(f"Report: {page}")
    # A shard may be left with nothing to judge. The merge decides whether the audit was.
    if done.partial or not (done.judged or done.shard):
        return NOT_DONE
    return 1 if (done.failures or done.gaps) and not exit_zero else 0
