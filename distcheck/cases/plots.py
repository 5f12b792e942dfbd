"""Plots and maps of the data that checks used."""

import bisect
import functools
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from distcheck.cases.case import Case
from distcheck.cases.misses import EXCUSED
from distcheck.cases.trial import Trial
from distcheck.evidence.precision import Array
from distcheck.model.words import short
from distcheck.results import DigitMap, Plot, Region, Series

DEPTHS = {"bulk": 7.0, "1e-3": 18.0, "1e-8": 69.0, "1e-30": 690.0, "1e-300": math.inf}
"""Columns of a digit map: the tail probability at which each starts, and the depth at which it ends."""
DEPTH_ENDS = list(DEPTHS.values())
DECADES = (-300, -16, -8, -4, -2, 0, 2, 4, 6, 8, 12, 16, 300)
ORDINARY = ("", 0)


def series(label: str, style: Any, x: Any, y: Any) -> Series:
    return Series(
        label, style, [float(v) for v in x], [float(f"{v:.7g}") for v in np.asarray(y, dtype=float)]
    )


def spans_decades(values: Any) -> bool:
    values = np.asarray(values, dtype=float)
    values = values[np.isfinite(values) & (values != 0)]
    return bool(len(values) and values.min() > 0 and values.max() > 300 * values.min())


def comparison(title: str, x_label: str, y_label: str, x: Any, curves: Mapping[str, Any]) -> Plot:
    """The first curve is what should be, as a line; the others are what was seen, as points."""
    order = np.argsort(x)
    x = np.asarray(x)[order]
    drawn = [
        series(label, "points" if index else "line", x, np.asarray(y)[order])
        for index, (label, y) in enumerate(curves.items())
    ]
    log_y = spans_decades(np.concatenate([np.ravel(y) for y in curves.values()]))
    return Plot(title, x_label, y_label, drawn, spans_decades(x), log_y)


@functools.lru_cache(maxsize=1)
def _row(case: Case) -> tuple[str, int]:
    """The parameter that lies farthest from its example, and its order of magnitude."""
    space = case.subject.space
    name, position = max(zip(space.axes, case.position, strict=True), key=lambda pair: abs(pair[1]))
    size = (max if position > 0 else min)(map(abs, space.coordinates(case.params)[name]))
    exponent = math.log10(size) if 0 < size < math.inf else 0
    return name, DECADES[max(bisect.bisect_right(DECADES, exponent + 1e-9) - 1, 0)]


def note_digits(case: Case, method: str, errors: Array, depths: Array, region: Region) -> None:
    """Keep the fewest correct digits by parameters and depth, in the accuracy checks' own search."""
    if case.trial.focus or not case.trial.check.startswith("accuracy"):
        return
    most, ordinary = case.precision.digits, case.within(region) == "ordinary"
    for error, depth in zip(errors.tolist(), depths.tolist(), strict=True):
        if error == EXCUSED:
            continue
        digits = int(-math.log10(max(error, 10.0**-most))) if error < 1 else 0
        cells = case.trial.digits[case.label(method)]
        for key in [(_row(case), bisect.bisect_left(DEPTH_ENDS, depth))] + [(ORDINARY, 0)] * ordinary:
            cells[key] = min(cells.get(key, most), digits)


def digit_maps(trial: Trial) -> list[DigitMap]:
    maps = []
    for method, cells in trial.digits.items():
        rows = sorted({row for row, _ in cells} - {ORDINARY})
        columns = list(DEPTHS)[: max(column for _, column in cells) + 1]
        labels = [f"{name} from {short(10.0**exponent, 3)}" for name, exponent in rows]
        digits = [[cells.get((row, column)) for column in range(len(columns))] for row in rows]
        maps.append(
            DigitMap(
                method, labels, columns, digits, cells.get((ORDINARY, 0)), trial.subject.precision.digits
            )
        )
    return maps
