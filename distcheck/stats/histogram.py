"""Counts draws in cells, and finds the run of neighbouring cells whose count fits the law worst.

The cells lie between points called cuts. Picking the worst of many runs proves nothing, so the result is only
a suspect, which `verdicts/intervals.py` tests on fresh draws. A `strength` is about minus the log of a
p-value.
"""

import math
from dataclasses import dataclass

import numpy as np

from distcheck.diagnose import plots
from distcheck.laws.law import WholeLaw
from distcheck.model.precision import Array, Precision
from distcheck.results import Plot, Region
from distcheck.stats.bounds import SUSPICIOUS, worst_run
from distcheck.table.statistic import Statistic

SHOWN_TAIL = 1e-3
"""A plot of the density leaves out the tails beyond this probability."""
ATOMS = 2
"""How many of the values that repeat in a continuous sample get a cell of their own."""
REPEATS = 3
"""A value counts as repeated if it comes this many times more after its first."""
FEWEST_RUNS = 20
"""A histogram of fewer runs counts as having this many, so that chance does not make it surprising."""
LEVELS = np.array([0.003, 0.03, 0.2, 0.5, 0.8, 0.97, 0.997])
"""The quantiles at which a brief histogram is cut."""


@dataclass(frozen=True)
class Null:
    """A null hypothesis: a statistic of the draws, and the law that it should follow."""

    name: str
    statistic: Statistic
    law: WholeLaw
    sensitivity: float = 0.0
    """A bound on how far rounding the draws moves the statistic, in units of eps."""
    slack: float = 0.0
    """The probability that rounding the draws may move across a cut of the statistic."""

    def bounds(self, cuts: Array) -> tuple[Array, Array]:
        """The least and the most probability that the statistic of a correct draw is at most each cut."""
        low, high = self.law.draw_bounds(cuts, self.sensitivity)
        return np.maximum(low - self.slack, 0), np.minimum(high + self.slack, 1)


@dataclass(frozen=True)
class Run:
    """The interval (low, high], whose probability lies between `least` and `most`."""

    low: float
    high: float
    least: float
    most: float
    strength: float
    region: Region


