"""The one path to a statistical verdict. It takes the fresh draws and spends the budget.

A check first "screens" draws that it already has, and describes what looks wrong as a `Suspicion`.
`put_to_test` then tests that on one or more ever larger samples, each of which is called a look.

The false-alarm bound of a run holds because of three things that happen here and nowhere else: the statistic
and its test are fixed before any draw is taken, the draws come from seeds that no screen has seen, and one
check on one implementation gets only so many verdicts.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from distcheck.model.calls import Call, Claim
from distcheck.model.ledger import REPRODUCER_LEVEL, Details, Fault, NoVerdict, Signature
from distcheck.model.precision import Array
from distcheck.stats.bounds import LEVEL, SUSPICIOUS, BettingTest, ShareTest, SignTest, Test, confirm, needed
from distcheck.table.instance import Instance
from distcheck.table.sampler import FEWEST, Sampler, power_of_two
from distcheck.table.scheduler import wait_for_turn
from distcheck.table.statistic import Statistic
from distcheck.table.trial import MOST_VERDICTS

USED_UP = "the statistical verdicts allowed to this check were used up"
UNPROVEN = (
    "fresh draws looked wrong again and again, but too few to be sure: a deeper profile would settle it"
)
SHOWN = "the draws looked wrong in a way that other cases have proved"
CHAIN_DRAWS = 2**13
"""How many draws of a posterior are examined for signs that they are a Markov chain."""
CHAIN = "its draws are a dependent chain, which could explain the misfit: declare it with chain=True"
SIZE_PER_STRENGTH = 10
"""A fault's size is this many times its strength per draw, so that from about 0.1 no screen misses it."""
SURE = 3
"""A test that is expected to reach this many times the strength that it needs all but never fails to."""


class Source(Protocol):
    """Where fresh draws come from: a sampler, or a simulation."""

    @property
    def case(self) -> Instance: ...

    @property
    def last_call(self) -> Call: ...

    def affordable(self, wanted: float) -> int: ...

    def chunks(self, count: int, layout: Statistic) -> Iterator[Array]:
        """Each chunk takes its seeds from the trial, which gives none twice."""


@dataclass(frozen=True)
class Suspicion:
    """What a screen objected to. It holds no draws."""

    signature: Signature
    statistic: Statistic
    test: Callable[[int], Test]
    """Makes a new test, given the number of draws that it will see."""
    first: int
    """How many draws the first look takes."""
    screened: int = 0
    """How many draws the screen took, if the first look takes fewer."""
    proves: bool = True
    """False if the test rests on an assumption, so that its rejection is only grounds for a doubt."""

    def screened_on(self, x: Array) -> Any:
        """The test, run on draws that decide only whether fresh ones are taken."""
        test = self.test(len(x))
        test.add(self.statistic.evaluator()(x))
        return test

    def as_plain_as(self, strength: float) -> "Suspicion":
        """This suspicion with a smaller first look, if a screen of `first` draws was that strong.

        Strength grows in proportion to the draws, so an obvious fault needs few, and gets a quick reproducer.
        """
        enough = power_of_two(self.first * 2 * SURE * needed(LEVEL) / max(strength, 1))
        return replace(self, first=min(self.first, max(enough, FEWEST)), screened=self.first)


@dataclass(frozen=True)
class Confirmed:
    """A test that rejected, and how to repeat it."""

    case: Instance
    suspicion: Suspicion
    test: Any
    statistic: Statistic
    call: Call

    def fault(self, details: Callable[[], Details]) -> Fault:
        """The fault, with its size and the `floor` below which a screen could have missed it."""
        size = min(SIZE_PER_STRENGTH * self.test.strength / self.call.count, 1)
        floor = SIZE_PER_STRENGTH * SURE * needed(LEVEL) / (self.suspicion.screened or self.suspicion.first)
        return Fault(self.suspicion.signature, self.case.params, float(size), details, floor=floor)

    def share_claim(self) -> Claim:
        """What a reproducer asserts: that the share of the event lies in the range that the test allows."""
        assert isinstance(self.test, ShareTest)
        return self.statistic.claim(
            self.call, f"np.mean({self.statistic.name})", *self.test.allowed(REPRODUCER_LEVEL)
        )

    def sign_claim(self) -> Claim:
        """What a reproducer asserts: that the signs are about as often negative as positive."""
        assert isinstance(self.test, SignTest)
        signs, bound = self.statistic.name, math.sqrt(2 * needed(REPRODUCER_LEVEL))
        measure = f"np.sum({signs}) / np.sqrt(np.sum(np.abs({signs})) + 1)"
        return self.statistic.claim(self.call, measure, -bound, bound)

    def betting_claim(self, count: int) -> Claim:
        """What a reproducer asserts: that the bet wins no more on `count` values than chance allows."""
        assert isinstance(self.test, BettingTest)
        measure = f"np.sum(np.log1p({self.test.stake!r} * {self.statistic.name}))"
        bound = count * self.test.drift + needed(REPRODUCER_LEVEL)
        return self.statistic.claim(self.call, measure, -math.inf, bound)


