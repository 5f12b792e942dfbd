"""What the checks of a user's Bayesian model share: fetching simulated data sets, and betting on them.

The simulations themselves run beside the user's code, and are in targets/python/.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np

from distcheck.checks.registry import Variant
from distcheck.model.calls import Call, CallFailed
from distcheck.model.ledger import NoVerdict
from distcheck.model.precision import Array
from distcheck.table.pace import FIRST_LIMIT, PATIENT_LIMIT
from distcheck.table.sampler import power_of_two
from distcheck.table.statistic import DRAWS, Statistic
from distcheck.table.subject import Subject
from distcheck.verdicts.case import Case

PROBE_SETS, FEWEST_SETS = 8, 64
LARGEST_STAKE = 0.9
"""The betting test takes log(1 + stake * value), which is finite only for a stake below 1."""
DETECTABLE_ERRORS = 7.4
"""A pass claims to rule out a mean of this many standard errors. No verdict depends on it."""


def the_whole_model(subject: Subject) -> list[Variant]:
    """For a check that simulates all of its own data sets, one variant with no parameters to search."""
    return [Variant("", "{law}", {}, None)]


class Simulation(ABC):
    """A source of data sets for `put_to_test`, which knows how many it can afford."""

    most = 2**13
    """The most data sets that one look takes."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.last_call = self.call(PROBE_SETS, seed=0)
        for _ in range(2):  # The first call may include one-time set-up.
            self.take(self.last_call, PROBE_SETS * FIRST_LIMIT)
        self.pace = case.seconds / PROBE_SETS
        """The seconds that one data set takes."""

    @abstractmethod
    def call(self, count: int, seed: int) -> Call:
        """The call that simulates so many data sets."""

    def take(self, call: Call, limit: float) -> Any:
        """The answer to a call. If it fails, that is logged and the case ends."""
        try:
            return self.case.ask(call, shape=None, limit=limit)
        except CallFailed as failure:
            raise self.case.report(call, failure, "ordinary") from None

    def affordable(self, wanted: float) -> int:
        """How many of the wanted data sets fit into a share of the check's time."""
        seconds = self.case.trial.profile.seconds
        if self.pace * FEWEST_SETS > 3 * seconds:
            why = "too few data sets could be simulated in the time allowed"
            raise NoVerdict("slow", why, self.last_call.method)
        share = 1 / 2 if wanted > self.most else 1 / 4
        return max(power_of_two(min(wanted, self.most, share * seconds / max(self.pace, 1e-9))), FEWEST_SETS)

    def time_limit(self, count: int) -> float:
        return PATIENT_LIMIT + 10 * self.pace * count

    def chunks(self, count: int, layout: Statistic = DRAWS) -> Iterator[Any]:
        self.last_call = self.call(count, next(self.case.trial.seeds))
        yield self.take(self.last_call, self.time_limit(count))


def best_stakes(values: Array, slack: float) -> tuple[Array, Array]:
    """For each column of values, about the best stake of a `BettingTest` and the strength that it reaches."""
    means, squares = values.mean(axis=0), np.mean(values * values, axis=0)
    excess = np.sign(means) * np.maximum(np.abs(means) - slack, 0)
    stakes = np.clip(excess / np.maximum(squares, 1e-300), -LARGEST_STAKE, LARGEST_STAKE)
    return stakes, len(values) * (stakes * excess - stakes * stakes * squares / 2)
