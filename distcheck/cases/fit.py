"""The interval test: cut the line, count the draws in every run of cells, and bound each count."""

import functools
import math
import re
from collections.abc import Iterator, Sequence

import numpy as np

from distcheck.cases import mixups
from distcheck.cases.case import Case
from distcheck.cases.draws import DRAWS, Confirmed, Sampler, Statistic
from distcheck.cases.fault import Details, Fault, LeftOut, Signature
from distcheck.cases.oracle import Oracle
from distcheck.cases.rulers import ExactRuler, own_ruler
from distcheck.cases.tally import Gauge, Run, Tally
from distcheck.evidence.bounds import SUSPICIOUS, ShareTest
from distcheck.evidence.precision import Array
from distcheck.model.words import apart, exactly, short


def exact_gauges(
    oracle: Oracle, rng: np.random.Generator, base: Statistic = DRAWS, name: str = "", slack: float = 0.0
) -> list[Gauge]:
    """Gauges for whether `base` follows a law: the one statistic itself, or every view of a vector."""
    if oracle.univariate:
        return [Gauge(name, base, ExactRuler(oracle, slack=slack))]
    gauges = []
    for view in oracle.reference.spec().views(rng):
        statistic = base.then(v=re.sub(r"\bx\b", base.name, view.expression))
        if (law := Oracle.of(view.law, oracle.precision.dtype)).valid:
            gauges.append(Gauge(view.name, statistic, ExactRuler(law, view.sensitivity, slack)))
    return gauges


def gauges_of(case: Case) -> list[Gauge]:
    if case.has_reference:
        return exact_gauges(case.oracle, case.rng)
    return [Gauge("", DRAWS, own_ruler(case.survey))]


def _event(statistic: Statistic, run: Run) -> Statistic:
    """Whether each value that is not NaN lies in the run."""
    if statistic.steps:
        statistic = statistic.then(kept=f"{statistic.name}[~np.isnan({statistic.name})]")
    above, below = f"({statistic.name} > {run.low!r})", f"({statistic.name} <= {run.high!r})"
    return statistic.then(
        inside=below if math.isinf(run.low) else above if math.isinf(run.high) else f"{above} & {below}"
    )


def _interval(run: Run, discrete: bool) -> str:
    if math.isinf(run.low) or math.isinf(run.high):
        return f"are at most {exactly(run.high)}" if math.isinf(run.low) else f"are above {exactly(run.low)}"
    if run.low == (run.high - 1 if discrete else np.nextafter(run.high, -np.inf)):
        return f"are exactly {exactly(run.high)}"
    return f"lie in ({exactly(run.low)}, {exactly(run.high)}]"


def _mix_up(case: Case, tally: Tally) -> str | None:
    def explains(oracle: Oracle, shift: int = 0) -> bool:
        cdf: Array = oracle.reference.tails(tally.cuts + shift)[0]
        return not np.isnan(cdf).any() and tally.worst(cdf, cdf).strength < 2 * SUSPICIOUS

    # A fault that the screen barely shows is explained by anything.
    if (
        case.region != "ordinary"
        or tally.gauge.statistic.steps
        or not case.has_reference
        or explains(case.oracle)
    ):
        return None
    if explains(case.oracle, 1) or explains(case.oracle, -1):
        return mixups.SHIFTED
    return mixups.misread_parameters(case, explains)


def _details(case: Case, tally: Tally, run: Run, confirmed: Confirmed) -> Details:
    test, expected = confirmed.test, tally.probability(run)
    share, what = test.count / test.total, f"values of {tally.gauge.name}" if tally.gauge.name else "draws"
    seen, right = apart(100 * share, 100 * expected)
    where = _interval(run, tally.ruler.discrete)
    message = (
        f"{seen}% of {test.total:,} {what} {case.where} {where}, but the probability of that is {right}%."
    )
    for atom, weight in tally.atoms.items():
        if weight > abs(share - expected) / 4 and "exactly" not in where:
            message += f" About {short(100 * weight, 3)}% of all are exactly {exactly(atom)}."
    plot = tally.counts(f"Counts of {what} {case.where}")
    x = None if tally.gauge.statistic.steps else [run.low, run.high]
    return Details(message, confirmed.share_claim(), None, x, share, expected, plot, _mix_up(case, tally))


def interval_test(sampler: Sampler, gauges: Sequence[Gauge], count: int) -> Iterator[Fault]:
    """Screen every gauge on the same draws, and confirm the most suspect run of cells on fresh ones."""
    case, trial = sampler.case, sampler.trial
    tallies = [Tally(gauge, count, next(case.seeds), case.precision) for gauge in gauges]
    if not tallies:
        raise LeftOut("no statistic of the draws has a known law there")
    for x in sampler.chunks(count):
        for tally in tallies:
            tally.add(x)
    trial.points += not case.has_reference or case.oracle.is_resolved
    if (
        trial.check.startswith("sampling")
        and not trial.exhibits
        and len(tallies[0].cuts)
        and tallies[0].total
    ):
        trial.exhibits["histogram"] = tallies[0].histogram(f"Draws {case.where}")
    suspects = [(run, tally) for tally in tallies if (run := tally.suspect())]
    if not suspects:
        return
    # The earliest gauge is the simplest, so it is preferred once the fault is gross.
    run, tally = max(
        suspects, key=lambda s: (s[0].region == "ordinary", min(s[0].strength / s[1].total, 0.1))
    )
    signature = Signature("sample", "biased", case.within(run.region))
    # A rare fault that took many draws to suspect would fade in a first look that is far smaller.
    first = min(count, max(8 * trial.profile.screen, trial.profile.thorough // 4))
    event = _event(tally.gauge.statistic, run)
    if confirmed := sampler.confirm(event, lambda _: ShareTest(run.least, run.most), first, signature):
        yield confirmed.fault(functools.partial(_details, case, tally, run, confirmed))
