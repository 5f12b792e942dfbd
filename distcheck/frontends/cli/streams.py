"""Writing to stdout and stderr, either of which may be closed or lead to a full disk."""

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import TextIO

from distcheck.errors import UsageError
from distcheck.reporting.text import visible


def _abandon(stream: TextIO) -> None:
    """Send the stream nowhere, or Python would fail on its buffer again at exit and change the status."""
    with contextlib.suppress(OSError), open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


@contextlib.contextmanager
def writing_output() -> Iterator[None]:
    """Flush what the block prints, and raise UsageError if it cannot be written."""
    try:
        yield
        if sys.stdout:
            sys.stdout.flush()
    except OSError as error:
        _abandon(sys.stdout)
        # A reader that has left, such as `head`, must not change the exit status.
        if not isinstance(error, BrokenPipeError):
            raise UsageError(f"cannot write to the standard output: {error.strerror}") from None


def complain(message: str) -> None:
    """Print to stderr. If even that fails, the exit status is all that is left to tell."""
    try:
        print(visible(message).rstrip(), file=sys.stderr, flush=True)
    except OSError:
        _abandon(sys.stderr)
