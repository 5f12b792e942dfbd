"""Reading and writing the user's files: bounded, atomic, and with errors that name the file."""

import contextlib
import gzip
import json
import math
import os
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from distcheck.errors import UsageError, refused

T = TypeVar("T")
MB = 2**20
NAME_KEPT = 48
"""So many characters of a file's name go into that of a helper file, which then fits in 255 bytes."""


def exists(path: str | Path) -> bool:
    """Whether something is there. Raises UsageError if none can be, as behind a loop of links."""
    try:
        os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return False
    except OSError as error:
        raise refused(error) from None
    return True


def resolved(path: str | Path) -> Path:
    """The absolute path without links, of a file that need not exist. Raises UsageError as `exists` does."""
    exists(path)
    return Path(os.path.realpath(path))


def beside(path: Path, suffix: str) -> Path:
    """A hidden helper file in the folder where `path` really lies."""
    real = resolved(path)
    return real.parent / f".{real.name[:NAME_KEPT]}.{suffix}"


def read_text(path: Path, what: str, limit: int) -> str:
    """The text of a file, plain or gzipped, of at most `limit` bytes. Errors call the file a `what`."""
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as stream:
            data = stream.read(limit + 1)
        if len(data) > limit:
            raise UsageError(f"the {what} {path} is larger than the limit of {limit // MB} MB")
        return data.decode("utf-8-sig")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UsageError(f"the {what} {path} is not a whole gzip file: {error}") from None
    except OSError as error:
        raise UsageError(f"cannot read the {what} {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(
            f"the {what} {path} is not UTF-8 text: save it as UTF-8, not as UTF-16 or a Windows code page"
        ) from None


def _in_range(kind: Callable[[str], T]) -> Callable[[str], T]:
    """A reader of JSON numbers that refuses those which no float holds. We write infinity as a string."""

    def read(text: str) -> T:
        if not math.isfinite(float(text)):
            raise ValueError(f"the number {text:.30} is out of range")
        return kind(text)

    return read


def read_json(path: Path, what: str, limit: int, hook: Callable[[dict[str, Any]], Any] | None = None) -> Any:
    try:
        return json.loads(
            read_text(path, what, limit),
            object_hook=hook,
            parse_float=_in_range(float),
            parse_int=_in_range(int),
            parse_constant=_in_range(float),
        )
    except MemoryError:
        raise UsageError(f"there is not enough memory to read the {what} {path}") from None
    except RecursionError:
        raise UsageError(f"the {what} {path} is nested too deeply") from None
    except ValueError as error:
        raise UsageError(f"the {what} {path} is not valid JSON: {error}") from None


def to_plain(value: object) -> Any:
    """The value as what strict JSON can hold, with "nan", "inf" and "-inf" as strings."""
    return _non_finite_as_text(msgspec.to_builtins(value, enc_hook=lambda array: array.tolist()))


def from_plain(data: object, kind: type[T]) -> T:
    """The inverse of `to_plain`. Raises msgspec.ValidationError."""
    return msgspec.convert(data, kind, strict=False)


def require_rectangular(values: Iterable[object]) -> None:
    """Raises msgspec.ValidationError if the rows of a stored matrix differ in length."""

    def shape(value: object) -> tuple[int, ...]:
        if not isinstance(value, list):
            return ()
        rows = set(map(shape, value)) or {()}
        if len(rows) > 1:
            raise msgspec.ValidationError(f"{value!r:.60} is neither a vector nor a matrix")
        return len(value), *rows.pop()

    for value in values:
        shape(value)


def _non_finite_as_text(value: Any) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else repr(value)
    if isinstance(value, list | tuple):
        return [_non_finite_as_text(item) for item in value]
    if isinstance(value, dict):
        return {key: _non_finite_as_text(item) for key, item in value.items()}
    return value


def relative(path: str | Path, start: str | Path) -> str:
    """The way from the folder `start` to a file, written alike on every system."""
    path, start = os.path.realpath(path), os.path.realpath(start)
    return Path(os.path.relpath(path, start) if Path(path).drive == Path(start).drive else path).as_posix()


def require_writable(folder: Path) -> None:
    """Refuse now what would otherwise fail after the work is done. Creates nothing that stays."""
    try:
        nearest = next(place for place in (folder, *folder.absolute().parents) if exists(place))
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise UsageError(f"cannot write to the folder {folder}: {error.strerror}") from None


def write_text(path: Path, text: str) -> None:
    """Replace the file in one step, so that a reader or an interruption never meets half of it."""
    real, draft = resolved(path), beside(path, f"{os.getpid()}.tmp")
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")
        if real.exists():
            shutil.copymode(real, draft)
        draft.replace(real)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
