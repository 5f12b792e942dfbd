"""Reading and writing the user's files: bounded, atomic, and with errors that name the file."""

import contextlib
import gzip
import json
import math
import os
import shutil
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from distcheck.errors import UsageError

T = TypeVar("T")
MB = 2**20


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


def read_json(path: Path, what: str, limit: int, hook: Callable[[dict[str, Any]], Any] | None = None) -> Any:
    try:
        return json.loads(read_text(path, what, limit), object_hook=hook)
    except MemoryError:
        raise UsageError(f"there is not enough memory to read the {what} {path}") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"the {what} {path} is not valid JSON: {error}") from None


def to_plain(value: object) -> Any:
    """The value as what strict JSON can hold, with "nan", "inf" and "-inf" as strings."""
    return _non_finite_as_text(msgspec.to_builtins(value, enc_hook=lambda array: array.tolist()))


def from_plain(data: object, kind: type[T]) -> T:
    """The inverse of `to_plain`. Raises msgspec.ValidationError."""
    return msgspec.convert(data, kind, strict=False)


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
        nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise UsageError(f"cannot write to the folder {folder}: {error.strerror}") from None


def write_text(path: Path, text: str) -> None:
    """Replace the file in one step, so that a reader or an interruption never meets half of it."""
    real = path.resolve()
    draft = real.with_name(f".{real.name}.{os.getpid()}.tmp")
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
