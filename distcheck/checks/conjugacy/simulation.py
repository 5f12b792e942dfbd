"""What the checks of a user's Bayesian model share: fetching simulated data sets, and betting on them.

The simulations themselves run beside the user's code, and are in targets/python/.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from distcheck.checks.registry import Variant
from distcheck.model.calls import Call, CallFailed
from distcheck.model.ledger import NoVerdict
from distcheck.model.precision import Array
from distcheck.stats.bounds import LEVEL, needed
from distcheck.stats.confirm import Confirmed, Suspicion, put_to_test
from distcheck.table.pace import FIRST_LIMIT, PATIENT_LIMIT
from distcheck.table.sampler import power_of_two
from distcheck.table.statistic import DRAWS, Statistic
from distcheck.table.subject import Subject
from distcheck.verdicts.case import Case

PROBE_SETS, FEWEST_SETS = 8, 64
SCREENS_IN_A_LOOK, LAST_LOOK = 4, 2
"""A verdict may take so many times the data sets of the largest screen, and then twice as many again."""
FADING = 0.75
"""A bet is given up if its suspicion grows by less than this with each screen's worth of data sets."""
LARGEST_STAKE = 0.9
"""The betting test takes log(1 + stake * value), which is finite only for a stake below 1."""
DETECTABLE_ERRORS = 7.4
"""A pass claims to rule out a mean of this many standard errors. No verdict depends on it."""


def the_whole_model(subject: Subject) -> list[Variant]:
    """For a check that simulates all of its own data sets, one variant with no parameters to search."""
    return [Variant("", "{law}", {}, None)]


class Simulation(ABC):
    """A source of simulated data sets, which knows how many it can afford."""

    most = 2**13
    """The most data sets that one screen takes."""

    def __init__(self, case: Case) -> None:
        self.case = case
        for _ in range(2):  # The first call may include one-time set-up.
            self.take(self.call(PROBE_SETS, (0,)), PROBE_SETS * FIRST_LIMIT)
        self.pace = case.seconds / PROBE_SETS
        """The seconds that one data set takes."""

    @abstractmethod
    def call(self, count: int, seeds: tuple[int, ...]) -> Call:
        """The call that simulates so many data sets from each seed."""

    def take(self, call: Call, limit: float) -> Any:
        """The answer to a call. If it fails, that is logged and the case ends."""
        try:
            return self.case.ask(call, shape=None, limit=limit)
        except CallFailed as failure:
            raise self.case.report(call, failure, "ordinary") from None

    def affordable(self, wanted: float) -> int:
        """How many of the wanted data sets fit into a screen's share of the check's time."""
        seconds = self.case.trial.profile.seconds
        if self.pace * FEWEST_SETS > 3 * seconds:
            why = "too few data sets could be simulated in the time allowed"
            raise NoVerdict("slow", why, self.call(1, (0,)).method)
        return max(power_of_two(min(wanted, self.most, seconds / 4 / max(self.pace, 1e-9))), FEWEST_SETS)

    def simulated(self, count: int, seed: int) -> Any:
        return self.take(self.call(count, (seed,)), PATIENT_LIMIT + 10 * self.pace * count)

    def screen(self, count: int) -> Any:
        return self.simulated(count, next(self.case.trial.seeds))

    def put_to_test(self, suspicion: Suspicion) -> Confirmed | None:
        """Bet on fresh data sets. The suspicion's `first` is the number of them that raised it."""
        source = _UntilSettled(self, suspicion)
        return put_to_test(source, replace(suspicion, first=source.most, screened=suspicion.first))


class _UntilSettled:
    """A source for `put_to_test` that stops as soon as a bet is won or looks lost, since data sets are dear.

    Stopping early keeps the level. By Ville's inequality, the bound on a `BettingTest` holds for the greatest
    strength that it ever reaches.
    """

    def __init__(self, simulation: Simulation, suspicion: Suspicion) -> None:
        self._simulation, self._suspicion, self.case = simulation, suspicion, simulation.case
        self.last_call = simulation.call(1, (0,))
        self.most = SCREENS_IN_A_LOOK * simulation.affordable(simulation.most)

    def affordable(self, wanted: float) -> int:
        return self.most

    def chunks(self, count: int, layout: Statistic = DRAWS) -> Iterator[Any]:
        screened = self._suspicion.first
        seeds: list[int] = []
        size, test, values = max(screened // 4, 1), self._suspicion.test(count), layout.evaluator()
        while len(seeds) * size < min(count, LAST_LOOK * self.most):
            seeds.append(next(self.case.trial.seeds))
            self.last_call = self._simulation.call(size, tuple(seeds))
            x = self._simulation.simulated(size, seeds[-1])
            yield x
            test.add(values(x))
            screens = len(seeds) * size / screened
            # The level is split over two looks: this one, and a longer one if that leaves it open.
            if test.strength > needed(LEVEL / 2) or (screens >= 1 and test.suspicion < FADING * screens):
                return


def best_stakes(values: Array, slack: float) -> tuple[Array, Array]:
    """For each column of values, about the best stake of a `BettingTest` and the strength that it reaches."""
    means, squares = values.mean(axis=0), np.mean(values * values, axis=0)
    excess = np.sign(means) * np.maximum(np.abs(means) - slack, 0)
    stakes = np.clip(excess / np.maximum(squares, 1e-300), -LARGEST_STAKE, LARGEST_STAKE)
    return stakes, len(values) * (stakes * excess - stakes * stakes * squares / 2)
