"""Findings as every report lists them: one entry for each mechanism, the most harmful first."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from distcheck.model.methods import MOMENTS, kin_of, method_of
from distcheck.reporting.harm import harm
from distcheck.reporting.mechanisms import mechanism
from distcheck.reporting.text import SYMPTOMS
from distcheck.results import Finding, Ranked, Result

REPEATED = 0.7


@dataclass(eq=False)
class Cause:
    """A finding with its result, and the findings that follow from it."""

    result: Result
    finding: Finding
    consequences: list["Cause"] = field(default_factory=list)

    @property
    def is_error(self) -> bool:
        return self.finding.severity == "error"

    @property
    def is_new(self) -> bool:
        return not all(each.finding.known for each in (self, *self.consequences))

    @cached_property
    def harm(self) -> float:
        return harm(self.result, self.finding)

    @property
    def rank(self) -> tuple[bool, float]:
        """Among findings that are shown together, an error never stands behind a warning."""
        return not self.is_error, -self.harm

    @property
    def title(self) -> str:
        return f"{self.result.implementation} {self.finding.method} {SYMPTOMS[self.finding.kind]}"


@dataclass(eq=False)
class Entry:
    causes: list[Cause]
    mechanism: str | None
    """What they share, if there are several and it has a name."""
    repeats: int = 0
    """How many graver entries of its severity the same family has. One fix often mends several."""

    @property
    def first(self) -> Cause:
        return self.causes[0]

    @property
    def is_error(self) -> bool:
        return any(cause.is_error for cause in self.causes)

    @property
    def harm(self) -> float:
        """That of its gravest cause, and a twentieth more for each doubling of the families that have one."""
        families = len({cause.result.family for cause in self.causes})
        return (
            max(cause.harm for cause in self.causes) * (1 + math.log2(families) / 20) * REPEATED**self.repeats
        )

    @property
    def rank(self) -> tuple[bool, float]:
        return not self.first.is_new, -self.harm

    @property
    def title(self) -> str:
        return self.mechanism or self.first.title


def causes(results: Sequence[Result], wanted: Callable[[Finding], bool] = lambda _: True) -> list[Cause]:
    """Each wanted finding under its first cause. An error never hides under a warning, and none is lost."""
    chosen = [Cause(result, finding) for result in results for finding in result.findings if wanted(finding)]
    by_id = {each.finding.id: each for each in chosen}
    parents = {
        each: parent
        for each in chosen
        if each.finding.cause
        and (parent := by_id.get(each.finding.cause))
        and parent.is_error >= each.is_error
    }
    roots = []
    for each in sorted(chosen, key=lambda each: each.rank):
        chain = [each]
        while chain[-1] in parents and parents[chain[-1]] not in chain:
            chain.append(parents[chain[-1]])
        if len(chain) == 1 or chain[-1] in parents:
            roots.append(each)
        else:
            chain[-1].consequences.append(each)
    return roots


def _likeness(cause: Cause) -> Hashable:
    """The forms of a class, such as by probs and by logits, share their code, and so do its moments."""
    result, finding = cause.result, cause.finding
    kin = "moments" if method_of(finding.method).name in MOMENTS else kin_of(finding.method)
    return result.origin, result.implementation.partition("(")[0], kin, finding.region


def entries(results: Sequence[Result], wanted: Callable[[Finding], bool] = lambda _: True) -> list[Entry]:
    named = {cause: mechanism(cause.result, cause.finding) for cause in causes(results, wanted)}
    groups: dict[Hashable, list[Cause]] = {}
    # An error leads its entry, unless a warning there is far graver.
    for cause in sorted(named, key=lambda cause: -cause.harm * (1.5 if cause.is_error else 1)):
        name = named[cause]
        key = cause.result.target, cause.result.dtype, cause.is_new, name or _likeness(cause)
        groups.setdefault(key, []).append(cause)
    found = [Entry(group, named[group[0]] if len(group) > 1 else None) for group in groups.values()]
    seen = Counter[Hashable]()
    for entry in sorted(found, key=lambda entry: entry.rank):
        if not entry.mechanism:
            family = entry.first.result.target, entry.first.result.family, entry.is_error
            entry.repeats = seen[family]
            seen[family] += 1
    return sorted(found, key=lambda entry: entry.rank)


def ranking(results: Sequence[Result]) -> list[Ranked]:
    """The entries as report.json holds them."""
    return [
        Ranked(
            title=entry.title,
            severity="error" if entry.is_error else "warning",
            harm=float(f"{entry.harm:.2g}"),
            findings=[cause.finding.id for cause in entry.causes],
        )
        for entry in entries(results)
    ]
