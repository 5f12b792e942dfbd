"""Turns the data that a check used into a `Plot`, which a finding stores and the HTML report draws."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from distcheck.domains import Params
from distcheck.model.precision import Array
from distcheck.model.words import short
from distcheck.results import Plot, Series

MOST_CASES = 40
"""A plot shows at most this many cases that failed, and as many that passed."""
LOG_AXIS_RATIO = 300
"""An axis is logarithmic if its values span more than this factor."""


def series(label: str, style: Any, x: Any, y: Any, digits: int = 7) -> Series:
    """One curve, whose y values are rounded to some digits to keep a report small."""
    return Series(
        label, style, [float(v) for v in x], [float(f"{v:.{digits}g}") for v in np.asarray(y, dtype=float)]
    )


def spans_decades(values: Any) -> bool:
    values = np.asarray(values, dtype=float)
    values = values[np.isfinite(values) & (values != 0)]
    return bool(len(values) and values.min() > 0 and values.max() > LOG_AXIS_RATIO * values.min())


def comparison(title: str, x_label: str, y_label: str, x: Any, curves: Mapping[str, Any]) -> Plot:
    """The first curve is what should be, as a line; the others are what was seen, as points."""
    order = np.argsort(x)
    x = np.asarray(x)[order]
    drawn = [
        # Every digit is kept, since the page may show the difference between the curves.
        series(label, "points" if index else "line", x, np.asarray(y)[order], digits=17)
        for index, (label, y) in enumerate(curves.items())
    ]
    log_y = spans_decades(np.concatenate([np.ravel(y) for y in curves.values()]))
    return Plot(title, x_label, y_label, drawn, log_x=spans_decades(x), log_y=log_y)


def running(title: str, estimates: Array, right: float) -> Plot:
    """An estimate after more and more points, beside the value that it should settle on."""
    counts = np.unique(np.geomspace(min(32, len(estimates)), len(estimates), 40).astype(int))
    curves = {"expected": 0 * counts + right, "observed": estimates[counts - 1]}
    return comparison(title, "points", "estimate", counts, curves)


def survival(title: str, waited: Array, further: Array, chance: Array) -> Plot:
    """The `chance` of waiting a `further` time, with a curve for every second time already `waited`.

    The curves coincide if the law has no memory.
    """
    curves = [
        series(
            f"after {short(wait, 3)}",
            "points" if index else "line",
            further[waited == wait],
            chance[waited == wait],
        )
        for index, wait in enumerate(np.unique(waited)[::2])
    ]
    return Plot(title, "further wait t", "P(X > s + t | X > s)", curves, log_y=True)


class _Axis(NamedTuple):
    """A parameter along which cases could be plotted."""

    name: str
    x: Array
    among_failures: int
    """How many cases lie within the range of those that failed. Fewer means a cleaner separation."""


def failures(label: str, cases: Sequence[tuple[Params, float]]) -> Plot | None:
    """The size of a fault at each case, along the parameter that best separates failing from passing.

    Each case is its parameters and the size of the fault there, which is 0 if it passed.
    """
    sizes, axes = np.minimum([size for _, size in cases], 1), []
    if not sizes.any():
        return None
    first_params, _ = cases[0]
    for name, value in first_params.items():
        x = np.array([np.ravel(params[name])[0] for params, _ in cases], dtype=float)
        if len(np.unique(x[np.isfinite(x)])) > 1:
            within = (x[sizes > 0].min() <= x) & (x <= x[sizes > 0].max())
            first_entry = name + "[0]" * np.ndim(value)
            axes.append(_Axis(first_entry, x, within.sum()))
    if not axes:
        return None
    name, x, _ = min(axes, key=lambda axis: axis.among_failures)
    drawn = []
    for outcome, chosen in (("failed", sizes > 0), ("passed", sizes == 0)):
        rows = np.flatnonzero(chosen)[np.argsort(x[chosen])]
        if len(rows):
            rows = rows[np.unique(np.linspace(0, len(rows) - 1, MOST_CASES).astype(int))]
            drawn.append(series(outcome, "points", x[rows], sizes[rows], digits=2))
    return Plot(
        f"Cases of {label}, by {name}", name, "size of the fault, up to 1", drawn, log_x=spans_decades(x)
    )


def trend(
    label: str, at: Params, position: list[float], seen: Sequence[tuple[Params, Any, Any]]
) -> Plot | None:
    """A statistic along one parameter, over the cases that differ from `at` in that parameter alone.

    `seen` holds each case with its exact and its observed value. `position` says how far each parameter of
    `at` lies from its example value, and the furthest one that has enough cases is plotted.
    """
    for name, _ in sorted(zip(at, position, strict=True), key=lambda pair: -abs(pair[1])):
        value = at[name]
        if isinstance(value, list):
            continue
        rows = []
        for params, exact, got in seen:
            if np.ndim(exact) or params | {name: value} != at:
                continue
            is_of_like_size = abs(value) / 1e6 <= abs(params[name]) <= max(100 * abs(value), 10)
            if is_of_like_size:
                rows.append((params[name], exact, got))
        if len(rows) > 2:
            x, exact, got = np.array(rows, dtype=float).T
            return comparison(f"{label} against {name}", name, label, x, {"exact": exact, "observed": got})
    return None
