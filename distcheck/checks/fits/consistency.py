"""Checks that a fit is consistent: as the data grow, the fitted law must approach the true one.

Any consistent estimator is right, however biased it is on few data and however slowly it converges. So the
fit is called on ever larger samples, and is accused only if it has settled on another law, or runs away from
the true one. Laws are compared and not parameters, since several sets of those may give one law.

Those samples only raise the suspicion. The verdict comes from random samples, in stats/confirm.py.
"""

import itertools
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from distcheck.checks.fits.estimates import Estimate, Estimator
from distcheck.checks.fits.populations import are_degenerate, population_of
from distcheck.checks.registry import check
from distcheck.diagnose import plots
from distcheck.model.calls import Claim
from distcheck.model.ledger import Details, Evidence, Judged, NoVerdict, Signature
from distcheck.model.precision import Array
from distcheck.model.words import short
from distcheck.results import Plot
from distcheck.stats.bounds import ShareTest
from distcheck.stats.confirm import Suspicion, put_to_test
from distcheck.table.pace import FIRST_LIMIT, PATIENT_LIMIT
from distcheck.table.statistic import DRAWS, Statistic
from distcheck.table.subject import Subject
from distcheck.verdicts.case import Case

GROWTH = 4
SIZES = tuple(2**8 * GROWTH**power for power in range(6))
LEAST_SIZE = {"brief": SIZES[0], "full": SIZES[2], "thorough": SIZES[4]}
"""A fit passes only on this many data or more, since some faults need many."""
MOST_BRIEF = SIZES[4]
"""A brief case gets more data than this only if its fit looks wrong."""
SPAN = 3
"""A trend is read from this many sizes in a row."""
SHRINKING = 0.75
"""An error that falls to this share of itself over that span is shrinking."""
GROSS_ERROR = 0.1
"""A fit is said to run away only if its error is at least this, which no sampling error is."""
UNMOVED = 1e-3
"""An estimate that changes by less than this share of itself neither comes closer nor runs away."""
CALL_SHARE = 1 / 30
"""The next size is tried only if a call on it should take at most this share of the check's time."""
FIRST_SAMPLES, MOST_SAMPLES = 64, 256
"""How many random samples a verdict fits."""
STANDARD_ERRORS = 6
"""Those samples are large enough for the suspected error to be this many standard errors of a cdf."""
WRITTEN_OUT = 2**10
"""If a reproducer has to list its data, it gets this many."""
FAILS = Signature("fit", "exception", "ordinary")
"""Among the faults that a check has proved, this stands for any call that gave no law."""
DEGENERATE = "it fails on data that take too few values to fix the parameters"
UNSETTLED = "on the most data that were tried, it has neither settled nor come much closer"
NOT_BORNE_OUT = "it is off on evenly spread data, but random data do not bear that out"


def _patience(estimates: Sequence[Estimate]) -> float:
    """The limit on the next call, which allows for a time that grows with the cube of the data."""
    return PATIENT_LIMIT + GROWTH**3 * estimates[-1].seconds if estimates else FIRST_LIMIT


def _gap(first: Any, second: Any) -> float:
    """The largest difference between two values of a parameter, in the entries that both have."""
    return float(max(abs(a - b) for a, b in zip(np.ravel(first), np.ravel(second), strict=False)))


class Trend:
    """The fits of one case on ever more data, and their distances from the true law."""

    def __init__(self, case: Case) -> None:
        self.case, self.population, self.estimator = case, population_of(case), Estimator(case)
        self.tolerance = self.population.tolerance + case.subject.implementation.accuracy.get("fit", 0)
        self.estimates: list[Estimate] = []
        self.errors: list[float] = []

    def error_of(self, law: object) -> float:
        return 1.0 if law is None else self.population.distance(self.case.law, law)

    def grow(self) -> bool:
        """Fit the next size. Returns False if there is none, or if it would take too long."""
        if len(self.estimates) == len(SIZES):
            return False
        if len(self.estimates) >= SPAN:
            expected = GROWTH * self.estimates[-1].seconds
            if expected > CALL_SHARE * self.case.trial.profile.seconds:
                return False
        call = self.population.call(SIZES[len(self.estimates)])
        self.estimates.append(self.estimator.estimate(call, _patience(self.estimates)))
        self.errors.append(self.error_of(self.estimates[-1].law))
        return True

    @property
    def failures(self) -> list[Estimate]:
        """The latest calls, as far back as none of them gave a law."""
        return [*itertools.takewhile(lambda each: each.law is None, reversed(self.estimates))][::-1]

    @property
    def _latest(self) -> list[Estimate] | None:
        latest = self.estimates[-SPAN:]
        return latest if len(latest) == SPAN and all(each.law for each in latest) else None

    @property
    def is_shrinking(self) -> bool:
        return len(self.errors) >= SPAN and self.errors[-1] < SHRINKING * self.errors[-SPAN]

    @property
    def has_settled(self) -> bool:
        """Whether the latest fits are far nearer to each other than to the true law."""
        latest, population = self._latest, self.population
        if not latest:
            return False
        moves = (population.distance(latest[-1].law, each.law) for each in latest[:-1])
        return all(move <= self.errors[-1] / population.steadiness for move in moves)

    def blames(self) -> dict[str, float]:
        """For each parameter, the error that its latest estimate would cause alone."""
        truth, fitted = self.case.inputs, self.estimates[-1].params
        return {name: self.error_of(self.estimator.law_at(truth | {name: fitted[name]})) for name in truth}

    @property
    def runs_away(self) -> bool:
        """Whether some parameter gets further off with each size, while none that matters comes closer.

        The distance between laws cannot show that, since it is at most 1.
        """
        latest, truth = self._latest, self.case.inputs
        if not latest or self.errors[-1] < GROSS_ERROR or self.is_shrinking:
            return False
        receding = []
        for name in (name for name, error in self.blames().items() if error > self.tolerance):
            values = [each.params[name] for each in latest]
            if not _gap(values[0], values[-1]) <= UNMOVED * np.abs(values[-1]).max():
                receding.append((np.diff([_gap(value, truth[name]) for value in values]) > 0).all())
        return bool(receding) and all(receding)


