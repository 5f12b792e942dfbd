"""Messages between distcheck and its worker: pickles that any NumPy release can read."""

from __future__ import annotations

import dataclasses
import io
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
HEADER_BYTES = 8
_CALL_FIELDS = operator.attrgetter(*(field.name for field in dataclasses.fields(Call)))


def _array(dtype: str, shape: tuple[int, ...], data: bytes) -> Any:
    return np.frombuffer(data, dtype).reshape(shape).copy()


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            return _array, (value.dtype.str, value.shape, value.tobytes())
        if isinstance(value, Call):  # by position, which takes half the time
            return Call, _CALL_FIELDS(value)
        if isinstance(value, np.generic):
            return type(value.item()), (value.item(),)
        return NotImplemented


def send(stream: IO[bytes], message: Any) -> None:
    buffer = io.BytesIO()
    _Pickler(buffer, protocol=4).dump(message)
    stream.write(buffer.tell().to_bytes(HEADER_BYTES, "little"))
    stream.write(buffer.getbuffer())
    stream.flush()


def receive(stream: IO[bytes]) -> Any:
    size = int.from_bytes(stream.read(HEADER_BYTES), "little")
    try:
        return pickle.loads(stream.read(size))
    except (pickle.UnpicklingError, MemoryError, OverflowError) as error:
        raise EOFError from error
