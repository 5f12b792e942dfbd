"""A report's results, arranged as the page's templates show them.

An `Audit` is one target in one run. Its matrix has a `Row` for each implementation and a `Cell` for each
topic of checks, and each finding is a `Card`. A cause is a finding that follows from no other, and an entry
is a group of causes that are alike. An anchor is the id by which the page links to something.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from distcheck.model.record import Record
from distcheck.reporting.entries import Cause, entries
from distcheck.results import TOPICS, Account, DigitMap, Finding, Result, TargetInfo


def overall(results: Iterable[Result]) -> str:
    """One status for several results. A pass beside something unjudged is only "partly" a pass."""
    statuses = {result.status for result in results}
    for status in ("fail", "warn"):
        if status in statuses:
            return status
    if "pass" in statuses:
        return "pass" if len(statuses) == 1 else "partly"
    return "inconclusive" if "inconclusive" in statuses else "skipped"


@dataclass(eq=False)
class Card:
    """A finding in its place on the page."""

    finding: Finding
    result: Result
    cell: Cell
    audit: Audit
    anchor: str
    harm: float = 0.0
    consequences: list[Card] = field(default_factory=list)
    alike: list[Card] = field(default_factory=list)
    """If it is the first cause of an entry, the entry's other causes."""
    mechanism: str | None = None
    standing: tuple[bool, float] = (False, 0.0)
    """The key by which that entry is sorted on the page."""
    change: str = ""
    """Between two runs, "fixed" or "broken"."""

    @property
    def group(self) -> list[Card]:
        """This finding and those that follow from it."""
        return [self, *self.consequences]

    @property
    def entry(self) -> list[Card]:
        """Every finding of the entry that this one leads."""
        return [card for cause in (self, *self.alike) for card in cause.group]

    @property
    def is_error(self) -> bool:
        return self.finding.severity == "error"

    @property
    def is_new(self) -> bool:
        return not all(fault.finding.known for fault in self.group)

    @property
    def rank(self) -> tuple[bool, bool, float]:
        """Among findings that are shown together: errors first, and causes before what follows from them."""
        return not self.is_error, self.finding.cause is not None, -self.harm


@dataclass(eq=False)
class Cell:
    """One topic's checks of one implementation."""

    anchor: str
    results: list[Result] = field(default_factory=list)
    faults: list[Card] = field(default_factory=list)

    @property
    def status(self) -> str:
        return overall(self.results)


@dataclass(eq=False)
class Row:
    """One implementation."""

    family: str
    implementation: str
    dtype: str
    anchor: str
    cells: dict[str, Cell] = field(default_factory=dict)
    methods: list[Account] = field(default_factory=list)

    @cached_property
    def results(self) -> list[Result]:
        return [result for cell in self.cells.values() for result in cell.results]

    @cached_property
    def faults(self) -> list[Card]:
        """All of its findings, the gravest first."""
        return sorted((fault for cell in self.cells.values() for fault in cell.faults), key=lambda f: f.rank)

    @cached_property
    def status(self) -> str:
        status = overall(self.results)
        if status != "fail" and any(each.gap for each in self.methods):
            return "inconclusive"
        unjudged = any(each.status == "unjudged" for each in self.methods)
        return "partly" if status == "pass" and unjudged else status

    @cached_property
    def digit_maps(self) -> list[DigitMap]:
        return [shown for result in self.results for shown in result.exhibits if isinstance(shown, DigitMap)]

    @property
    def errors(self) -> dict[str, Card]:
        """An error of each method that has any: a cause, if there is one."""
        first: dict[str, Card] = {}
        for fault in self.faults:
            if fault.is_error:
                first.setdefault(fault.finding.method, fault)
        return first


@dataclass(eq=False)
class Audit:
    """One target in one run."""

    report: Record
    target: TargetInfo
    results: list[Result]
    link: str
    """The page that holds its evidence; empty for this one."""
    anchor: str
    source: str = ""
    """What the user calls the run, such as the name of its file."""
    label: str = ""
    rows: list[Row] = field(default_factory=list)
    faults: list[Card] = field(default_factory=list)
    """Causes only: the other findings hang under them."""
    entries: list[Card] = field(default_factory=list)
    """The causes that lead an entry, the most harmful first."""

    @property
    def dtypes(self) -> str:
        return " and ".join(sorted({row.dtype for row in self.rows} or {self.target.dtype}))

    @cached_property
    def topics(self) -> list[str]:
        return sorted({topic for row in self.rows for topic in row.cells}, key=_topic_order)

    @property
    def gaps(self) -> list[Account]:
        return [each for row in self.rows for each in row.methods if each.gap and not each.known]

    @property
    def unused_topics(self) -> list[str]:
        return [topic for topic in TOPICS if topic not in self.topics]

    @property
    def name(self) -> str:
        """The target's name, with its own version if it has one."""
        versions = {package.lower(): version for package, version in self.target.versions.items()}
        return f"{self.target.name} {versions.get(self.target.name.lower(), '')}".strip()


