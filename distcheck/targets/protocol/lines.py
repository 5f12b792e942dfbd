"""The lines of the protocol that docs/other-languages.md describes: how they are written and read."""

from __future__ import annotations

import binascii
from collections.abc import Iterable
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from distcheck.model.calls import CallFailed, Raised, Unsupported

DIGITS = 16
"""Hex digits in one number."""
ON_THE_WIRE = np.dtype(">f8")
TEXT_LIMIT = 4096
"""Bytes in one line, besides the numbers that were asked for."""


class Nonsense(Exception):
    """A line that the protocol does not allow. The text completes "the program ..."."""


class Request:
    def __init__(self, method: str, implementation: str, arrays: Iterable[Any], count: int) -> None:
        fields = [np.asarray(array, ON_THE_WIRE).tobytes().hex() for array in arrays]
        self._text = " ".join([method, implementation, *fields]).encode()
        self.count = count
        """How many numbers the answer holds."""

    def line(self, number: int) -> bytes:
        return b"%d %b\n" % (number, self._text)


def read_answer(stream: IO[bytes], number: int, count: int) -> NDArray[np.float64] | CallFailed:
    """The numbers, or the program's refusal, after which it can go on. Raises Nonsense or EOFError."""
    line = _read_line(stream, DIGITS * count + TEXT_LIMIT)
    # A line of draws is long, so we look at its two ends and decode the rest without copying it.
    start, end = line[:TEXT_LIMIT], line[-TEXT_LIMIT:]
    echo, _, start = start.rstrip().partition(b" ")
    status, _, message = start.partition(b" ")
    if echo != b"%d" % number or status not in (b"ok", b"error", b"unsupported"):
        expected = f"'{number} ok NUMBERS' or '{number} error MESSAGE'"
        raise Nonsense(f"answered {quote(line.rstrip())}, not {expected}")
    if status != b"ok":
        reason = message.decode(errors="replace") or "no reason given"
        return (Raised if status == b"error" else Unsupported)(reason)
    rest = memoryview(line)[len(echo) + len(b" ok ") : len(line) - len(end) + len(end.rstrip())]
    if len(rest) != DIGITS * count:
        raise Nonsense(f"answered with {len(rest)} characters, not {DIGITS} for each of {count} numbers")
    try:
        return np.frombuffer(binascii.unhexlify(rest), ON_THE_WIRE).astype(np.float64)
    except binascii.Error:
        raise Nonsense(f"answered {quote(bytes(rest))}, which is not all hex digits") from None


def _read_line(stream: IO[bytes], limit: int) -> bytes:
    line = stream.readline(limit)
    if line.endswith(b"\n"):
        return line
    if len(line) < limit:
        raise EOFError
    raise Nonsense(f"passed the limit of {limit} bytes in a line that begins {quote(line)}")


def read_words(stream: IO[bytes]) -> list[str]:
    words = _read_line(stream, TEXT_LIMIT).decode(errors="replace").split()
    if not "".join(words).isprintable():  # These words end up in terminals and in scripts.
        raise Nonsense(f"greeted with control characters: {quote(' '.join(words))}")
    return words


def quote(text: str | bytes) -> str:
    start = text[:60] if isinstance(text, str) else text[:60].decode(errors="replace")
    return repr(start + "..." * (len(text) > 60))
