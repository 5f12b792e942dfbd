"""Wording that all reports share, and the escaping of text that came from a target."""

import re

SYMPTOMS = {
    "wrong": "is wrong",
    "imprecise": "loses digits",
    "nan": "returns NaN",
    "inconsistent": "is inconsistent",
    "biased": "is biased",
    "dependent": "gives dependent draws",
    "out-of-support": "leaves the support",
    "shape": "has the wrong shape",
    "exception": "raises an exception",
    "hang": "hangs",
    "crash": "crashes",
}
"""For each kind of fault, the words that follow the name of the method."""

# Control characters, the overrides of writing direction, and what XML cannot hold.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: str) -> str:
    """The text with characters that a terminal would obey, or XML refuse, spelt out as escapes."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str, most: int = 400) -> str:
    """The text on one line, escaped, and cut to at most `most` characters."""
    line = visible(" ".join(text.split()))
    return line if len(line) <= most else line[: most - 3] + "..."


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some(items: list[str], most: int, separator: str = ", ") -> str:
    """The first `most` items, and how many more there are."""
    return separator.join(items[:most]) + (f" and {len(items) - most} more" if len(items) > most else "")
