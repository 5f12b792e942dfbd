"""The interval test: cut the line, count the draws in every run of cells, and bound each count."""

import functools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from distcheck.cases import mixups, plots
from distcheck.cases.case import Case
from distcheck.cases.draws import DRAWS, Confirmed, Sampler, Statistic
from distcheck.cases.fault import Details, Fault, LeftOut, Signature
from distcheck.cases.oracle import Oracle
from distcheck.cases.rulers import ExactRuler, Ruler
from distcheck.catalog import View
from distcheck.evidence.bounds import SUSPICIOUS, ShareTest, worst_run
from distcheck.evidence.precision import Array, Precision
from distcheck.results import Plot, Region
from distcheck.words import short


@dataclass(frozen=True)
class Gauge:
    """A statistic of the draws, and the law that it should follow."""

    name: str
    statistic: Statistic
    ruler: Ruler


def view_gauges(
    views: Sequence[View], dtype: str, base: Statistic = DRAWS, slack: float = 0.0
) -> list[Gauge]:
    """Gauges for vectors: those that `base` gives, or the draws."""
    gauges = []
    for view in views:
        statistic = base.then(v=re.sub(r"\bx\b", base.name, view.expression))
        oracle = Oracle.of(view.law, dtype)
        if oracle.valid:
            gauges.append(Gauge(view.name, statistic, ExactRuler(oracle, view.sensitivity, slack)))
    return gauges


class _Tally:
    """Counts of one gauge's values up to each cut, with -inf and inf as the first and the last."""

    def __init__(self, gauge: Gauge, count: int, seed: int, precision: Precision) -> None:
        self.gauge, self.precision = gauge, precision
        self.evaluate = gauge.statistic.seeded(seed).evaluator()
        self.cuts, self.below = gauge.ruler.cuts(count), np.zeros(0, dtype=int)
        self.total, self.has_gaps = 0, False
        self.atom: float | None = None

    def add(self, x: Array) -> None:
        values = np.sort(np.asarray(self.evaluate(x), dtype=float))
        kept = int(np.searchsorted(values, np.inf, side="right"))  # NaN sorts last
        if not len(self.below):
            self._cut_around_atom(values[:kept])
            self.cuts = self.cuts[~np.isnan(self.gauge.ruler.cdf(self.cuts))]
            self.below = np.zeros(len(self.cuts) + 2, dtype=int)
        self.below += np.concatenate([[0], np.searchsorted(values, self.cuts, side="right"), [kept]])
        self.total, self.has_gaps = self.total + kept, self.has_gaps or kept < len(values)

    def _cut_around_atom(self, values: Array) -> None:
        """Give the commonest value a cell of its own: clipping, rounding and fallbacks all leave one."""
        repeats = values[3:][values[3:] == values[:-3]]
        if self.gauge.ruler.discrete or not len(repeats):
            return
        distinct, counts = np.unique(repeats, return_counts=True)
        self.atom = float(distinct[np.argmax(counts)])
        if math.isfinite(self.atom):
            self.cuts = np.union1d(self.cuts, [np.nextafter(self.atom, -np.inf), self.atom])

    def run(
        self, low: Array, high: Array, usable: Array | None = None
    ) -> tuple[float, float, float, ShareTest]:
        """The least likely run of cells: its strength, its ends, and the test of its count."""
        keep = np.concatenate(
            [[True], np.ones(len(self.cuts), dtype=bool) if usable is None else usable, [True]]
        )
        edges, below = np.concatenate([[-np.inf], self.cuts, [np.inf]])[keep], self.below[keep]
        low, high = (np.concatenate([[0], cdf, [1]])[keep] for cdf in (low, high))
        slack = 2 * self.precision.uniform
        i, j, strength = worst_run(below, self.total, low, high, slack)
        return (
            strength,
            float(edges[i]),
            float(edges[j]),
            ShareTest(low[j] - high[i] - slack, high[j] - low[i] + slack),
        )

    def suspect(self) -> tuple[float, float, float, ShareTest, Region] | None:
        """The run that most deserves fresh draws, once rounding is allowed for."""
        nominal = self.gauge.ruler.cdf(self.cuts)
        if not self.total or self.run(nominal, nominal)[0] < SUSPICIOUS:
            return None
        low, high = self.gauge.ruler.bounds(self.cuts)
        near_zero = np.abs(self.cuts) < math.sqrt(self.precision.tiny)
        remote = self.precision.is_remote(self.cuts) | (near_zero & (not self.gauge.ruler.discrete))
        plain, anywhere = self.run(low, high, ~remote), self.run(low, high)
        if plain[0] >= max(SUSPICIOUS, min(anywhere[0] / 2, 5 * SUSPICIOUS)):
            return *plain, "ordinary"
        return (*anywhere, "tail") if anywhere[0] >= SUSPICIOUS else None

    def histogram(self, title: str) -> Plot:
        """The exact density over the draws' own, in the cells that hold all but the far tails."""
        cdf = self.gauge.ruler.cdf(self.cuts)
        edges, below, discrete = self.cuts, self.below[1:-1], self.gauge.ruler.discrete
        inner = np.flatnonzero((cdf > 1e-3) & (cdf < 1 - 1e-3))
        span = slice(max(inner[0] - 1, 0), inner[-1] + 2) if len(inner) else slice(None)
        edges, below, cdf = edges[span], below[span], cdf[span]
        if discrete and len(edges):
            edges = edges + 0.5
            if cdf[0] > 1e-3:
                edges, below, cdf = np.append(edges[0] - 1, edges), np.append(0, below), np.append(0, cdf)
        widths = np.diff(edges)
        drawn = [
            plots.series(f"{self.total:,} draws", "bars", edges, np.diff(below) / self.total / widths),
            plots.series(
                "exact", "points" if discrete else "line", edges[:-1] + widths / 2, np.diff(cdf) / widths
            ),
        ]
        return Plot(title, self.gauge.name or "x", "probability" if discrete else "density", drawn)

    def counts(self, title: str) -> Plot:
        expected = np.diff(np.concatenate([[0], self.gauge.ruler.cdf(self.cuts), [1]])) * self.total
        observed = np.diff(self.below)
        shown = (expected > 0.05) | (observed > 0)
        x = np.append(self.cuts, self.cuts[-1:] if len(self.cuts) else 0)[shown]
        return plots.comparison(
            title,
            f"upper end of the cell ({self.gauge.name or 'x'})",
            "draws in the cell",
            x,
            {"expected": expected[shown], "observed": observed[shown]},
        )


