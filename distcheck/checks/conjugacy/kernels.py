"""Checks that one step of a user's sampler leaves the posterior invariant.

Draw theta from the prior and data given theta. Theta is then a draw from the posterior, and a right kernel
keeps it one, after any number of steps. So any bounded function of theta and the data has the same mean
before and after. This needs no burn-in, no mixing and no reversibility.

A screen chooses the function. It is a statistic, clipped to a window and scaled to lie between 0 and 1. Fresh
simulations then bet on its change. They are in targets/python/kernel.py, which describes their answer `x`.
"""

import functools
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from distcheck.checks.conjugacy.simulation import (
    DETECTABLE_ERRORS,
    FEWEST_SETS,
    Simulation,
    best_stakes,
    the_whole_model,
)
from distcheck.checks.registry import check
from distcheck.diagnose import plots
from distcheck.model.calls import Call, Claim
from distcheck.model.ledger import Details, Evidence, Judged, NoVerdict, Signature
from distcheck.model.source import as_argument
from distcheck.model.words import short
from distcheck.results import Kind, Plot
from distcheck.stats.bounds import FADED, LEVEL, SUSPICIOUS, BettingTest, needed
from distcheck.stats.confirm import Confirmed, Suspicion
from distcheck.table.caller import FAILED
from distcheck.table.statistic import Statistic
from distcheck.verdicts.case import Case, Scenario

STEPS = (3, 15, 63, 255)
"""How many steps a simulation may take. They are odd, so that a step which undoes itself still shows."""
PILOT_SETS = 256
STILL_SPREADING = 0.6
"""More steps are worth their time if they take an entry further in this share of the simulations. The share
is 1/2 once the start is forgotten, and 0.7 for a random walk."""
ENOUGH_SETS = 1024
"""No more steps are taken than leave time for about this many simulations."""
FIRST_SCREEN = 1 / 8
"""The share of the simulations that are screened first, since those are enough to show a gross fault."""
WINDOW_LEVELS = (0.002, 0.03, 0.2, 0.5, 0.8, 0.97, 0.998)
"""A window lies between any two of these quantiles of its statistic."""
PAIRED_ENTRIES = 6
"""The products of so many entries are looked at."""
NEVER_MOVES = "it returned every state as it was given, which leaves any law invariant"
NOT_REPEATED = "a step failed in a simulation, but not when it was repeated alone"


class Transitions(Simulation):
    """Each data set comes with the true parameter, and with where so many steps take that."""

    most = 2**16

    def __init__(self, case: Case, steps: int) -> None:
        self.steps = steps
        super().__init__(case)

    def call(self, count: int, seeds: tuple[int, ...]) -> Call:
        other = {"count": count, "steps": self.steps, "seeds": list(seeds)}
        return self.case.call("update", of="transitions", other=other)

    def take(self, call: Call, limit: float) -> Any:
        x = super().take(call, limit)
        if "seed" in x:
            raise self._failed_step(x, limit)
        return x

    def _failed_step(self, given: dict[str, Any], limit: float) -> NoVerdict:
        """Repeat the step that failed, so that its finding has a call which the user can type."""
        call = self.case.call("update", other={name: as_argument(value) for name, value in given.items()})
        answer = super().take(call, limit)
        if answer["is_sound"]:
            return NoVerdict("doubt", NOT_REPEATED, voids=True)
        theta, moved = given["theta"], answer["theta"]
        kind: Kind = "nan" if np.isnan(moved).any() else "out-of-support"
        why = "is not in the parameter's support"
        if moved.size != theta.size:
            kind, why = "shape", f"does not have the parameter's shape, {theta.shape}"
        message = f"A step from {short(theta)} gives {short(moved)}, which {why}."
        claim = Claim({"got": call}, "got['is_sound']", low=1, high=1)
        self.case.log(self.case.fault("update", kind, Details(message, claim, got=moved)))
        return NoVerdict("failed", FAILED)


