"""Evaluates the condition of a limit, such as "rate > 1e6" or "x > 1 and x < 2".

A condition is tried on all the points of a call at once. Python's `and`, `or`, `not` and `1 < x < 2` refuse
arrays, so a condition that raises is then evaluated at one point after another.
"""

import ast
import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from distcheck.domains import Params
from distcheck.errors import UsageError, described
from distcheck.model.source import evaluate


@functools.cache
def names_in(condition: str) -> frozenset[str]:
    """The names that a condition reads, without those that it binds itself."""
    names = [node for node in ast.walk(ast.parse(condition)) if isinstance(node, ast.Name)]
    bound = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    return frozenset(node.id for node in names) - bound


def where_true(condition: str, params: Params, points: Mapping[str, Any]) -> Any:
    """Whether the condition holds or, if it is about points, a mask of those at which it does.

    `points` has `x` and the masks that describe it, or is empty. For a vector, the condition holds if it does
    for any entry. Raises UsageError if the condition cannot be evaluated.
    """
    scope = {name: np.float64(value) for name, value in params.items()}
    try:
        if names_in(condition).isdisjoint(points):
            return bool(_truth(condition, scope).any())
        return _mask(condition, scope, points)
    except Exception as error:
        raise UsageError(f"the limit {condition!r} cannot be evaluated: {described(error)}") from None


def _mask(condition: str, scope: Params, points: Mapping[str, Any]) -> Any:
    count = len(points["x"])
    try:
        found = _truth(condition, {**scope, **points})
    except (ValueError, TypeError):
        singles = ({name: values[index] for name, values in points.items()} for index in range(count))
        return np.array([_truth(condition, {**scope, **single}).any() for single in singles], dtype=bool)
    if found.ndim and len(found) != count:
        raise ValueError("x holds many points, so write x[..., 0] for the first entry of a vector")
    return found.any(axis=tuple(range(1, found.ndim))) if found.ndim else np.full(count, found)


def _truth(condition: str, scope: Params) -> Any:
    value = np.asarray(evaluate(condition, **scope))
    if value.dtype.kind not in "biuf":
        raise TypeError(f"it gives {value.tolist()!r:.60}, which is neither true nor false")
    return value.astype(bool, copy=False)
