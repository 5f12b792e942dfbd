"""The messages between the auditing process and a worker, which are pickles sent through a pipe.

The two may have different releases of NumPy, so arrays are pickled in a form that every release can read.
"""

from __future__ import annotations

import dataclasses
import functools
import operator
import pickle
from typing import IO, Any

import numpy as np

from distcheck.model.calls import Call

GREETING = b"distcheck worker\n"
"""The line with which a worker says that it has started."""
PAUSE, RESUME = "pause", "resume"
"""A worker sends these around an import or a compilation, whose time does not count against a call."""
_CALL_FIELDS = operator.attrgetter(*(field.name for field in dataclasses.fields(Call)))


@dataclasses.dataclass
class Replaced:
    """A worker sends this in place of an answer, if the forked copy of it that had the request was ended."""

    position: int
    """If the request was for several calls, the index of the one that was running."""


@functools.cache
def _dtype_code(dtype: np.dtype[Any]) -> str:
    return dtype.str


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            # The buffer is sent without a copy. It must be contiguous, and writable so as to arrive writable.
            data = pickle.PickleBuffer((value if value.flags.carray else value.copy()).data)
            return np.ndarray, (value.shape, _dtype_code(value.dtype), data)
        if isinstance(value, Call):  # Sending its fields by position takes half the time.
            return Call, _CALL_FIELDS(value)
        if isinstance(value, np.generic):
            return type(value.item()), (value.item(),)
        return NotImplemented


def send(stream: IO[bytes], message: Any) -> None:
    _Pickler(stream, protocol=5).dump(message)
    stream.flush()


def receive(stream: IO[bytes]) -> Any:
    """The next message. Raises EOFError if it is cut off or garbled, as when the other side has died."""
    try:
        return pickle.load(stream)
    except (pickle.UnpicklingError, MemoryError, OverflowError) as error:
        raise EOFError from error
