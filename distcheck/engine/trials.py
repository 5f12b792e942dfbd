"""Runs one check on one implementation, at one point after another."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from distcheck.calling.ahead import fetch_ahead
from distcheck.calling.subject import Subject
from distcheck.calling.trial import MOST_VERDICTS, Budget, Trial, derived_seed
from distcheck.checks.registry import Check, Variant
from distcheck.compare.case import Case
from distcheck.compare.scenario import Scenario
from distcheck.domains import Params
from distcheck.engine.ledger import Entry, Ledger
from distcheck.model.ledger import Invalid
from distcheck.model.profiles import Profile
from distcheck.search.driver import Quota
from distcheck.search.space import Point, Space
from distcheck.search.sweep import extreme_sweep, ordinary_sweep

FULL_WEIGHT = 80
"""A check that sweeps this many cases gets all of the profile's random examples, and others in proportion."""
FEWER = 0.25
FEW_CASES = 8
"""A check with fewer looks at how calls are made, and not at what they give over the range."""
FEWEST_STEPS = 10
"""Hypothesis does not start to climb with fewer examples."""
AT_ONCE = 32
"""Cases to a round trip."""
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
        self._screened: dict[str, Entry | None] = {}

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

    def _overtime(self) -> frozenset[str]:
        """Once the unit's time is up, the methods that took it. The others go on being judged."""
        seconds, allowed = self.subject.pacer.seconds, self.profile.seconds
        spent = sum(seconds.values()) > allowed
        return frozenset(method for method in seconds if spent and seconds[method] > allowed / 10)

    def run(
        self, at: Params, seed: int, profile: Profile, focus: str | None = None, thorough: bool = False
    ) -> Entry | None:
        """The evidence at one case, or None if the parameters are not valid. It is entered in the ledger."""
        thorough = thorough or self._is_thorough(at, profile)
        key = repr((_text(at), seed, profile.name if self.check.draws else "", thorough))
        for kept in (key, f"{key} {focus}"):
            if kept in self._done:
                return self._done[kept]
        trial = self._trial(at, seed, profile, thorough=thorough, focus=focus, overtime=self._overtime())
        entry = self._entry(trial, at, seed, self._given(trial, at))
        self._done[f"{key} {focus}" if focus else key] = entry
        return entry

    def screen(self, cases: Sequence[Params]) -> Iterator[Entry | None]:
        """A brief look at each case, with many to a round trip."""
        seconds, allowed = self.subject.pacer.seconds, SCREEN_SHARE * self.profile.seconds
        before, overtime = dict(seconds), set[str]()
        for start in range(0, len(cases), AT_ONCE):
            part = cases[start : start + AT_ONCE]
            fresh = {key: at for at in part if (key := _text(at)) not in self._screened}
            trials = {
                key: self._trial(at, self.seed, self.profile, brief=True, overtime=overtime)
                for key, at in fresh.items()
            }
            given = {key: self._given(trials[key], at) for key, at in fresh.items()}
            if self.check.calls:
                fetch_ahead([case for case in given.values() if isinstance(case, Case)], self.check.calls)
            for at in part:
                if (key := _text(at)) not in self._screened:
                    self._screened[key] = self._entry(trials[key], at, self.seed, given[key])
                    overtime.update(m for m in seconds if seconds[m] - before.get(m, 0) > allowed)
                yield self._screened[key]

    def _trial(self, at: Params, seed: int, profile: Profile, **more: Any) -> Trial:
        # A full look must not reuse the draws of the brief one that led to it.
        own = derived_seed(seed, self.name, sorted(at.items()), *(["brief"] if "brief" in more else []))
        steady = derived_seed(0, self.name, sorted(at.items()))
        return Trial(self.subject, self.budget, profile, own, steady, **more)

    def _given(self, trial: Trial, at: Params) -> Case | Scenario[Any] | None:
        try:
            return Scenario(trial, self.variant.data, at) if self.variant else Case(trial, self.subject, at)
        except Invalid:
            return None

    def _entry(self, trial: Trial, at: Params, seed: int, given: Case | Scenario[Any] | None) -> Entry | None:
        if given is None:
            return None
        region = given.region if isinstance(given, Case) else "ordinary"
        return self.ledger.enter(
            at, given.params, region, seed, trial.profile.name, self.check.evidence(given)
        )


def _text(at: Params) -> str:
    return repr(sorted(at.items()))
