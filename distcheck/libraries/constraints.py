"""Reads ranges and supports from constraint objects, which torch and NumPyro design alike."""

from __future__ import annotations

import inspect
import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from distcheck import domains as kinds
from distcheck.domains import Domain, Support
from distcheck.errors import UsageError
from distcheck.model import spaces

SCALES = ("scale", "sigma", "std", "temperature")
SIZE = 3
"""The size of a vector parameter, where nothing states one."""
LINE, COUNTS = (-math.inf, math.inf, False), (0, math.inf, True)


def _name(constraint: Any) -> str:
    return type(constraint).__name__.strip("_")


def _bounds(constraint: Any) -> tuple[Any, Any, bool] | None:
    """The ends of a constraint on single numbers, and whether it admits only whole ones."""
    if _name(constraint) == "Boolean":
        return 0, 1, True
    if _name(constraint) != "Real" and not any(
        hasattr(constraint, f"{end}_bound") for end in ("lower", "upper")
    ):
        return None
    if constraint.event_dim:  # Such a constraint binds the entries together, as a multinomial's does.
        return None
    ends = getattr(constraint, "lower_bound", -math.inf), getattr(constraint, "upper_bound", math.inf)
    low, high = (np.array(end.tolist() if hasattr(end, "tolist") else end, float)[()] for end in ends)
    return low, high, bool(constraint.is_discrete)


def _spare(optional: list[str], by_logits: bool) -> set[str]:
    """The optional arguments to leave out, because each is another form of one that we pass."""
    forms: dict[str, list[str]] = {}
    for name in optional:
        stem = re.sub(r"_?(probs|logits)$", "", name)
        forms.setdefault(stem if f"{stem}_logits" in optional else "", []).append(name)
    ranked = (sorted(names, key=lambda n: n.endswith("logits") != by_logits) for names in forms.values())
    return {name for names in ranked for name in names[1:]}


def parameters(
    called: str, kind: type[Any], given: Mapping[str, Domain], by_logits: bool = False
) -> dict[str, Domain]:
    """The ranges of a class's parameters. One that is `given` is not read from its constraint."""
    constraints = kind.arg_constraints if isinstance(kind.arg_constraints, dict) else {}
    taken = inspect.signature(kind).parameters
    spare = _spare([name for name in constraints if name in taken and taken[name].default is None], by_logits)
    return {
        name: given.get(name) or _domain(called, name, constraints.get(name))
        for name, parameter in taken.items()
        if name not in spare
        and parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        and (name in constraints or parameter.default is parameter.empty)
    }


def _domain(called: str, name: str, constraint: Any) -> Any:
    arrays = {"Simplex": spaces.simplex, "Sphere": spaces.sphere, "PositiveDefinite": spaces.covariance}
    if _name(constraint) in arrays:
        return arrays[_name(constraint)](SIZE)
    if _name(constraint) == "OrderedVector":
        return spaces.ordered(kinds.real(*kinds.MODEST_REAL), SIZE)
    if hasattr(constraint, "base_constraint") and constraint.event_dim == 1:
        return spaces.vector(_domain(called, name, constraint.base_constraint), SIZE)
    bounds = _bounds(constraint)
    if bounds == LINE:
        return kinds.real(*kinds.MODEST_REAL)
    if bounds == (0, math.inf, False):
        return kinds.positive(*(kinds.MODEST_SCALE if name in SCALES else kinds.MODEST_SHAPE))
    if bounds == (0, 1, False):
        return kinds.probability(*kinds.MODEST_PROBABILITY)
    if bounds in (COUNTS, (1, math.inf, True)):
        return kinds.count(*kinds.MODEST_COUNT)
    if bounds and not bounds[2] and math.isfinite(width := bounds[1] - bounds[0]):
        margin = width * kinds.MODEST_PROBABILITY[0]
        return kinds.real(float(f"{bounds[0] + margin:.3g}"), float(f"{bounds[1] - margin:.3g}"))
    raise UsageError(
        f"{called}: no range follows from the constraint on {name} ({constraint}): give every parameter, "
        f'as in @distcheck.distribution(params={{"{name}": distcheck.positive(1, 100)}})'
    )


def vectors(entry: Any, size: int) -> Support | None:
    """A support of vectors. `entry` is the name of a surface, or the bounds of each entry."""
    if isinstance(entry, str):
        surface = {"Simplex": spaces.simplex, "Sphere": spaces.sphere}.get(entry)
        return spaces.as_support(surface(size)) if surface else None
    lows, highs = (np.broadcast_to(end, size).astype(float).tolist() for end in entry[:2])
    return spaces.as_support(
        spaces.vector([Support(a, b, entry[2]) for a, b in zip(lows, highs, strict=True)])
    )


def support(built: Any) -> Support | None:
    """The support of a distribution, or None if its values are matrices or lie on a surface that we lack."""
    constraint, event = built.support, tuple(built.event_shape)
    if len(event) == 1:
        return vectors(
            _bounds(getattr(constraint, "base_constraint", constraint)) or _name(constraint), event[0]
        )
    bounds = None if event else _bounds(getattr(constraint, "base_constraint", constraint))
    return bounds and Support(float(bounds[0]), float(bounds[1]), bounds[2])
