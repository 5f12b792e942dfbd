"""What was fixed and what broke, on a page that has two runs of one target."""

from collections.abc import Sequence

from distcheck.errors import UsageError
from distcheck.model.known import key_of
from distcheck.model.record import Record
from distcheck.reporting import diff
from distcheck.reporting.html.outline import Audit, Card


def mark(reports: Sequence[Record], audits: Sequence[Audit]) -> dict[str, list[Card]] | None:
    """Set `change` on the card of each finding that was "broken" or "fixed", and return the cards by that.

    The answer is None unless there are two runs that can be compared.
    """
    if len(reports) != 2:
        return None
    try:
        found = diff.compare(*reports)
    except UsageError:  # they have no implementation in common
        return None
    changed: dict[str, list[Card]] = {}
    for change, report, keys in (("broken", reports[1], found.broken), ("fixed", reports[0], found.fixed)):
        cards = [
            card for audit in audits if audit.report is report for row in audit.rows for card in row.faults
        ]
        changed[change] = []
        for card in sorted(cards, key=lambda card: card.rank):
            key = key_of(card.result, card.finding)
            # The comparison leaves a file's path out of a key unless both runs have that file.
            if key in keys or key._replace(target="") in keys:
                card.change = change
                changed[change].append(card)
    return changed
