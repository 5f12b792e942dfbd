"""What `baseline write` adds to a baseline and `baseline prune` removes from it.

An entry of the baseline, a `Known`, accepts either one fault or one gap, which is a method that went largely
unjudged. For a fault it also holds extents: the fault's sizes at some fixed cases, the witnesses, by which a
later audit can tell that it grew.
"""

import functools
import operator
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from distcheck.model.known import Key, entry_key, gap_key, is_from, key_of
from distcheck.model.profiles import PROFILES
from distcheck.model.record import Record
from distcheck.reporting.accounts import doubts, explained, is_near_gap, unjudged_share
from distcheck.results import Account, Finding, Footprint, Known, Result

Sighting = tuple[Result, Finding]
"""A finding with the result that holds it. Several checks may see one fault."""


def _index_of(entries: Sequence[Known], key: Key) -> int | None:
    """Where the entry for a key is. One that names the key's target goes before one that may be about it."""
    matching = [
        index
        for index, entry in enumerate(entries)
        if entry.implementation == key.implementation
        and entry_key(entry)._replace(target=key.target) == key
        and is_from(entry, key.target)
    ]
    return min(matching, key=lambda index: entries[index].target != key.target, default=None)


def _footprints(key: Key, sightings: list[Sighting], reports: Sequence[Record]) -> dict[str, Footprint]:
    """Where each check saw a fault.

    A check that judged the method at every case and saw nothing may yet see the fault where the others did,
    and so gets all of their cells.
    """
    seen = {result.check: replace(f.footprint, failing="0") for result, f in sightings if f.footprint}
    if not seen:
        return {}
    cells = f"{functools.reduce(operator.or_, (int(each.cells, 16) for each in seen.values())):x}"
    ranges = next(iter(seen.values())).ranges
    passed = {
        result.check: Footprint(report.seed, report.profile, ranges, cells)
        for report in reports
        for result in report.results
        if (result.origin, result.implementation, result.dtype) == key[:3] and result.decisive
        if any(each.method == key.method and each.judged and not each.omissions for each in result.coverage)
    }
    return passed | seen


def _renewed(old: dict[str, Footprint], new: dict[str, Footprint]) -> dict[str, Footprint]:
    """The footprints of an unchanged fault. An old one yields to one of other ranges or more cases."""

    def cases(footprint: Footprint) -> int:
        return PROFILES[footprint.profile].cover if footprint.profile in PROFILES else 0

    return new | {
        check: before
        for check, before in old.items()
        if check not in new or (before.ranges == new[check].ranges and cases(before) >= cases(new[check]))
    }


def _entry_for_fault(
    key: Key, sightings: list[Sighting], old: Known | None, reports: Sequence[Record]
) -> Known:
    """The entry that accepts a fault, in place of the `old` one if there is any."""

    def preference(sighting: Sighting) -> tuple[bool, bool]:
        """The old entry's check comes first. Then a cause does, which is clearer than its consequences."""
        result, finding = sighting
        return not old or result.check != old.check, finding.cause is not None

    result, finding = min(sightings, key=preference)
    witnesses = next((each.witnesses for each, found in sightings if found.extent), [])
    extents = {each.check: replace(found.extent, always=0) for each, found in sightings if found.extent}
    footprints = _footprints(key, sightings, reports)
    if old and old.size is not None and not old.earlier and all(found.known for _, found in sightings):
        # What was accepted stays the measure, or a fault could creep up by a little at every write.
        kept = replace(old, target=key.target, footprints=_renewed(old.footprints, footprints))
        if old.extents and old.witnesses != witnesses:
            return kept
        return replace(kept, extents=extents | old.extents, witnesses=witnesses)
    if old and old.extents and not old.earlier and witnesses in ([], old.witnesses):
        # The measurements of checks that did not run this time are kept.
        witnesses, extents = old.witnesses, old.extents | extents
    return Known(
        target=key.target,
        implementation=key.implementation,
        dtype=key.dtype,
        method=key.method,
        kind=finding.kind,
        region=finding.region,
        note=old.note if old else "",
        message=finding.message,
        check=result.check,
        at=finding.at,
        seed=finding.seed,
        profile=finding.profile,
        size=finding.size,
        extents=extents,
        witnesses=witnesses,
        footprints=footprints,
    )


def _entry_for_gap(account: Account, old: Known | None) -> Known:
    if old and (account.known or not account.gap):
        return replace(old, target=account.origin)
    return Known(
        target=account.origin,
        implementation=account.implementation,
        dtype=account.dtype,
        method=account.method,
        kind="unjudged",
        region="ordinary",
        note=old.note if old else "",
        message=f"{'In doubt' if doubts(account) else 'Not judged'} {explained(account)}.",
        check=account.check,
        size=round(unjudged_share(account), 2),
        doubted=bool(doubts(account)),
    )


def _was_run_again(entry: Known, results: Iterable[Result]) -> bool:
    """Whether one of the results is that of the entry's own check on its implementation."""
    return any(
        (result.implementation, result.dtype, result.check)
        == (entry.implementation, entry.dtype, entry.check)
        and is_from(entry, result.origin)
        for result in results
    )


def record(entries: Iterable[Known], reports: Sequence[Record]) -> list[Known]:
    """The entries, made to accept every finding and gap. None is dropped and no note changes."""
    recorded = list(entries)

    def take(key: Key) -> Known | None:
        index = _index_of(recorded, key)
        return None if index is None else recorded.pop(index)

    found: dict[Key, list[Sighting]] = defaultdict(list)
    results = [result for report in reports for result in report.results]
    for result in results:
        for finding in result.findings:
            found[key_of(result, finding)].append((result, finding))
    for key, sightings in found.items():
        recorded.append(_entry_for_fault(key, sightings, take(key), reports))
    for account in (account for report in reports for account in report.methods):
        if account.check and is_near_gap(account):
            recorded.append(_entry_for_gap(account, take(gap_key(account))))
    # Whatever an entry of an earlier format stood for under another key now has an entry of its own.
    return [
        replace(entry, earlier=False) if entry.earlier and _was_run_again(entry, results) else entry
        for entry in recorded
    ]


def prune(entries: Iterable[Known], fixed: Iterable[Known]) -> list[Known]:
    """The entries without those that were judged again and found right."""
    gone = {entry_key(entry) for entry in fixed}
    return [entry for entry in entries if entry_key(entry) not in gone]