class _Anchors:
    """Readable fragment names, unique within a page whatever the names they are made from."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def __call__(self, *words: str) -> str:
        slug = re.sub(r"[^A-Za-z0-9.]+", "-", "-".join(words))
        self._uses[slug] += 1
        return slug if self._uses[slug] == 1 else f"{slug}_{self._uses[slug]}"


def audits(reports: Sequence[Record], link: str = "", sources: Sequence[str] = ()) -> list[Audit]:
    """Every target of `reports`, with anchors for one page that holds them all."""
    anchors = _Anchors()
    found = [
        Audit(report, target, results, link, anchors("target", target.name), source)
        for report, source in zip(reports, sources or [""] * len(reports), strict=True)
        for target, results in _by_target(report)
    ]
    for audit in found:
        _lay_out(audit, anchors)
        _rank(audit)
    return found


def tell_apart(found: Sequence[Audit]) -> None:
    """Label each audit with its name, and with as much more as it takes to differ from the others."""
    packages = sorted({package for audit in found for package in audit.target.versions})
    traits: list[Callable[[Audit], str]] = [
        lambda audit: audit.target.dtype,
        lambda audit: audit.target.device,
        *map(_version_of, packages),
        lambda audit: f"{audit.report.profile} profile",
        lambda audit: f"seed {audit.report.seed}",
        lambda audit: audit.source,
        lambda audit: f"run {found.index(audit) + 1}",
    ]
    for audit in found:
        audit.label = audit.name
    for trait in traits:
        seen = defaultdict(set)
        for audit in found:
            seen[audit.label].add(trait(audit))
        for audit in found:
            if len(seen[audit.label]) > 1:
                audit.label += f", {trait(audit)}"


def _version_of(package: str) -> Callable[[Audit], str]:
    return lambda audit: f"{package} {audit.target.versions.get(package, 'absent')}"


def _by_target(report: Record) -> list[tuple[TargetInfo, list[Result]]]:
    groups: list[tuple[TargetInfo, list[Result]]] = [(target, []) for target in report.targets]
    for result in report.results:
        named = [group for group in groups if group[0].name == result.target]
        if not named:
            named = [(TargetInfo(name=result.target, dtype=result.dtype, versions={}), [])]
            groups += named
        # One library may be there at two dtypes, and one file may declare implementations of both.
        _, results = next((group for group in named if group[0].dtype == result.dtype), named[0])
        results.append(result)
    return groups


def _topic(result: Result) -> str:
    return result.check.partition(".")[0]


def _topic_order(topic: str) -> tuple[int, str]:
    return TOPICS.index(topic) if topic in TOPICS else len(TOPICS), topic


def _lay_out(audit: Audit, anchors: _Anchors) -> None:
    """Fill in the audit's rows, their cells and their cards."""
    rows: dict[tuple[str, str, str], Row] = {}
    for result in sorted(audit.results, key=lambda result: _topic_order(_topic(result))):
        key, topic = (result.family, result.implementation, result.dtype), _topic(result)
        if key not in rows:
            rows[key] = Row(*key, anchors("evidence", result.implementation))
        row = rows[key]
        if topic not in row.cells:
            row.cells[topic] = Cell(anchors(row.anchor, topic))
        cell = row.cells[topic]
        cell.results.append(result)
        cell.faults += [
            Card(finding, result, cell, audit, anchors("finding", finding.id)) for finding in result.findings
        ]
    audit.rows = [rows[key] for key in sorted(rows)]
    accounts = defaultdict(list)
    for each in audit.report.methods:
        accounts[each.target, each.implementation, each.dtype].append(each)
    for row in audit.rows:
        row.methods = accounts[audit.target.name, row.implementation, row.dtype]


def _rank(audit: Audit) -> None:
    """Link the cards as causes and consequences, and list the audit's entries by their harm."""
    cards = {
        id(card.finding): card for row in audit.rows for cell in row.cells.values() for card in cell.faults
    }

    def card_of(cause: Cause) -> Card:
        card = cards[id(cause.finding)]
        card.harm, card.consequences = cause.harm, [*map(card_of, cause.consequences)]
        return card

    for entry in entries(audit.results):
        first, *alike = map(card_of, entry.causes)
        first.alike, first.mechanism, first.standing = alike, entry.mechanism, entry.rank
        audit.entries.append(first)
        audit.faults += [first, *alike]
