"""The numbers that a target's code holds, which are where its peaks and branches are likely to lie."""

from __future__ import annotations

import contextlib
import inspect
import math
import numbers
import pkgutil
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from distcheck.declare.inspection import LIBRARIES, code_words, function_of

MOST_NUMBERS = 256
MOST_OBJECTS = 4096


def numbers_in(*roots: Any) -> list[float]:
    """The finite numbers that a user's classes, functions and objects lead to, the nearest first."""
    return _numbers(roots, lambda module: not module.startswith((*LIBRARIES, "numpy", "jax", "distcheck")))


def numbers_in_library(name: str) -> list[float]:
    """The same for what a dotted name stands for. Base classes and other modules serve every family alike."""
    try:
        root = pkgutil.resolve_name(name.partition("(")[0])
    except (ImportError, AttributeError, ValueError):
        return []
    root = function_of(root) or (root if isinstance(root, type) else type(root))
    return _numbers([root], lambda module: module == root.__module__)


def _numbers(roots: Iterable[Any], is_own: Callable[[str], bool]) -> list[float]:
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
            waiting.extend(_parts(value, is_own))
    return list(found)


def _parts(value: Any, is_own: Callable[[str], bool]) -> Iterable[Any]:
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
        if not is_own(str(function.__module__)):
            return ()
        named = inspect.getclosurevars(function).nonlocals.values()
        used = (function.__globals__.get(name) for name in code_words(function.__code__))
        return [function.__code__, function.__defaults__, *named, *used]
    if isinstance(value, type):
        own = (base for base in value.__mro__[:-1] if is_own(base.__module__))
        return [member for base in own for member in vars(base).values()]
    return [getattr(value, "__dict__", None), type(value)] if hasattr(value, "__dict__") else ()
