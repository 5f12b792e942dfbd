"""The summary of an audit for the terminal, in about a screenful.

It lists entries, each of which groups the causes that are alike. A cause is a finding that follows from no
other, and a gap is a method that went largely unjudged. Everything goes through rich's `Text`, so that
nothing a target says is read as markup.
"""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence

from rich.text import Text

from distcheck.model.record import Record, fails_run
from distcheck.model.words import range_covered
from distcheck.reporting.accounts import explained, gaps_in_words, is_short, standing
from distcheck.reporting.entries import Cause, Entry, causes, entries
from distcheck.reporting.text import count, one_line, some, visible
from distcheck.results import Account, Known, Result, Unreached

SHOWN = 6
"""How many items of a list are told in full. The rest are only named or counted."""
NAMED = 12
"""The most names in one list."""
GAP_ADVICE = (
    "A gap is no finding against the code, but it fails the run. "
    "A deeper --profile gives a slow method more time. "
    "To accept a gap, declare a narrower range or run `distcheck baseline write`."
)


def verdict(report: Record) -> str:
    """The outcome in one sentence."""
    names = some([target.name for target in report.targets], 4)
    if report.shard:
        names += f" (shard {report.shard.index}/{report.shard.count})"
    new = "new " if report.baseline else ""
    failing = Counter(cause.finding.severity for entry in _failing(report) for cause in entry.causes)
    gaps = gaps_in_words(report.gaps)
    if failing:
        outcome = " and ".join(count(number, new + severity) for severity, number in sorted(failing.items()))
        outcome += f"; {gaps}" if report.gaps else ""
    elif report.gaps:
        outcome = f"no {new}errors, but {gaps}"
    elif report.judged:
        outcome = f"no {new}errors or warnings" if report.strict else f"no {new}errors"
    else:
        outcome = "nothing was judged"
    return one_line(f"{names}: {outcome}" + (", but the audit is partial" if report.partial else ""))


def summarize(report: Record) -> Text:
    """The whole summary: the failures, and then all that `coverage` says."""
    lines: list[Text] = []
    failing = _failing(report)
    all_fit = sum(len(entry.causes) for entry in failing) <= SHOWN
    for entry in failing[:SHOWN]:
        if all_fit:
            for cause in entry.causes:
                lines += [*_in_full(cause), Text()]
        else:
            lines += [*_in_full(entry.first), *_alike(entry), Text()]
    rest = [cause for entry in failing[SHOWN:] for cause in entry.causes]
    if rest:
        lines += [_labelled(f"{len(rest)} more: ", _named_causes(rest), "bold red"), Text()]
    return Text("\n").join([*lines, coverage(report)])


def coverage(report: Record) -> Text:
    """All of the summary but the failures: what else was found, what was checked, and the verdict."""
    lines = [] if report.strict else _warnings(report)
    if report.baseline:
        known = sum(finding.known for finding in report.findings)
        lines.append(_labelled("Known: ", f"{count(known, 'finding')}, listed in {report.baseline}"))
    if report.fixed:
        lines.append(
            _labelled(
                "Fixed: ", f"{_named_known(report.fixed)}. Remove with `distcheck baseline prune`.", "green"
            )
        )
    unconfirmed = [entry for result in report.results for entry in result.unconfirmed]
    if unconfirmed:
        lines.append(
            _labelled(
                "Not judged again: ", f"{_named_known(unconfirmed)}. These stay in the baseline.", "yellow"
            )
        )
    unmeasured = sum(result.unmeasured for result in report.results)
    if unmeasured:
        advice = "growth cannot be seen until `distcheck baseline write` has measured them"
        lines.append(
            _labelled(
                "Unmeasured: ",
                f"{count(unmeasured, 'entry', 'entries')} of the baseline: {advice}.",
                "yellow",
            )
        )
    lines += _taken_for(report) + _unjudged(report) + _left_out(report)
    lines += [
        _labelled("Not reached: ", describe_unreached(each), "yellow") for each in report.unreached[:SHOWN]
    ]
    if memory := describe_memory(report.results):
        lines.append(_labelled("Memory: ", memory, "yellow"))
    covered = range_searched(report.methods)
    if covered:
        lines.append(_labelled("Range: ", covered))
    lines += _totals(report)
    lines += [_labelled("Partial: ", problem, "bold red") for problem in report.problems[:SHOWN]]
    lines.append(Text(verdict(report), style="bold green" if report.ok else "bold red"))
    return Text("\n").join(lines)


