"""The table that sets several audits side by side: which is right where, and to how many digits.

It has a column for each audit, a line for each family, and under that a line for each method. The page's
templates call `families`.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from distcheck.model.words import short
from distcheck.reporting.harm import SLIGHT, decades, numbers
from distcheck.reporting.html.outline import Audit, Card, Row
from distcheck.reporting.text import some
from distcheck.results import Account


class Entry(NamedTuple):
    """How one implementation did, on the whole or in one method."""

    href: str
    status: str
    name: str
    """Empty unless the target has several implementations of the family."""
    digits: int | None
    note: str = ""


class Line(NamedTuple):
    name: str
    entries: list[list[Entry]]
    """For each audit, an entry per implementation."""


def families(audits: Sequence[Audit]) -> list[tuple[Line, list[Line]]]:
    """A line for each family, with a line for each of its methods."""
    table = []
    for family in sorted({row.family for audit in audits for row in audit.rows}):
        columns = [_column(audit, family) for audit in audits]
        methods = dict.fromkeys(method for column in columns for entries in column for method in entries)
        lines = []
        for method in methods:  # The first is None, which stands for the family as a whole.
            cells = [[entries[method] for entries in column if method in entries] for column in columns]
            lines.append(Line(method or family, cells))
        whole, *parts = lines
        table.append((whole, parts))
    return table


def _column(audit: Audit, family: str) -> list[dict[str | None, Entry]]:
    """The entries of each implementation that one audit has of a family."""
    rows = [row for row in audit.rows if row.family == family]
    return [_entries(audit, row, _label(audit, row, rows)) for row in rows]


def _label(audit: Audit, row: Row, rows: list[Row]) -> str:
    """The shortest end of an implementation's dotted name that tells it from the family's other `rows`.

    Its dtype is added if the target has two.
    """
    parts, others = row.implementation.split("."), [each.implementation for each in rows if each is not row]
    endings = (".".join(parts[start:]) for start in reversed(range(len(parts))))
    distinct = (end for end in endings if not any(f".{other}".endswith(f".{end}") for other in others))
    name = next(distinct, row.implementation) if others else ""
    return " ".join(filter(None, [name, row.dtype if audit.dtypes != row.dtype else ""]))


def _digits(row: Row) -> dict[str, int]:
    """For each method, the fewest correct digits in ordinary use, from its map of digits and its errors."""
    seen: dict[str, list[int]] = defaultdict(list)
    for shown in row.digit_maps:
        if shown.ordinary is not None:
            seen[shown.method].append(shown.ordinary)
    for finding in (fault.finding for fault in row.faults if fault.is_error):
        if finding.method in seen:
            size = min(finding.size or 1, 1) if finding.kind in ("wrong", "inconsistent") else 1
            seen[finding.method].append(math.floor(-math.log10(size)))
    return {method: min(digits) for method, digits in seen.items()}


def _where(fault: Card) -> str:
    """A few words on where a warning occurs, so that one in everyday use stands out from one at 1e15."""
    finding = fault.finding
    if finding.region != "extreme":
        return "loses digits" if finding.kind == "imprecise" else "in a tail"
    return f"at {short(max(numbers(*finding.params.values()), key=decades, default=0), 2)}"


def _status(fault: Card) -> str:
    if fault.is_error:
        return "fail"
    return "warn" if fault.harm >= SLIGHT else "slight"


def _method_status(account: Account) -> str:
    if account.status == "judged":
        return "pass"
    return "inconclusive" if account.gap else "skipped"


def _entries(audit: Audit, row: Row, name: str) -> dict[str | None, Entry]:
    """An implementation's entry for each method that was judged, after its overall entry under None."""
    href, digits = f"{audit.link}#{row.anchor}", _digits(row)
    drawn = any(result.draws and result.status == "pass" for result in row.results)
    fewest = min(digits.values(), default=None)
    whole = Entry(href, row.status, name, fewest, "draws only" if drawn and len(row.methods) <= 1 else "")
    entries: dict[str | None, Entry] = {None: whole}
    if not row.methods:  # a report from before methods were accounted for
        judged = [*digits, *(["sample"] if drawn and "sampling" in row.cells else [])]
        entries |= {method: Entry(href, "pass", name, digits.get(method)) for method in judged}
    for account in row.methods:
        entries[account.method] = Entry(href, _method_status(account), name, digits.get(account.method))
    # The gravest finding comes last, and so is the one that stays.
    for fault in sorted(row.faults, key=lambda fault: (fault.is_error, fault.harm)):
        method, note = fault.finding.method, "" if fault.is_error else _where(fault)
        entries[method] = Entry(
            f"{audit.link}#{fault.anchor}", _status(fault), name, digits.get(method), note
        )
        if row.status in ("fail", "warn"):
            note = f"errors in {some(list(row.errors), 3)}" if fault.is_error else f"{method} {note}"
            entries[None] = entries[method]._replace(digits=fewest, note=note)
    return entries
