"""Reads and writes the baseline file, which lists the known faults and gaps that do not fail a run.

The file has one line for each entry, in a fixed order, so that a review shows what changed. An entry's
extents are the sizes of its fault at fixed cases, the witnesses. Many entries have the same witnesses, so
each list of those is stored once, and entries refer to it by a hash.
"""

import contextlib
import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec import ValidationError
from msgspec.structs import replace

from distcheck.domains import DTYPES
from distcheck.errors import UsageError, unknown
from distcheck.model import files
from distcheck.model.known import entry_key
from distcheck.model.methods import BY_LABEL
from distcheck.results import Known

FORMAT = 3
SIZE_LIMIT = 32 * files.MB
LOCK_SECONDS = 60
UNJUDGED = "-"
"""What stands in place of a size for a witness at which the method was not judged."""


def load(path: Path) -> list[Known]:
    """The entries of a baseline of any format. Each format only adds fields to the one before."""
    if not files.exists(path):
        raise UsageError(f"the baseline {path} does not exist: create it with `distcheck baseline write`")
    data = files.read_json(path, "baseline", SIZE_LIMIT)
    try:
        return [_with_path_from(entry, path.parent, Path()) for entry in _parse(data)]
    except UsageError as error:
        raise UsageError(f"cannot use the baseline {path}: {error}") from None


def save(path: Path, entries: Iterable[Known]) -> None:
    witness_lists: dict[str, Any] = {}
    ordered = sorted((_with_path_from(entry, Path(), path.parent) for entry in entries), key=entry_key)
    known = [_dumps(_to_fields(entry, witness_lists)) for entry in ordered]
    witnesses = [f'"{name}": {_dumps(table)}' for name, table in sorted(witness_lists.items())]
    parts = [f'"format": {FORMAT}', f'"known": [{_lines(known)}]', f'"witnesses": {{{_lines(witnesses)}}}']
    files.write_text(path, "{\n  " + ",\n  ".join(parts) + "\n}\n")


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keeps another process from changing the file between our reading and our writing it."""
    from filelock import SoftFileLock, Timeout  # slow to import

    lock = files.beside(path, "lock")
    try:
        with SoftFileLock(lock, timeout=LOCK_SECONDS):
            yield
    except Timeout:
        raise UsageError(f"another process is changing {path}: if none is running, delete {lock}") from None
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def _with_path_from(entry: Known, old: Path, new: Path) -> Known:
    """The entry with the path of its target, which starts at the folder `old`, made to start at `new`.

    In the file, a path starts at the file's own folder. In memory it starts at the working directory.
    """
    return (
        replace(entry, target=files.relative(old / entry.target, new))
        if entry.target.endswith(".py")
        else entry
    )


def _dumps(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _lines(items: Sequence[str]) -> str:
    return ",".join(f"\n    {item}" for item in items) + "\n  " if items else ""


def _to_fields(entry: Known, witness_lists: dict[str, Any]) -> dict[str, Any]:
    """An entry as the file holds it. Its witnesses are added to `witness_lists`."""
    fields: dict[str, Any] = files.to_plain(entry)
    extents, witnesses = fields.pop("extents"), fields.pop("witnesses")
    fields["footprints"] = dict(sorted(fields["footprints"].items()))
    for optional in ("earlier", "footprints", "doubted"):
        if not fields[optional]:
            del fields[optional]
    if entry.kind == "unjudged":
        del fields["at"], fields["seed"], fields["profile"]
    if extents:
        fields["witnesses"] = name = hashlib.sha256(_dumps(witnesses).encode()).hexdigest()[:8]
        witness_lists[name], fields["extents"] = witnesses, {}
        for check, extent in sorted(extents.items()):
            sizes = " ".join(UNJUDGED if size is None else f"{float(size):.2g}" for size in extent["sizes"])
            fields["extents"][check] = {
                "sizes": sizes.rstrip(f" {UNJUDGED}"),
                "values": extent["values"],
                "floor": extent["floor"],
            }
    return fields


def _parse(data: object) -> list[Known]:
    if not isinstance(data, dict) or not isinstance(data.get("format"), int):
        raise UsageError('it must be an object with the keys "format" and "known", the first a whole number')
    if not 1 <= data["format"] <= FORMAT:
        raise UsageError(f"it has format {data['format']!r}, not {FORMAT}: upgrade distcheck to read it")
    _refuse_other_keys(data, ("format", "known", "witnesses"))
    if not isinstance(data.get("known"), list) or not isinstance(data.get("witnesses", {}), dict):
        raise UsageError('"known" must be a list of entries, and "witnesses" an object')
    entries: dict[tuple[str, ...], Known] = {}
    for number, item in enumerate(data["known"], 1):
        try:
            entry = _from_fields(item, data.get("witnesses", {}))
        except (UsageError, ValidationError) as error:
            raise UsageError(f"entry {number}: {error}") from None
        if data["format"] < FORMAT and entry.kind != "unjudged":
            entry = replace(entry, earlier=True)
        key = entry_key(entry)._replace(kind=entry.kind)  # a hang and a crash may each have a note
        if entries.setdefault(key, entry) != entry:
            raise UsageError(f"entry {number} repeats ({', '.join(filter(None, key))}): keep one of the two")
    return list(entries.values())


def _from_fields(item: Any, witness_lists: dict[str, Any]) -> Known:
    """The inverse of `_to_fields`, which also checks the entry."""
    _refuse_other_keys(item, Known.__struct_fields__)
    if isinstance(item, dict) and "extents" in item:
        name = item.get("witnesses")
        if not isinstance(name, str) or not isinstance(witness_lists.get(name), list):
            raise UsageError(f'its witnesses {name!r} are not listed under "witnesses"')
        extents = files.from_plain(item["extents"], dict[str, dict[str, Any]])
        for extent in extents.values():
            sizes = [None if word == UNJUDGED else word for word in str(extent.get("sizes", "")).split()]
            extent["sizes"] = sizes + [None] * (len(witness_lists[name]) - len(sizes))
        item = item | {"witnesses": witness_lists[name], "extents": extents}
    entry = files.from_plain(item, Known)
    files.require_rectangular(value for case in (entry.at, *entry.witnesses) for value in case.values())
    # A mistyped key would match no finding, and never say so.
    if entry.method not in BY_LABEL:
        raise unknown("method", entry.method, BY_LABEL)
    if entry.dtype not in DTYPES:
        raise unknown("dtype", entry.dtype, DTYPES)
    return entry


def _refuse_other_keys(item: object, allowed: Sequence[str]) -> None:
    """Refuse unknown keys, since the next write would drop them, and perhaps a mistyped note."""
    for name in item if isinstance(item, dict) else ():
        if name not in allowed:
            raise unknown("key", name, allowed)