def explain(result: Result, strict: bool) -> str:
    """Why one check fails, with reproducers, for a test's failure message."""
    parts = []
    for cause in causes([result], lambda finding: fails_run(finding, strict)):
        parts.append("\n".join(line.plain for line in _in_full(cause)))
        if cause.finding.reproducer:
            parts.append(f"To reproduce it ({cause.finding.language}):\n\n{cause.finding.reproducer.strip()}")
    if result.law:
        parts.append(f"The law: {result.law}")
    return visible("\n\n".join(parts))


def _failing(report: Record) -> list[Entry]:
    return entries(report.results, lambda finding: fails_run(finding, report.strict))


def _warnings(report: Record) -> list[Text]:
    warned = entries(report.results, lambda f: f.severity == "warning" and not f.known and f.cause is None)
    if not warned:
        return []
    total = count(sum(len(entry.causes) for entry in warned), "cause")
    lines = [
        _labelled("Warnings: ", total + (", of which the gravest:" if len(warned) > SHOWN else ":"), "yellow")
    ]
    for entry in warned[:SHOWN]:
        alike = f" And {len(entry.causes) - 1} alike." if len(entry.causes) > 1 else ""
        name, message = entry.first.result.implementation, entry.first.finding.message
        lines.append(Text(f"  {one_line(f'{name}: {message}', 200)}{alike}"))
    return lines


def _alike(entry: Entry) -> list[Text]:
    """A line that names the entry's other causes, if it has any."""
    if len(entry.causes) == 1:
        return []
    shared = f" {entry.mechanism.rstrip('.')}." if entry.mechanism else ""
    return [Text("  " + one_line(f"Alike: {_named_causes(entry.causes[1:])}.{shared}", 800))]


def _labelled(label: str, text: str, style: str = "bold") -> Text:
    return Text.assemble((label, style), one_line(text, 800))


def _in_full(cause: Cause) -> list[Text]:
    """The lines that tell one cause: its title, the call, the message and any remarks."""
    finding = cause.finding
    style = "bold red" if finding.severity == "error" else "bold yellow"
    title = f"{cause.result.implementation} {finding.method}: {finding.kind}"
    lines = [Text.assemble((finding.severity, style), " ", (one_line(title), "bold"))]
    if finding.call and finding.call not in finding.message:
        lines.append(Text(f"  {one_line(finding.call)}", style="cyan"))
    lines.append(Text(f"  {one_line(finding.message)}"))
    remarks = [
        finding.change and f"The baseline lists a lesser fault. {finding.change}",
        finding.mix_up and f"Likely slip: {finding.mix_up.rstrip('.')}.",
        finding.warned and f"The target warns: {finding.warned.rstrip('.')}.",
        finding.reach and f"Reach: {finding.reach.rstrip('.')}.",
        cause.consequences and f"It explains {count(len(cause.consequences), 'more finding')}.",
    ]
    if any(remarks):
        lines.append(Text("  " + one_line(" ".join(str(remark) for remark in remarks if remark))))
    return lines


def _named_causes(rest: list[Cause]) -> str:
    """The implementations and methods of some causes, such as "gamma (cdf, sf), beta (mean)"."""
    methods: dict[str, dict[str, None]] = {}
    for cause in rest:
        methods.setdefault(cause.result.implementation, {})[cause.finding.method] = None
    return some([f"{name} ({some(list(names), 3)})" for name, names in methods.items()], NAMED)


def _named_known(entries: Sequence[Known]) -> str:
    return some([f"{e.implementation} {e.method} ({e.kind}, {e.region})" for e in entries], 3)


def _by_implementation(methods: Iterable[tuple[str, str]]) -> str:
    grouped: dict[str, dict[str, None]] = {}
    for implementation, method in methods:
        grouped.setdefault(implementation, {})[method] = None
    return some([f"{name} {', '.join(names)}" for name, names in grouped.items()], NAMED, "; ")


def _by_reason(accounts: Iterable[Account]) -> dict[str, list[tuple[str, str]]]:
    """The implementation and the name of each method, grouped by why it went unjudged."""
    reasons: dict[str, list[tuple[str, str]]] = {}
    for account in accounts:
        reasons.setdefault(explained(account), []).append((account.implementation, account.method))
    return reasons


