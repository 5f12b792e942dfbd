"""Messages between distcheck and its worker: pickles that any NumPy release can read."""

from __future__ import annotations

import dataclasses
import functools
import operator
import pickle
from typing import IO, Any

import numpy as np

from distcheck.model.calls import Call

GREETING = b"distcheck worker\n"
PAUSE, RESUME = "pause", "resume"
"""Sent around an import or a compilation within a call."""
REPLACED = "replaced"
"""Sent by a fork server in place of the answer, once the copy that was working on it has been ended."""
_CALL_FIELDS = operator.attrgetter(*(field.name for field in dataclasses.fields(Call)))


@functools.cache
def _name(dtype: np.dtype[Any]) -> str:
    return dtype.str


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return np.ndarray, (value.shape, _name(value.dtype), bytearray(value.data))
        if isinstance(value, Call):  # Sending its fields by position takes half the time.
            return Call, _CALL_FIELDS(value)
        if isinstance(value, np.generic):
            return type(value.item()), (value.item(),)
        return NotImplemented


def send(stream: IO[bytes], message: Any) -> None:
    _Pickler(stream, protocol=5).dump(message)
    stream.flush()


def receive(stream: IO[bytes]) -> Any:
    try:
        return pickle.load(stream)
    except (pickle.UnpicklingError, MemoryError, OverflowError) as error:
        raise EOFError from error
