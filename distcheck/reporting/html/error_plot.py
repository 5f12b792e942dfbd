"""Chooses how to plot a finding, so that its fault can be seen."""

import math

from distcheck.results import Finding, Plot, Series

VISIBLE = 0.03
"""The share of an axis by which two values must differ for the eye to part them."""


def clearest_plot(finding: Finding) -> Plot | None:
    """The finding's plot, or its relative errors if the fault is too small to show. None for one point."""
    plot = finding.plot
    if plot is None or not plot.has_a_span:
        return None
    match plot.series:
        case [Series(style="line") as exact, Series(style="points") as observed] if (
            finding.kind in ("wrong", "imprecise") and exact.x == observed.x and _too_small(finding, plot)
        ):
            errors = list(map(_relative_error, observed.y, exact.y))
            series = [Series("relative error", "points", exact.x, errors)]
            return Plot(
                f"Error of {plot.title}", plot.x_label, "relative error", series, log_x=plot.log_x, log_y=True
            )
    return plot


def _too_small(finding: Finding, plot: Plot) -> bool:
    """Whether the observed and the expected value would lie too close on the y axis to be told apart."""

    def place(value: object) -> float:
        if not isinstance(value, int | float):
            return math.nan
        if not plot.log_y:
            return value
        return math.log(value) if value > 0 else math.nan

    places = [at for series in plot.series for y in series.y if math.isfinite(at := place(y))]
    span = max(places, default=0) - min(places, default=0)
    return abs(place(finding.got) - place(finding.expected)) < VISIBLE * span


def _relative_error(observed: float, exact: float) -> float:
    if observed == exact:
        return 0.0
    return abs(observed - exact) / abs(exact) if exact and math.isfinite(exact) else math.inf
