"""A posterior of any model: its density against Bayes' rule, and its draws by simulation."""

import functools
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from distcheck.checks.registry import check
from distcheck.diagnose import plots
from distcheck.model.calls import Call, Claim
from distcheck.model.ledger import REPRODUCER_LEVEL, Details, Evidence, Judged, NoVerdict, Shown, Signature
from distcheck.model.precision import Array
from distcheck.model.words import apart, short
from distcheck.results import Plot
from distcheck.stats.bounds import SUSPICIOUS, BettingTest, needed
from distcheck.stats.confirm import Confirmed, Suspicion, put_to_test
from distcheck.table.pace import FIRST_LIMIT, PATIENT_LIMIT
from distcheck.table.sampler import power_of_two
from distcheck.table.statistic import DRAWS, Statistic
from distcheck.table.subject import Subject
from distcheck.targets.python.simulations import statistics
from distcheck.verdicts.case import Case
from distcheck.verdicts.mismatch import MARGIN

PROBE, FEWEST = 8, 64
DRAWS_A_DATA_SET = 32
"""A profile's draws buy this many times fewer data sets."""
MOST = 2**13
BINS = 11


def _bayes_details(
    case: Case, call: Call, terms: dict[str, Array], implied: Array, i: int, base: int
) -> Details:
    thetas, stated = terms["thetas"], terms["logs"][:, 2]
    data = short(terms["data"])[:200]
    seen, right = apart(stated[i] - stated[base], implied[i] - implied[base])
    message = (
        f"The posterior must be proportional to prior times likelihood: for the data {data}, "
        f"from {short(thetas[base])} to {short(thetas[i])} its log density changes by {seen}, "
        f"but Bayes' rule gives {right}."
    )
    if i == base:
        message = f"For the data {data}, the posterior has no density at the true parameter."
    size = np.nan_to_num(np.abs(terms["logs"][[i, base]]), posinf=0).sum(axis=1).clip(1).sum()
    reach = float(MARGIN * case.precision.error_tolerance * size)
    steps = {"evidence": "got['logs'] @ [1, 1, -1]"}
    claim = Claim({"got": call}, f"evidence[{i}] - evidence[{base}]", -reach, reach, steps=steps)
    first = thetas.reshape(len(thetas), -1)[:, 0]
    curves = {"by Bayes' rule": implied, "stated": stated}
    plot = plots.comparison("The log posterior", "the parameter's first entry", "log density", first, curves)
    return Details(message, claim, x=thetas[i], got=stated[i], expected=implied[i], plot=plot)


def _is_posterior(subject: Subject) -> bool:
    return subject.is_posterior


@check("conjugacy.posterior", needs="update", when=_is_posterior, cases=14, decisive=True, screens=1)
def posterior_obeys_bayes(case: Case) -> Iterator[Evidence]:
    """On simulated data, log prior + log likelihood - log posterior is constant in the parameter."""
    call, precision = case.call("update"), case.precision
    terms = case.answer(call, shape=None)
    logs = terms["logs"].astype(float)
    joint, stated = logs[:, 0] + logs[:, 1], logs[:, 2]
    if not math.isfinite(joint[0]):
        raise NoVerdict("inconclusive", "the prior or the likelihood has no density at its own draw")
    base = int(np.argmax(np.where(np.isfinite(joint + stated), stated, -np.inf)))
    implied = joint - joint[base] + np.nan_to_num(stated[base], neginf=0)
    # Where both are next to nothing, either may have underflowed.
    least = math.log(precision.tiny) / 2
    telling = (joint < math.inf) & ((implied > least) | (stated > least))
    sizes = np.nan_to_num(np.abs(logs), posinf=0).sum(axis=1).clip(1)
    errors = np.where(telling, np.nan_to_num(np.abs(implied - stated) / (sizes + sizes[base]), nan=1), 0)
    yield Judged("update", len(np.unique(terms["thetas"][telling], axis=0)) - int(errors.max() < 1))
    if errors.max() > precision.error_tolerance:
        i = int(np.argmax(np.minimum(errors, 0.1)))
        details = functools.partial(_bayes_details, case, call, terms, implied, i, base)
        yield case.fault("update", "nan" if math.isnan(stated[i]) else "wrong", details, min(errors.max(), 1))


