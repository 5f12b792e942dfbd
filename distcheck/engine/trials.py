"""Runs one check on one implementation, at the cases that the search asks for.

A case is one set of parameters. An `Attempt` says how to run it, and the outcome is an `Entry` of the ledger,
which holds the evidence. In between, the check's function gets a `Case` to call, or a `Scenario` if the check
has variants with parameters of their own. Either one carries a `Trial`, the state of that one run.

Cases run in blocks, so that their calls share round trips to the target.
"""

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
from distcheck.engine.quota import quota_of
from distcheck.engine.waivers import with_excuses
from distcheck.model.ledger import Invalid, Waived
from distcheck.model.profiles import Profile
from distcheck.results import Region, Source
from distcheck.search.selection import Quota, Selection, select
from distcheck.search.space import Point, Space
from distcheck.search.sweep import ordinary_sweep
from distcheck.table.fetching import serve
from distcheck.table.scheduler import side_by_side
from distcheck.table.subject import Subject
from distcheck.table.trial import MOST_VERDICTS, Budget, Effort, Trial
from distcheck.verdicts.case import Case, Scenario

SIDE_SHARE = 0.05
"""A check that is not decisive spends only this share of its time on each method's brief cases."""
LARGEST_BLOCK = 128
BLOCK_GROWTH = 8
"""A block has at most this many times the cases of the one before, from whose time its own is estimated."""
BLOCK_SHARE = 0.05
"""A block is sized to take this share of a check's time, since the time is only looked at between blocks."""


@dataclass(slots=True)
class Attempt:
    """How one case is to be run."""

    at: Params
    """The parameters that the check is given."""
    seed: int
    profile: Profile
    effort: Effort
    source: Source
    focus: str | None = None
    """If set, only this method need be called, because one of its faults is being shrunk or replayed."""
    broadcasts: bool = False
    """Whether its calls may be joined with those of other cases, into one call on arrays of parameters."""


