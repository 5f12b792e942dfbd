"""Runs one check on one implementation, at blocks of cases that share their round trips to the target."""

import functools
import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from distcheck.checks.registry import Check, Variant
from distcheck.domains import Params
from distcheck.engine.ledger import Entry, Ledger
from distcheck.engine.waivers import with_excuses
from distcheck.model.ledger import Invalid, Waived
from distcheck.model.profiles import Profile
from distcheck.results import Region, Source
from distcheck.search.driver import Quota
from distcheck.search.space import Point, Space
from distcheck.search.sweep import extreme_sweep, ordinary_sweep
from distcheck.table.fetching import serve
from distcheck.table.scheduler import side_by_side
from distcheck.table.subject import Subject
from distcheck.table.trial import MOST_VERDICTS, Budget, Effort, Trial
from distcheck.verdicts.case import Case, Scenario

FULL_WEIGHT = 80
"""A check that sweeps this many cases gets all of the profile's full looks at the cover, and others fewer."""
FEWER = 0.25
FEW_CASES = 8
"""A check with fewer looks at how calls are made, and not at what they give over the range."""
FEWEST_STEPS = 10
"""Hypothesis does not start to climb with fewer examples."""
BRIEF_SHARE = 0.05
"""Of a check's time, the share that each method may spend on brief looks."""
LARGEST_BLOCK = 128
BLOCK_SHARE = 0.05
"""A block is sized to take this share of a check's time, since the time is only looked at between blocks."""


@dataclass(frozen=True)
class Attempt:
    """How one case is to be run."""

    at: Params
    seed: int
    profile: Profile
    effort: Effort
    source: Source
    focus: str | None = None
    broadcasts: bool = False