def _event(name: str, low: float, high: float) -> str:
    tests = [f"({name} > {low!r})"] * (low > -math.inf) + [f"({name} <= {high!r})"] * (high < math.inf)
    return " & ".join(tests)


def _interval(low: float, high: float, discrete: bool, atom: float | None) -> str:
    if (high == atom and low == np.nextafter(high, -np.inf)) or (discrete and high - low == 1):
        return f"are exactly {short(high, 10)}"
    ends = f"are at most {short(high, 8)}" if low == -math.inf else f"are above {short(low, 8)}"
    words = ends if math.isinf(low) or math.isinf(high) else f"lie in ({short(low, 8)}, {short(high, 8)}]"
    return words + (
        f" (many of them exactly {short(atom, 8)})" if atom is not None and low < atom <= high else ""
    )


def _mix_up(case: Case, tally: _Tally) -> str | None:
    def explains(cdf: Array) -> bool:
        return not np.isnan(cdf).any() and tally.run(cdf, cdf)[0] < 2 * SUSPICIOUS

    if tally.gauge.statistic.steps or not case.has_reference or explains(tally.gauge.ruler.cdf(tally.cuts)):
        return None
    if any(explains(case.oracle.reference.tails(tally.cuts + step)[0]) for step in (1, -1)):
        return "the values are shifted by one"
    return mixups.misread_parameters(case, lambda oracle: explains(oracle.reference.tails(tally.cuts)[0]))


def _details(case: Case, tally: _Tally, low: float, high: float, confirmed: Confirmed) -> Details:
    test, gauge = confirmed.test, tally.gauge
    share = test.count / test.total
    ends = [
        float(gauge.ruler.cdf(np.array([end]))[0]) if math.isfinite(end) else float(end > 0)
        for end in (low, high)
    ]
    expected = float(np.clip(ends[1] - ends[0], max(test.low, 0), test.high))
    what = f"values of {gauge.name}" if gauge.name else "draws"
    return Details(
        f"{short(100 * share, 4)}% of {test.total:,} {what} {case.where} "
        f"{_interval(low, high, gauge.ruler.discrete, tally.atom if share > expected else None)}, "
        f"but the probability of that is {short(100 * expected, 4)}%.",
        confirmed.share_claim(),
        got=share,
        expected=expected,
        plot=tally.counts(f"Counts of {what} {case.where}"),
        mix_up=_mix_up(case, tally) if case.region == "ordinary" and confirmed.size > 0.25 else None,
    )


def interval_test(sampler: Sampler, gauges: Sequence[Gauge], count: int) -> Iterator[Fault]:
    """Screen every gauge on the same draws, and confirm the most suspect run of cells on fresh ones."""
    case, trial = sampler.case, sampler.trial
    tallies = [_Tally(gauge, count, next(case.seeds), case.precision) for gauge in gauges]
    if not tallies:
        raise LeftOut("no statistic of the draws has a known law there")
    for x in sampler.chunks(count):
        for tally in tallies:
            tally.add(x)
    first = tallies[0]
    trial.points += not case.has_reference or case.oracle.is_resolved
    if (
        len(first.cuts)
        and first.total
        and "histogram" not in trial.exhibits
        and trial.check.startswith("sampling")
    ):
        trial.exhibits["histogram"] = first.histogram(f"Draws {case.where}")
    suspects = [(suspect, tally) for tally in tallies if (suspect := tally.suspect())]
    if not suspects:
        return
    # The earliest gauge is the simplest, so it is preferred once it is plain.
    (_, low, high, test, region), tally = max(
        suspects, key=lambda s: (s[0][4] == "ordinary", min(s[0][0], 100))
    )
    statistic = tally.gauge.statistic
    if tally.has_gaps or "nan" in "".join(statistic.steps.values()):
        statistic = statistic.then(kept=f"{statistic.name}[~np.isnan({statistic.name})]")
    statistic = statistic.then(inside=_event(statistic.name, low, high))
    signature = Signature("sample", "biased", case.within(region))
    confirmed = sampler.confirm(
        statistic, lambda _: ShareTest(test.low, test.high), min(count, trial.profile.screen * 8), signature
    )
    if confirmed:
        yield confirmed.fault(functools.partial(_details, case, tally, low, high, confirmed))
