"""One row for each case of an implementation, with everything that any check has asked of it there."""

from collections.abc import Hashable
from typing import Any

from distcheck.model.ledger import Logged

MOST_ROWS = 20_000
MOST_SAMPLE_BYTES = 48 * 2**20
"""Samples beyond this are drawn again by each check that reads them. Their seeds make them the same."""

Row = dict[Hashable, tuple[Any, list[Logged]]]
"""By what was asked: the answer or the NoVerdict, and what was logged on the way to it."""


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
