"""Matches findings with the known faults of a baseline, and tells when a known fault has become worse.

A baseline is a file with one entry for each fault that is known, and so does not fail a run. A finding and an
entry match if they have the same `Key`. An entry also has an `Extent` for each check: the size of the fault
at some fixed sets of parameters, its witnesses. A later run measures it at the same witnesses.
"""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from distcheck.model.words import assignments, short
from distcheck.results import Account, Extent, Finding, Footprint, Known, Result

GROWTH = 4
"""A known fault counts as a new one if its largest size has grown by this factor."""
LOCAL_GROWTH = 100
"""It also does if it has grown by this factor at any one witness. Rounding errors vary by less."""
UNMISSABLE = 0.1
"""A fault of this size cannot have been missed before through rounding or the luck of the draws."""
FAR = "It spread to a case that was right, and that lies far from all that failed."


class Key(NamedTuple):
    """What identifies a fault from one run to the next."""

    target: str
    implementation: str
    dtype: str
    method: str
    kind: str
    region: str


def _kind(kind: str) -> str:
    """A crash is keyed as a hang, since which of the two ends a runaway call depends on the machine."""
    return "hang" if kind == "crash" else kind


def key_of(result: Result, finding: Finding) -> Key:
    return Key(
        result.origin,
        result.implementation,
        finding.dtype,
        finding.method,
        _kind(finding.kind),
        finding.region,
    )


def gap_key(account: Account) -> Key:
    """The key of a gap, which is a method that went unjudged over much of its range."""
    return Key(account.origin, account.implementation, account.dtype, account.method, "unjudged", "ordinary")


def entry_key(entry: Known) -> Key:
    return Key(entry.target, entry.implementation, entry.dtype, entry.method, _kind(entry.kind), entry.region)


def is_from(entry: Known, origin: str) -> bool:
    """Whether an entry may be about code from `origin`, which is a library, a module or a file.

    An entry that names no target may be about any. One whose file is gone may be about any other file.
    """
    gone = entry.target.endswith(".py") and not os.path.exists(entry.target)
    return entry.target in ("", origin) or (gone and origin.endswith(".py"))


def as_before(entry: Known, check: str, now: Extent) -> Extent | None:
    """The extent that an entry records for one check, to compare with the extent `now`.

    It is None if the entry has no extents at all.
    """
    if not entry.extents:
        return None
    if check in entry.extents:
        return entry.extents[check]
    if _kind(entry.kind) == "hang":  # A hang is reported only by the check that meets it first.
        return next(iter(entry.extents.values()))
    return absent(now)


def absent(now: Extent) -> Extent:
    """The extent of a fault that a check did not find: 0 at the witnesses that it always tries."""
    return Extent([0.0 if index < now.always else None for index in range(len(now.sizes))])


def fails_far_from(before: Footprint | None, now: Footprint | None) -> bool:
    """Whether the same search now fails in a part of the range in which all of its cases were right."""
    if not (before and now):
        return False
    is_same_search = (before.seed, before.profile, before.ranges) == (now.seed, now.profile, now.ranges)
    return is_same_search and bool(int(now.failing, 16) & ~int(before.cells, 16))


def change(before: Extent, now: Extent, witnesses: Sequence[Mapping[str, Any]]) -> str | None:
    """A sentence on how a fault grew or spread, or None if a harmless edit could explain the change."""
    rows = [
        (old, new, assignments(at) or "its only case")
        for old, new, at in zip(before.sizes, now.sizes, witnesses, strict=False)
        if old is not None and new is not None
    ]
    floor, worst = max(before.floor, now.floor), max((old for old, _, _ in rows), default=0)
    changes = []
    for old, new, where in sorted(rows, key=lambda row: -row[1]):
        if old and (new > GROWTH * worst or new > LOCAL_GROWTH * old):
            changes.append(f"grew from {short(old, 2)} to {short(new, 2)} at {where}")
            break
    newly_wrong = [(new, where) for old, new, where in rows if not old and new and new >= floor]
    if len(newly_wrong) > 1 or any(new > min(LOCAL_GROWTH * floor, UNMISSABLE) for new, _ in newly_wrong):
        changes.append(
            f"spread to {len(newly_wrong)} of the cases that were right, such as {newly_wrong[0][1]}"
        )
    elif before.values and now.values > 2 * before.values + 2:
        changes.append(f"spread from {before.values:,} values to {now.values:,}")
    return f"It {' and '.join(changes)}." if changes else None