@dataclass
class Trials:
    """All runs of one check on one implementation, with the time that they may take and their evidence.

    `scan` runs many cases and `run` runs one. Both enter the evidence in `ledger`, and neither repeats a run.
    """

    subject: Subject
    name: str
    """The name of the check, with that of its variant if it has one."""
    check: Check
    variant: Variant | None
    profile: Profile
    seed: int

    def __post_init__(self) -> None:
        self.budget = Budget(MOST_VERDICTS if self.check.draws else 0)
        self.ledger = Ledger(self.subject)
        self._done: dict[Hashable, Entry | None] = {}
        self._brief_seconds = defaultdict[str, float](float)
        self._block_size = 1
        self._seconds_allowed = self.profile.seconds * self.subject.implementation.time_share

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
        """Parameters from a baseline, in the check's order. None if their names or forms have changed."""
        if {k: np.ndim(v) for k, v in stored.items()} != {k: np.ndim(v) for k, v in self.example.items()}:
            return None
        return {name: stored[name] for name in self.example}

    def quota(self, profile: Profile) -> Quota:
        return quota_of(self.check, self.subject, self.space, profile)

    def selection(self, seed: int, profile: Profile) -> Selection:
        """The points that the search runs at a seed and a profile."""
        quota = self.quota(profile)
        numbers = self.subject.numbers if quota.brief_cover_cases else ()
        return select(self.space, quota, seed, numbers, combine=self.subject.implementation.declared)

    @cached_property
    def _thorough_cases(self) -> list[str]:
        return [_case_key(self.at(point)) for point in ordinary_sweep(self.space)[: self.check.thorough]]

    def _is_thorough(self, at: Params, profile: Profile) -> bool:
        if not self.check.thorough:
            return False
        cases = self._thorough_cases
        # Only draws make thorough effort costly, so only then does the profile limit it.
        if self.check.draws:
            cases = cases[: math.ceil(len(cases) * profile.sweep)]
        return _case_key(at) in cases

    def _methods_out_of_time(self, brief: bool) -> frozenset[str]:
        """The methods that are no longer to be called. The others go on being judged."""
        seconds, allowed = self.budget.seconds, self._seconds_allowed
        if brief:  # These cover the range, so they have a time of their own that the sweep cannot use up.
            most = allowed if self.check.decisive else min(SIDE_SHARE * self.profile.seconds, allowed)
            return frozenset(method for method, taken in self._brief_seconds.items() if taken > most)
        if sum(seconds.values()) <= allowed:
            return frozenset()
        # The check's time is up, but a method that took at most a tenth of it is cheap enough to go on.
        return frozenset(method for method, taken in seconds.items() if taken > allowed / 10)

    def _full_effort(self, at: Params, profile: Profile) -> Effort:
        return "thorough" if self._is_thorough(at, profile) else "full"

    def scan(
        self,
        cases: Sequence[Params],
        source: Source,
        brief: bool,
        seed: int | None = None,
        profile: Profile | None = None,
    ) -> list[Entry | None]:
        """The evidence at each of many cases, or None where the parameters are not valid."""
        seed, profile = self.seed if seed is None else seed, profile or self.profile
        # Only brief cases are broadcast, since calls with scalar parameters may take other paths in the code.
        broadcasts = brief and self.subject.implementation.broadcasts
        attempts = []
        for at in cases:
            effort: Effort = "brief" if brief else self._full_effort(at, profile)
            attempts.append(Attempt(at, seed, profile, effort, source, broadcasts=broadcasts))
        return self._run(attempts)

    def run(
        self,
        at: Params,
        seed: int,
        profile: Profile,
        focus: str | None = None,
        effort: Effort | None = None,
        source: Source = "follow-up",
    ) -> Entry | None:
        """The evidence at one case, or None if the parameters are not valid."""
        attempt = Attempt(at, seed, profile, effort or self._full_effort(at, profile), source)
        # An earlier run of all methods includes the one in focus, so its evidence is used if there is any.
        if self._cache_key(attempt) not in self._done:
            attempt = replace(attempt, focus=focus)
        return self._run([attempt])[0]

    def without_broadcast(self, entry: Entry) -> Entry | None:
        """The evidence at an entry's case, from calls that are not joined with those of other cases.

        Broadcasting can itself cause a fault, so none is reported until it has been seen without.
        """
        if not entry.broadcast:
            return entry
        self.budget.confirmed -= {*entry.faults}  # Draws then get the same long test as the first time.
        return self.run(entry.at, entry.seed, self.profile, effort="brief", source=entry.source)

    def _cache_key(self, attempt: Attempt) -> Hashable:
        draws = (attempt.seed, attempt.profile.name) if self.check.draws else attempt.seed
        return _case_key(attempt.at), draws, attempt.effort, attempt.focus, attempt.broadcasts

    def _run(self, attempts: Sequence[Attempt]) -> list[Entry | None]:
        keys = [self._cache_key(attempt) for attempt in attempts]
        by_key = dict(zip(keys, attempts, strict=True))
        waiting = [key for key in by_key if key not in self._done]
        while waiting:
            block, waiting = waiting[: self._block_size], waiting[self._block_size :]
            entries = self._run_block([by_key[key] for key in block])
            self._done.update(zip(block, entries, strict=True))
        return [self._done[key] for key in keys]

    def _run_block(self, attempts: Sequence[Attempt]) -> list[Entry | None]:
        """Run some cases side by side, and size the next block by the time that they took."""
        brief, before = attempts[0].effort == "brief", dict(self.budget.seconds)
        overtime = self._methods_out_of_time(brief)
        entries = side_by_side([partial(self._run_case, attempt, overtime) for attempt in attempts], serve)
        spent = {method: total - before.get(method, 0) for method, total in self.budget.seconds.items()}
        if brief:
            for method, seconds in spent.items():
                self._brief_seconds[method] += seconds
        # Only slow calls are counted, so the sum may be 0.
        block_seconds = sum(spent.values()) or math.ulp(1)
        affordable = len(attempts) * BLOCK_SHARE * self._seconds_allowed / block_seconds
        self._block_size = max(int(min(affordable, BLOCK_GROWTH * self._block_size, LARGEST_BLOCK)), 1)
        return [self.ledger.enter(entry) if entry else None for entry in entries]

    def _run_case(self, attempt: Attempt, overtime: frozenset[str]) -> Entry | None:
        """Call the check's function at one case, and collect its evidence."""

        def new_case(waives: bool) -> Case | Scenario[Any]:
            """With `waives`, calls are made even beyond a documented limit that only warns."""
            trial = Trial(
                subject=self.subject,
                budget=self.budget,
                profile=_with_time_share(attempt.profile, self.subject.implementation.time_share),
                seed=attempt.seed,
                identity=(self.name, sorted(attempt.at.items())),
                effort=attempt.effort,
                focus=attempt.focus,
                overtime=overtime,
                waives=waives,
                broadcasts=attempt.broadcasts,
            )
            if self.variant:
                return Scenario(trial, self.variant.data, attempt.at)
            return Case(trial, self.subject, attempt.at)

        try:
            case = new_case(waives=True)
        except Invalid:
            return None
        evidence = self.check.evidence(case)
        if self.subject.implementation.limits:
            logged = case.trial.logged.values()
            waived = {each.method: each.reason for each in logged if isinstance(each, Waived)}
            evidence = with_excuses(evidence, waived, lambda: self.check.evidence(new_case(waives=False)))
        region: Region = case.region if isinstance(case, Case) else "ordinary"
        entry = Entry(
            at=attempt.at,
            params=case.params,
            region=region,
            seed=attempt.seed,
            profile=attempt.profile.name,
            source=attempt.source,
            broadcast=attempt.broadcasts,
        )
        entry.add(evidence)
        return entry


@functools.cache
def _with_time_share(profile: Profile, share: float) -> Profile:
    return replace(profile, seconds=profile.seconds * share)


def _case_key(at: Params) -> str:
    return repr(sorted(at.items()))
