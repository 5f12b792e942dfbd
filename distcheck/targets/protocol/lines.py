"""The lines of the protocol that docs/other-languages.md describes: how they are written and read."""

from __future__ import annotations

import binascii
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from distcheck.model.calls import CallFailed, Raised, Unsupported

DIGITS = 16
"""Hex digits in one number."""
TEXT_LIMIT = 4096
"""Bytes in one line, besides the numbers that were asked for."""


class Nonsense(Exception):
    """A line that the protocol does not allow. The text completes "the program ..."."""


@dataclass(frozen=True)
class Request:
    method: str
    implementation: str
    arrays: tuple[Any, ...]
    count: int
    """How many numbers the answer holds."""

    def line(self, number: int) -> bytes:
        fields = [np.asarray(array, dtype=">f8").tobytes().hex() for array in self.arrays]
        return " ".join([str(number), self.method, self.implementation, *fields]).encode() + b"\n"


def read_answer(stream: IO[bytes], number: int, count: int) -> NDArray[np.float64] | CallFailed:
    """The numbers, or the program's own refusal, which leaves it in step. Raises Nonsense or EOFError."""
    line = _read_line(stream, DIGITS * count + TEXT_LIMIT)
    echo, status, rest = [*line.split(b" ", 2), b"", b""][:3]
    if echo != b"%d" % number or status not in (b"ok", b"error", b"unsupported"):
        raise Nonsense(f"answered {quote(line)}, not '{number} ok NUMBERS' or '{number} error MESSAGE'")
    if status != b"ok":
        message = rest[:TEXT_LIMIT].decode(errors="replace")
        return (Raised if status == b"error" else Unsupported)(message or "no reason given")
    if len(rest) != DIGITS * count:
        raise Nonsense(f"answered with {len(rest)} characters, not {DIGITS} for each of {count} numbers")
    try:
        return np.frombuffer(binascii.unhexlify(rest), dtype=">f8").astype(np.float64)
    except binascii.Error:
        raise Nonsense(f"answered {quote(rest)}, which is not all hex digits") from None


def _read_line(stream: IO[bytes], limit: int) -> bytes:
    line = stream.readline(limit)
    if line.endswith(b"\n"):
        return line.rstrip()
    if len(line) < limit:
        raise EOFError
    raise Nonsense(f"passed the limit of {limit} bytes in a line that begins {quote(line)}")


def read_words(stream: IO[bytes]) -> list[str]:
    words = _read_line(stream, TEXT_LIMIT).decode(errors="replace").split()
    if not "".join(words).isprintable():  # names end up in terminals and scripts
        raise Nonsense(f"greeted with control characters: {quote(' '.join(words))}")
    return words


def quote(text: str | bytes) -> str:
    start = text[:60] if isinstance(text, str) else text[:60].decode(errors="replace")
    return repr(start + "..." * (len(text) > 60))