def put_to_test(source: Source, suspicion: Suspicion) -> Confirmed | None:
    """Test a suspicion on fresh draws, at the cost of one verdict from the check's budget.

    Returns None if they clear it. A suspicion that is neither cleared nor proven raises NoVerdict.
    """
    wait_for_turn()  # What this costs depends on what earlier cases have proved.
    trial, statistic = source.case.trial, suspicion.statistic
    known = suspicion.signature in trial.budget.confirmed
    # What would be only a warning or a doubt if it were confirmed must not fail the run while it is not.
    may_fail_the_run = suspicion.proves and suspicion.signature.is_error
    doubted = suspicion.signature.method in trial.budget.doubted
    # Brief cases of a fault that is already proven leave half of the budget for other faults.
    if known and trial.brief and trial.budget.verdicts < MOST_VERDICTS / 2:
        raise NoVerdict("failed", SHOWN, suspicion.signature.method, voids=True)
    if trial.budget.verdicts < 1:
        raise NoVerdict("inconclusive", USED_UP, suspicion.signature.method, voids=True)
    trial.budget.verdicts -= 1

    looks: list[Test] = []

    def look(count: int) -> Test:
        nonlocal statistic
        statistic, test = suspicion.statistic.seeded(next(trial.seeds)), suspicion.test(count)
        values = statistic.evaluator()
        for x in source.chunks(count, suspicion.statistic):
            test.add(values(x))
        looks.append(test)
        return test

    # Once a fault is known, further cases of it matter only if the first look shows them.
    try:
        most = suspicion.first if known else source.affordable(trial.profile.confirm)
        rejected = confirm(look, suspicion.first, most, insist=may_fail_the_run and not (known or doubted))
    except NoVerdict as why:
        raise NoVerdict(why.reason, why.detail, why.method, voids=True) from None
    if not rejected and (known or not looks[-1].suspicion > SUSPICIOUS):
        return None
    call, (method, kind, _) = source.last_call, suspicion.signature
    may_be_a_chain = trial.subject.is_posterior and "sample" in trial.subject.methods and kind != "dependent"
    if may_be_a_chain and _is_a_chain(source.case):
        raise NoVerdict("inconclusive", CHAIN, method, voids=True)
    if not rejected:
        if not may_fail_the_run:
            raise NoVerdict("inconclusive", UNPROVEN, method, voids=True)
        trial.budget.doubted.add(method)
        raise NoVerdict("doubt", UNPROVEN, method, voids=True)
    if suspicion.proves:
        trial.budget.confirmed.add(suspicion.signature)
    return Confirmed(source.case, suspicion, rejected, statistic, call)


def screen_and_confirm(source: Source, suspicion: Suspicion, x: Array) -> Confirmed | None:
    """Put a suspicion to the test only if the draws x, which decide nothing else, bear it out."""
    return put_to_test(source, suspicion) if suspicion.screened_on(x).suspicion > SUSPICIOUS else None


def _is_a_chain(case: Instance) -> bool:
    """Whether successive draws lie close together, as those of a Markov chain do.

    This is only ever a reason to withhold a verdict, so it needs no bound on false alarms.
    """
    sampler = Sampler(case)
    x = next(sampler.sample(sampler.affordable(CHAIN_DRAWS)))
    for values in x.reshape(len(x), -1).T:
        # Among independent draws, the next one is nearer than a far one half of the time.
        this, following, far = values[0::2], values[1::2], np.roll(values[1::2], len(values) // 4)
        test = SignTest()
        test.add(np.sign(np.abs(this - far) - np.abs(this - following)))
        if test.strength > 2 * SUSPICIOUS:
            return True
    return False
