"""Keeps a slow target from making a slow audit: it gets fewer points, and none beyond a stall."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakKeyDictionary

from distcheck.model.calls import Call
from distcheck.model.ledger import NoVerdict
from distcheck.model.methods import POINTWISE, kin_of
from distcheck.results import REGIONS, Region
from distcheck.targets.target import Target

LIMIT = 1.0
"""CPU seconds after which a call is stopped. Outside the ordinary region, that is a hang."""
PATIENT_LIMIT = 15.0
"""An error needs more: a call that passes this, though it asks for little."""
FIRST_LIMIT = 30.0
"""For a method's first call in a process, which may compile it or build a table."""
BRIEF_LIMIT = 0.3
"""For a call at a place where a hang is already known."""
MEASURABLE = 0.05
"""A shorter call is mostly overhead, and says only that the pace is no worse."""
SLOW: dict[Region, float] = {"ordinary": 0.15, "tail": MEASURABLE, "extreme": MEASURABLE}
SLOWDOWN = 20
"""Parameters are slow ones if a call there takes this many times as long as at the example."""
NEAR = 0.5
"""Parameters within this many decades of the example count as the example."""
MOST_STALLS = 2
HUNG = "it hung or crashed in an earlier call"
TOO_SLOW = "it took too much time or memory there"


class Place(NamedTuple):
    region: Region
    position: list[float]
    """How many decades each parameter lies from the example."""
    outside: bool = False
    """Whether some point of the call is off the support, where code often takes another branch."""

    @property
    def is_near(self) -> bool:
        return all(abs(decades) <= NEAR for decades in self.position)


def _leads(place: Place, marks: list[Place]) -> list[float]:
    """By how many decades a place lies beyond each mark that bears on it, on that mark's farthest axis."""
    leads = []
    for mark in marks:
        if REGIONS.index(mark.region) <= REGIONS.index(place.region) and mark.outside <= place.outside:
            pairs = zip(place.position, mark.position, strict=True)
            here, there = max(pairs, key=lambda pair: abs(pair[1]), default=(0, 0))
            leads.append(0.0 if mark.is_near else (here - there) * (1 if there > 0 else -1))
    return leads


def _would_stall(place: Place, stalls: list[Place]) -> bool:
    leads = _leads(place, stalls)
    return len(leads) >= MOST_STALLS or any(lead > -2 for lead in leads)


def _places() -> defaultdict[str, list[Place]]:
    return defaultdict(list)


@dataclass
class Timings:
    """What all checks in this process have learnt of one implementation, so that none waits for it again."""

    hangs: defaultdict[str, list[Place]] = field(default_factory=_places)
    """By method, the hangs and crashes at ordinary parameters that were reported."""
    waits: defaultdict[str, list[Place]] = field(default_factory=_places)
    """By kin, the ordinary parameters at which a call passed LIMIT but came back."""
    pace: dict[str, float] = field(default_factory=dict)
    """Seconds for one point or draw. It stays 0 for a quick method, whose points then depend on no clock."""
    smallest: dict[str, tuple[int, float]] = field(default_factory=dict)
    """The count and the seconds of each method's smallest call, which show what any call costs."""
    first_calls: dict[str, Call] = field(default_factory=dict)
    warmed: dict[str, int] = field(default_factory=dict)
    """The target's count of restarts when each method last did its one-time set-up."""
    one_by_one: bool = False
    """Whether a round trip with many calls has stalled or crashed."""


_TIMINGS: WeakKeyDictionary[Target, dict[str, Timings]] = WeakKeyDictionary()


