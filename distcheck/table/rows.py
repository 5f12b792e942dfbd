"""The table in which an implementation's answers are kept, so that no check has to ask for them again.

It has a row for each set of parameters. A cell of the row holds one answer, or a costly result such as an
integral. `Instance.remembered` fills and reads the cells.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from distcheck.model.ledger import Logged

MOST_ROWS = 20_000
"""The table is emptied when it has this many rows, so that memory stays flat."""
MOST_SAMPLE_BYTES = 48 * 2**20
"""Samples that do not fit into this are drawn again, from the same seeds, by each check that reads them."""


@dataclass(slots=True, eq=False)
class Cell:
    """One entry of the table: a value, or the NoVerdict that came instead."""

    value: Any = None
    logged: list[Logged | Cell] = field(default_factory=list)
    """What was logged while it was worked out, and the other cells that logged anything on the way."""
    cut_short: bool = False
    """Whether the check that asked for it ran out of time. A later check then works it out again."""


Row = dict[Hashable, Cell]
"""The cells of one case, by what was asked."""


class Rows:
    """The table of one implementation."""

    def __init__(self) -> None:
        self._rows: dict[Hashable, Row] = {}
        self._sample_bytes = 0

    def __bool__(self) -> bool:
        return bool(self._rows)

    def row(self, key: Hashable) -> Row:
        if key not in self._rows:
            if len(self._rows) >= MOST_ROWS:
                self.clear()
            self._rows[key] = {}
        return self._rows[key]

    def reserve(self, size: int) -> bool:
        """Set aside room for a sample of this many bytes, and return whether there was enough."""
        fits = self._sample_bytes + size <= MOST_SAMPLE_BYTES
        if fits:
            self._sample_bytes += size
        return fits

    def clear(self) -> None:
        self._rows, self._sample_bytes = {}, 0
