"""The fewest correct digits of a method, by parameters and by depth into the tail."""

import bisect
import math

from distcheck.domains import Params
from distcheck.model.ledger import Accuracy
from distcheck.model.words import short
from distcheck.results import DigitMap
from distcheck.search.space import Space

DEPTHS = {"bulk": 7.0, "1e-3": 18.0, "1e-8": 69.0, "1e-30": 690.0, "1e-300": math.inf}
"""Columns of a digit map: the tail probability at which each starts, and the depth at which it ends."""
DECADES = (-300, -16, -8, -4, -2, 0, 2, 4, 6, 8, 12, 16, 300)

Row = tuple[str, int]


def row_of(space: Space, params: Params) -> Row:
    """The parameter that lies farthest from its example, and its order of magnitude."""
    name, position = max(zip(space.axes, space.position(params), strict=True), key=lambda pair: abs(pair[1]))
    size = (max if position > 0 else min)(map(abs, space.coordinates(params)[name]))
    exponent = math.log10(size) if 0 < size < math.inf else 0
    return name, DECADES[max(bisect.bisect_right(DECADES, exponent + 1e-9) - 1, 0)]


class Digits:
    def __init__(self, label: str, most: int) -> None:
        self._label, self._most = label, most
        self._cells: dict[tuple[Row, int], int] = {}
        self._ordinary: list[int] = []

    def add(self, row: Row, accuracy: Accuracy, ordinary: bool) -> None:
        ends = list(DEPTHS.values())
        for error, depth in zip(accuracy.errors.tolist(), accuracy.depths.tolist(), strict=True):
            if not math.isnan(error):
                digits = int(-math.log10(max(error, 10.0**-self._most))) if error < 1 else 0
                cell = row, bisect.bisect_left(ends, depth)
                self._cells[cell] = min(self._cells.get(cell, digits), digits)
                if ordinary:
                    self._ordinary.append(digits)

    def map(self) -> DigitMap | None:
        if not self._cells:
            return None
        rows = sorted({row for row, _ in self._cells})
        columns = list(DEPTHS)[: max(column for _, column in self._cells) + 1]
        labels = [f"{name} from {short(10.0**exponent, 3)}" for name, exponent in rows]
        digits = [[self._cells.get((row, column)) for column in range(len(columns))] for row in rows]
        return DigitMap(self._label, labels, columns, digits, min(self._ordinary, default=None), self._most)