def _with_enough_steps(case: Case) -> Transitions:
    """The simulation to use. A kernel that moves slowly shows its fault only after many steps."""

    def distances(simulation: Transitions) -> Any:
        x = simulation.simulated(simulation.affordable(PILOT_SETS), seed=0)
        return np.abs(x["after"] - x["before"])

    chosen = Transitions(case, STEPS[0])
    near = distances(chosen)
    for steps in STEPS[1:]:
        longer = Transitions(case, steps)
        if longer.pace * ENOUGH_SETS > case.trial.profile.seconds / 4:
            break
        far = distances(longer)
        count = min(len(near), len(far))
        further = (1 + np.sign(far[:count] - near[:count]).mean(axis=0)) / 2
        if further.max() < STILL_SPREADING and near.any():
            break
        chosen, near = longer, far
    return chosen


def _statistics(x: dict[str, Any]) -> tuple[dict[str, str], dict[str, Any]]:
    """Words and source for each statistic of `theta` and its log likelihood `log`, and their constants.

    A posterior may be far narrower than the prior. A fault then shows best in the error of an entry, which is
    its distance from an estimate that is linear in the data.
    """
    size = x["before"].shape[1]
    weights = np.linalg.lstsq(x["data"], np.nan_to_num(x["before"], posinf=0, neginf=0), rcond=None)[0]
    constants = {f"weights{i}": weights[:, i] for i in range(size)}
    names = ["the parameter"] if size == 1 else [f"entry {i}" for i in range(size)]
    errors = [f"(theta[:, {i}] - x['data'] @ weights{i})" for i in range(size)]
    sources = {"the log likelihood": "log"}
    for i, (name, error) in enumerate(zip(names, errors, strict=True)):
        centre = float(np.median(x["before"][:, i]))
        sources |= {
            name: f"theta[:, {i}]",
            f"the distance of {name} from the prior's centre": f"np.abs(theta[:, {i}] - {centre!r})",
            f"{name} less an estimate from the data": error,
            f"the distance of {name} from an estimate from the data": f"np.abs{error}",
        }
    for i, j in itertools.combinations(range(min(size, PAIRED_ENTRIES)), 2):
        words = f"the product of entries {i} and {j}, each less an estimate from the data,"
        sources[words] = f"{errors[i]} * {errors[j]}"
    return sources, constants


@dataclass(frozen=True)
class Suspect:
    """A statistic and a window, with the bet on them and the strength that it had in a screen."""

    words: str
    statistic: Statistic
    """Its steps define the values `before` and `after`."""
    low: float
    high: float
    stake: float
    strength: float

    @property
    def change(self) -> Statistic:
        """The change in the clipped statistic, as a share of the window. It lies between -1 and 1."""
        window = f"{self.low!r}, {self.high!r}"
        change = f"(np.clip(after, {window}) - np.clip(before, {window})) / {self.high - self.low!r}"
        return self.statistic.then(change=f"np.nan_to_num({change})")


def _suspects(x: dict[str, Any], slack: float) -> Iterator[Suspect]:
    """Yield each statistic with the window in which it changes most plainly."""
    sources, constants = _statistics(x)
    for words, source in sources.items():
        steps = {
            "statistic": f"lambda theta, log: {source}",
            "before": "statistic(x['before'], x['logs'][:, 0])",
            "after": "statistic(x['after'], x['logs'][:, 1])",
        }
        statistic = Statistic(steps, constants)
        scope = statistic.scope(x)  # type: ignore[arg-type]
        both = np.append(scope["before"], scope["after"])
        finite = both[np.isfinite(both)]
        cuts = np.unique(np.quantile(finite, WINDOW_LEVELS)) if len(finite) else finite
        if len(cuts) < 2:
            continue
        # The change within a window is the difference of the changes below its two ends.
        below = np.minimum(scope["after"][:, None], cuts) - np.minimum(scope["before"][:, None], cuts)
        lows, highs = np.triu_indices(len(cuts), 1)
        changes = np.nan_to_num((below[:, highs] - below[:, lows]) / (cuts[highs] - cuts[lows]))
        stakes, strengths = best_stakes(changes, slack)
        best = int(np.argmax(strengths))
        low, high, stake = float(cuts[lows[best]]), float(cuts[highs[best]]), float(f"{stakes[best]:.2g}")
        yield Suspect(words, statistic, low, high, stake, float(strengths[best]))


