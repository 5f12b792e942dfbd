"""Sends the trial calls for one candidate to the process in which the target runs."""

from dataclasses import replace
from typing import Any, Protocol

from distcheck.discovery.records import Attempt, Candidate, LibraryFacts, Outcome, Survey
from distcheck.domains import Params
from distcheck.errors import UsageError
from distcheck.model.calls import CallFailed

LIMIT = 10.0
"""The CPU seconds that one trial call gets. The first call of a method may have to compile it."""
MOST_LOST = 3
"""After so many calls that hang or crash, the candidate is left out."""


class Explore(Protocol):
    """Makes a request of the target's `Explorer`: the name of one of its methods, and the arguments."""

    def __call__(self, *request: Any, limit: float | None = None) -> Any: ...


class LeftOut(Exception):
    """No declaration can be worked out for a candidate. The message says why."""


class Probe:
    def __init__(self, explore: Explore, candidate: Candidate, survey: Survey, in_a_package: bool) -> None:
        self._explore, self.candidate, self.in_a_package = explore, candidate, in_a_package
        self.key_names, self.key = survey.key_names, survey.key
        self.first_failure = ""
        """The first exception of any call, which is the likeliest reason if nothing can be called."""
        self._lost: dict[str, Outcome] = {}
        """The calls that have hung or crashed, by their templates. They are not waited for again."""

    def attempt(
        self, build: str, template: str, params: Params, x: Any = None, each: bool = False, size: int = 0
    ) -> Outcome:
        if template in self._lost:
            return self._lost[template]
        candidate = self.candidate
        attempt = Attempt(candidate.place, build, template, params, x, each, size, bool(candidate.library))
        try:
            outcome: Outcome = self._explore("attempt", attempt, LIMIT, limit=LIMIT)
        except (CallFailed, UsageError) as error:
            outcome = Outcome(failure=" ".join(str(error).split()), lost=True)
        if outcome.lost:
            self._lost[template] = replace(outcome, values=None)
            if len(self._lost) >= MOST_LOST:
                raise LeftOut(f"its calls hang or crash: {outcome.failure}")
        self.first_failure = self.first_failure or outcome.failure
        return outcome

    def library_facts(self, params: Params, discrete: bool) -> LibraryFacts:
        name, place = self.candidate.name, self.candidate.place
        try:
            facts: LibraryFacts = self._explore("library_facts", name, place, params, discrete)
        except (CallFailed, UsageError) as error:
            raise LeftOut(" ".join(str(error).split()).removeprefix(f"{name}: ")) from None
        return facts
