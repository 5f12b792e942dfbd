"""Checks that no point has a higher density than the mode, for a family with no exact reference.

The density is the implementation's own or, if it has none, the slope of a table of its cdf. The check first
samples that density over the body of the law, as a `Shape`, to see whether there is one clear peak. It then
compares the density at the mode with that at rivals, which are other points near and far.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from distcheck.checks.registry import COSTLY, check, univariate_outside_catalog
from distcheck.laws.by_table import HISTOGRAM_ERROR
from distcheck.model.calls import Claim
from distcheck.model.ledger import Details, Evidence, Judged, NoVerdict
from distcheck.model.methods import POINTWISE
from distcheck.model.precision import Array
from distcheck.model.words import short
from distcheck.table.instance import Reading
from distcheck.verdicts.case import Case

PROMINENCE = 0.1
"""On both sides of a peak, the log density falls by at least this much."""
ZOOMS, ZOOM_POINTS = 6, 17
"""A reproducer says where the peak is, after this many rounds of so many points ever nearer to it."""


@dataclass(frozen=True)
class Shape:
    """The log density over the body of the law. Values within `slack` of each other count as equal."""

    x: Array
    logs: Array
    slack: float
    discrete: bool

    @property
    def peak(self) -> float:
        return float(self.x[np.argmax(self.logs)])

    @property
    def climbs_to_an_edge(self) -> bool:
        """Whether the density is highest at an end. Many texts then define no mode, or take an inner peak."""
        return not self.discrete and bool(self.logs[[0, -1]].max() > self.logs.max() - self.slack)

    @property
    def has_one_peak(self) -> bool:
        """Whether the density has one clear peak: no dip, no plateau and, if continuous, not at an end."""
        rises = np.diff(self.logs) * np.where(self.x[1:] <= self.peak, 1, -1)
        ties = np.count_nonzero(self.logs > self.logs.max() - self.slack)
        flat = ties > (1 if self.discrete else len(self.x) // 4)
        return not (self.climbs_to_an_edge or flat or np.any(rises < -self.slack))

    def may_peak_at(self, x: float) -> bool:
        """Whether x lies beyond the body, on a side toward which the density is still rising."""
        if self.discrete or self.x[0] < x < self.x[-1]:
            return False
        last, before = self.logs[[0, 1]] if x <= self.x[0] else self.logs[[-1, -2]]
        return bool(last > before + self.slack or last > self.logs.max() - self.slack)


def _shape(case: Case) -> Shape:
    """The log density over the body of the law. With no density method, a table of the cdf stands in."""
    stated, layout = case.stated, case.stated.layout
    x = np.sort(case.points[0].x) if layout.density else stated.table.nodes()
    midpoints, count_step = x[1:] / 2 + x[:-1] / 2, 1 if case.discrete else 0
    x = layout.inside(np.concatenate([x, midpoints, x + count_step, x - count_step]))
    logs = stated.log_density(x)
    known = ~np.isnan(logs)
    if known.sum() < (1 if case.discrete else 3):
        raise NoVerdict("inconclusive", "its other methods gave too few values to judge it by")
    slack = case.precision.error_tolerance if layout.density else HISTOGRAM_ERROR
    return Shape(x[known], logs[known], slack, case.discrete)


def _highest_peak(case: Case) -> Array:
    """The top of the highest inner peak that an integral of the density met, if there is one.

    An integral that totals 1 has met every peak with any mass, however narrow or far away.
    """
    density = case.stated.sound_density
    if not density:
        return np.zeros(0)
    x, logs = density.mesh.x.ravel(), np.fmax(density.mesh.log_density.ravel(), -np.inf)
    if not case.discrete:  # A climb toward an end is no peak, since it has nothing lower on that side.
        floor = np.maximum(np.minimum.accumulate(logs), np.minimum.accumulate(logs[::-1])[::-1])
        margin = case.width * case.precision.sqrt_eps
        is_inner = (x > x[0] + margin) & (x < x[-1] - margin)
        logs = np.where(is_inner & (logs > floor + PROMINENCE), logs, -np.inf)
    return x[[np.argmax(logs)]] if logs.max() > -np.inf else np.zeros(0)


def _higher_rival(case: Case, shape: Shape, mode: float) -> tuple[float, float] | None:
    """A point whose log density is higher than that at the mode, and by how much. None if there is none."""
    stated, layout, width = case.stated, case.stated.layout, case.stated.bulk.width
    # The mode is credited with the best density within a nudge of it. A density may be given as 0 at a jump,
    # and a table of the cdf gives only the mean density between two of its points.
    resolution = case.precision.sqrt_eps if layout.density else HISTOGRAM_ERROR
    nudge = 0 if case.discrete else width * resolution
    nudge += case.subject.implementation.accuracy.get("mode", 0) * max(abs(mode), width)
    at_mode = np.fmax.reduce(
        stated.log_density(layout.inside(mode + np.array([-nudge, 0, nudge]))), initial=-np.inf
    )
    # If the density is highest at an edge, an inner mode need only be a local peak, so its rivals stay near.
    local = shape.climbs_to_an_edge and shape.x[0] < mode < shape.x[-1]
    # They lie on both sides at distances that halve, from 1/32 or 1/4 of the law's width down to 1/2048.
    steps = width * 0.5 ** np.arange(5 if local else 2, 12)
    steps = np.ceil(steps) if case.discrete else steps
    far = np.zeros(0) if local else np.append(shape.x, _highest_peak(case))
    rivals = layout.inside(np.concatenate([mode - steps, mode + steps, far]))
    rivals = rivals[np.abs(rivals - mode) > nudge]
    heights = np.nan_to_num(stated.log_density(rivals), nan=-np.inf, neginf=-np.inf)
    if at_mode < heights.max(initial=-np.inf) - shape.slack:
        return float(rivals[np.argmax(heights)]), float(heights.max() - at_mode)
    return None


def _peak_interval(case: Case, shape: Shape, rival: float) -> tuple[float, float]:
    """The interval around the peak near `rival` on which the density cannot be told from its maximum."""
    stated, reach = case.stated, case.width
    x = np.array([rival])
    for _ in range(ZOOMS):
        x = np.union1d(x, stated.layout.inside(rival + reach * np.linspace(-1, 1, ZOOM_POINTS)))
        logs = np.nan_to_num(stated.log_density(x), nan=-np.inf, neginf=-np.inf)
        rival, reach = float(x[np.argmax(logs)]), reach / 8  # That is the spacing of the last points.
    top = np.flatnonzero(logs >= logs.max() - 2 * shape.slack)
    if case.discrete:
        return float(x[top[0]]), float(x[top[-1]])
    # The true peak may lie between points, so the interval extends to the next point on either side.
    ends = np.concatenate([[case.support.low], x, [case.support.high]])
    return float(ends[top[0]]), float(ends[top[-1] + 2])


def _details(case: Case, shape: Shape, reading: Reading, rival: float) -> Details:
    mode, (low, high) = float(reading.got), _peak_interval(case, shape, rival)
    if low <= mode <= high:  # A reproducer must in any case fail on the value that was seen.
        low, high = (mode / 2 + rival / 2, high) if rival > mode else (low, mode / 2 + rival / 2)
    message = f"mode is {short(mode)} {case.where}, but the density is higher at {short(rival)}."
    return Details(message, Claim({"got": reading.call}, "got", low, high), got=mode)


@check(
    "consistency.mode",
    needs=["mode", POINTWISE],
    when=univariate_outside_catalog,
    cases=24,
    decisive=True,
    screens=COSTLY,
)
def mode_has_the_highest_density(case: Case) -> Iterator[Evidence]:
    """No point has a higher density than the mode."""
    if case.support.atoms:
        raise NoVerdict("unopposed", "a mass and a density cannot be compared, so it has no one right value")
    shape = _shape(case)
    # Where there is no single peak, to raise an exception is a right answer.
    reading = case.statistic("mode", refusable=not shape.has_one_peak)
    mode, stated_by = float(reading.got), case.stated.layout.density or case.stated.table.method
    yield Judged("mode", values=int(reading.answered or reading.refused), stated_by=(stated_by,))
    if math.isnan(mode):
        if shape.has_one_peak:  # Infinite bounds admit any value but NaN.
            yield from case.expect(
                reading, -math.inf, math.inf, f"the density peaks near {short(shape.peak, 3)}"
            )
        return
    if shape.may_peak_at(mode):
        return
    if higher := _higher_rival(case, shape, mode):
        rival, excess = higher
        yield case.fault("mode", "inconsistent", partial(_details, case, shape, reading, rival), size=excess)
