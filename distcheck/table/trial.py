"""The state of one run of a check at one set of parameters, which is called a trial.

A `Trial` says how much work to do, gives the seeds for random choices, and collects what calls log, such as
exceptions and time spent. All trials of one check on one implementation draw on the same `Budget`.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from distcheck.model.ledger import Evidence, Logged, Signature, Spent, Waived
from distcheck.model.profiles import Profile
from distcheck.table.rows import Cell
from distcheck.table.subject import Subject

Effort = Literal["brief", "full", "thorough"]
"""How much work a case gets.

Hundreds of cases are brief, with a few points or a few thousand draws each. Only a few are thorough.
"""
MOST_VERDICTS = 500
"""The most statistical tests of one check on one implementation. The false-alarm bound rests on this."""
SEEDS = 2**30
"""There are this many even seeds and as many odd ones below 2**31, which every language can hold."""
STRIDE = 1327217885
"""An odd step visits every number below a power of two before it repeats one."""


def derived_seed(*parts: Any) -> int:
    """A seed that depends only on the parts, and is the same in every process."""
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:8])


def seed_of_sample(base: int, chunk: int) -> int:
    """The seeds of the sample that all checks share are even, so no verdict can meet one of them."""
    return 2 * ((base + chunk * STRIDE) % SEEDS)


@dataclass
class Budget:
    """What one check on one implementation has left, and what it has used."""

    verdicts: int
    """How many more statistical tests it may make."""
    draws: int = 0
    seconds: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    """The CPU time of each method's slow calls."""
    confirmed: set[Signature] = field(default_factory=set)
    """The faults of draws that have been proved at some case."""
    doubted: set[str] = field(default_factory=set)
    """The methods that are in doubt at some case."""
    is_timed: bool = True
    """False while a finding is described, since a proved fault must be reported however late it is."""


@dataclass
class Trial:
    """One run of a check at one case."""

    subject: Subject
    budget: Budget
    profile: Profile
    seed: int
    """The seed of the run."""
    identity: tuple[Any, ...] = ()
    """The check and the case. With the run's seed, they decide this trial's own random choices."""
    effort: Effort = "full"
    focus: str | None = None
    """The one method to judge, while a fault of it is being shrunk to a simpler case."""
    overtime: frozenset[str] = frozenset()
    """The methods that have used up their time in this check."""
    waives: bool = False
    """Whether calls are made even beyond a documented limit, if a fault there would only be a warning."""
    broadcasts: bool = False
    """Whether its calls may be joined with those of other cases, into one call on arrays of parameters."""
    logged: dict[int, Logged | Cell] = field(default_factory=dict)
    """What its calls logged, and the table's cells that it read, by `id` so that each counts once."""
    filling: Cell | None = None
    """The cell of the table that is being worked out. It keeps a copy of whatever is logged meanwhile."""

    @property
    def brief(self) -> bool:
        return self.effort == "brief"

    @property
    def conditions(self) -> tuple[bool, frozenset[str]]:
        """What two trials must have in common to share a grid or an integral."""
        return self.brief, self.overtime

    @property
    def thorough(self) -> bool:
        return self.effort == "thorough"

    def log(self, entry: Logged | Cell) -> None:
        if self.filling:
            self.filling.logged.append(entry)
            if isinstance(entry, Cell):
                self.filling.cut_short |= entry.cut_short
            else:
                self.filling.cut_short |= getattr(entry, "reason", "") == "time"
        self._count(entry)

    def _count(self, entry: Logged | Cell) -> None:
        if id(entry) in self.logged:
            return
        self.logged[id(entry)] = entry
        if isinstance(entry, Spent):
            self.budget.seconds[entry.method] += entry.seconds
        elif isinstance(entry, Cell):
            for each in entry.logged:
                self._count(each)

    @property
    def evidence(self) -> list[Evidence]:
        """The evidence from calls that gave no answer, including those whose cells another check filled."""
        return [each for each in self.logged.values() if not isinstance(each, Spent | Waived | Cell)]

    @cached_property
    def _own_seed(self) -> int:
        identity = (*self.identity, "brief") if self.brief else self.identity
        return derived_seed(self.seed, *identity)

    @cached_property
    def rng(self) -> np.random.Generator:
        """The generator for a check's own random choices."""
        return np.random.default_rng(self._own_seed)

    @cached_property
    def seeds(self) -> Iterator[int]:
        """Seeds for fresh draws. They are odd, and none comes twice."""
        return (seed_of_sample(self._own_seed, index) + 1 for index in range(SEEDS))
