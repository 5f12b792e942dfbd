"""One row for each case of an implementation, with everything that any check has asked of it there."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from distcheck.model.ledger import Logged

MOST_ROWS = 20_000
MOST_SAMPLE_BYTES = 48 * 2**20
"""Samples beyond this are drawn again by each check that reads them. Their seeds make them the same."""


@dataclass(slots=True, eq=False)
class Cell:
    """One entry of the table: a value, or the NoVerdict that came instead."""

    value: Any = None
    logged: list[Logged | Cell] = field(default_factory=list)
    """What was logged while it was worked out, and the other cells that logged anything on the way."""
    cut_short: bool = False
    """Whether the check that asked for it ran out of time. Another check has its own, and asks again."""


Row = dict[Hashable, Cell]
"""The cells of one case, by what was asked."""


class Rows:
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

    def makes_room(self, size: int) -> bool:
        """Whether a sample of this many bytes can be kept."""
        fits = self._sample_bytes + size <= MOST_SAMPLE_BYTES
        self._sample_bytes += size * fits
        return fits

    def clear(self) -> None:
        self._rows, self._sample_bytes = {}, 0