def _unjudged(report: Record) -> list[Text]:
    """Every method that has no verdict, or that lacks one at some ordinary parameters."""
    lines = [_labelled("Gap: ", describe_gap(gap), "bold red") for gap in report.gaps]
    if lines:
        lines.append(Text(f"  {GAP_ADVICE}"))
    short = [account for account in report.methods if is_short(account)]
    no_gaps = [account for account in short if not account.gap]
    in_part = _by_reason(account for account in no_gaps if account.judged)
    if len(in_part) > SHOWN:  # A whole library has too many reasons to list here.
        in_part = {"the report says where": [name for names in in_part.values() for name in names]}
    for label, reasons in (
        ("Judged in part: ", in_part),
        ("Known gap: ", _by_reason(account for account in short if account.known)),
        ("Not judged: ", _by_reason(account for account in no_gaps if not account.judged)),
    ):
        for why, names in sorted(reasons.items()):
            lines.append(_labelled(label, f"{_by_implementation(names)}: {why}.", "yellow"))
    unknown = [(result.implementation, name) for result in report.results for name in result.unknown_methods]
    if unknown:
        lines.append(_labelled("No check knows: ", f"{_by_implementation(unknown)}."))
    return lines


def _taken_for(report: Record) -> list[Text]:
    """What discovery took each undeclared distribution for. Each is named, however many there are."""
    names: dict[str, list[str]] = {}
    for target in report.targets:
        for name, law in target.taken_for.items():
            names.setdefault(law, []).append(name)
    lines = [Text(f"  {visible(', '.join(each))}: {one_line(law, 300)}") for law, each in names.items()]
    return [Text("Taken for:", style="bold"), *lines] if lines else []


def _left_out(report: Record) -> list[Text]:
    """The distributions of a library that could not be audited. Each is named, however many there are."""
    names: dict[str, list[str]] = {}
    for target in report.targets:
        for name, reason in target.left_out.items():
            names.setdefault(reason, []).append(name)
    if len(names) > SHOWN:
        names = {"the report gives the reason for each": sorted(itertools.chain(*names.values()))}
    return [
        Text.assemble(("Left out: ", "yellow"), visible(f"{', '.join(each)}: {one_line(reason, 300)}."))
        for reason, each in names.items()
    ]


def describe_gap(gap: Account) -> str:
    return f"{gap.implementation} {gap.method} {standing(gap)}: {explained(gap)}."


def describe_unreached(unreached: Unreached) -> str:
    if unreached.lines is None:
        return (
            f"the lines of {unreached.implementation} were not followed to the end, as its process was lost."
        )
    files: dict[str, list[str]] = {}
    for line in unreached.lines:
        files.setdefault(line.file, []).append(str(line.number))
    places = "; ".join(f"{file}:{some(numbers, NAMED)}" for file, numbers in files.items())
    return f"no case ran {count(len(unreached.lines), 'line')} of {unreached.implementation} ({places})."


def describe_memory(results: Sequence[Result]) -> str:
    """How often a target's process was replaced for the memory that it took, or nothing if none was."""
    names = {result.implementation: None for result in results if result.memory_restarts}
    if not names:
        return ""
    times = count(sum(result.memory_restarts for result in results), "time")
    return (
        f"the process of {some(list(names), NAMED)} was replaced {times}, as it or its children took too "
        "much memory. A leak does that, and so does a compiler's cache."
    )


def range_searched(methods: Sequence[Account]) -> str:
    """How small a part of the ordinary parameters could hold a fault, for the methods that passed."""
    passed = [account for account in methods if account.status == "judged"]
    counts = sorted(account.drawn for account in passed if account.drawn)
    if not counts:
        return ""
    median = counts[len(counts) // 2]
    usual = range_covered(median)
    fewer = [
        (each.implementation, each.method)
        for each in passed
        if each.drawn < median and (not each.drawn or range_covered(each.drawn) != usual)
    ]
    return f"{usual}." + (f" Less was covered of {_by_implementation(fewer)}." if fewer else "")


def _totals(report: Record) -> list[Text]:
    """The closing lines: how many checks passed, and how the audit was run."""
    status = Counter(result.status for result in report.results)
    implementations = {(result.target, result.implementation) for result in report.results}
    checked = (
        f"{status['pass']:,} passed, {status['warn']:,} warned, {status['fail']:,} failed, "
        f"on {count(len(implementations), 'implementation')}. "
        f"Without a verdict: {status['skipped']:,} skipped, {status['inconclusive']:,} inconclusive."
    )
    run = (
        f"{report.profile} profile, seed {report.seed}. "
        f"The chance of any false alarm is at most {report.false_alarm_bound:.4g}."
    )
    lines = [_labelled("Checks: ", checked), _labelled("Run: ", run)]
    reasons = Counter(each.reason for each in report.results if each.reason)
    if not report.judged and reasons:
        lines.append(_labelled("Why: ", "; ".join(reason for reason, _ in reasons.most_common(3))))
    exposed = [target.name for target in report.targets if not target.isolated]
    if exposed:
        lines.append(
            _labelled("Note: ", f"{some(exposed, 3)} ran in this process, unguarded against a hang.")
        )
    return lines
