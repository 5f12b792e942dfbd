"""Plots of the data that checks used."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from distcheck.domains import Params
from distcheck.model.precision import Array
from distcheck.model.words import short
from distcheck.results import Plot, Series

MOST_CASES = 40
"""Of those that failed and of those that passed, how many a plot shows."""


def series(label: str, style: Any, x: Any, y: Any, digits: int = 7) -> Series:
    return Series(
        label, style, [float(v) for v in x], [float(f"{v:.{digits}g}") for v in np.asarray(y, dtype=float)]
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
        # With every digit, since the page may show their difference.
        series(label, "points" if index else "line", x, np.asarray(y)[order], digits=17)
        for index, (label, y) in enumerate(curves.items())
    ]
    log_y = spans_decades(np.concatenate([np.ravel(y) for y in curves.values()]))
    return Plot(title, x_label, y_label, drawn, spans_decades(x), log_y)


def running(title: str, estimates: Array, right: float) -> Plot:
    """An estimate after more and more points, beside the value that it should settle on."""
    counts = np.unique(np.geomspace(min(32, len(estimates)), len(estimates), 40).astype(int))
    return comparison(
        title,
        "points",
        "estimate",
        counts,
        {"expected": 0 * counts + right, "observed": estimates[counts - 1]},
    )


def survival(title: str, waited: Array, further: Array, chance: Array) -> Plot:
    """A curve for each of a few waits. They coincide if the law has no memory."""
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


def failures(label: str, cases: Sequence[tuple[Params, float]]) -> Plot | None:
    """The size of a fault at each case, along the parameter that best parts failing from passing."""
    sizes, views = np.minimum([size for _, size in cases], 1), []
    if not sizes.any():
        return None
    for name in cases[0][0]:
        x = np.array([np.ravel(params[name])[0] for params, _ in cases], dtype=float)
        if len(np.unique(x[np.isfinite(x)])) > 1:
            within = (x[sizes > 0].min() <= x) & (x <= x[sizes > 0].max())
            views.append((within.sum(), name + "[0]" * np.ndim(cases[0][0][name]), x))
    if not views:
        return None
    _, name, x = min(views, key=lambda view: view[0])
    drawn = []
    for outcome, chosen in (("failed", sizes > 0), ("passed", sizes == 0)):
        rows = np.flatnonzero(chosen)[np.argsort(x[chosen])]
        if len(rows):
            rows = rows[np.unique(np.linspace(0, len(rows) - 1, MOST_CASES).astype(int))]
            drawn.append(series(outcome, "points", x[rows], sizes[rows], digits=2))
    return Plot(f"Cases of {label}, by {name}", name, "size of the fault, up to 1", drawn, spans_decades(x))


def trend(
    label: str, at: Params, position: list[float], seen: Sequence[tuple[Params, Any, Any]]
) -> Plot | None:
    """A statistic along one parameter, from its exact and observed values where no other differs."""
    for name, _ in sorted(zip(at, position, strict=True), key=lambda pair: -abs(pair[1])):
        value = at[name]
        rows = [
            (params[name], exact, got)
            for params, exact, got in seen
            if not np.ndim(exact)
            and not isinstance(value, list)
            and params | {name: value} == at
            and abs(value) / 1e6 <= abs(params[name]) <= max(100 * abs(value), 10)
        ]
        if len(rows) > 2:
            x, exact, got = np.array(rows, dtype=float).T
            return comparison(f"{label} against {name}", name, label, x, {"exact": exact, "observed": got})
    return None
