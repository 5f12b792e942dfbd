"""Collects the numbers and the functions in a target's Python code, by following references from an object.

The numbers are where the code may switch formula or have a peak, so the checks try parameters and points near
them. The functions are traced, so that a report can list the lines that no call reached.
"""

from __future__ import annotations

import contextlib
import inspect
import math
import numbers
import pkgutil
import sys
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from types import CodeType
from typing import Any

import numpy as np

from distcheck.declare.inspection import class_of, code_words, function_of
from distcheck.libraries import BACKENDS, is_library_code

MOST_NUMBERS = 256
"""The most numbers that are returned, and the most entries that are read of any one collection."""
MOST_OBJECTS = 8192
"""The walk stops after this many objects, since references could lead through all of a process's memory."""


def _is_users(module: str) -> bool:
    """Whether a module is a user's, and not part of a known library or of distcheck."""
    return not (is_library_code(module) or module.startswith((*BACKENDS, "numpy", "distcheck")))


def numbers_in(*roots: Any) -> list[float]:
    """The finite numbers that a user's classes, functions and objects lead to, the nearest first."""
    return _numbers(roots, _is_users)


def code_in(roots: list[Any], mapped: Any, unused: Collection[str]) -> list[CodeType]:
    """The code of the user's own functions that can be reached from the declared ones, the `roots`.

    `mapped` has the functions that its declaration names, and `unused` the methods that no check calls.
    """
    package = str(getattr(roots[0], "__module__", "") if roots else "").partition(".")[0]

    def is_own(module: str) -> bool:
        file = getattr(sys.modules.get(module), "__file__", None) or ""
        installed = "-packages" in file or module.partition(".")[0] in sys.stdlib_module_names
        return _is_users(module) and (module.partition(".")[0] == package or not installed)

    def is_skipped(value: Any) -> bool:
        name = getattr(function_of(value), "__name__", "")
        return name in unused or (name.startswith("__") and name not in ("__init__", "__post_init__"))

    return [value for value in _reachable([*roots, mapped], is_own, is_skipped) if inspect.iscode(value)]


def numbers_in_library(name: str) -> list[float]:
    """The numbers in a library's class or function. We skip other modules, which all its families share."""
    try:
        root = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError):
        return []
    root = function_of(root) or class_of(root)
    return _numbers([root], lambda module: module == root.__module__)


def _numbers(roots: Iterable[Any], is_own: Callable[[str], bool]) -> list[float]:
    found: dict[float, None] = {}
    for value in _reachable(roots, is_own):
        with contextlib.suppress(OverflowError):
            if isinstance(value, numbers.Real) and math.isfinite(value):
                found[float(value)] = None
    return list(found)[:MOST_NUMBERS]


def _reachable(
    roots: Iterable[Any], is_own: Callable[[str], bool], is_skipped: Callable[[Any], bool] = lambda _: False
) -> Iterator[Any]:
    """Yield the objects that the roots refer to, directly or not, breadth first.

    `is_own` says of a module's name whether to look inside its functions and classes.
    """
    seen: dict[int, Any] = {}
    waiting = deque(roots)
    while waiting and len(seen) < MOST_OBJECTS:
        value = waiting.popleft()
        if id(value) not in seen and not is_skipped(value):
            seen[id(value)] = value  # Keeping the value alive keeps its id from being reused.
            waiting.extend(_parts(value, is_own))
            yield value


def _parts(value: Any, is_own: Callable[[str], bool]) -> Iterable[Any]:
    """The objects to which a value refers directly."""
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
        enclosed = inspect.getclosurevars(function).nonlocals.values()
        used_globals = (function.__globals__.get(name) for name in code_words(function.__code__))
        return [function.__code__, function.__defaults__, *enclosed, *used_globals]
    if isinstance(value, type):
        own = (base for base in value.__mro__[:-1] if is_own(base.__module__))
        return [member for base in own for member in vars(base).values()]
    return [getattr(value, "__dict__", None), type(value)] if hasattr(value, "__dict__") else ()
