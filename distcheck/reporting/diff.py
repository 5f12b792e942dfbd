"""What changed between two audits, such as before and after an upgrade."""

from dataclasses import dataclass

from rich.text import Text

from distcheck.errors import UsageError
from distcheck.model.known import Key, key_of
from distcheck.model.record import Record, has_verdict
from distcheck.reporting.text import count, one_line
from distcheck.results import Finding

WARNINGS_SHOWN = 10


@dataclass(frozen=True)
class Diff:
    """Findings by their baseline key. One counts as fixed or broken only if both audits judged its check."""

    broken: dict[Key, Finding]
    fixed: dict[Key, Finding]
    newly_checked: dict[Key, Finding]
    not_rechecked: dict[Key, Finding]
    unchanged: int


def compare(old: Record, new: Record) -> Diff:
    if not _judged(old) & _judged(new):
        raise UsageError(
            "the two reports judge no implementation in common at the same dtype: "
            "use `distcheck report` to set different targets side by side"
        )
    fixed, not_rechecked = _only_in(old, new)
    broken, newly_checked = _only_in(new, old)
    return Diff(broken, fixed, newly_checked, not_rechecked, len(_keys(old) & _keys(new)))


def describe(diff: Diff, old: Record, new: Record, everything: bool) -> Text:
    lines = [
        Text(one_line(f"{label}: {_versions(report)}")) for label, report in (("Old", old), ("New", new))
    ]
    for title, findings, style in (
        ("Broken", diff.broken, "bold red"),
        ("Fixed", diff.fixed, "bold green"),
        ("Found by checks that the old audit did not judge", diff.newly_checked, "bold"),
        ("Found before, by checks that the new audit did not judge", diff.not_rechecked, "bold"),
    ):
        if not findings:
            continue
        errors = [key for key, finding in findings.items() if finding.severity == "error"]
        warnings = [key for key, finding in findings.items() if finding.severity != "error"]
        shown = warnings if everything else warnings[:WARNINGS_SHOWN]
        lines += [Text(), Text(f"{title}: {_tally(findings)}", style=style)]
        for key in errors + shown:
            finding = findings[key]
            name = f"{key[0]} {finding.method}: {finding.kind}, {finding.region}"
            lines.append(Text(f"  {finding.severity} {one_line(name)}\n    {one_line(finding.message)}"))
        if len(shown) < len(warnings):
            lines.append(
                Text(f"  and {count(len(warnings) - len(shown), 'more warning')} (--all lists them)")
            )
    lines.append(Text())
    if (old.seed, old.profile, old.version) != (new.seed, new.profile, new.version):
        lines.append(Text("The seed, profile or distcheck release differs, which may explain some changes."))
    totals = f"Broken: {_tally(diff.broken)}. Fixed: {_tally(diff.fixed)}. Unchanged: {diff.unchanged:,}."
    return Text("\n").join([*lines, Text(totals, style="bold")])


def _judged(report: Record) -> set[tuple[str, str, str]]:
    return {(each.implementation, each.dtype, each.check) for each in report.results if has_verdict(each)}


def _keys(report: Record) -> set[Key]:
    return {key_of(each.implementation, finding) for each in report.results for finding in each.findings}


def _only_in(report: Record, other: Record) -> tuple[dict[Key, Finding], dict[Key, Finding]]:
    """The findings that `other` lacks: those that it looked for, and those that it did not."""
    shared, judged = _keys(other), _judged(other)
    absent: dict[Key, Finding] = {}
    unsought: dict[Key, Finding] = {}
    for result in report.results:
        sought = (result.implementation, result.dtype, result.check) in judged
        for finding in result.findings:
            if (key := key_of(result.implementation, finding)) not in shared:
                (absent if sought else unsought).setdefault(key, finding)
    return absent, {key: finding for key, finding in unsought.items() if key not in absent}


def _tally(findings: dict[Key, Finding]) -> str:
    errors = sum(finding.severity == "error" for finding in findings.values())
    return f"{count(errors, 'error')}, {count(len(findings) - errors, 'warning')}"


def _versions(report: Record) -> str:
    versions = {name: number for target in report.targets for name, number in target.versions.items()}
    return ", ".join(f"{name} {number}" for name, number in versions.items()) + " (partial)" * report.partial
