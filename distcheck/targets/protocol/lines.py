"""Writes the requests of the line protocol, and reads a program's answers.

A request is "NUMBER METHOD IMPLEMENTATION ARRAY...". Its answer is "NUMBER ok ARRAY", or else has "error" or
"unsupported" and a message. An array is its float64 values in hex, with nothing between them, so that no
digit is lost. docs/other-languages.md has the details.
"""

from __future__ import annotations

import binascii
from collections.abc import Iterable
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from distcheck.model.calls import CallFailed, OutOfMemory, Raised, Unsupported
from distcheck.targets.allocation import is_allocation_failure

DIGITS = 16
"""Hex digits in one number."""
ON_THE_WIRE = np.dtype(">f8")
TEXT_LIMIT = 4096
"""The most bytes in one line, besides the numbers that were asked for."""
QUOTED_LENGTH = 60
"""How many characters of a wrong line are quoted in a message."""


class Nonsense(Exception):
    """A line that the protocol does not allow. The text completes "the program ..."."""


class Request:
    """One request. It gets its serial number only when it is sent, so it can be sent several times."""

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
        if status == b"unsupported":
            return Unsupported(reason)
        return OutOfMemory(reason) if is_allocation_failure(reason) else Raised(reason)
    trailing_space = len(end) - len(end.rstrip())
    rest = memoryview(line)[len(echo) + len(b" ok ") : len(line) - trailing_space]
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
    """The words of one line of the greeting, with which a program begins."""
    words = _read_line(stream, TEXT_LIMIT).decode(errors="replace").split()
    if not "".join(words).isprintable():  # These words end up in terminals and in scripts.
        raise Nonsense(f"greeted with control characters: {quote(' '.join(words))}")
    return words


def quote(text: str | bytes) -> str:
    """The start of a program's text, in quotes, for a message."""
    start = text[:QUOTED_LENGTH]
    shown = start if isinstance(start, str) else start.decode(errors="replace")
    return repr(shown + "..." if len(text) > QUOTED_LENGTH else shown)
