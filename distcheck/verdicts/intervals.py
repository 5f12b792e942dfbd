"""Tests whether draws follow a law, by how many of them fall in intervals.

A `Null` is the hypothesis that some statistic of the draws follows some law. Its `Histogram` cuts the line
into bins, and a `Run` is an interval of neighbouring bins. A first sample only screens all runs, by how far
the count in each is from its probability. The most suspect run is then tested on fresh draws, and only that
test can find a fault.
"""

import functools
import math
import re
from collections.abc import Iterator, Sequence

import numpy as np

from distcheck.diagnose import mixups
from distcheck.laws.exact import Exact
from distcheck.laws.law import WholeLaw
from distcheck.laws.stated import Stated
from distcheck.model.ledger import Details, Evidence, Judged, NoVerdict, Shown, Signature
from distcheck.model.precision import Array
from distcheck.model.words import apart, assignments, exactly, short
from distcheck.stats.bounds import SUSPICIOUS, ShareTest
from distcheck.stats.confirm import Confirmed, Suspicion, put_to_test
from distcheck.stats.histogram import Histogram, Null, Run
from distcheck.table.sampler import Sampler
from distcheck.table.statistic import DRAWS, Statistic
from distcheck.table.trial import Trial
from distcheck.verdicts.blame import is_contradicted
from distcheck.verdicts.case import Case
from distcheck.verdicts.flaws import Miss, flaw

POWER = math.sqrt(SUSPICIOUS / 2) + math.sqrt(math.log(1000) / 2)
"""A cdf error of POWER / sqrt(n) at a cut escapes a screen of n draws less than once in 1,000 times."""
FEW_VIEWS = 2
"""How many views of a vector are tested at a case that is examined briefly."""
GROSS_STRENGTH = 0.1
"""Runs with more evidence than this against them, per draw, count as equally suspect."""


def nulls_of(
    law: WholeLaw,
    trial: Trial,
    base: Statistic = DRAWS,
    name: str = "",
    slack: float = 0.0,
) -> list[Null]:
    """The hypotheses that together say that the values of `base` follow a law.

    A law of numbers needs one. A law of vectors has one for each view, which is a function of the vector
    whose own law is known, such as one entry. `slack` is the probability that rounding may move across a cut.
    """
    if not isinstance(law, Exact) or law.univariate:
        return [Null(name, base, law, slack=slack)]
    nulls, views = [], list(law.reference.spec().views(trial.rng))
    if trial.brief:
        views = [views[index] for index in sorted(trial.rng.permutation(len(views))[:FEW_VIEWS])]
    for view in views:
        statistic = base.then(v=re.sub(r"\bx\b", base.name, view.expression))
        of_view = Exact.of(view.law, law.precision.dtype)
        if of_view.valid:
            sensitivity = view.sensitivity + view.underflow * law.precision.tiny / law.precision.eps
            nulls.append(Null(view.name, statistic, of_view, sensitivity, slack))
    return nulls


def _event(statistic: Statistic, run: Run) -> Statistic:
    """The statistic that says of each value, other than NaN, whether it lies in the run."""
    if statistic.steps:
        statistic = statistic.then(kept=f"{statistic.name}[~np.isnan({statistic.name})]")
    above, below = f"({statistic.name} > {run.low!r})", f"({statistic.name} <= {run.high!r})"
    if math.isinf(run.low):
        return statistic.then(inside=below)
    if math.isinf(run.high):
        return statistic.then(inside=above)
    return statistic.then(inside=f"{above} & {below}")


def in_words(run: Run, discrete: bool) -> str:
    if math.isinf(run.low):
        return f"are at most {exactly(run.high)}"
    if math.isinf(run.high):
        return f"are above {exactly(run.low)}"
    if run.low == (run.high - 1 if discrete else np.nextafter(run.high, -np.inf)):
        return f"are exactly {exactly(run.high)}"
    return f"lie in ({exactly(run.low)}, {exactly(run.high)}]"


def _mix_up(case: Case, histogram: Histogram) -> str | None:
    """A usual slip under which the draws would fit, such as a shift by 1 or a rate read as a scale."""

    def explains(exact: Exact, shift: int = 0) -> bool:
        cdf: Array = exact.reference.tails(histogram.cuts + shift)[0]
        return not np.isnan(cdf).any() and histogram.worst(cdf, cdf).strength < 2 * SUSPICIOUS

    if case.region != "ordinary" or histogram.null.statistic.steps or not case.reference:
        return None
    if explains(case.exact):  # A fault that the screen barely shows would be explained by anything.
        return None
    if explains(case.exact, 1) or explains(case.exact, -1):
        return mixups.SHIFTED
    return mixups.misread_parameters(case.exact, explains)


