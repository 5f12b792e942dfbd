"""Collects the evidence of one check on one implementation, case by case.

At each case a check says of each method that it was `Judged`, that it has a `Fault`, or why it is `Unjudged`.
An `Entry` holds that for one case, and the `Ledger` holds all entries. The counts and the coverage in a
`Result` are sums over the ledger.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from distcheck.diagnose.digits import Digits, row_of
from distcheck.domains import Params
from distcheck.model.ledger import Evidence, Fault, Judged, Shown, Signature, Unjudged
from distcheck.model.words import assignments, exactly
from distcheck.results import Coverage, DigitMap, Exhibit, Omission, Reason, Region, Source
from distcheck.table.subject import Subject

PRECEDENCE: tuple[Reason, ...] = (
    "doubt",
    "absent",
    "limit",
    "time",
    "slow",
    "failed",
    "unopposed",
    "refused",
    "inconclusive",
)
"""If a method went unjudged for several reasons at one case, the first of these explains the others."""
MOST_EXCLUDED = 3
"""A case counts as judged only if a limit left out at most this many points for each that was judged."""
CHOSEN: tuple[Source, ...] = ("corners", "hypothesis")
"""The sources whose cases crowd around special values, and so say nothing of a share of the range."""
UNRESOLVED = "rounding the inputs could move its values too far for agreement to show anything"


@dataclass(slots=True, eq=False)
class Entry:
    """The evidence at one case, with the parameters, the seed and the profile that replay it."""

    at: Params
    """What the check was given, such as the inputs of a library's class."""
    params: Params
    """The same case in the parameters that a report shows."""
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

    @property
    def methods(self) -> list[str]:
        named = [method for each in self.judged for method in (each.method, *each.stated_by)]
        named += [each.method for each in self.unjudged] + [each.method for each in self.faults]
        return list(dict.fromkeys(named))

    @property
    def plainly_judged(self) -> set[str]:
        """Methods that are sure to have no `omission`. That is nearly always all of them."""
        judged = () if self.unjudged else self.judged
        return {each.method for each in judged if each.values and each.region == "ordinary"}

    @property
    def score(self) -> float:
        """How near the case came to a fault."""
        return max((each.score for each in self.judged), default=0.0)

    def values(self, method: str, regions: Sequence[Region] = ("ordinary", "tail", "extreme")) -> int:
        """How many values of a method were judged, or were what another method was compared with."""
        return sum(
            e.values for e in self.judged if method in (e.method, *e.stated_by) and e.region in regions
        )

    def omission(self, method: str) -> Unjudged | None:
        """Why the method has no verdict at the ordinary points of this case, if it has none."""
        reasons = [each for each in self.unjudged if each.method == method and each.region == "ordinary"]
        excluded = sum(each.values for each in reasons if each.reason == "limit")
        judged = self.values(method, ["ordinary"])
        faulty = any(fault.method == method and fault.region == "ordinary" for fault in self.faults)
        voided = any(each.voids for each in reasons)
        if faulty or (judged and excluded <= MOST_EXCLUDED * judged and not voided):
            return None
        unresolved = Unjudged(method, "inconclusive", UNRESOLVED)
        first = min(reasons, key=lambda each: PRECEDENCE.index(each.reason), default=unresolved)
        if first.reason != "inconclusive":
            return first
        # The method may be inconclusive only because the one that it is compared with ran out of time.
        return next((each for each in self.unjudged if each.reason == "time"), first)


class Ledger:
    """The entries of all cases that were run, in order, and the totals over them."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self.entries: list[Entry] = []
        self.searched: dict[Entry, None] = {}
        """An ordered set of the entries that explore the range, and do not shrink or measure a fault."""
        self.drawn: list[Entry] = []
        """The entries that lie at random over the ordinary range. One that was drawn twice is here twice."""
        self.exhibit: Exhibit | None = None

    def enter(self, entry: Entry) -> Entry:
        """Add an entry. Only the first plot or table that any case offers is kept for the report."""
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
        """How many values the exact reference could not give."""
        return sum(each.values for entry in self.entries for each in entry.unjudged if each.unanswered)

    @property
    def rules_out(self) -> str | None:
        """What a pass excludes, in the words of the first case that says so."""
        return next(
            (e.rules_out for entry in self.entries for e in entry.judged if e.values and e.rules_out), None
        )

    def reasons(self) -> list[tuple[Reason, str]]:
        """Why anything was left out, the commonest first."""
        seen = Counter((each.reason, each.detail) for entry in self.entries for each in entry.unjudged)
        return [reason for reason, _ in seen.most_common()]

    def coverage(self) -> list[Coverage]:
        """For each method, how many ordinary cases of the search were judged, and why the rest were not."""
        judged = Counter[str]()
        omitted: dict[str, dict[tuple[Reason, str], list[Entry]]] = defaultdict(lambda: defaultdict(list))
        examples: dict[tuple[str, str], str] = {}
        times, drawn, chosen = Counter(self.drawn), Counter[str](), Counter[str]()
        for entry in self.searched:
            if entry.region != "ordinary":
                continue
            plainly_judged = entry.plainly_judged
            for method in entry.methods:
                omission = None if method in plainly_judged else entry.omission(method)
                judged.setdefault(method, 0)  # A method that was never judged is listed too.
                if omission:
                    omitted[method][omission.reason, omission.detail].append(entry)
                    examples.setdefault((method, omission.detail), omission.example)
                else:
                    judged[method] += 1
                    drawn[method] += times[entry]
                    if entry.source in CHOSEN:
                        chosen[method] += 1
        return [
            Coverage(
                method=self._subject.label(method),
                judged=count,
                omissions=[
                    _omission(reason, detail, entries, examples[method, detail])
                    for (reason, detail), entries in omitted[method].items()
                ],
                drawn=drawn[method],
                chosen=chosen[method],
            )
            for method, count in judged.items()
        ]

    def digit_maps(self) -> list[DigitMap]:
        """For each method, the fewest correct digits by parameters and by distance into the tail."""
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


def _omission(reason: Reason, detail: str, entries: list[Entry], example: str) -> Omission:
    chosen = sum(entry.source in CHOSEN for entry in entries)
    where = _span([entry.params for entry in entries])
    return Omission(reason, detail, len(entries), where, chosen, example)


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
