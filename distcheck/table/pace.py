"""How long an implementation's methods take. A slow one gets fewer points, and none beyond a stall."""

from collections import defaultdict
from typing import NamedTuple

from distcheck.model.calls import DEADLINE, Call
from distcheck.model.ledger import NoVerdict
from distcheck.model.methods import METHODS, POINTWISE, STATISTICS, kin_of
from distcheck.results import REGIONS, Region

LIMIT = 1.0
"""CPU seconds after which a call is stopped. Outside the ordinary region, that is a hang."""
PATIENT_LIMIT = 15.0
"""A hang at ordinary parameters is an error, so a call that asks for little must pass this longer limit."""
FIRST_LIMIT = 30.0
"""The limit for a method's first call in a process, which may compile it or build a table."""
REPEAT_LIMIT = 0.3
"""The limit for a call in a region where the method is already known to hang."""
MEASURABLE = 0.05
"""A shorter call is mostly overhead, and shows only that the method is no slower than that."""
NOTICEABLE = 0.01
"""A quicker call is not timed at all, so that no clock has a say in how quick code is judged."""
SLOW: dict[Region, float] = {"ordinary": 0.15, "tail": MEASURABLE, "extreme": MEASURABLE}
SLOWDOWN = 20
"""Parameters are slow ones if a call there takes this many times as long as at the example."""
NEAR = 0.5
"""Parameters within this many decades of the example count as the example."""
FAR_BEYOND = 2
"""Decades. Code that stalls somewhere is slow this much nearer in, and slow code hangs this much further."""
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


def _alike(method: str) -> tuple[str, str]:
    """Methods stall together if they share code and arguments. So a median may answer where ppf cannot."""
    return kin_of(method), METHODS[method].role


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
    return len(leads) >= MOST_STALLS or any(lead > -FAR_BEYOND for lead in leads)