class Pacer:
    """One unit's view of one implementation."""

    def __init__(self, target: Target, implementation: str, persistent: bool) -> None:
        """A `persistent` unit goes to slow parameters even if another unit has had to wait there."""
        self.timings = _TIMINGS.setdefault(target, {}).setdefault(implementation, Timings())
        self.seconds: defaultdict[str, float] = defaultdict(float)
        self._persistent = persistent
        self._slow, self._stalled = _places(), _places()
        self._usual: dict[str, float] = {}

    def admit(self, method: str, place: Place) -> None:
        """Raises NoVerdict for a call that is not worth the wait."""
        kin = kin_of(method)
        if self.is_quick(method):
            return
        if _would_stall(place, self.timings.hangs[method]):
            raise NoVerdict("failed", HUNG, method)
        waits = [] if self._persistent else _leads(place, self.timings.waits[kin])
        stalls, slow = self._stalled[kin], _leads(place, self._slow[kin])
        # Far beyond a slow call lies a hang, which is worth finding once.
        beyond_slow = any(lead > -0.01 and (lead < 2 or bool(_leads(place, stalls))) for lead in slow)
        if _would_stall(place, stalls) or beyond_slow or any(lead > -0.01 for lead in waits):
            raise NoVerdict("slow", TOO_SLOW, method)

    def is_quick(self, method: str) -> bool:
        """Whether it has always answered at once at ordinary parameters, so that calls need no pacing."""
        timings, kin = self.timings, kin_of(method)
        marks = (*timings.hangs[method], *timings.waits[kin], *self._slow[kin], *self._stalled[kin])
        return not (timings.one_by_one or timings.pace.get(method) or marks)

    def has_been_quick(self, call: Call) -> bool:
        """Whether calls so far promise an answer to this one in a moment."""
        count, seconds = self.timings.smallest.get(call.method, (1, LIMIT))
        return seconds * max(call.count / count, 1) < LIMIT / SLOWDOWN

    def has_stalled(self, method: str, region: Region) -> bool:
        return any(mark.region == region for mark in self._stalled[kin_of(method)])

    def kin_hangs(self, method: str, place: Place) -> bool:
        """Whether this method, or one that shares its code, is known to hang at these parameters."""
        place = place._replace(outside=True)
        kin = (marks for other, marks in self.timings.hangs.items() if kin_of(other) == kin_of(method))
        return any(_would_stall(place, marks) for marks in kin)

    def expected_seconds(self, method: str, count: int) -> float:
        return self.timings.pace.get(method, 0.0) * count

    def limit(self, call: Call, place: Place) -> float:
        known = place.region != "ordinary" and self.has_stalled(call.method, place.region)
        overhead = self.timings.smallest.get(call.method, (0, 0.0))[1]
        expected = self.expected_seconds(call.method, call.count) + (overhead if overhead > MEASURABLE else 0)
        return (BRIEF_LIMIT if known else LIMIT) + 10 * expected

    def is_slower_here(self, method: str, place: Place, pace: float) -> bool:
        """Whether the parameters make a call this slow, and not the method as such."""
        return not place.is_near and pace > SLOWDOWN * self._usual.get(method, pace)

    def timed(self, method: str, place: Place, count: int, seconds: float) -> None:
        pace, paces = seconds / max(count, 1), self.timings.pace
        self.seconds[method] += seconds
        self._usual.setdefault(method, max(pace, paces.get(method, 0.0)))
        if seconds > SLOW[place.region] and self.is_slower_here(method, place, pace):
            self.slow(method, place)
            if seconds > LIMIT and place.region == "ordinary":
                self.timings.waits[kin_of(method)].append(place)
        elif place.region == "ordinary" and not place.outside:
            fewest, overhead = self.timings.smallest.get(method, (count, seconds))
            if count > fewest:
                pace = max(seconds - overhead, 0) / (count - fewest)
            else:
                self.timings.smallest[method] = count, seconds
            if count > fewest or method not in POINTWISE or method not in paces:
                paces[method] = pace if seconds > MEASURABLE else min(pace, paces.get(method, 0.0))

    def slow(self, method: str, place: Place) -> None:
        self._slow[kin_of(method)].append(place)

    def stalled(self, method: str, place: Place) -> None:
        self._stalled[kin_of(method)].append(place)
