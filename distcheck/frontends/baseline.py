"""The file of known findings, which do not fail a run."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import ValidationError

from distcheck.errors import UsageError, unknown
from distcheck.frontends.settings import DTYPES
from distcheck.model import files
from distcheck.model.calls import METHODS
from distcheck.model.known import Key, entry_key, key_of
from distcheck.results import Finding, Known, Result

FORMAT = 1
SIZE_LIMIT = 32 * files.MB
KEY_METHODS = (*METHODS, "logpmf", "pmf", "kl", "grad", "update")


def load(path: Path) -> list[Known]:
    if not path.exists():
        raise UsageError(f"the baseline {path} does not exist: create it with `distcheck baseline write`")
    data = files.read_json(path, "baseline", SIZE_LIMIT)
    try:
        return _parse(data)
    except UsageError as error:
        raise UsageError(f"cannot use the baseline {path}: {error}") from None


def save(path: Path, entries: Iterable[Known]) -> None:
    """One field a line, in a fixed order, so that a review shows what changed."""
    blocks = [
        ",\n".join(
            f'      "{name}": {json.dumps(value, ensure_ascii=False)}'
            for name, value in files.to_plain(entry).items()
        )
        for entry in sorted(entries, key=entry_key)
    ]
    listed = "[" + ",".join(f"\n    {{\n{block}\n    }}" for block in blocks) + ("\n  ]" if blocks else "]")
    files.write_text(path, f'{{\n  "format": {FORMAT},\n  "known": {listed}\n}}\n')


def record(entries: Iterable[Known], results: Sequence[Result]) -> list[Known]:
    """The entries, and one for each new key among the results. None is dropped and no note changes."""
    recorded = {entry_key(entry): entry for entry in entries}
    ran = {(result.implementation, result.dtype, result.check) for result in results}
    found: dict[Key, dict[str, Finding]] = {}
    for result in results:
        for finding in result.findings:
            found.setdefault(key_of(result.implementation, finding), {}).setdefault(result.check, finding)
    for key, by_check in found.items():
        old = recorded.get(key)
        if old and old.check not in by_check and (old.implementation, old.dtype, old.check) not in ran:
            continue
        # A cause makes a plainer counterexample than one of its consequences.
        plainest = min(by_check.items(), key=lambda item: item[1].cause is not None)[0]
        check = old.check if old and old.check in by_check else plainest
        finding = by_check[check]
        recorded[key] = Known(
            implementation=key[0],
            dtype=finding.dtype,
            method=finding.method,
            kind=finding.kind,
            region=finding.region,
            check=check,
            at=finding.at,
            seed=finding.seed,
            profile=finding.profile,
            message=finding.message,
            note=old.note if old else "",
        )
    return list(recorded.values())


def prune(entries: Iterable[Known], fixed: Iterable[Known]) -> list[Known]:
    """The entries without those that were replayed and no longer fail."""
    gone = {entry_key(entry) for entry in fixed}
    return [entry for entry in entries if entry_key(entry) not in gone]


def _parse(data: object) -> list[Known]:
    if not isinstance(data, dict) or not isinstance(data.get("format"), int):
        raise UsageError('it must be an object with the keys "format" and "known", the first a whole number')
    if data["format"] != FORMAT:
        raise UsageError(f"it has format {data['format']!r}, not {FORMAT}: upgrade distcheck to read it")
    _refuse_other_keys(data, ("format", "known"))
    if not isinstance(data.get("known"), list):
        raise UsageError('"known" must be a list of entries')
    entries: dict[Key, Known] = {}
    for number, item in enumerate(data["known"], 1):
        try:
            entry = _entry(item)
        except (UsageError, ValidationError) as error:
            raise UsageError(f"entry {number}: {error}") from None
        if entries.setdefault(entry_key(entry), entry) != entry:
            raise UsageError(f"entry {number} repeats ({', '.join(entry_key(entry))}): keep one of the two")
    return list(entries.values())


def _entry(item: object) -> Known:
    _refuse_other_keys(item, Known.__struct_fields__)
    entry = files.from_plain(item, Known)
    # A mistyped key would match no finding, and never say so.
    if entry.method not in KEY_METHODS:
        raise unknown("method", entry.method, KEY_METHODS)
    if entry.dtype not in DTYPES:
        raise unknown("dtype", entry.dtype, DTYPES)
    return entry


def _refuse_other_keys(item: object, allowed: Sequence[str]) -> None:
    """The next write would drop them, and with them perhaps a note under a mistyped name."""
    for name in item if isinstance(item, dict) else ():
        if name not in allowed:
            raise unknown("key", name, allowed)
