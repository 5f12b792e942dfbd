"""What changed between two audits, such as before and after an upgrade. `distcheck diff` shows it.

Findings are matched by their `Key`: the target, implementation, dtype, method, kind and region.
"""

from dataclasses import dataclass

from msgspec.structs import replace
from rich.text import Text

from distcheck.errors import UsageError
from distcheck.model.known import FAR, Key, absent, change, fails_far_from, gap_key, key_of
from distcheck.model.record import Record, has_verdict
from distcheck.reporting.summary import describe_gap
from distcheck.reporting.text import count, one_line
from distcheck.results import Account, Extent, Finding, Result

WARNINGS_SHOWN = 10


@dataclass(frozen=True)
class Diff:
    """The changes by key. A finding is fixed or broken only if both audits judged its method."""

    broken: dict[Key, Finding]
    """The findings that are new, or that grew or spread."""
    fixed: dict[Key, Finding]
    newly_checked: dict[Key, Finding]
    """The new audit's findings from checks that did not judge the method in the old one."""
    not_rechecked: dict[Key, Finding]
    """The old audit's findings that the new one neither shows nor has shown to be fixed."""
    unchanged: int
    gaps: list[Account]
    """The methods that went largely unjudged in the new audit, and not in the old."""

    def fails(self, strict: bool) -> bool:
        return bool(self.gaps) or any(strict or each.severity == "error" for each in self.broken.values())


class _Audit:
    """A report's findings by key. A file's path is part of a key only where both reports have that file."""

    def __init__(self, report: Record, other: Record) -> None:
        self.report = report
        self._shared = {result.origin for result in other.results}
        self.findings: dict[Key, dict[str, tuple[Result, Finding]]] = {}
        self.results: dict[tuple[str, ...], Result] = {}
        for result in report.results:
            unit = self._origin(result.origin), result.implementation, result.dtype, result.check
            self.results[unit] = result
            for finding in result.findings:
                by_check = self.findings.setdefault(self.key(key_of(result, finding)), {})
                by_check[result.check] = result, finding

    def _origin(self, origin: str) -> str:
        return origin if origin in self._shared else ""

    def key(self, key: Key) -> Key:
        return key._replace(target=self._origin(key.target))

    def judged(self, key: Key, check: str) -> bool:
        """Whether the check judged the method at most of its cases, and did not just see its calls fail."""
        result = self.results.get((key.target, key.implementation, key.dtype, check))
        if not result or not has_verdict(result):
            return False
        if not result.methods:  # a report from before methods were accounted for
            return True
        covered = [each for each in result.coverage if each.method == key.method]
        return any(each.judged > sum(omission.cases for omission in each.omissions) for each in covered)


def compare(old: Record, new: Record) -> Diff:
    before, after = _Audit(old, new), _Audit(new, old)
    if not any(has_verdict(result) and key in after.results for key, result in before.results.items()):
        raise UsageError(
            "the two reports judge no implementation in common at the same dtype: "
            "use `distcheck report` to set different targets side by side"
        )
    fixed, not_rechecked = _only_in(before, after)
    broken, newly_checked = _only_in(after, before)
    # A method that now fails in another way has not been shown to be right.
    failing = {
        _method_of(key) for key, finding in (broken | newly_checked).items() if finding.severity == "error"
    }
    not_rechecked |= {key: fixed.pop(key) for key in list(fixed) if _method_of(key) in failing}
    # Nor has one whose counterexample the ranges may no longer hold.
    not_rechecked |= {key: fixed.pop(key) for key in list(fixed) if _has_other_ranges(key, old, new)}
    shared = [key for key in after.findings if key in before.findings]
    worse = {key: found for key in shared if (found := _worse(key, before, after))}
    old_gaps = {before.key(gap_key(account)) for account in old.methods if account.gap}
    gaps = [
        each for each in new.methods if each.gap and old.methods and after.key(gap_key(each)) not in old_gaps
    ]
    return Diff(broken | worse, fixed, newly_checked, not_rechecked, len(shared) - len(worse), gaps)


def _has_other_ranges(key: Key, old: Record, new: Record) -> bool:
    """Whether the implementation's ranges changed. Two releases may word the same ranges differently."""
    before, after = ({each.ranges.get(key.implementation) for each in r.targets} - {None} for r in (old, new))
    return old.version == new.version and bool(before and after) and before.isdisjoint(after)


