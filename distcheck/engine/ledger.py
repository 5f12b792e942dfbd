"""The evidence of one unit, case by case. Everything that its result says follows from this."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from distcheck.diagnose.digits import Digits, row_of
from distcheck.domains import Params
from distcheck.model.ledger import Evidence, Fault, Judged, Shown, Signature, Unjudged
from distcheck.model.words import assignments, exactly
from distcheck.results import Coverage, DigitMap, Exhibit, Omission, Reason, Region, Source
from distcheck.table.subject import Subject

PRECEDENCE: tuple[Reason, ...] = (
    "absent",
    "limit",
    "time",
    "slow",
    "failed",
    "unopposed",
    "refused",
    "inconclusive",
)
"""Of several reasons at one case, an earlier one explains the later ones."""
MOST_EXCLUDED = 3
"""A case counts as judged only if a limit left out at most this many points for each that was judged."""
UNRESOLVED = "rounding the inputs could move its values too far for agreement to show anything"


@dataclass(frozen=True, eq=False)
class Entry:
    """The evidence at one case, with what replays it."""

    at: Params
    params: Params
    region: Region
    seed: int
    profile: str
    source: Source
    broadcast: bool
    """Whether its values may have come from calls on arrays of parameters."""
    judged: list[Judged] = field(default_factory=list)
    unjudged: list[Unjudged] = field(default_factory=list)
    faults: dict[Signature, Fault] = field(default_factory=dict)
    shown: list[Shown] = field(default_factory=list)

    def add(self, evidence: Iterable[Evidence]) -> None:
        for each in evidence:
            if isinstance(each, Judged):
                self.judged.append(each)
            elif isinstance(each, Unjudged):
                self.unjudged.append(each)
            elif isinstance(each, Fault):
                first = self.faults.get(each.signature)
                self.faults[each.signature] = first.with_also(each) if first else each
            else:
                self.shown.append(each)

    @property
    def has_verdict(self) -> bool:
        return bool(self.faults) or any(each.values for each in self.judged)

    @cached_property
    def methods(self) -> list[str]:
        named = [method for each in self.judged for method in (each.method, *each.stated_by)]
        named += [each.method for each in self.unjudged] + [each.method for each in self.faults]
        return list(dict.fromkeys(named))

    @cached_property
    def _plainly_judged(self) -> set[str]:
        return {each.method for each in self.judged if each.values and each.region == "ordinary"}

    @property
    def score(self) -> float:
        """How near the case came to a fault."""
        return max((each.score for each in self.judged), default=0.0)

    def values(self, method: str, regions: Sequence[Region] = ("ordinary", "tail", "extreme")) -> int:
        return sum(
            e.values for e in self.judged if method in (e.method, *e.stated_by) and e.region in regions
        )

    def omission(self, method: str) -> Unjudged | None:
        """Why the method has no verdict at the ordinary points of this case, if it has none."""
        if not self.unjudged and method in self._plainly_judged:
            return None
        reasons = [each for each in self.unjudged if each.method == method and each.region == "ordinary"]
        excluded = sum(each.values for each in reasons if each.reason == "limit")
        judged = self.values(method, ["ordinary"])
        faulty = any(fault.method == method and fault.region == "ordinary" for fault in self.faults)
        stands = judged and excluded <= MOST_EXCLUDED * judged and not any(each.voids for each in reasons)
        if faulty or stands:
            return None
        unresolved = Unjudged(method, "inconclusive", UNRESOLVED)
        first = min(reasons, key=lambda each: PRECEDENCE.index(each.reason), default=unresolved)
        # What it is compared with may be the method whose time is up.
        overtime = (each for each in self.unjudged if each.reason == "time")
        return next(overtime, first) if first.reason == "inconclusive" else first


class Ledger:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self.entries: list[Entry] = []
        self.searched: dict[Entry, None] = {}
        """Those that the search chose in order to cover the range, and not to shrink or measure a fault."""
        self.drawn: list[Entry] = []
        """Those that lie at random over the ordinary range. One that was drawn twice is here twice."""
        self.exhibit: Exhibit | None = None

    def enter(self, entry: Entry) -> Entry:
        for shown in entry.shown:
            self.exhibit = self.exhibit or shown.make()
        entry.shown.clear()  # They hold on to the draws.
        self.entries.append(entry)
        return entry

    @property
    def sources(self) -> dict[Source, int]:
        return dict(Counter(entry.source for entry in self.entries if entry.has_verdict))

    @property
    def cases(self) -> int:
        return sum(entry.has_verdict for entry in self.entries)

    @property
    def values(self) -> int:
        return sum(each.values for entry in self.entries for each in entry.judged)

    @property
    def unanswered(self) -> int:
        return sum(each.values for entry in self.entries for each in entry.unjudged if each.unanswered)

    @property
    def rules_out(self) -> str | None:
        return next(
            (e.rules_out for entry in self.entries for e in entry.judged if e.values and e.rules_out), None
        )

    def reasons(self) -> list[tuple[Reason, str]]:
        """Why anything was left out, the commonest first."""
        seen = Counter((each.reason, each.detail) for entry in self.entries for each in entry.unjudged)
        return [reason for reason, _ in seen.most_common()]

    def coverage(self) -> list[Coverage]:
        judged = Counter[str]()
        omitted: dict[str, dict[tuple[Reason, str], list[Params]]] = defaultdict(lambda: defaultdict(list))
        times, drawn = Counter(self.drawn), Counter[str]()
        for entry in self.searched:
            if entry.region != "ordinary":
                continue
            for method in entry.methods:
                omission = entry.omission(method)
                judged[method] += not omission
                drawn[method] += 0 if omission else times[entry]
                if omission:
                    omitted[method][omission.reason, omission.detail].append(entry.params)
        return [
            Coverage(
                self._subject.label(method),
                count,
                [Omission(*why, len(cases), _span(cases)) for why, cases in omitted[method].items()],
                drawn[method],
            )
            for method, count in judged.items()
        ]

    def digit_maps(self) -> list[DigitMap]:
        subject = self._subject
        digits: dict[str, Digits] = {}
        for entry in self.searched:
            row = row_of(subject.space, entry.params)
            for each in entry.judged:
                if each.accuracy:
                    if each.method not in digits:
                        digits[each.method] = Digits(subject.label(each.method), subject.precision.digits)
                    digits[each.method].add(row, each.accuracy, entry.region == each.region == "ordinary")
        return [shown for own in digits.values() if (shown := own.map())]

    def sizes(self, signature: Signature) -> list[tuple[Params, float]]:
        """How large a fault is at each ordinary case that judged its method: 0 where it is absent."""
        return [
            (entry.params, entry.faults[signature].size if signature in entry.faults else 0.0)
            for entry in self.entries
            if entry.region == "ordinary" and (signature in entry.faults or entry.values(signature.method))
        ]

    def pairs(self, method: str) -> list[tuple[Params, Any, Any]]:
        """The exact and the observed value of a statistic, at every case that has both."""
        return [
            (entry.params, *each.accuracy.pair)
            for entry in self.entries
            for each in entry.judged
            if each.method == method and each.accuracy and each.accuracy.pair
        ]


def _span(cases: list[Params]) -> str:
    """The parameters of some cases, in words."""
    if len(cases) == 1 or any(np.ndim(value) for value in cases[0].values()):
        return assignments(cases[0]) + (" and others" if len(cases) > 1 else "")
    ends = {
        name: (exactly(min(c[name] for c in cases)), exactly(max(c[name] for c in cases)))
        for name in cases[0]
    }
    return ", ".join(
        f"{name}={low}" if low == high else f"{name} from {low} to {high}"
        for name, (low, high) in ends.items()
    )