@dataclass
class Trials:
    subject: Subject
    name: str
    check: Check
    variant: Variant | None
    profile: Profile
    seed: int

    def __post_init__(self) -> None:
        self.budget = Budget(MOST_VERDICTS if self.check.draws else 0)
        self.ledger = Ledger(self.subject)
        self._done: dict[Hashable, Entry | None] = {}
        self._brief_seconds = defaultdict[str, float](float)
        self._block = 1
        self._allowed = self.profile.seconds * self.subject.implementation.time_share

    @cached_property
    def space(self) -> Space:
        return (
            Space.of(self.variant.parameters, self.subject.precision.dtype)
            if self.variant
            else self.subject.space
        )

    def at(self, point: Point) -> Params:
        """What the check is given at a point: a variant's parameters, or a library's inputs."""
        return self.space.rounded(self.space.exact(point)) if self.variant else self.subject.inputs_at(point)

    @cached_property
    def example(self) -> Params:
        return self.at(self.space.start())

    def as_given(self, stored: Params) -> Params | None:
        """Stored parameters in the check's order. None if they have changed their names or form since."""
        if {k: np.ndim(v) for k, v in stored.items()} != {k: np.ndim(v) for k, v in self.example.items()}:
            return None
        return {name: stored[name] for name in self.example}

    def quota(self, profile: Profile) -> Quota:
        check, in_catalog = self.check, self.subject.in_catalog
        costly = self.subject.implementation.recompiles and check.judges_only_draws
        share = FEWER if costly or (check.overlaps and in_catalog) else 1
        cases, extremes = check.cases * share, check.extremes * share * in_catalog
        close = math.ceil(profile.close * min(cases, FULL_WEIGHT) / FULL_WEIGHT)
        return Quota(
            ordinary=math.ceil(min(cases, len(ordinary_sweep(self.space))) * profile.sweep),
            boundaries=not in_catalog and cases >= FEW_CASES,
            extreme=math.ceil(min(extremes, len(extreme_sweep(self.space))) * profile.sweep**2),
            covered=close if cases >= FEW_CASES or profile.sweep >= 1 else 0,
            screened=0 if costly else math.ceil(profile.cover * check.share_screened(self.subject)),
            cover=profile.cover,
            covered_extreme=close // 2,
            climb=profile.close if profile.close >= FEWEST_STEPS else 0,
        )

    @cached_property
    def _most_thorough(self) -> list[str]:
        return [_text(self.at(point)) for point in ordinary_sweep(self.space)[: self.check.thorough]]

    def _is_thorough(self, at: Params, profile: Profile) -> bool:
        if not self.check.thorough:
            return False
        # Only draws make a thorough look costly.
        count = math.ceil(len(self._most_thorough) * profile.sweep) if self.check.draws else None
        return _text(at) in self._most_thorough[:count]

    def _overtime(self, brief: bool) -> frozenset[str]:
        """The methods whose time is up. The others go on being judged."""
        seconds, allowed = self.budget.seconds, self._allowed
        if brief:
            most = min(BRIEF_SHARE * self.profile.seconds, allowed / 2)
            return frozenset(method for method, taken in self._brief_seconds.items() if taken > most)
        spent = sum(seconds.values()) > allowed
        return frozenset(method for method in seconds if spent and seconds[method] > allowed / 10)

    def _full_effort(self, at: Params, profile: Profile) -> Effort:
        return "thorough" if self._is_thorough(at, profile) else "full"

    def scan(self, cases: Sequence[Params], source: Source, brief: bool) -> list[Entry | None]:
        """Only brief looks are broadcast, since plain calls may take other paths through the code."""
        profile, broadcasts = self.profile, brief and self.subject.implementation.broadcasts
        efforts: list[Effort] = ["brief" if brief else self._full_effort(at, profile) for at in cases]
        return self._run(
            [
                Attempt(at, self.seed, profile, effort, source, None, broadcasts)
                for at, effort in zip(cases, efforts, strict=True)
            ]
        )

    def run(
        self,
        at: Params,
        seed: int,
        profile: Profile,
        focus: str | None = None,
        effort: Effort | None = None,
        source: Source = "follow-up",
    ) -> Entry | None:
        """The evidence at one case, or None if the parameters are not valid. It is entered in the ledger."""
        attempt = Attempt(at, seed, profile, effort or self._full_effort(at, profile), source)
        return self._run([attempt if self._key(attempt) in self._done else replace(attempt, focus=focus)])[0]

    def plainly(self, entry: Entry) -> Entry | None:
        """The same case by plain calls. Broadcasting can cause a fault, so none is reported without this."""
        if not entry.broadcast:
            return entry
        self.budget.confirmed -= {*entry.faults}  # Draws then get the same long test as the first time.
        return self.run(entry.at, entry.seed, self.profile, effort="brief", source=entry.source)

    def _key(self, attempt: Attempt) -> Hashable:
        draws = (attempt.seed, attempt.profile.name) if self.check.draws else attempt.seed
        return _text(attempt.at), draws, attempt.effort, attempt.focus, attempt.broadcasts

    def _run(self, attempts: Sequence[Attempt]) -> list[Entry | None]:
        keys = [self._key(attempt) for attempt in attempts]
        waiting = [
            *{
                key: attempt for key, attempt in zip(keys, attempts, strict=True) if key not in self._done
            }.items()
        ]
        while waiting:
            block, waiting = waiting[: self._block], waiting[self._block :]
            self._done.update(
                zip([key for key, _ in block], self._run_block([p for _, p in block]), strict=True)
            )
        return [self._done[key] for key in keys]

    def _run_block(self, attempts: Sequence[Attempt]) -> list[Entry | None]:
        brief, before = attempts[0].effort == "brief", dict(self.budget.seconds)
        overtime = self._overtime(brief)
        outcomes = side_by_side([partial(self._evidence, attempt, overtime) for attempt in attempts], serve)
        spent = {method: total - before.get(method, 0) for method, total in self.budget.seconds.items()}
        for method in spent if brief else ():
            self._brief_seconds[method] += spent[method]
        affordable = len(attempts) * BLOCK_SHARE * self._allowed / (sum(spent.values()) or math.ulp(1))
        self._block = max(int(min(affordable, 8 * self._block, LARGEST_BLOCK)), 1)
        return [entry and self.ledger.enter(entry) for entry in outcomes]

    def _given(self, trial: Trial, at: Params) -> Case | Scenario[Any]:
        return Scenario(trial, self.variant.data, at) if self.variant else Case(trial, self.subject, at)

    def _evidence(self, attempt: Attempt, overtime: frozenset[str]) -> Entry | None:
        def trial(waives: bool) -> Trial:
            profile = _with_share(attempt.profile, self.subject.implementation.time_share)
            identity = self.name, sorted(attempt.at.items())
            return Trial(
                self.subject,
                self.budget,
                profile,
                attempt.seed,
                identity,
                attempt.effort,
                attempt.focus,
                overtime,
                waives,
                attempt.broadcasts,
            )

        try:
            given = self._given(trial(waives=True), attempt.at)
        except Invalid:
            return None
        evidence = self.check.evidence(given)
        if self.subject.implementation.limits:
            waived = {
                each.method: each.reason for each in given.trial.logged.values() if isinstance(each, Waived)
            }
            evidence = with_excuses(
                evidence, waived, lambda: self.check.evidence(self._given(trial(False), attempt.at))
            )
        region: Region = given.region if isinstance(given, Case) else "ordinary"
        entry = Entry(
            attempt.at,
            given.params,
            region,
            attempt.seed,
            attempt.profile.name,
            attempt.source,
            attempt.broadcasts,
        )
        entry.add(evidence)
        return entry


@functools.cache
def _with_share(profile: Profile, share: float) -> Profile:
    """With only an implementation's share of the time."""
    return replace(profile, seconds=profile.seconds * share)


def _text(at: Params) -> str:
    return repr(sorted(at.items()))