class RandomFits:
    """A source for `put_to_test`. Each value is the error of a fit on a fresh random sample."""

    def __init__(self, trend: Trend) -> None:
        self.case, self._trend = trend.case, trend
        wanted = (STANDARD_ERRORS / 2 / trend.errors[-1]) ** 2
        latest = trend.estimates[-SPAN:]
        self._like = next((each for each in latest if each.size >= wanted), latest[-1])
        self.last_call = self._like.call

    def affordable(self, wanted: float) -> int:
        return int(min(wanted, MOST_SAMPLES))

    def chunks(self, count: int, layout: Statistic = DRAWS) -> Iterator[Array]:
        trend, rng = self._trend, np.random.default_rng(next(self.case.trial.seeds))
        for _ in range(count):
            call = self.case.call("fit", trend.population.random(self._like.size, rng))
            yield np.array([trend.error_of(trend.estimator.estimate(call, _patience([self._like])).law)])


def _claim(trend: Trend) -> Claim:
    """That the parameter which is most to blame is far nearer to the truth than it was."""
    blames, shown = trend.blames(), trend.estimates[-1]
    name = max(blames, key=lambda each: blames[each])
    if not shown.call.x_source:
        shown = next(each for each in trend.estimates if each.size >= WRITTEN_OUT)
    truth = np.array(trend.case.inputs[name], dtype=float)
    gap = _gap(trend.estimates[-1].params[name], truth)
    measure = f"np.max(np.abs(got[{name!r}] - truth))"
    # For a gross fault, half of the gap would let a value pass that is still far off.
    allowed = min(gap, float(np.abs(truth).max()) or gap) / 2
    return Claim({"got": shown.call}, measure, low=0, high=allowed, constants={"truth": truth.tolist()})


def _details(trend: Trend) -> Details:
    case, (earlier, *_, latest) = trend.case, trend.estimates[-SPAN:]

    def rounded(estimate: Estimate) -> str:
        return ", ".join(f"{name}={short(value, 4)}" for name, value in estimate.params.items())

    message = (
        f"fit does not approach the law {case.where} as data from it grow: it gives {rounded(earlier)} for "
        f"{earlier.size:,} of them and {rounded(latest)} for {latest.size:,}, where "
        f"{trend.population.distance_words} {trend.errors[-1]:.2g}."
    )
    curve = plots.series("the fit", "line", np.log10([each.size for each in trend.estimates]), trend.errors)
    plot = Plot("The error of the fitted law", "log10 of the number of data", "distance", [curve])
    return Details(message, _claim(trend), got=trend.errors[-1], expected=0.0, plot=plot)


def _is_borne_out(trend: Trend, signature: Signature) -> bool:
    """Whether most random samples, too, give a fit that is off by over half of the suspected error."""
    suspicion = Suspicion(
        signature=signature,
        statistic=Statistic({"is_off": f"x > {trend.errors[-1] / 2!r}"}),
        test=lambda _: ShareTest(low=0, high=0.5),
        first=FIRST_SAMPLES,
    )
    return put_to_test(RandomFits(trend), suspicion) is not None


def _is_any_estimator(subject: Subject) -> bool:
    return "fit" in subject.methods and not subject.implementation.fits_by_likelihood


@check(
    "fit.consistency",
    needs="fit",
    when=_is_any_estimator,
    cases=24,
    thorough=2,
    draws=True,
    decisive=True,
    screens=1,
)
def the_fit_approaches_the_law(case: Case) -> Iterator[Evidence]:
    """On ever more data from the law, the fitted law approaches it."""
    case.require("fit")
    if case.region != "ordinary":
        return
    trend, signature = Trend(case), Signature("fit", "wrong", "ordinary")
    # Once the fit is proved wrong, further cases only show how far the fault reaches, and need fewer data.
    proved = case.trial.budget.confirmed
    is_proved = signature in proved
    while trend.grow():
        size = trend.estimates[-1].size
        if trend.errors[-1] <= trend.tolerance:
            is_done = size >= LEAST_SIZE[case.trial.effort]
        elif trend.failures:
            is_done = FAILS in proved and len(trend.failures) >= SPAN
        elif trend.has_settled or trend.runs_away:
            is_done = is_proved
        else:
            is_done = case.brief and size >= MOST_BRIEF
        if is_done:
            break
    if trend.failures:  # A fit that fails on few data and then recovers may still be consistent.
        largest, smallest = trend.failures[-1], trend.failures[0]
        if are_degenerate(np.asarray(largest.call.x), case):
            raise NoVerdict("unopposed", DEGENERATE)
        assert smallest.report
        proved.add(FAILS)
        raise smallest.report()
    if trend.errors[-1] <= trend.tolerance or trend.is_shrinking:
        words = trend.population.distance_words
        yield Judged("fit", rules_out=f"a fit that settles where {words} over {trend.tolerance:g}")
    elif not (trend.has_settled or trend.runs_away):
        raise NoVerdict("inconclusive", UNSETTLED)
    elif is_proved or _is_borne_out(trend, signature):
        yield case.fault("fit", "wrong", partial(_details, trend), size=trend.errors[-1])
    else:
        raise NoVerdict("inconclusive", NOT_BORNE_OUT)
