"""Runs one check on one implementation, at one point after another."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from distcheck.calling.ahead import fetch_ahead
from distcheck.calling.subject import Subject
from distcheck.calling.trial import MOST_VERDICTS, Budget, Trial, derived_seed
from distcheck.checks.registry import Check, Variant
from distcheck.compare.case import Case
from distcheck.compare.scenario import Scenario
from distcheck.domains import Params
from distcheck.engine.ledger import Entry, Ledger
from distcheck.engine.waivers import with_excuses
from distcheck.model.ledger import Evidence, Invalid
from distcheck.model.profiles import Profile
from distcheck.search.driver import Quota
from distcheck.search.space import Point, Space
from distcheck.search.sweep import extreme_sweep, ordinary_sweep

Look = Literal["brief", "full", "thorough"]

FULL_WEIGHT = 80
"""A check that sweeps this many cases gets all of the profile's random examples, and others in proportion."""
FEWER = 0.25
FEW_CASES = 8
"""A check with fewer looks at how calls are made, and not at what they give over the range."""
FEWEST_STEPS = 10
"""Hypothesis does not start to climb with fewer examples."""
SCREEN_SHARE = 0.05
"""Of a unit's time, what each method may spend on being screened."""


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
        self._done: dict[str, Entry | None] = {}
        self._prepared: dict[str, Case | Scenario[Any] | None] = {}
        self._screening = defaultdict[str, float](float)
        """The seconds that each method has spent on brief looks."""

    @cached_property
    def space(self) -> Space:
        return (
            Space.of(self.variant.parameters, self.subject.precision.dtype)
            if self.variant
            else self.subject.space
        )

    def at(self, point: Point) -> Params:
        """What the check is given at a point: a variant's parameters, or a library's inputs."""
        params = self.space.exact(point)
        return self.space.rounded(params) if self.variant else self.subject.inputs(params)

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
        costly = self.subject.implementation.recompiles and check.needs == (("sample",),)
        share = FEWER if costly or (check.overlaps and in_catalog) else 1
        cases, extremes = check.cases * share, check.extremes * share * in_catalog
        close = math.ceil(profile.close * min(cases, FULL_WEIGHT) / FULL_WEIGHT)
        return Quota(
            ordinary=math.ceil(min(cases, len(ordinary_sweep(self.space))) * profile.sweep),
            boundaries=not in_catalog and cases >= FEW_CASES,
            extreme=math.ceil(min(extremes, len(extreme_sweep(self.space))) * profile.sweep**2),
            drawn=close if cases >= FEW_CASES or profile.sweep >= 1 else 0,
            screened=0 if costly else math.ceil(profile.examples * check.share_screened(self.subject)),
            spread=profile.examples,
            drawn_extreme=close // 2,
            climb=profile.close if profile.close >= FEWEST_STEPS else 0,
        )

    @cached_property
    def _closest(self) -> list[str]:
        return [_text(self.at(point)) for point in ordinary_sweep(self.space)[: self.check.thorough]]

    def _is_thorough(self, at: Params, profile: Profile) -> bool:
        # Only draws make a close look costly.
        count = math.ceil(len(self._closest) * profile.sweep) if self.check.draws else None
        return _text(at) in self._closest[:count]

    def _shared(self, profile: Profile) -> Profile:
        """With only the implementation's share of the time."""
        return replace(profile, seconds=profile.seconds * self.subject.implementation.time_share)

    def _overtime(self, brief: bool) -> frozenset[str]:
        """The methods whose time is up. The others go on being judged."""
        seconds, allowed = self.subject.pacer.seconds, self._shared(self.profile).seconds
        if brief:
            most = min(SCREEN_SHARE * self.profile.seconds, allowed / 2)
            return frozenset(method for method, taken in self._screening.items() if taken > most)
        spent = sum(seconds.values()) > allowed
        return frozenset(method for method in seconds if spent and seconds[method] > allowed / 10)

    def _key(self, at: Params, seed: int, profile: Profile, look: Look) -> str:
        return repr((_text(at), seed, profile.name if self.check.draws else "", look))

    def _look(self, at: Params, profile: Profile, asked: Look) -> Look:
        return "thorough" if asked == "full" and self._is_thorough(at, profile) else asked

    def prepare(self, cases: Sequence[Params], look: Look) -> None:
        """Fetch in one round trip what the search is about to ask at these cases."""
        self._prepared.clear()
        if not self.check.calls:
            return
        for at in cases:
            own = self._look(at, self.profile, look)
            if (key := self._key(at, self.seed, self.profile, own)) not in self._done:
                self._prepared[key] = self._given(at, self.seed, self.profile, own)
        fetch_ahead([case for case in self._prepared.values() if isinstance(case, Case)], self.check.calls)

    def run(
        self, at: Params, seed: int, profile: Profile, focus: str | None = None, look: Look = "full"
    ) -> Entry | None:
        """The evidence at one case, or None if the parameters are not valid. It is entered in the ledger."""
        look = self._look(at, profile, look)
        key = self._key(at, seed, profile, look)
        for kept in (key, f"{key} {focus}"):
            if kept in self._done:
                return self._done[kept]
        given = (None if focus else self._prepared.pop(key, None)) or self._given(
            at, seed, profile, look, focus
        )
        entry = self._entry(at, seed, given) if given else None
        self._done[f"{key} {focus}" if focus else key] = entry
        return entry

    def _given(
        self, at: Params, seed: int, profile: Profile, look: Look, focus: str | None = None
    ) -> Case | Scenario[Any] | None:
        brief, case = look == "brief", sorted(at.items())
        # A full look must not reuse the draws of the brief one that led to it.
        own = derived_seed(seed, self.name, case, "brief") if brief else derived_seed(seed, self.name, case)
        steady, overtime = derived_seed(0, self.name, case), self._overtime(brief)
        profile = self._shared(profile)
        trial = Trial(
            self.subject, self.budget, profile, own, steady, look == "thorough", focus, brief, overtime, {}
        )
        try:
            return self._case(trial, at)
        except Invalid:
            return None

    def _case(self, trial: Trial, at: Params) -> Case | Scenario[Any]:
        return Scenario(trial, self.variant.data, at) if self.variant else Case(trial, self.subject, at)

    def _within_limits(self, trial: Trial, at: Params) -> list[Evidence]:
        return self.check.evidence(self._case(replace(trial, waived=None, log=[]), at))

    def _entry(self, at: Params, seed: int, given: Case | Scenario[Any]) -> Entry:
        trial, seconds = given.trial, self.subject.pacer.seconds
        trial.overtime, before = self._overtime(trial.brief), dict(seconds)  # it may have waited for its turn
        evidence = self.check.evidence(given)
        evidence = with_excuses(evidence, trial.waived or {}, lambda: self._within_limits(trial, at))
        if trial.brief:
            for method, total in seconds.items():
                self._screening[method] += total - before.get(method, 0)
        region = given.region if isinstance(given, Case) else "ordinary"
        return self.ledger.enter(at, given.params, region, seed, trial.profile.name, evidence)


def _text(at: Params) -> str:
    return repr(sorted(at.items()))
