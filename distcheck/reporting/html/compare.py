"""Several audits side by side: which is right where, and to how many digits."""

from collections.abc import Sequence
from typing import NamedTuple

from distcheck.reporting.html.outline import Audit, Row
from distcheck.reporting.text import some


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
        whole, *parts = (
            Line(
                method or family,
                [[entries[method] for entries in column if method in entries] for column in columns],
            )
            for method in methods
        )
        table.append((whole, parts))
    return table


def _column(audit: Audit, family: str) -> list[dict[str | None, Entry]]:
    rows = [row for row in audit.rows if row.family == family]
    return [_entries(audit, row, row.implementation.rpartition(".")[2] * (len(rows) > 1)) for row in rows]


def _entries(audit: Audit, row: Row, name: str) -> dict[str | None, Entry]:
    """An implementation's entry for each method that was judged, after its overall entry under None."""
    href = f"{audit.link}#{row.anchor}"
    digits: dict[str, int] = {}
    for shown in row.digit_maps:
        if shown.ordinary is not None:
            digits[shown.method] = min(shown.ordinary, digits.get(shown.method, shown.ordinary))
    sampled = any(result.draws and result.status == "pass" for result in row.results)
    note = "draws only" if sampled and not row.digit_maps else ""
    if row.errors:
        note = f"errors in {some(list(row.errors), 3)}"
    entries: dict[str | None, Entry] = {
        None: Entry(href, row.status, name, min(digits.values(), default=None), note)
    }
    for method in [*digits, *["sample"] * sampled]:
        entries[method] = Entry(href, "pass", name, digits.get(method))
    for account in row.methods:
        status = "pass" if account.status == "judged" else "inconclusive" if account.gap else "skipped"
        entries[account.method] = Entry(href, status, name, digits.get(account.method))
    # The gravest finding comes last, and so is the one that stays.
    for fault in sorted(row.faults, key=lambda fault: fault.is_error):
        method, status = fault.finding.method, "fail" if fault.is_error else "warn"
        entries[method] = Entry(f"{audit.link}#{fault.anchor}", status, name, digits.get(method))
    return entries
