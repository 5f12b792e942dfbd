"""Groups findings into the entries that every report lists, the most harmful first.

There are two levels. A `Cause` is a finding with the findings that follow from it. An `Entry` holds the
causes that are alike: those with one mechanism, such as a missing check of the support, or those that
probably share code.
"""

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
"""The factor on an entry's harm for each graver entry of its family, since one fix often mends several."""
ERROR_WEIGHT = 1.5
"""An error leads its entry, unless a warning there does this many times its harm."""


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
        """Whether it or any of its consequences is missing from the baseline."""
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
        methods = " or ".join(filter(None, (self.finding.method, self.finding.rival)))
        return f"{self.result.implementation} {methods} {SYMPTOMS[self.finding.kind]}"


@dataclass(eq=False)
class Entry:
    """One item of a report: causes that are alike, of which the first is told in full."""

    causes: list[Cause]
    mechanism: str | None
    """The name of what the causes share, if there are several and it has one."""
    repeats: int = 0
    """How many graver entries of the same severity its family has."""

    @property
    def first(self) -> Cause:
        return self.causes[0]

    @property
    def is_error(self) -> bool:
        return any(cause.is_error for cause in self.causes)

    @property
    def harm(self) -> float:
        """The harm of its gravest cause, and a twentieth more for each doubling of the families affected."""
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
    """The wanted findings that have no cause, each with all that follow from it, however indirectly.

    An error is never put under a warning. A finding whose cause is not wanted stands on its own.
    """
    chosen = [Cause(result, finding) for result in results for finding in result.findings if wanted(finding)]
    by_id = {each.finding.id: each for each in chosen}
    parents = {}
    for each in chosen:
        parent = by_id.get(each.finding.cause) if each.finding.cause else None
        if parent and (parent.is_error or not each.is_error):
            parents[each] = parent
    roots = []
    for each in sorted(chosen, key=lambda each: each.rank):
        chain = [each]
        while chain[-1] in parents and parents[chain[-1]] not in chain:
            chain.append(parents[chain[-1]])
        is_cycle = chain[-1] in parents
        if len(chain) == 1 or is_cycle:
            roots.append(each)
        else:
            chain[-1].consequences.append(each)
    return roots


def _likeness(cause: Cause) -> Hashable:
    """A key that is equal for causes that probably lie in the same code.

    The forms of a class, such as by probs and by logits, share their code, and so do its moments.
    """
    result, finding = cause.result, cause.finding
    kin = "moments" if method_of(finding.method).name in MOMENTS else kin_of(finding.method)
    return result.origin, result.implementation.partition("(")[0], kin, finding.region


def entries(results: Sequence[Result], wanted: Callable[[Finding], bool] = lambda _: True) -> list[Entry]:
    """The wanted findings as entries, in the order of a report: new ones first, and then by harm."""
    named = {cause: mechanism(cause.result, cause.finding) for cause in causes(results, wanted)}
    groups: dict[Hashable, list[Cause]] = {}
    for cause in sorted(named, key=lambda cause: -cause.harm * (ERROR_WEIGHT if cause.is_error else 1)):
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
