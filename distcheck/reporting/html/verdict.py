"""The sentences with which the HTML page says what an audit found and what it left out.

The page's templates call these functions. A gap is a method that went largely unjudged.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from distcheck.reporting.accounts import gaps_in_words
from distcheck.reporting.html.outline import Audit, overall
from distcheck.reporting.summary import describe_memory, range_searched
from distcheck.reporting.text import count


class Undone(NamedTuple):
    """Checks that were left undone, or done in part, for one reason."""

    status: str
    reason: str
    checks: dict[str, list[str]]
    """The checks of each implementation."""

    @property
    def size(self) -> int:
        return sum(map(len, self.checks.values()))


def status(audits: Sequence[Audit]) -> str:
    """One status for the audits together. Only a failure outranks a gap."""
    worst = overall(result for audit in audits for result in audit.results)
    if worst != "fail" and any(audit.gaps for audit in audits):
        return "inconclusive"
    return "partly" if worst == "pass" and any(audit.report.partial for audit in audits) else worst


def sentence(audit: Audit) -> str:
    """The outcome of one audit."""
    words = _outcome(audit)
    if audit.gaps:
        words += f"; but {gaps_in_words(audit.gaps)}, which fails the run"
    if shard := audit.report.shard:
        words = f"in shard {shard.index} of {shard.count}, {words}"
    words = f"{words[0].upper()}{words[1:]}."
    return f"{words} The audit is partial." if audit.report.partial else words


def _outcome(audit: Audit) -> str:
    errors = [fault for fault in audit.faults if fault.is_error]
    statuses = Counter(result.status for result in audit.results)
    if errors:
        failing = sum(bool(row.errors) for row in audit.rows)
        words = f"{count(len(errors), 'error')} in ordinary use"
        if len(audit.rows) > 1:
            words += f", in {failing} of {len(audit.rows)} implementations"
        if audit.report.baseline:
            new = sum(fault.is_new for fault in errors)
            words += f"; {new or 'none'} {'are' if new > 1 else 'is'} new"
        return words
    if audit.faults:
        words = f"no error in ordinary use, but {count(len(audit.faults), 'warning')}"
        words += " about far tails, extreme parameters or lost digits"
        return words + ("; this strict run counts warnings as failures" if audit.report.strict else "")
    if not statuses["pass"]:
        return "nothing was verified: no check reached a verdict"
    words = f"no fault found: {count(statuses['pass'], 'check')} passed"
    unjudged = len(audit.results) - statuses["pass"]
    return words + (f", and {unjudged:,} reached no verdict" if unjudged else "")


def joint_sentence(audits: Sequence[Audit]) -> str:
    """The outcome of several audits together."""
    statuses = Counter(status([audit]) for audit in audits)
    unjudged = statuses["skipped"] + statuses["inconclusive"]
    if unjudged == len(audits):
        return "Nothing was verified: no check reached a verdict."
    failing = sum(any(fault.is_error for fault in audit.faults) for audit in audits)
    share = "All" if failing == len(audits) else f"{failing or 'None'} of the"
    words = f"{share} {count(len(audits), 'audit')} found errors in ordinary use"
    if unjudged:
        words += f"; {unjudged} reached no verdict"
    if interrupted := sum(audit.report.partial for audit in audits):
        words += f"; {interrupted} did not finish"
    return words + "."


def searched(audit: Audit) -> str:
    """How much of the range of parameters was covered, or nothing if no random case was judged."""
    words = range_searched([method for row in audit.rows for method in row.methods])
    return words and f"{words[0].upper()}{words[1:]}"


def memory(audit: Audit) -> str:
    """How often the target's process was replaced for the memory that it took, or nothing."""
    words = describe_memory(audit.results)
    return words and f"{words[0].upper()}{words[1:]}"


def tally(audit: Audit) -> Counter[str]:
    """Results by status, and causes by severity."""
    counts = Counter[str](result.status for result in audit.results)
    counts.update("error" if fault.is_error else "warning" for fault in audit.faults)
    counts["findings"] = sum(len(result.findings) for result in audit.results)
    counts["fixed"] = sum(len(result.fixed) for result in audit.results)
    counts["unanswered"] = sum(result.unanswered for result in audit.results)
    return counts


def undone(audit: Audit) -> list[Undone]:
    """The checks that gave no verdict or only part of one, grouped by their reason."""
    grouped: dict[tuple[str, str], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for result in audit.results:
        unjudged = result.status in ("skipped", "inconclusive")
        if unjudged or result.reason:
            key = result.status if unjudged else "partly", result.reason or "no reason was recorded"
            grouped[key][result.implementation].append(result.check)
    found = [Undone(*key, checks) for key, checks in grouped.items()]
    return sorted(found, key=lambda each: (each.status, -each.size))


def undone_in_brief(audit: Audit) -> str:
    """One line that counts everything that the audit left out."""
    sizes = Counter[str]()
    for each in undone(audit):
        sizes[each.status] += each.size
    names = {"skipped": "skipped", "inconclusive": "inconclusive", "partly": "done in part"}
    parts = [f"{count(sizes[key], 'check')} {name}" for key, name in names.items() if sizes[key]]
    if methods := sum(each.status == "unjudged" for row in audit.rows for each in row.methods):
        parts.insert(0, f"{count(methods, 'method')} unjudged")
    if audit.target.left_out:
        parts.insert(0, f"{count(len(audit.target.left_out), 'distribution')} left out")
    if unknown := sum(len(row.results[0].unknown_methods) for row in audit.rows):
        parts.append(f"{count(unknown, 'method')} that no check knows")
    if unanswered := tally(audit)["unanswered"]:
        parts.append(f"{count(unanswered, 'value')} without a reference")
    if audit.target.notes:
        parts.append(f"{count(len(audit.target.notes), 'convention')} honoured")
    if audit.unused_topics:
        parts.append(f"{count(len(audit.unused_topics), 'topic')} not run")
    return ", ".join(parts)
