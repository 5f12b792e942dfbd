"""Builds a report's map of digits: the fewest correct digits that a method had, over all of its cases.

A row of the map holds the cases in which one parameter has a certain size. A column holds the points at a
certain depth into the tails, where depth is minus the log of the tail probability.
"""

import bisect
import math
from typing import NamedTuple

import numpy as np

from distcheck.domains import Params
from distcheck.model.ledger import Accuracy
from distcheck.model.words import short
from distcheck.results import DigitMap
from distcheck.search.space import Space

DEPTHS = {"bulk": 7.0, "1e-3": 18.0, "1e-8": 69.0, "1e-30": 690.0, "1e-300": math.inf}
"""Columns of a digit map: the tail probability at which each starts, and the depth at which it ends."""
DECADES = (-300, -16, -8, -4, -2, 0, 2, 4, 6, 8, 12, 16, 300)
"""The powers of ten at which the rows of a parameter start."""


class Row(NamedTuple):
    joint: bool
    """Whether the row is for cases with several unusual parameters. Its `name` is then its whole label."""
    name: str
    exponent: int = 0

    def __str__(self) -> str:
        return self.name if self.joint else f"{self.name} from {short(10.0**self.exponent, 3)}"


def row_of(space: Space, params: Params) -> Row:
    """The row of a case: the parameter that is furthest from its example value, and the size of that.

    If several lie more than a decade from their examples, none can be blamed, and they share a joint row.
    """
    if not space.axes:
        return Row(True, "no parameters")
    location = space.locate(params)
    positions = dict(zip(space.axes, location.position, strict=True))
    if sum(abs(position) > 1 for position in positions.values()) > 1:
        return Row(True, f"several at once, {location.region}")
    name = max(positions, key=lambda name: abs(positions[name]))
    sizes = [abs(entry) for entry in location.coordinates[name]]  # A vector has several.
    size = max(sizes) if positions[name] > 0 else min(sizes)
    exponent = math.log10(size) if 0 < size < math.inf else 0
    return Row(False, name, DECADES[max(bisect.bisect_right(DECADES, exponent + 1e-9) - 1, 0)])


class Digits:
    """Collects the errors of one method, case by case. `most` is how many digits the dtype has."""

    def __init__(self, label: str, most: int) -> None:
        self._label, self._most = label, most
        self._seen: list[tuple[Row, Accuracy, bool]] = []

    def add(self, row: Row, accuracy: Accuracy, ordinary: bool) -> None:
        self._seen.append((row, accuracy, ordinary))

    def map(self) -> DigitMap | None:
        """The map, or None if no error is known. A cell is None where no value fell into it."""
        each_row, accuracies, each_ordinary = zip(*self._seen, strict=True)
        sizes = [len(accuracy.errors) for accuracy in accuracies]
        errors = np.concatenate([accuracy.errors for accuracy in accuracies])
        known = ~np.isnan(errors)
        if not known.any():
            return None
        correct = np.floor(-np.log10(np.clip(errors[known], 10.0**-self._most, 1)))

        places = {row: place for place, row in enumerate(sorted({*each_row}))}
        at_row = np.repeat([places[row] for row in each_row], sizes)[known]
        depths = np.nan_to_num(np.concatenate([accuracy.depths for accuracy in accuracies])[known])
        at_column = np.searchsorted([*DEPTHS.values()], depths)
        fewest = np.full((len(places), at_column.max() + 1), np.inf)
        np.minimum.at(fewest, (at_row, at_column), correct)

        rows = [row for row, place in places.items() if fewest[place].min() < np.inf]
        columns = list(DEPTHS)[: fewest.shape[1]]
        digits = [[int(cell) if cell < np.inf else None for cell in fewest[places[row]]] for row in rows]
        ordinary = correct[np.repeat(each_ordinary, sizes)[known]]
        fewest_ordinary = int(ordinary.min()) if len(ordinary) else None
        return DigitMap(self._label, [*map(str, rows)], columns, digits, fewest_ordinary, self._most)