class Pace:
    """What all checks have learnt of one implementation, so that none of them waits for it again."""

    def __init__(self) -> None:
        self.first_calls: dict[str, Call] = {}
        self.warmed: dict[tuple[str, bool], int] = {}
        """The target's count of restarts when each method last did its one-time set-up.

        The flag is true for a call off the support, where code may return before its set-up.
        """
        self.per_draw: float | None = None
        """The most seconds that a draw has taken at ordinary parameters. None until that is known."""
        self.troubled: set[str] = set()
        """The kins of which some call was slow or gave no answer in time."""
        self._per_value: dict[str, float] = {}
        self._usual: dict[str, float] = {}
        """The seconds for one value in each method's first call, which is at the example."""
        self._smallest: dict[str, tuple[int, float]] = {}
        """The count and the seconds of each method's smallest call, which show what any call costs."""
        self._hangs: defaultdict[str, list[Place]] = defaultdict(list)
        """By method, where it hung or crashed at ordinary parameters. Each of these is a finding."""
        self._stalls: defaultdict[tuple[str, str], list[Place]] = defaultdict(list)
        """The other places at which a call passed its limit."""
        self._slow: defaultdict[str, list[Place]] = defaultdict(list)
        self._separate: set[tuple[str, Region]] = set()
        self._unbroadcast: set[str] = set(METHODS) - {*POINTWISE, *STATISTICS}

    def admit(self, method: str, place: Place) -> None:
        """Raises NoVerdict for a call that is not worth the wait."""
        stalls, slow = self._stalls[_alike(method)], _leads(place, self._slow[kin_of(method)])
        if _would_stall(place, self._hangs[method]):
            raise NoVerdict("failed", HUNG, method)
        # Far beyond a slow call lies a hang, which is worth finding once.
        beyond_slow = any(lead > -0.01 and (lead < FAR_BEYOND or _leads(place, stalls)) for lead in slow)
        if beyond_slow or _would_stall(place, stalls):
            raise NoVerdict("slow", TOO_SLOW, method)

    def can_share(self, call: Call, region: Region) -> bool:
        """Whether a call promises to be quick, so that it can share a round trip with others."""
        method = call.method
        if method not in self._usual or (method, region) in self._separate:
            return False
        return not self._per_value.get(method) or self.expected_seconds(method, call.count) < DEADLINE

    def separate(self, method: str, region: Region) -> None:
        """From now on the method and its kin are called alone in this region."""
        self._separate |= {(other, region) for other in METHODS if kin_of(other) == kin_of(method)}

    def can_broadcast(self, method: str) -> bool:
        return method not in self._unbroadcast

    def broadcast_took(self, method: str, seconds_per_case: float) -> None:
        """Broadcasting saves only the fixed cost of a call, and would hide which case is the slow one."""
        if seconds_per_case > NOTICEABLE / 10:
            self._unbroadcast.add(method)

    def is_quick(self, method: str) -> bool:
        return not self._per_value.get(method) and kin_of(method) not in self.troubled

    def is_costly(self, method: str) -> bool:
        """Whether even its smallest call takes a noticeable time, as a search for a root does."""
        return self._smallest.get(method, (0, 0.0))[1] > NOTICEABLE

    def is_timed(self, method: str) -> bool:
        return method in self._per_value

    def is_routine(self, method: str, seconds: float) -> bool:
        """Whether a call of this length tells nothing new of the method's pace."""
        return seconds < NOTICEABLE and self._per_value.get(method) == 0

    def promises_an_answer(self, call: Call) -> bool:
        """Whether earlier calls suggest that this one would be answered in a moment."""
        count, seconds = self._smallest.get(call.method, (1, LIMIT))
        return seconds * max(call.count / count, 1) < LIMIT / SLOWDOWN

    def has_stalled(self, method: str, region: Region) -> bool:
        return any(mark.region == region for mark in self._stalls[_alike(method)])

    def has_hung(self, method: str) -> bool:
        return bool(self._hangs[method])

    def kin_hangs(self, method: str, place: Place) -> bool:
        """Whether this method, or one that shares its code, is known to hang at these parameters."""
        place = place._replace(outside=True)
        kin = (marks for other, marks in self._hangs.items() if kin_of(other) == kin_of(method))
        return any(_would_stall(place, marks) for marks in kin)

    def expected_seconds(self, method: str, count: int) -> float:
        return self._per_value.get(method, 0.0) * count

    def limit(self, call: Call, region: Region) -> float:
        known = region != "ordinary" and self.has_stalled(call.method, region)
        overhead = self._smallest.get(call.method, (0, 0.0))[1]
        expected = self.expected_seconds(call.method, call.count) + (overhead if overhead > MEASURABLE else 0)
        return (REPEAT_LIMIT if known else LIMIT) + 10 * expected

    def is_slower_here(self, method: str, place: Place, per_value: float) -> bool:
        """Whether it is the parameters that make a call this slow, and not the method as such."""
        return not place.is_near and per_value > SLOWDOWN * self._usual.get(method, per_value)

    def timed(self, method: str, place: Place, count: int, seconds: float) -> None:
        per_value, known = seconds / max(count, 1), self._per_value
        self._usual.setdefault(method, per_value)
        if seconds > NOTICEABLE and place.region != "ordinary":
            self.separate(method, place.region)  # A hang may come next, and would be waited for twice.
        if seconds > SLOW[place.region] and self.is_slower_here(method, place, per_value):
            self.slow(method, place)
        elif place.region == "ordinary" and not place.outside:
            fewest, overhead = self._smallest.get(method, (count, seconds))
            if count > fewest:
                per_value = max(seconds - overhead, 0) / (count - fewest)
            else:
                self._smallest[method] = count, seconds
            if count > fewest or method not in POINTWISE or method not in known:
                known[method] = per_value if seconds > MEASURABLE else min(per_value, known.get(method, 0.0))

    def slow(self, method: str, place: Place) -> None:
        self._mark(self._slow[kin_of(method)], method, place)

    def stalled(self, method: str, place: Place) -> None:
        self._mark(self._stalls[_alike(method)], method, place)

    def hung(self, method: str, place: Place) -> None:
        self._mark(self._hangs[method], method, place)

    def _mark(self, marks: list[Place], method: str, place: Place) -> None:
        marks.append(place)
        self.troubled.add(kin_of(method))
        self.separate(method, place.region)
