"""Which finding is a known one, and when a known fault has become a worse one."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from distcheck.model.words import assignments, short
from distcheck.results import Account, Extent, Finding, Known, Result

GROWTH = 4
"""A fault is new if it is this many times as large at its worst."""
LOCAL_GROWTH = 100
"""Or this many times at any one witness, where rounding errors come and go by less."""
PLAIN = 0.1
"""A size at which no rounding and no luck of the draws explains why a witness was clean before."""


class Key(NamedTuple):
    target: str
    implementation: str
    dtype: str
    method: str
    kind: str
    region: str


def _kind(kind: str) -> str:
    """Whether a runaway call first meets the limit on time or on memory depends on the machine."""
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
    return Key(account.origin, account.implementation, account.dtype, account.method, "unjudged", "ordinary")


def entry_key(entry: Known) -> Key:
    return Key(entry.target, entry.implementation, entry.dtype, entry.method, _kind(entry.kind), entry.region)


def is_from(entry: Known, origin: str) -> bool:
    """Whether an entry may be about code of that origin. One whose file has moved goes by its name alone."""
    gone = entry.target.endswith(".py") and not os.path.exists(entry.target)
    return entry.target in ("", origin) or (gone and origin.endswith(".py"))


def as_before(entry: Known, check: str, now: Extent) -> Extent | None:
    """What an entry says of the fault in one check, on the entry's witnesses. None if it says nothing."""
    if check in entry.extents or not entry.extents:
        return entry.extents.get(check)
    if _kind(entry.kind) == "hang":  # whichever check meets it first reports it
        return next(iter(entry.extents.values()))
    return absent(now)


def absent(now: Extent) -> Extent:
    """What a check that did not find a fault says of it: that it was not where every search looks."""
    return Extent([0.0 if index < now.always else None for index in range(len(now.sizes))])


def change(before: Extent, now: Extent, witnesses: Sequence[Mapping[str, Any]]) -> str | None:
    """How a fault grew or spread, if it did by more than a harmless edit could cause."""
    rows = [
        (old, new, assignments(at) or "its only case")
        for old, new, at in zip(before.sizes, now.sizes, witnesses, strict=False)
        if old is not None and new is not None
    ]
    floor, worst = max(before.floor, now.floor), max((old for old, _, _ in rows), default=0)
    told = []
    for old, new, where in sorted(rows, key=lambda row: -row[1]):
        if old and (new > GROWTH * worst or new > LOCAL_GROWTH * old):
            told.append(f"grew from {short(old, 2)} to {short(new, 2)} at {where}")
            break
    fresh = [(new, where) for old, new, where in rows if not old and new and new >= floor]
    if len(fresh) > 1 or any(new > min(LOCAL_GROWTH * floor, PLAIN) for new, _ in fresh):
        told.append(f"spread to {len(fresh)} of the cases that were right, such as {fresh[0][1]}")
    elif before.values and now.values > 2 * before.values + 2:
        told.append(f"spread from {before.values:,} values to {now.values:,}")
    return f"It {' and '.join(told)}." if told else None
