"""Judges formulas, such as the methods `mean` and `variance`, by draws alone, where no integral can.

Each formula states the mean of some `Term` of the draws. If the draws give another mean, only rare and far
values on the other side could make up the difference. Where the support has no room for those, the formula is
proved wrong. Otherwise it is in doubt, provided that the most draws that we can afford show light tails.
Heavy tails leave it unjudged. This serves draws.py and joint/moments.py.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from distcheck.checks.moments.means import Component, confirmed_on_fresh_draws
from distcheck.checks.moments.terms import Term, terms_of
from distcheck.diagnose import plots
from distcheck.laws.by_integrals import judged_entries
from distcheck.laws.quadrature import Estimate
from distcheck.model.ledger import (
    Details,
    Evidence,
    Fault,
    Judged,
    NoVerdict,
    Signature,
    Unjudged,
    doubt,
)
from distcheck.model.methods import DENSITIES, METHODS, ORDERS
from distcheck.model.precision import Array
from distcheck.model.words import apart, short
from distcheck.stats.bounds import LEVEL, SUSPICIOUS, BettingTest, needed
from distcheck.stats.confirm import SURE, Confirmed, Source, Suspicion, put_to_test
from distcheck.stats.tails import LIGHT, is_dominated, tail_index
from distcheck.table.instance import Reading
from distcheck.table.sampler import Sampler, power_of_two
from distcheck.table.scheduler import wait_for_turn
from distcheck.verdicts.case import Case

CLIP = 25
"""A term is cut off at this many times the room that its stated mean has on the other side."""
FAR = 16
"""Where the support has no end, a term is far if it strays this many times as far as any at first did."""
LARGEST_STAKE = 0.9
"""A stake of 1 would be lost for good on one term at the end of its range."""
HOPELESS = 0.75
"""If a first sample has a smaller tail index, no larger one would show a light tail."""
MOST_KEPT = 2**23
"""The tails are judged on at most this many draws, since all of their terms are held in memory."""
TOO_HEAVY = "only draws could judge it, and their tails are too heavy for that"
TOO_COARSE = "only draws could judge it, and floats are too coarse for them there"
OTHER_VALUE = "the draws give another value, and their tails look light"
NO_VALUE = "it gives no finite value, though the tails of the draws look light"
ADVICE = "Only a very rare and far draw could explain that, and {} would settle it"


def formulas_of(case: Case, methods: Sequence[str]) -> list[Reading]:
    """Call each of these statistics, and keep the readings of those that gave an answer or raised."""
    orders = {method: ORDERS if method == "moment" else [0] for method in methods}
    readings = [
        case.statistic(method, refusable=True, order=order) for method in methods for order in orders[method]
    ]
    return [reading for reading in readings if reading.answered.all() or reading.refused]


def by_draws(case: Case, x: Array, formulas: list[Reading]) -> Iterator[Evidence]:
    """The evidence on some formulas. The draws x only raise suspicions, which fresh ones then decide."""
    evidence: list[Evidence] = []
    if not case.subject.offered(*DENSITIES) and any(each.call.method == "entropy" for each in formulas):
        formulas = [each for each in formulas if each.call.method != "entropy"]
        evidence.append(Unjudged("entropy", "unopposed", "there is no density to compare it with"))
    tests = [_TermTest(case, term, x) for formula in formulas for term in terms_of(case, formula, x)]
    # Beside a density, the draws have sharper checks than this one.
    stated_by = () if case.subject.offered(*DENSITIES) else ("sample",)
    tested = {test.term.method for test in tests}
    evidence += [
        Unjudged(f.call.method, "unopposed", TOO_COARSE) for f in formulas if f.call.method not in tested
    ]
    for test in tests:
        if test.is_telling:
            evidence.append(Judged(test.term.method, stated_by=stated_by))
        else:
            evidence.append(Unjudged(test.term.method, "unopposed", TOO_HEAVY))
    contradicted: set[str] = set()

    def note(found: Evidence | None, method: str) -> None:
        if found:
            evidence.append(found)
            contradicted.add(method)

    try:
        for test in tests:
            if test.term.method not in contradicted:
                note(test.proof(), test.term.method)
        if not contradicted:  # These tests lean on the stated variances, so none may be known to be wrong.
            for fault in _by_stated_spread(case, x, formulas):
                note(fault, fault.signature.method)
        for test in tests:
            if test.term.method not in contradicted:
                note(test.doubt(), test.term.method)
    except NoVerdict as why:
        evidence.append(why.of(why.method or "sample"))
    yield from evidence


class _TermTest:
    """The tests of one term. Its values at a first sample only decide which of them get fresh draws."""

    def __init__(self, case: Case, term: Term, x: Array) -> None:
        self.case, self.term, self._draws = case, term, len(x)
        self.source: Source = case.joint.draws if term.statistic.functions else Sampler(case)
        values = term.statistic.evaluator()(x)
        self.values = values[~np.isnan(values)] if not np.isnan(values).all() else np.zeros(1)
        self.centre = float(np.median(self.values))
        self.reach = FAR * float(np.abs(self.values - self.centre).max())
        """How far from the centre a term must lie to count as far."""
        size = abs(term.value) + float(np.median(np.abs(self.values)))
        self.slack = term.slack + 4 * case.subject.precision_of(term.method).error_tolerance * size

    @property
    def is_telling(self) -> bool:
        """Whether agreement with these draws shows the formula to be about right."""
        if not math.isfinite(self.term.value):
            return False
        deviations = self.values - self.values.mean()
        is_constant = self.term.method == "entropy" and not deviations.any()  # The law is uniform.
        return is_constant or not is_dominated(deviations)

    def proof(self) -> Fault | None:
        """The fault, if the ends of the support let fresh draws prove one."""
        term = self.term
        if not math.isfinite(term.value):
            if math.isfinite(term.ends[1] - term.ends[0]):
                return self._no_value("every law on a bounded support has one")
            return None
        for sign, end in zip((1, -1), term.ends, strict=True):
            confirmed = self._bet(sign, end, proves=True) if math.isfinite(end) else None
            if confirmed:
                return confirmed.fault(partial(self._details, confirmed))
        return None

    def doubt(self) -> Evidence | None:
        """The evidence against the formula, if only far draws that none has seen could answer it."""
        term = self.term
        if not math.isfinite(term.value):
            return self._doubt_of_no_value()
        for sign in (1, -1):
            # The draws lie to the side `sign` of the stated mean, so the far ones would be on the other.
            if not tail_index(-sign * (self.values - self.centre)) > HOPELESS:
                continue
            if self._bet(sign, self.centre - sign * self.reach, proves=False):
                mean = self._mean_if_light(-sign)
                if mean is None:
                    return Unjudged(term.method, "unopposed", TOO_HEAVY, voids=True)
                return self._doubt(OTHER_VALUE, f"gives {short(term.value)}", mean)
        return None

    def _doubt_of_no_value(self) -> Evidence | None:
        term = self.term
        if not tail_index(np.abs(self.values - self.centre)) > LIGHT:
            return None
        mean = self._mean_if_light(side=0)
        if mean is None:
            return None
        self.case.trial.budget.doubted.add(term.method)
        if term.formula.refused:
            return self._doubt(NO_VALUE, f"raises {str(term.formula.failures[0][1])[:100]}", mean)
        # The mean of a term that has an end is a number or an infinity, whatever lies further out.
        has_an_end = math.isfinite(term.ends[0]) or math.isfinite(term.ends[1])
        if math.isnan(term.value) and has_an_end:
            return self._no_value(f"its draws give about {short(mean, 3)} for the {term.name}")
        return self._doubt(NO_VALUE, f"gives {short(term.value)}", mean)

    def _no_value(self, truth: str) -> Fault | None:
        """The fault of a formula that gave NaN or an infinity, or raised."""
        case, formula, largest = self.case, self.term.formula, self.case.precision.largest
        if formula.refused:  # Reading it again as a call that must answer logs the exception.
            case.statistic(self.term.method, order=0 if formula.call.x is None else int(formula.x[0]))
            return None
        if self.reach > largest:  # The right value may overflow.
            return None
        found = case.expect(formula, -largest, largest, truth)
        return next((each for each in found if isinstance(each, Fault)), None)

    def _doubt(self, detail: str, stated: str, mean: float) -> Unjudged:
        case, term = self.case, self.term
        case.trial.budget.doubted.add(term.method)
        advice = ADVICE.format("an exact reference" if case.event else "a cdf")
        example = f"For the {term.name} {case.where}, the draws give {short(mean)} and the formula {stated}"
        return doubt(term.method, detail, f"{example}. {advice}")

    def _bet(self, sign: int, end: float, proves: bool) -> Confirmed | None:
        """Test whether the mean lies to the side `sign` of the stated one, if no term lies beyond `end`.

        The distance of a term from the stated mean is divided by that of `end`, so it is at least -1. Cutting
        it off above can only favour the formula.
        """
        term, case = self.term, self.case
        stated = f"({term.stated} + {sign * self.slack!r})"
        room = sign * (term.value + sign * self.slack - end)
        if not 0 < room < math.inf:
            return None
        y = np.clip(sign * (self.values - end) / room - 1, -1, CLIP)
        # A sampler's uniforms lie on a grid, which misplaces a little probability at each end.
        slack = 2 * (CLIP + 1) * case.precision.uniform
        excess, squares = float(y.sum()) - len(y) * slack, float(y @ y)
        if not (excess > 0 and excess * excess > 2 * SUSPICIOUS * squares):
            return None
        # The best stake for this sample tends to be too large for others, so half of it is taken.
        stake = min(excess / squares / 2, LARGEST_STAKE)
        strength = float(np.log1p(stake * y).sum()) - len(y) * stake * slack
        most, enough = self.source.affordable(case.trial.profile.confirm), needed(LEVEL) * self._draws
        if not strength * most > enough:
            return None
        statistic = replace(term.statistic, constants={"stated": term.formula.got}).then(
            scaled=f"(term - {stated}) / ({stated} - {end!r})",
            y=f"np.where(np.isnan(scaled), 0, np.maximum(np.minimum(scaled, {CLIP}), -1))",
        )
        suspicion = Suspicion(
            Signature(term.method, "inconsistent", case.region),
            statistic,
            test=lambda _: BettingTest(stake, slack),
            first=min(max(power_of_two(2 * SURE * enough / strength), self._draws), most),
            proves=proves,
        )
        return put_to_test(self.source, suspicion)

    def _mean_if_light(self, side: int) -> float | None:
        """The mean of the most terms that we can afford, or None if they have a heavy tail or a far value.

        `side` is 1 for the upper tail, -1 for the lower one and 0 for both.
        """
        wait_for_turn()
        case, values = self.case, self.values
        if self.term.method not in case.trial.budget.doubted:  # One case in doubt is enough to fail the run.
            evaluate = self.term.statistic.evaluator()
            count = self.source.affordable(case.trial.profile.confirm)
            chunks = self.source.chunks(min(count, MOST_KEPT), self.term.statistic)
            values = np.concatenate([evaluate(x) for x in chunks])
        deviations = values[~np.isnan(values)] - self.centre
        outward = side * deviations if side else np.abs(deviations)
        is_light = tail_index(outward) > LIGHT and outward.max() <= self.reach
        return float(np.nanmean(values)) if is_light else None

    def _details(self, confirmed: Confirmed) -> Details:
        """The message, and a reproducer that calls the formula, so that it passes once that is mended."""
        case, term = self.case, self.term
        claim = confirmed.betting_claim(confirmed.test.total)
        claim = replace(claim, calls={**claim.calls, "stated": term.formula.call}, constants={})
        mean = float(self.values.mean())
        seen, stated = apart(mean, term.value)
        message = (
            f"The {term.name} of {self._draws:,} draws {case.where} is {seen}, but its formula gives "
            f"{stated}. {confirmed.call.count:,} fresh draws confirm that."
        )
        running = np.cumsum(self.values) / np.arange(1, len(self.values) + 1)
        plot = plots.running(f"The {term.name}", running, term.value)
        return Details(message, claim, term.formula.call, got=mean, expected=term.value, plot=plot)


def _by_stated_spread(case: Case, x: Array, formulas: list[Reading]) -> Iterator[Fault]:
    """Prove a mean wrong by the stated variance, or a variance by the stated kurtosis.

    Each of those bounds the sampling error of the one before, with no need of an end to the support.
    """
    by_method = {reading.call.method: reading for reading in formulas}
    spread = next((by_method[name] for name in ("variance", "std", "covariance") if name in by_method), None)
    if not (spread and "mean" in by_method):
        return
    row, precision = METHODS[spread.call.method], case.subject.precision_of(*by_method, "std")
    variances = np.diag(spread.got) if row.event_axes == 2 else spread.got ** (2 if row.root else 1)
    for index in judged_entries(variances.shape):
        stated = {"mean": float(by_method["mean"].got[index]), "variance": float(variances[index])}
        if "kurtosis" in by_method:
            stated["kurtosis"] = float(by_method["kurtosis"].got)
        known = {name: Estimate(v, precision.error_tolerance * abs(v)) for name, v in stated.items()}
        for moment in Component(index, known, precision).moments():
            screen = moment.screen(len(x))
            screen.add(moment.statistic.evaluator()(x))
            if screen.suspicion > SUSPICIOUS:
                formula = by_method["mean"] if moment.method == "mean" else spread
                yield from confirmed_on_fresh_draws(case, Sampler(case), moment, len(x), formula)
                return