class Simulation:
    """A source of data sets. Each gives a row of mean signs, one for every statistic of the parameter."""

    def __init__(self, case: Case) -> None:
        self.case, self.names = case, statistics(math.prod(case.event))
        self.last_call = case.call("sample", of="signs", size=PROBE, seeds=(0,))
        for _ in range(2):  # The first call may include one-time set-up.
            self._take(self.last_call, PROBE * FIRST_LIMIT)
        self._pace = case.seconds / PROBE

    def _take(self, call: Call, limit: float) -> Array:
        return self.case.drawn(call, (call.count, len(self.names)), limit)

    def affordable(self, wanted: float) -> int:
        seconds = self.case.trial.profile.seconds
        if self._pace * FEWEST > 3 * seconds:
            raise NoVerdict("slow", "too few data sets could be simulated in the time allowed", "sample")
        share = 1 / 2 if wanted > MOST else 1 / 4
        return max(power_of_two(min(wanted, MOST, share * seconds / max(self._pace, 1e-9))), FEWEST)

    def chunks(self, count: int, layout: Statistic = DRAWS) -> Iterator[Array]:
        self.last_call = replace(self.last_call, size=count, seeds=(next(self.case.trial.seeds),))
        yield self._take(self.last_call, PATIENT_LIMIT + 10 * self._pace * count)


def _ranks(words: str, signs: Array) -> Plot:
    counts, edges = np.histogram((signs + 1) / 2, BINS, (0, 1))
    drawn = [plots.series(f"{len(signs):,} data sets", "bars", edges, counts)]
    return Plot(
        f"The rank of the true parameter, by {words.rstrip(',')}", "rank among the draws", "data sets", drawn
    )


def _details(words: str, signs: Array, confirmed: Confirmed) -> Details:
    test = confirmed.test
    share, measure = (1 + test.mean) / 2, f"np.sum(np.log1p({test.stake!r} * signs))"
    message = (
        f"The posterior's draws are not calibrated: over {test.total:,} simulated data sets, {words} is "
        f"higher at the true parameter than at a draw {100 * share:.1f}% of the time, where the right "
        "posterior gives 50%."
    )
    most = test.total * test.drift + needed(REPRODUCER_LEVEL)
    claim = confirmed.statistic.claim(confirmed.call, measure, -math.inf, most)
    return Details(message, claim, got=share, expected=0.5, plot=_ranks(words, signs))


@check("conjugacy.calibration", needs="sample", when=_is_posterior, cases=1, draws=True, decisive=True)
def draws_are_like_the_true_parameter(case: Case) -> Iterator[Evidence]:
    """Over simulated data sets, no statistic tells the true parameter from the posterior's draws."""
    # Given the data, the true parameter and a draw are exchangeable, so each sign has a mean of 0.
    simulation = Simulation(case)
    count = simulation.affordable(case.trial.profile.screen / DRAWS_A_DATA_SET)
    signs = next(simulation.chunks(count))
    squares = np.mean(signs * signs, axis=0)
    stakes = np.clip(signs.mean(axis=0) / np.maximum(squares, 1e-9), -0.9, 0.9)
    strengths = count * stakes * signs.mean(axis=0) / 2
    best = int(np.argmax(strengths))
    seen = 50 + 50 * 7.4 * math.sqrt(squares[0] / count)
    rules_out = f"a true parameter above the draws over {seen:.0f}% of the time, from {count:,} data sets"
    yield Judged("sample", rules_out=rules_out)
    yield Shown(lambda: _ranks(simulation.names[0], signs[:, 0]))
    # Data sets are dear, so a weaker suspicion than usual earns more of them.
    if strengths[best] > SUSPICIOUS / 2:
        stake, slack = float(f"{stakes[best]:.2g}"), case.precision.error_tolerance
        signature = Signature("sample", "biased", case.region)
        statistic = Statistic({"signs": f"x[:, {best}]"})
        suspicion = Suspicion(signature, statistic, lambda _: BettingTest(stake, slack), count)
        if confirmed := put_to_test(simulation, suspicion):
            yield confirmed.fault(
                functools.partial(_details, simulation.names[best], signs[:, best], confirmed)
            )
