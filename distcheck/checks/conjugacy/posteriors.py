"""Checks a user's posterior for any model, conjugate or not: its density by Bayes' rule, and its draws.

The case's parameter is only a seed for the data. The simulations run beside the user's code, and are in
targets/python/simulations.py. The call "update" returns the `data`, some values `thetas` of the unknown with
the true one first, and `logs`, which has the log prior, log likelihood and log posterior at each.

Draws are checked by calibration. For each simulated data set and each of some statistics, the sampler's
variant "signs" returns the mean sign of that statistic at the true parameter less its value at a draw.
"""

import functools
import math
from collections.abc import Callable, Iterator

import numpy as np

from distcheck.checks.conjugacy.simulation import DETECTABLE_ERRORS, Simulation, best_stakes
from distcheck.checks.registry import check
from distcheck.diagnose import plots
from distcheck.model.calls import Call, Claim
from distcheck.model.ledger import Details, Evidence, Judged, NoVerdict, Shown, Signature
from distcheck.model.precision import Array
from distcheck.model.words import apart, short
from distcheck.results import Plot
from distcheck.stats.bounds import SUSPICIOUS, BettingTest
from distcheck.stats.confirm import Confirmed, Suspicion
from distcheck.table.statistic import Statistic
from distcheck.table.subject import Subject
from distcheck.targets.python.simulations import statistics
from distcheck.verdicts.case import Case
from distcheck.verdicts.mismatch import MARGIN

DRAWS_A_DATA_SET = 32
"""One simulated data set counts as this many of the draws that a profile allows."""
BINS = 11


def _bayes_details(
    case: Case, call: Call, terms: dict[str, Array], implied: Array, i: int, base: int
) -> Details:
    """The message, reproducer and plot for a log posterior that changes wrongly from theta `base` to `i`."""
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


def _is_no_chain(subject: Subject) -> bool:
    return subject.is_posterior and not subject.implementation.chain


@check("conjugacy.posterior", needs="update", when=_is_posterior, cases=14, decisive=True, screens=1)
def posterior_obeys_bayes(case: Case) -> Iterator[Evidence]:
    """On simulated data, log prior + log likelihood - log posterior is constant in the parameter."""
    call, precision = case.call("update"), case.precision
    terms = case.answer(call, shape=None)
    logs = terms["logs"].astype(float)
    joint, stated = logs[:, 0] + logs[:, 1], logs[:, 2]
    if not math.isfinite(joint[0]):
        raise NoVerdict("inconclusive", "the prior or the likelihood has no density at its own draw")
    # The evidence is unknown, so the posterior that Bayes' rule implies is matched to the stated one at the
    # theta where that is highest.
    base = int(np.argmax(np.where(np.isfinite(joint + stated), stated, -np.inf)))
    implied = joint - joint[base] + np.nan_to_num(stated[base], neginf=0)
    # Where both are next to nothing, either may have underflowed.
    least = math.log(precision.tiny) / 2
    comparable = (joint < math.inf) & ((implied > least) | (stated > least))
    sizes = np.nan_to_num(np.abs(logs), posinf=0).sum(axis=1).clip(1)
    errors = np.where(comparable, np.nan_to_num(np.abs(implied - stated) / (sizes + sizes[base]), nan=1), 0)
    judged = len(np.unique(terms["thetas"][comparable], axis=0))
    if errors.max() < 1:  # The base agrees by construction, so it does not count.
        judged -= 1
    yield Judged("update", judged)
    if errors.max() > precision.error_tolerance:
        # All gross errors rank alike, so the earliest theta that has one is shown.
        i = int(np.argmax(np.minimum(errors, 0.1)))
        details = functools.partial(_bayes_details, case, call, terms, implied, i, base)
        yield case.fault("update", "nan" if math.isnan(stated[i]) else "wrong", details, min(errors.max(), 1))


class Signs(Simulation):
    """Each data set gives a row of mean signs, one for every statistic."""

    def __init__(self, case: Case, length: int = 0) -> None:
        """`length` is that of each run, if the draws are a chain."""
        self.names, self._length = statistics(math.prod(case.event)), length
        super().__init__(case)

    def call(self, count: int, seeds: tuple[int, ...]) -> Call:
        other = {"length": self._length} if self._length else {}
        return self.case.call("sample", of="signs", size=count, seeds=seeds, other=other)


def _rank_plot(words: str, signs: Array) -> Plot:
    counts, edges = np.histogram((signs + 1) / 2, BINS, (0, 1))
    drawn = [plots.series(f"{len(signs):,} data sets", "bars", edges, counts)]
    return Plot(
        f"The rank of the true parameter, by {words.rstrip(',')}", "rank among the draws", "data sets", drawn
    )


def _calibration_details(words: str, signs: Array, confirmed: Confirmed) -> Details:
    test = confirmed.test
    share = (1 + test.mean) / 2
    message = (
        f"The posterior's draws are not calibrated: over {test.total:,} simulated data sets, {words} is "
        f"higher at the true parameter than at a draw {100 * share:.1f}% of the time, where the right "
        "posterior gives 50%."
    )
    claim = confirmed.betting_claim(test.total)
    return Details(message, claim, got=share, expected=0.5, plot=_rank_plot(words, signs))


def judge_calibration(
    case: Case,
    simulation: Signs,
    slack: float,
    confirm: Callable[[Suspicion], Confirmed | None],
    run: str = "",
) -> Iterator[Evidence]:
    """Screen every statistic on simulated data sets, and have `confirm` test the most suspect one.

    Given the data, the true parameter and a draw are exchangeable, so each sign has a mean of 0, give or
    take the `slack`. `run` has words for the draws that are taken from a chain.
    """
    count = simulation.affordable(case.trial.profile.screen / DRAWS_A_DATA_SET)
    signs = simulation.screen(count)
    stakes, strengths = best_stakes(signs, slack)
    best = int(np.argmax(strengths))
    detectable = 50 + 50 * (slack + DETECTABLE_ERRORS * math.sqrt(np.mean(signs[:, 0] ** 2) / count))
    rules_out = (
        f"a true parameter above the draws over {detectable:.0f}% of the time, from {count:,} data sets{run}"
    )
    yield Judged("sample", rules_out=rules_out)
    yield Shown(lambda: _rank_plot(simulation.names[0], signs[:, 0]))
    # Data sets are dear, so a weaker suspicion than usual earns more of them.
    if strengths[best] > SUSPICIOUS / 2:
        stake = float(f"{stakes[best]:.2g}")
        suspicion = Suspicion(
            signature=Signature("sample", "biased", case.region),
            statistic=Statistic({"signs": f"x[:, {best}]"}),
            test=lambda _: BettingTest(stake, slack),
            first=count,
        )
        if confirmed := confirm(suspicion):
            yield confirmed.fault(
                functools.partial(_calibration_details, simulation.names[best], signs[:, best], confirmed)
            )


@check("conjugacy.calibration", needs="sample", when=_is_no_chain, cases=1, draws=True, decisive=True)
def draws_are_like_the_true_parameter(case: Case) -> Iterator[Evidence]:
    """Over simulated data sets, no statistic tells the true parameter from the posterior's draws."""
    signs = Signs(case)
    return judge_calibration(case, signs, case.precision.error_tolerance, confirm=signs.put_to_test)
