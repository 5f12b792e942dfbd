"""The numbers that a user's code holds, which are where its peaks and branches are likely to lie."""

from __future__ import annotations

import contextlib
import inspect
import math
import numbers
from collections import deque
from collections.abc import Iterable
from typing import Any

import numpy as np

from distcheck.declare.inspection import LIBRARIES, code_words, function_of

MOST_NUMBERS = 256
MOST_OBJECTS = 4096


def numbers_in(*roots: Any) -> list[float]:
    """The finite numbers that can be reached from classes, functions and objects, the nearest first."""
    found: dict[float, None] = {}
    seen: dict[int, Any] = {}
    waiting = deque(roots)
    while waiting and len(found) < MOST_NUMBERS and len(seen) < MOST_OBJECTS:
        value = waiting.popleft()
        if isinstance(value, numbers.Real):
            with contextlib.suppress(OverflowError):
                if math.isfinite(value):
                    found[float(value)] = None
        elif id(value) not in seen:
            seen[id(value)] = value  # kept alive, so that its id is not used again
            waiting.extend(_parts(value))
    return list(found)


def _parts(value: Any) -> Iterable[Any]:
    if isinstance(value, dict):
        return [*value, *value.values()][:MOST_NUMBERS]
    if isinstance(value, list | tuple | set | frozenset):
        return list(value)[:MOST_NUMBERS]
    if isinstance(value, np.ndarray):
        return list(value.flat[:MOST_NUMBERS])
    if inspect.iscode(value):
        return value.co_consts
    if inspect.ismodule(value):
        return ()
    if function := function_of(value):
        if str(function.__module__).startswith((*LIBRARIES, "numpy")):
            return ()
        named = inspect.getclosurevars(function).nonlocals.values()
        used = (function.__globals__.get(name) for name in code_words(function.__code__))
        return [function.__code__, function.__defaults__, *named, *used]
    if isinstance(value, type):
        own = (base for base in value.__mro__[:-1] if not base.__module__.startswith(LIBRARIES))
        return [member for base in own for member in vars(base).values()]
    return [getattr(value, "__dict__", None), type(value)] if hasattr(value, "__dict__") else ()