def _details(case: Case, histogram: Histogram, run: Run, confirmed: Confirmed) -> Details:
    test, expected = confirmed.test, histogram.probability(run)
    share = test.count / test.total
    what = f"values of {histogram.null.name}" if histogram.null.name else "draws"
    seen, right = apart(100 * share, 100 * expected)
    where, stated_by = in_words(run, histogram.discrete), histogram.null.law.stated_by
    at = f"in the batch {assignments(confirmed.call.inputs)}" if confirmed.call.batch else case.where
    truth = f"its {case.label(stated_by[0])} gives that" if stated_by else "the probability of that is"
    message = f"{seen}% of {test.total:,} {what} {at} {where}, but {truth} {right}%."
    for atom, weight in histogram.atoms.items():  # A repeated value may account for much of the misfit.
        if weight > abs(share - expected) / 4 and "exactly" not in where:
            message += f" About {short(100 * weight, 3)}% of all are exactly {exactly(atom)}."
    plot = histogram.counts_plot(f"Counts of {what} {case.where}")
    x = None if histogram.null.statistic.steps else [run.low, run.high]
    return Details(
        message,
        confirmed.share_claim(),
        x=x,
        got=share,
        expected=expected,
        plot=plot,
        mix_up=_mix_up(case, histogram),
    )


def _rules_out(case: Case, count: int) -> str:
    """The words by which a report says what a pass on this many draws has ruled out."""
    usual = min(count, case.trial.profile.brief * case.subject.implementation.effort)
    return (
        f"any cdf error above {POWER / math.sqrt(count):.1g} at the cuts, from {count:,} draws "
        f"{case.where}, and above about {POWER / math.sqrt(usual):.1g} at other ordinary parameters"
    )


def _priority(run: Run, histogram: Histogram) -> tuple[bool, float]:
    """Runs in the body come first, and then the strongest. Gross ones tie, so the simplest null is taken."""
    return run.region == "ordinary", min(run.strength / histogram.total, GROSS_STRENGTH)


def _is_explained_by_the_cdf(case: Case, histogram: Histogram, run: Run) -> bool:
    """Whether the stated cdf has a flaw of its own at an end of the run, and another method objects to it."""
    method = case.stated.layout.tail
    if not method or histogram.null.statistic.steps:
        return False
    for index in np.flatnonzero(np.isin(histogram.cuts, [run.low, run.high])):
        x, share = histogram.cuts[[index]], histogram.below[index + 1] / histogram.total
        miss = Miss(method, float(x[0]), upper=False, own=float(case.stated.cdf(x)[0]), other=float(share))
        if flaw(case, miss):
            return is_contradicted(case, method)
    return False


def _screened(
    case: Case, sampler: Sampler, nulls: Sequence[Null], count: int
) -> tuple[list[Histogram], list[tuple[Run, Histogram]]]:
    """The histogram of each null over `count` draws, and the runs that deserve fresh draws."""
    brief = case.brief and case.reference is not None  # A stated cdf may be known only at its own cuts.
    histograms = [Histogram(null, count, next(case.trial.seeds), case.precision, brief) for null in nulls]
    for x in sampler.sample(count):
        for histogram in histograms:
            histogram.add(x)
    worst_runs = [(histogram.suspect(), histogram) for histogram in histograms]
    return histograms, [(run, histogram) for run, histogram in worst_runs if run]


def interval_test(case: Case, sampler: Sampler, nulls: Sequence[Null], count: int) -> Iterator[Evidence]:
    """Screen every null on the same `count` draws, and test the most suspect run on fresh ones."""
    trial = case.trial
    if not nulls:
        raise NoVerdict("inconclusive", "no statistic of the draws has a known law there")
    histograms, suspects = _screened(case, sampler, nulls, count)
    # An approximation that is used in one part of the range may bias the draws too slightly for one screen.
    may_look_closer = case.region == "ordinary" and not trial.thorough and trial.profile.closer > 1
    if may_look_closer and not suspects and max(each.surprise for each in histograms) > math.log(len(nulls)):
        more = sampler.affordable(count * trial.profile.closer / case.subject.implementation.effort)
        if more > count:
            count = more
            histograms, suspects = _screened(case, sampler, nulls, count)
    first, law = histograms[0], nulls[0].law
    if not len(first.cuts) and law.stated_by and law.support.low < law.support.high and not case.discrete:
        raise NoVerdict("inconclusive", f"{case.label(law.stated_by[0])} gave too few values to judge it by")
    score = min(max(histogram.strength for histogram in histograms) / (2 * SUSPICIOUS), 1)
    rules_out = None if case.brief else _rules_out(case, count)
    judged = 1 if case.law.is_resolved else 0
    yield Judged("sample", values=judged, stated_by=law.stated_by, rules_out=rules_out, score=score)
    if len(first.cuts) and first.total:
        yield Shown(lambda: first.density_plot(f"Draws {case.where}"))
    if not suspects:
        return
    run, histogram = max(suspects, key=lambda suspect: _priority(*suspect))
    suspect_law = histogram.null.law
    if isinstance(suspect_law, Stated):
        if suspect_law.is_disputed(run.low, run.high):
            raise NoVerdict("inconclusive", "its tail and its density disagree, and draws may follow either")
        if _is_explained_by_the_cdf(case, histogram, run):
            raise NoVerdict("failed", "its cdf has a fault that explains the draws", voids=True)
    suspicion = Suspicion(
        Signature("sample", "biased", case.within(run.region)),
        _event(histogram.null.statistic, run),
        test=lambda _: ShareTest(run.least, run.most),
        # A rare fault that took many draws to suspect would fade if the first fresh sample were far smaller.
        first=min(count, max(8 * trial.profile.screen, trial.profile.thorough // 4)),
    )
    confirmed = put_to_test(sampler, suspicion)
    if confirmed:
        yield confirmed.fault(functools.partial(_details, case, histogram, run, confirmed))