class Histogram:
    """The counts of a statistic, over about `count` draws that arrive in chunks.

    The law chooses the cuts. A `brief` histogram cuts at a few quantiles of its first chunk instead, which
    spares a search. `seed` is for a statistic that uses random numbers of its own.
    """

    def __init__(self, null: Null, count: int, seed: int, precision: Precision, brief: bool = False) -> None:
        self.null, self.law, self.precision = null, null.law, precision
        self.discrete = null.law.support.discrete
        self._values = null.statistic.seeded(seed).evaluator()
        self._brief = brief
        self.cuts = np.zeros(0) if brief else self.law.cuts(count)
        self.strength = 0.0
        """The strength of the worst run, once `suspect` has looked for it."""
        self.below = np.zeros(0, dtype=int)
        """How many values are at most each cut, between a first entry of 0 and a last one for all values."""
        self.total = 0
        self.atoms: dict[float, float] = {}
        """The most repeated values of the first chunk, each with its share of that chunk."""

    def add(self, x: Array) -> None:
        values = np.sort(np.asarray(self._values(x), dtype=float))
        values = values[: np.searchsorted(values, np.inf, side="right")]  # NaN sorts last, and is left out
        if not len(self.below):  # The first chunk settles the cuts.
            if self._brief:
                self._cut_at_quantiles(values)
            self._cut_around_atoms(values)
            self.cuts = self.cuts[~np.isnan(self.law.cdf(self.cuts))]
            self.below = np.zeros(len(self.cuts) + 2, dtype=int)
        self.below[1:-1] += np.searchsorted(values, self.cuts, side="right")
        self.total = self.below[-1] = self.total + len(values)

    def _cut_at_quantiles(self, values: Array) -> None:
        cuts = values[(LEVELS * len(values)).astype(int)] if len(values) else values
        cuts = np.append(cuts, cuts[:1] - 1) if self.discrete else cuts  # A sole value needs a cell too.
        self.cuts = np.unique(cuts[np.isfinite(cuts)])

    def _cut_around_atoms(self, values: Array) -> None:
        """Give the commonest values cells of their own: clipping, rounding and fallbacks all leave some."""
        if self.discrete:
            return
        repeats = values[REPEATS:][values[REPEATS:] == values[:-REPEATS]]  # The values are sorted.
        if not len(repeats):
            return
        distinct, counts = np.unique(repeats, return_counts=True)
        self.atoms = {distinct[i]: (counts[i] + REPEATS) / len(values) for i in np.argsort(-counts)[:ATOMS]}
        for atom in filter(math.isfinite, self.atoms):
            self.cuts = np.union1d(self.cuts, [np.nextafter(atom, -np.inf), atom])

    def worst(self, low: Array, high: Array, region: Region = "tail") -> Run:
        """The least likely run, given bounds on the cdf at the cuts.

        `region` is the one in which a fault of that run would be reported. For an "ordinary" fault, the run
        may not end at a remote cut: one so large or so near 0 that overflow or underflow could move draws
        across it. For a "tail" fault it may end anywhere.
        """
        cuts, below = self.cuts, self.below
        if region != "tail":
            keep = ~(self.precision.cannot_be_squared(cuts) | ((cuts == 0) & (not self.discrete)))
            cuts, low, high, below = cuts[keep], low[keep], high[keep], below[np.r_[True, keep, True]]
        edges = [-math.inf, *cuts.tolist(), math.inf]
        low, high = (np.array([0.0, *cdf.tolist(), 1.0]) for cdf in (low, high))
        # A sampler's uniforms lie on a grid, so either end of a run may be off by one step of that grid.
        slack = 2 * self.precision.uniform
        i, j, strength = worst_run(below, self.total, low, high, slack)
        least, most = low[j] - high[i] - slack, high[j] - low[i] + slack
        return Run(edges[i], edges[j], least, most, strength, region)

    def suspect(self) -> Run | None:
        """The run that deserves fresh draws, if one does once rounding is allowed for."""
        nominal = self.law.cdf(self.cuts)
        self.strength = self.worst(nominal, nominal).strength if self.total else 0.0
        if self.strength < SUSPICIOUS:
            return None
        low, high = self.null.bounds(self.cuts)
        ordinary, anywhere = self.worst(low, high, "ordinary"), self.worst(low, high)
        self.strength = anywhere.strength
        # A fault in the ordinary region is the graver one, so that run is preferred even if it is weaker.
        # It needs half the strength of the best run, or else so much that fresh draws will surely confirm it.
        strong_enough = np.clip(anywhere.strength / 2, SUSPICIOUS, 5 * SUSPICIOUS)
        if ordinary.strength >= strong_enough and self._fits_integers():
            return ordinary
        return anywhere if anywhere.strength >= SUSPICIOUS else None

    @property
    def surprise(self) -> float:
        """The strength, less what picking among so many runs explains. One right sample in five has some."""
        edges = len(self.cuts) + 2
        return self.strength - math.log(max(edges * (edges - 1) / 2, FEWEST_RUNS))

    def _fits_integers(self) -> bool:
        """False if counts overflow the integers that go with the dtype, which a sampler cannot help."""
        if not self.discrete:
            return True
        share_that_fits = self.law.cdf(np.array([self.precision.largest_count]))[0]
        overflows = share_that_fits < 1 - self.precision.uniform
        return not overflows

    def probability(self, run: Run) -> float:
        """The probability that the law gives to a run."""

        def cdf(x: float) -> float:
            if math.isfinite(x):
                return float(self.law.cdf(np.array([x]))[0])
            return 1.0 if x > 0 else 0.0

        low, high = cdf(run.low), cdf(run.high)
        return float(np.clip(high - low, max(run.least, 0), run.most))

    def density_plot(self, title: str) -> Plot:
        """The exact density over the draws' own, in the cells that hold all but the far tails."""
        cdf, discrete = self.law.cdf(self.cuts), self.discrete
        inner = np.flatnonzero((cdf > SHOWN_TAIL) & (cdf < 1 - SHOWN_TAIL))
        span = slice(max(inner[0] - 1, 0), inner[-1] + 2) if len(inner) else slice(None)
        shift = 0.5 if discrete else 0.0  # The bar of a count is centred on it.
        edges, below, cdf = self.cuts[span] + shift, self.below[1:-1][span], cdf[span]
        if discrete and cdf[0] > SHOWN_TAIL:  # The first count has no cut below it.
            edges, below, cdf = np.append(edges[0] - 1, edges), np.append(0, below), np.append(0, cdf)
        widths = np.diff(edges)
        middles = edges[:-1] + widths / 2
        drawn = [
            plots.series(f"{self.total:,} draws", "bars", edges, np.diff(below) / self.total / widths),
            plots.series("exact", "points" if discrete else "line", middles, np.diff(cdf) / widths),
        ]
        return Plot(title, self.null.name or "x", "probability" if discrete else "density", drawn)

    def counts_plot(self, title: str) -> Plot:
        """The expected and the observed count of each cell, except for cells that are rightly empty."""
        expected = np.diff(np.concatenate([[0], self.law.cdf(self.cuts), [1]])) * self.total
        observed = np.diff(self.below)
        shown = (expected > 0.05) | (observed > 0)
        x = np.append(self.cuts, self.cuts[-1:] if len(self.cuts) else 0)[shown]
        curves = {"expected": expected[shown], "observed": observed[shown]}
        return plots.comparison(title, "upper end of the cell", "draws in the cell", x, curves)
