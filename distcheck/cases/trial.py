"""The state of one unit of work: what it may spend, and what it has seen."""

from __future__ import annotations

import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from distcheck.cases.fault import Fault, LeftOut, Signature
from distcheck.cases.subject import Subject
from distcheck.catalog import Family
from distcheck.model.profiles import Profile
from distcheck.results import Exhibit

MOST_VERDICTS = 500
"""Statistical verdicts that one unit may take, shrinking included. The false-alarm bound rests on this."""


def derived_seed(*parts: Any) -> int:
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:8])


@dataclass
class Trial:
    subject: Subject
    check: str
    profile: Profile
    seed: int
    verdicts_left: int = 0
    points: int = 0
    unanswered: int = 0
    draws: int = 0
    target_seconds: float = 0.0
    left_out: Counter[str] = field(default_factory=Counter)
    exhibits: dict[str, Exhibit] = field(default_factory=dict)
    """By title. The first case to offer one is the example, which is the easiest to read."""
    rules_out: str | None = None
    digits: dict[str, dict[tuple[Any, int], int]] = field(default_factory=lambda: defaultdict(dict))
    history: dict[str, list[Any]] = field(default_factory=lambda: defaultdict(list))
    found: set[Signature] = field(default_factory=set)

    # Of the case in hand:
    case_seed: int = 0
    steady_seed: int = 0
    """Follows from the case alone, for choices that should not make a finding depend on the run's seed."""
    thorough: bool = False
    focus: Signature | None = None
    """While a fault is shrunk, the others need not be looked for."""
    faults: list[Fault] = field(default_factory=list)
    """Those of calls that failed, which every check reports alike."""
    score: float = 0.0
    _siblings: dict[str, Subject] = field(default_factory=dict)

    def take_verdict(self) -> None:
        if not self.verdicts_left:
            raise LeftOut("the statistical verdicts allowed to this check were used up")
        self.verdicts_left -= 1

    def sibling(self, family: type[Family], method: str) -> Subject | None:
        """The implementation that stands for a family in a law that involves several."""
        if self.subject.family is family and self.subject.is_distribution:
            return self.subject if method in self.subject.methods else None
        target = self.subject.target
        for other in target.implementations.values():
            # A user's other classes are separate work, each audited on its own.
            if other.family == family.__name__ and method in other.methods and not other.declared:
                sibling = self._siblings.setdefault(other.name, Subject(target, other))
                sibling.backoff.reports_hangs = False
                return sibling
        return None
