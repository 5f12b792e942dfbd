"""What the page's script needs: plots, digit maps, bug reports and parts of itself, packed small."""

import base64
import json
import math
import zlib
from collections.abc import Sequence

from markupsafe import Markup

from distcheck.reporting.html import bug_report
from distcheck.reporting.html.outline import Card
from distcheck.reporting.text import visible
from distcheck.results import DigitMap, Plot

RESOLUTION = 4
"""Digits kept of a value's place along its axis: finer than any screen."""
ALL_DIGITS = 17
"""This many significant digits identify any float."""


class Payload:
    """Templates add items as they go, and refer to each by the index that they get back."""

    def __init__(self) -> None:
        self._items: list[object] = []

    def plot(self, plot: Plot) -> int:
        x_digits = _digits([x for series in plot.series for x in series.x], plot.log_x)
        y_digits = _digits([y for series in plot.series for y in series.y], plot.log_y)
        return self._add(
            {
                "title": visible(plot.title),
                "x": {"label": visible(plot.x_label), "log": plot.log_x},
                "y": {"label": visible(plot.y_label), "log": plot.log_y},
                "series": [
                    {
                        "label": visible(series.label),
                        "style": series.style,
                        "x": [_rounded(x, x_digits) for x in series.x],
                        "y": [_rounded(y, y_digits) for y in series.y],
                    }
                    for series in plot.series
                ],
            }
        )

    def digit_maps(self, maps: Sequence[DigitMap]) -> int:
        """Methods whose maps have the same rows share a table."""
        tables: dict[tuple[str, ...], list[object]] = {}
        for shown in maps:
            columns = list(map(visible, shown.columns))
            tables.setdefault(tuple(map(visible, shown.rows)), []).append(
                {
                    "name": visible(shown.method),
                    "columns": columns,
                    "digits": shown.digits,
                    "most": shown.most,
                }
            )
        return self._add([{"rows": rows, "methods": methods} for rows, methods in tables.items()])

    def markup(self, rendered: Markup) -> int:
        """A part of the page that is put in when it is opened."""
        return self._add(visible(str(rendered)))

    def bug_report(self, fault: Card) -> int:
        return self._add(bug_report.markdown(fault))

    def packed(self) -> str:
        """Deflated JSON in base 64, which is a fifth of the size and cannot end the element that holds it."""
        return base64.b64encode(zlib.compress(json.dumps(self._items).encode())).decode()

    def _add(self, item: object) -> int:
        self._items.append(item)
        return len(self._items) - 1


def _digits(values: Sequence[float], log: bool) -> int:
    """The significant digits that resolve `values`, which may span little and lie far from zero."""
    drawn = [value for value in values if math.isfinite(value) and (value > 0 or not log)]
    low, high = min(drawn, default=0), max(drawn, default=0)
    if low == high:
        return ALL_DIGITS
    magnification = max(abs(low), abs(high)) / (high - low)
    return min(ALL_DIGITS, RESOLUTION + math.ceil(math.log10(max(1, magnification))))


def _rounded(value: float, digits: int) -> float | str:
    """JSON has no NaN or infinity, so those travel as the strings that JavaScript's Number reads."""
    if not math.isfinite(value):
        return json.dumps(value)
    short = float(f"{value:.{digits}g}")
    return short if math.isfinite(short) else value
