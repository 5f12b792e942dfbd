"""Learns how long an implementation's methods take, and where they stall, so that no check waits twice.

A call has stalled if it passed its time limit, and has hung if that was shown to be a fault at ordinary
parameters. Each such call, and each slow one, leaves a mark at its `Place`. Code tends to get slower as a
parameter moves away from the family's example, so later calls beyond a mark are not made. Methods that
usually share their code, such as `cdf` and `sf`, are of one kin and share some of their marks.
"""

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
"""A call of more seconds leaves a mark, if its parameters are what makes it slow."""
SLOWDOWN = 20
"""Parameters are slow ones if a call there takes this many times as long as at the example."""
NEAR = 0.5
"""Parameters within this many decades of the example count as the example."""
FAR_BEYOND = 2
"""A distance in decades of a parameter.

Code that stalls somewhere is taken to be slow this much nearer to the example, and code that is slow
somewhere may hang this much further out.
"""
MOST_STALLS = 2
"""After this many stalls that bear on a place, no call is made there, however far from them it is."""
HUNG = "it hung or crashed in an earlier call"
TOO_SLOW = "it took too much time or memory there"


class Place(NamedTuple):
    """Where a call was made, as far as that bears on its time."""

    region: Region
    position: list[float]
    """How many decades each parameter lies from the example."""
    outside: bool = False
    """Whether some point of the call is off the support, where code often takes another branch."""

    @property
    def is_near(self) -> bool:
        return all(abs(decades) <= NEAR for decades in self.position)


def _stall_group(method: str) -> tuple[str, str]:
    """Methods stall together if they share code and arguments. So a median may answer where ppf cannot."""
    return kin_of(method), METHODS[method].role


def _leads(place: Place, marks: list[Place]) -> list[float]:
    """By how many decades a place lies beyond each mark that bears on it. It is negative if short of one.

    The distance is measured along the parameter in which the mark is farthest from the example.
    """
    leads = []
    for mark in marks:
        # Trouble in a farther region, or off the support, says nothing of calls that keep clear of those.
        if REGIONS.index(mark.region) > REGIONS.index(place.region) or (mark.outside and not place.outside):
            continue
        if mark.is_near:  # Trouble at the example is to be expected everywhere.
            leads.append(0.0)
            continue
        pairs = zip(place.position, mark.position, strict=True)
        here, there = max(pairs, key=lambda pair: abs(pair[1]))
        leads.append(here - there if there > 0 else there - here)
    return leads


def _would_stall(place: Place, stalls: list[Place]) -> bool:
    leads = _leads(place, stalls)
    return len(leads) >= MOST_STALLS or any(lead > -FAR_BEYOND for lead in leads)


class Pace:
    """What all checks have learnt of one implementation, so that none of them waits for it again."""

    def __init__(self) -> None:
        self.first_calls: dict[str, Call] = {}
        """For each method, the small call on which it did its one-time set-up."""
        self.warmed: dict[str, int] = {}
        """The target's count of restarts when each method last did its one-time set-up."""
        self.warmed_off_support: dict[str, int] = {}
        """The same for a call off the support, where code may return before its set-up."""
        self.per_draw: float | None = None
        """The most seconds that a draw has taken at ordinary parameters. None until that is known."""
        self.troubled: set[str] = set()
        """The kins of which some call was slow or gave no answer in time."""
        self._per_value: dict[str, float] = {}
        """The seconds that each further value adds to a call. It is 0 for a method too quick to measure."""
        self._usual: dict[str, float] = {}
        """The seconds for one value in each method's first call, which is at the example."""
        self._smallest: dict[str, tuple[int, float]] = {}
        """The count and the seconds of each method's smallest call, which show what any call costs."""
        self._hangs: defaultdict[str, list[Place]] = defaultdict(list)
        """By method, where it hung or crashed at ordinary parameters. Each of these is a finding."""
        self._stalls: defaultdict[tuple[str, str], list[Place]] = defaultdict(list)
        """The other places at which a call passed its limit."""
        self._slow: defaultdict[str, list[Place]] = defaultdict(list)
        """By kin, the places at which the parameters made a call slow."""
        self._separate: set[tuple[str, Region]] = set()
        """The methods whose calls, in some region, must not share a round trip with others."""
        self._unbroadcast: set[str] = set(METHODS) - {*POINTWISE, *STATISTICS}
        """The methods whose calls are not joined into one call on arrays of parameters."""

    def admit(self, method: str, place: Place) -> None:
        """Raises NoVerdict for a call that is not worth the wait."""
        stalls, slow = self._stalls[_stall_group(method)], _leads(place, self._slow[kin_of(method)])
        if _would_stall(place, self._hangs[method]):
            raise NoVerdict("failed", HUNG, method)
        # Calls at or beyond a slow one are skipped. But far beyond it may lie a hang, which is worth finding
        # once, so those calls are made until one has stalled.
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
        """Stop joining the calls of a slow method. That saves little, and hides which case is slow."""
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
        return any(mark.region == region for mark in self._stalls[_stall_group(method)])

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
        """The time limit for a call: a fixed part, and ten times what the call is expected to take."""
        has_stalled = region != "ordinary" and self.has_stalled(call.method, region)
        overhead = self._smallest.get(call.method, (0, 0.0))[1]
        expected = self.expected_seconds(call.method, call.count) + (overhead if overhead > MEASURABLE else 0)
        return (REPEAT_LIMIT if has_stalled else LIMIT) + 10 * expected

    def is_slower_here(self, method: str, place: Place, per_value: float) -> bool:
        """Whether it is the parameters that make a call this slow, and not the method as such."""
        return not place.is_near and per_value > SLOWDOWN * self._usual.get(method, per_value)

    def timed(self, method: str, place: Place, count: int, seconds: float) -> None:
        """Learn from a call on `count` values that took so many seconds.

        The time of a call is modelled as that of the smallest call so far, plus a cost for each further
        value.
        """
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
                if seconds <= MEASURABLE:  # So short a call can only lower the estimate.
                    per_value = min(per_value, known.get(method, 0.0))
                known[method] = per_value

    def slow(self, method: str, place: Place) -> None:
        self._mark(self._slow[kin_of(method)], method, place)

    def stalled(self, method: str, place: Place) -> None:
        self._mark(self._stalls[_stall_group(method)], method, place)

    def hung(self, method: str, place: Place) -> None:
        self._mark(self._hangs[method], method, place)

    def _mark(self, marks: list[Place], method: str, place: Place) -> None:
        marks.append(place)
        self.troubled.add(kin_of(method))
        self.separate(method, place.region)