def _method_of(key: Key) -> tuple[str, str, str, str]:
    return key.target, key.implementation, key.dtype, key.method


def _worse(key: Key, before: _Audit, after: _Audit) -> Finding | None:
    """The new finding, if its fault grew or spread at the fixed cases at which both audits measured it."""
    for check, (result, finding) in after.findings[key].items():
        now = finding.extent
        old_result, old = before.findings[key].get(check, (None, None))
        if now and old_result and old and old.extent:
            sizes = {repr(at): size for at, size in zip(old_result.witnesses, old.extent.sizes, strict=False)}
            values = old.extent.values if old_result.witnesses == result.witnesses else 0
            was = Extent([sizes.get(repr(at)) for at in result.witnesses], values, old.extent.floor)
        elif now and not old and key.kind != "hang" and before.judged(key, check):
            was = absent(now)
        else:
            continue
        growth = change(was, now, result.witnesses)
        if growth:
            return replace(finding, change=growth)
    for check, (_, finding) in after.findings[key].items():
        _, old = before.findings[key].get(check, (None, None))
        if old and fails_far_from(old.footprint, finding.footprint):
            return replace(finding, change=FAR)
    return None


def describe(diff: Diff, old: Record, new: Record, everything: bool) -> Text:
    """The changes as text for the terminal. Without `everything`, only the first warnings are listed."""
    lines = [
        Text(one_line(f"{label}: {_versions(report)}")) for label, report in (("Old", old), ("New", new))
    ]
    for title, findings, style in (
        ("Broken", diff.broken, "bold red"),
        ("Fixed", diff.fixed, "bold green"),
        ("Found by checks that the old audit did not judge", diff.newly_checked, "bold"),
        ("Found before, and not judged again", diff.not_rechecked, "bold"),
    ):
        if not findings:
            continue
        errors = [key for key, finding in findings.items() if finding.severity == "error"]
        warnings = [key for key, finding in findings.items() if finding.severity != "error"]
        shown = warnings if everything else warnings[:WARNINGS_SHOWN]
        lines += [Text(), Text(f"{title}: {_tally(findings)}", style=style)]
        for key in errors + shown:
            finding = findings[key]
            name = f"{key.implementation} {finding.method}: {finding.kind}, {finding.region}"
            lines.append(Text(f"  {finding.severity} {one_line(name)}\n    {one_line(finding.message)}"))
            if finding.change and findings is diff.broken:
                lines.append(Text(f"    {one_line(finding.change)}"))
        if len(shown) < len(warnings):
            lines.append(
                Text(f"  and {count(len(warnings) - len(shown), 'more warning')} (--all lists them)")
            )
    lines.append(Text())
    lines += [Text(f"New gap: {one_line(describe_gap(gap))}", style="bold red") for gap in diff.gaps]
    if (old.seed, old.profile, old.version) != (new.seed, new.profile, new.version):
        lines.append(Text("The seed, profile or distcheck release differs, which may explain some changes."))
    totals = f"Broken: {_tally(diff.broken)}. Fixed: {_tally(diff.fixed)}. Unchanged: {diff.unchanged:,}."
    return Text("\n").join([*lines, Text(totals, style="bold")])


def _only_in(audit: _Audit, other: _Audit) -> tuple[dict[Key, Finding], dict[Key, Finding]]:
    """The findings that `other` lacks: those that it looked for, and those that it did not."""
    missing: dict[Key, Finding] = {}
    unsought: dict[Key, Finding] = {}
    for key, by_check in audit.findings.items():
        if key in other.findings:
            continue
        sought = [finding for check, (_, finding) in by_check.items() if other.judged(key, check)]
        if sought:
            missing[key] = sought[0]
        else:
            _, unsought[key] = next(iter(by_check.values()))
    return missing, unsought


def _tally(findings: dict[Key, Finding]) -> str:
    errors = sum(finding.severity == "error" for finding in findings.values())
    return f"{count(errors, 'error')}, {count(len(findings) - errors, 'warning')}"


def _versions(report: Record) -> str:
    versions = {name: number for target in report.targets for name, number in target.versions.items()}
    listed = ", ".join(f"{name} {number}" for name, number in versions.items())
    return f"{listed} (partial)" if report.partial else listed
