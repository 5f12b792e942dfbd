"""The lines of the protocol that docs/other-languages.md describes: how they are written and read."""

from __future__ import annotations

import binascii
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from distcheck.catalog import FAMILIES
from distcheck.domains import DTYPES
from distcheck.errors import unknown
from distcheck.model.calls import CallFailed, Raised, Unsupported
from distcheck.model.methods import BY_LABEL

VERSION = "1"
DIGITS = 16
"""Hex digits in one number."""
TEXT_LIMIT = 4096
"""Bytes in one line, besides the numbers that were asked for."""
GREETING_LINES = 1000

SPOKEN = [label for label, method in BY_LABEL.items() if method.role not in ("kl", "grad", "update")]
"""The methods that the protocol has a request for."""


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


@dataclass(frozen=True)
class Offer:
    family: str
    methods: dict[str, str]
    """The program's own word for each method, which may be "pmf" where ours is "pdf"."""


@dataclass(frozen=True)
class Greeting:
    name: str
    dtype: str
    versions: dict[str, str] = field(default_factory=dict)
    offers: dict[str, Offer] = field(default_factory=dict)


def read_greeting(stream: IO[bytes]) -> Greeting:
    """Raises Nonsense, EOFError, or UsageError for a name that the catalog does not know."""
    match words := _read_words(stream):
        case ["distcheck", version, name, dtype]:
            if version != VERSION:
                raise Nonsense(f"speaks version {_quote(version)} of the protocol, not {VERSION}")
            if dtype not in DTYPES:
                raise unknown("dtype", dtype, DTYPES)
        case _:
            raise Nonsense(f"began with {_quote(' '.join(words))}, not 'distcheck {VERSION} NAME DTYPE'")
    greeting = Greeting(name, dtype)
    for _ in range(GREETING_LINES - 1):
        match words := _read_words(stream):
            case ["ready"]:
                return greeting
            case ["version", package, *version_words] if version_words:
                greeting.versions[package] = " ".join(version_words)
            case ["implements", name, family, *methods] if methods:
                if name in greeting.offers:
                    raise Nonsense(f"has two implementations named {_quote(name)}")
                greeting.offers[name] = _offer(family, methods)
            case _:
                raise Nonsense(
                    f"greeted with {_quote(' '.join(words))}, not 'version PACKAGE VERSION', "
                    "'implements NAME FAMILY METHOD...' or 'ready'"
                )
    raise Nonsense(f"was not ready after {GREETING_LINES} lines")


def read_answer(stream: IO[bytes], number: int, count: int) -> NDArray[np.float64] | CallFailed:
    """The numbers, or the program's own refusal, which leaves it in step. Raises Nonsense or EOFError."""
    line = _read_line(stream, DIGITS * count + TEXT_LIMIT)
    echo, status, rest = [*line.split(b" ", 2), b"", b""][:3]
    if echo != b"%d" % number or status not in (b"ok", b"error", b"unsupported"):
        raise Nonsense(f"answered {_quote(line)}, not '{number} ok NUMBERS' or '{number} error MESSAGE'")
    if status != b"ok":
        message = rest[:TEXT_LIMIT].decode(errors="replace")
        return (Raised if status == b"error" else Unsupported)(message or "no reason given")
    if len(rest) != DIGITS * count:
        raise Nonsense(f"answered with {len(rest)} characters, not {DIGITS} for each of {count} numbers")
    try:
        return np.frombuffer(binascii.unhexlify(rest), dtype=">f8").astype(np.float64)
    except binascii.Error:
        raise Nonsense(f"answered {_quote(rest)}, which is not all hex digits") from None


def _offer(family: str, methods: Iterable[str]) -> Offer:
    if family not in FAMILIES:
        raise unknown("family", family, FAMILIES)
    for method in methods:
        if method not in SPOKEN:
            raise unknown("method", method, SPOKEN)
    return Offer(family, {BY_LABEL[method].name: method for method in methods})


def _read_line(stream: IO[bytes], limit: int) -> bytes:
    line = stream.readline(limit)
    if line.endswith(b"\n"):
        return line.rstrip()
    if len(line) < limit:
        raise EOFError
    raise Nonsense(f"passed the limit of {limit} bytes in a line that begins {_quote(line)}")


def _read_words(stream: IO[bytes]) -> list[str]:
    words = _read_line(stream, TEXT_LIMIT).decode(errors="replace").split()
    if not "".join(words).isprintable():  # names end up in terminals and scripts
        raise Nonsense(f"greeted with control characters: {_quote(' '.join(words))}")
    return words


def _quote(text: str | bytes) -> str:
    start = text[:60] if isinstance(text, str) else text[:60].decode(errors="replace")
    return repr(start + "..." * (len(text) > 60))
