"""Errors that separate misuse from a fault in the target, which is a finding and never an exception."""

import difflib
from collections.abc import Iterable

LONGEST_MESSAGE = 400


class UsageError(Exception):
    """The audit cannot be done as asked. The message names the cause and how to mend it."""


def unknown(what: str, name: str, choices: Iterable[str]) -> UsageError:
    """The error for a name that is not among `choices`, with the nearest one as a suggestion."""
    known = {choice.lower(): choice for choice in choices}
    # Two swapped letters are the commonest slip, and difflib would rather drop one of them.
    swapped = [choice for choice in known if sorted(choice) == sorted(name.lower())]
    close = swapped or difflib.get_close_matches(name.lower(), known, n=1)
    hint = f"did you mean {known[close[0]]!r}?" if close else f"choose from {', '.join(known.values())}"
    return UsageError(f"unknown {what} {name!r}: {hint}")


def already_defined(what: str, name: str) -> UsageError:
    return UsageError(f"there is already a {what} named {name!r}: give yours another name")


def refused(error: OSError) -> UsageError:
    """The error for something that the system would not do, such as writing to a full disk."""
    cause = error.strerror or str(error)
    return UsageError(f"cannot use {error.filename}: {cause}" if error.filename else f"cannot go on: {cause}")


def described(error: BaseException) -> str:
    """An exception on one line."""
    return f"{type(error).__name__}: {' '.join(str(error).split())}"[:LONGEST_MESSAGE].removesuffix(": ")