def _rules_out(x: dict[str, Any], steps: int) -> str:
    median = np.median(x["before"], axis=0)
    crossing = np.mean((x["before"] > median) != (x["after"] > median), axis=0).max()
    count = len(x["before"])
    # However few states cross, it takes some of them to prove anything.
    share = max(DETECTABLE_ERRORS * math.sqrt(crossing / count), needed(LEVEL) / count)
    return (
        f"{steps} steps that carry a net {100 * share:.2g}% of the states across the prior's median, "
        f"from {count:,} data sets"
    )


def _details(case: Case, suspect: Suspect, steps: int, x: dict[str, Any], confirmed: Confirmed) -> Details:
    test, scope = confirmed.test, suspect.statistic.scope(x)  # type: ignore[arg-type]
    shift = test.mean * (suspect.high - suspect.low)
    message = (
        f"A step must leave the posterior invariant, but from draws of the posterior, {steps} steps "
        f"{'raise' if shift > 0 else 'lower'} {suspect.words} by {short(abs(shift), 2)} on average. "
        f"That is over {test.total:,} simulated data sets, with its values clipped to "
        f"[{short(suspect.low, 3)}, {short(suspect.high, 3)}]."
    )
    given = case.answer(case.call("update", of="start", other={"seed": 0}), shape=None)
    step = case.call("update", other={**{name: as_argument(v) for name, v in given.items()}, "seed": 0})
    levels = np.linspace(0.01, 0.99, 99)
    curves = [plots.series(n, "line", levels, np.quantile(scope[n], levels)) for n in ("before", "after")]
    plot = Plot(f"The quantiles of {suspect.words.rstrip(',')}", "level", "quantile", curves)
    return Details(message, confirmed.betting_claim(test.total), step, got=shift, expected=0.0, plot=plot)


@check(
    "conjugacy.kernel",
    needs="update",
    when=lambda subject: subject.implementation.kernel,
    cases=1,
    draws=True,
    decisive=True,
    variants=the_whole_model,
)
def a_step_leaves_the_posterior_invariant(scenario: Scenario[None]) -> Iterator[Evidence]:
    """Steps from a draw of the posterior give a draw of the posterior, so no statistic changes on average."""
    case = Case(scenario.trial, scenario.trial.subject, {})
    simulation, slack = _with_enough_steps(case), case.precision.error_tolerance
    most = simulation.affordable(case.trial.profile.screen)
    for count in (max(int(most * FIRST_SCREEN), FEWEST_SETS), most):
        x = simulation.screen(count)
        suspects = list(_suspects(x, slack))
        suspect = max(suspects, key=lambda each: each.strength, default=None)
        # The best of many statistics looks stronger than it is, by about the log of their number.
        strength = suspect.strength - math.log(len(suspects)) if suspect else 0.0
        if strength > 2 * SUSPICIOUS:
            break
    if np.array_equal(x["before"], x["after"]):
        raise NoVerdict("inconclusive", NEVER_MOVES)
    yield Judged("update", rules_out=_rules_out(x, simulation.steps))
    if not suspect or strength < FADED:
        return
    suspicion = Suspicion(
        signature=Signature("update", "biased", case.region),
        statistic=suspect.change,
        test=lambda _: BettingTest(suspect.stake, slack),
        first=count,
    )
    if confirmed := simulation.put_to_test(suspicion):
        yield confirmed.fault(functools.partial(_details, case, suspect, simulation.steps, x, confirmed))
