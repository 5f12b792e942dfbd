"""What `baseline write` adds and `baseline prune` removes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from distcheck.model.known import Key, entry_key, gap_key, is_from, key_of
from distcheck.model.record import Record
from distcheck.reporting.accounts import LEEWAY, explained, is_gap, unjudged_share
from distcheck.results import Account, Finding, Known, Result

Sighting = tuple[Result, Finding]


def _index_of(entries: Sequence[Known], key: Key) -> int | None:
    """Of the entry that stands for a key: one that names its target, or else one that may be about it."""
    matching = [
        index
        for index, entry in enumerate(entries)
        if entry.implementation == key.implementation
        and entry_key(entry)[1:] == key[1:]
        and is_from(entry, key.target)
    ]
    return min(matching, key=lambda index: entries[index].target != key.target, default=None)


def _for_fault(key: Key, sightings: list[Sighting], old: Known | None) -> Known:
    # A cause makes a plainer counterexample than one of its consequences.
    result, finding = min(
        sightings, key=lambda s: (not old or s[0].check != old.check, s[1].cause is not None)
    )
    witnesses = next((each.witnesses for each, found in sightings if found.extent), [])
    extents = {each.check: replace(found.extent, always=0) for each, found in sightings if found.extent}
    if old and old.size is not None and not old.earlier and all(found.known for _, found in sightings):
        # What was accepted stays the measure, or a fault could creep up by a little at every write.
        if old.extents and old.witnesses != witnesses:
            return replace(old, target=key.target)
        return replace(old, target=key.target, extents=extents | old.extents, witnesses=witnesses)
    if (
        old and old.extents and not old.earlier and witnesses in ([], old.witnesses)
    ):  # checks that did not run keep their say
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
    )


def _for_gap(account: Account, old: Known | None) -> Known:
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
        message=f"Not judged {explained(account)}.",
        check=account.check,
        size=round(unjudged_share(account), 2),
    )


def record(entries: Iterable[Known], reports: Sequence[Record]) -> list[Known]:
    """The entries, made to accept every finding and gap. None is dropped and no note changes."""
    recorded = list(entries)

    def take(key: Key) -> Known | None:
        index = _index_of(recorded, key)
        return None if index is None else recorded.pop(index)

    found: dict[Key, list[Sighting]] = defaultdict(list)
    for result in (result for report in reports for result in report.results):
        for finding in result.findings:
            found[key_of(result, finding)].append((result, finding))
    for key, sightings in found.items():
        recorded.append(_for_fault(key, sightings, take(key)))
    for account in (account for report in reports for account in report.methods):
        if account.check and is_gap(account.judged, account.omissions, LEEWAY):
            recorded.append(_for_gap(account, take(gap_key(account))))
    return recorded


def prune(entries: Iterable[Known], fixed: Iterable[Known]) -> list[Known]:
    """The entries without those that were judged again and found right."""
    gone = {entry_key(entry) for entry in fixed}
    return [entry for entry in entries if entry_key(entry) not in gone]
