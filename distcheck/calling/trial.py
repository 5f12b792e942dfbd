"""One run of a check at one point of its search, and what the unit that it belongs to may spend."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from distcheck.calling.subject import Subject
from distcheck.model.ledger import Evidence, Signature
from distcheck.model.profiles import Profile

MOST_VERDICTS = 500
"""Statistical verdicts that one unit may take, shrinking included. The false-alarm bound rests on this."""


def derived_seed(*parts: Any) -> int:
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:8])


@dataclass
class Budget:
    """Lasts as long as a unit."""

    verdicts: int
    """How many are left."""
    draws: int = 0
    """How many were taken."""
    confirmed: set[Signature] = field(default_factory=set)
    """Faults of draws that need no long second look again."""


@dataclass
class Trial:
    subject: Subject
    budget: Budget
    profile: Profile
    seed: int
    steady_seed: int
    """Follows from the case alone, for choices that should not make a finding depend on the run's seed."""
    thorough: bool = False
    focus: str | None = None
    """While a fault of one method is shrunk, the other methods need not be called."""
    brief: bool = False
    """Whether the case is one of hundreds, of which each gets a few points or a few thousand draws."""
    overtime: frozenset[str] = frozenset()
    """The methods that have used up their time in this unit."""
    waived: dict[str, str] | None = None
    """By method, the reason of a limit that only warns and that a call went past. With None, no call does."""
    log: list[Evidence] = field(default_factory=list)
    """The evidence of calls that gave no answer. It counts whichever check made them."""

    @cached_property
    def rng(self) -> np.random.Generator:
        """For a check's own choices."""
        return np.random.default_rng(self.seed)

    @cached_property
    def seeds(self) -> Iterator[int]:
        """Seeds for the target. None comes twice: an odd stride visits every number below 2**31 once."""
        seeds = ((self.seed + index * 1327217885) % 2**31 for index in range(2**31))
        return filter(None, seeds)  # 0 is that of probes and pilot draws
