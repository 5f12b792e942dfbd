"""Reads ranges and supports from constraint objects, which torch and NumPyro design alike.

A class of either library maps each parameter to a constraint, such as `positive`, in `arg_constraints`, and
its objects have another constraint as their `support`. The adapters ask this module to turn those into a
`Domain` and a `Support`. Constraints are recognised by the names of their classes and attributes, so that
neither library has to be imported.
"""

from __future__ import annotations

import inspect
import math
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from distcheck import domains as kinds
from distcheck.domains import Domain, Support
from distcheck.errors import UsageError
from distcheck.model import spaces

SCALES = ("scale", "sigma", "std", "temperature")
"""A positive parameter is taken for a scale if it has one of these names, and otherwise for a shape."""
SIZE = 3
"""The size of a vector parameter, where nothing states one."""


class Bounds(NamedTuple):
    """The ends of a constraint on single numbers. They are arrays if they differ between entries."""

    low: Any
    high: Any
    discrete: bool


LINE = Bounds(-math.inf, math.inf, discrete=False)
HALF_LINE = Bounds(0, math.inf, discrete=False)
UNIT_INTERVAL = Bounds(0, 1, discrete=False)
COUNTS = Bounds(0, math.inf, discrete=True)
POSITIVE_COUNTS = Bounds(1, math.inf, discrete=True)


def _name(constraint: Any) -> str:
    return type(constraint).__name__.strip("_")


def _bounds(constraint: Any) -> Bounds | None:
    """The bounds that a constraint sets, or None if it is no constraint on single numbers."""
    if _name(constraint) == "Boolean":
        return Bounds(0, 1, discrete=True)
    has_an_end = hasattr(constraint, "lower_bound") or hasattr(constraint, "upper_bound")
    if _name(constraint) != "Real" and not has_an_end:
        return None
    if constraint.event_dim:  # Such a constraint binds the entries together, as a multinomial's does.
        return None
    ends = getattr(constraint, "lower_bound", -math.inf), getattr(constraint, "upper_bound", math.inf)
    # An end may be a tensor. Indexing with () makes a scalar of an array that has no axes.
    low, high = (np.array(end.tolist() if hasattr(end, "tolist") else end, float)[()] for end in ends)
    return Bounds(low, high, bool(constraint.is_discrete))


def _redundant(optional: list[str], by_logits: bool) -> set[str]:
    """The optional arguments to leave out, because each is another form of one that we pass.

    A class takes only one of `probs` and `logits`, one of `gate` and `gate_logits`, or one of several forms
    of a covariance. Arguments that have a twin in "_logits" are grouped by their stem, and all the others
    form one group. We keep the first of each group, and prefer or avoid logits as `by_logits` says.
    """
    groups: dict[str, list[str]] = {}
    for name in optional:
        stem = re.sub(r"_?(probs|logits)$", "", name)
        groups.setdefault(stem if f"{stem}_logits" in optional else "", []).append(name)
    redundant: set[str] = set()
    for names in groups.values():
        preferred = [name for name in names if name.endswith("logits") == by_logits]
        kept = (preferred or names)[0]
        redundant.update(name for name in names if name != kept)
    return redundant


def parameters(
    class_name: str, kind: type[Any], given: Mapping[str, Domain], by_logits: bool = False
) -> dict[str, Domain]:
    """The ranges of a class's parameters. One that is `given` is not read from its constraint."""
    constraints = kind.arg_constraints if isinstance(kind.arg_constraints, dict) else {}
    taken = inspect.signature(kind).parameters
    optional = [name for name in constraints if name in taken and taken[name].default is None]
    redundant = _redundant(optional, by_logits)
    return {
        name: given.get(name) or _domain(class_name, name, constraints.get(name))
        for name, parameter in taken.items()
        if name not in redundant
        and parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        and (name in constraints or parameter.default is parameter.empty)
    }


def _domain(class_name: str, name: str, constraint: Any) -> Any:
    """A modest range for one parameter, which lies within its constraint."""
    arrays = {"Simplex": spaces.simplex, "Sphere": spaces.sphere, "PositiveDefinite": spaces.covariance}
    if _name(constraint) in arrays:
        return arrays[_name(constraint)](SIZE)
    if _name(constraint) == "OrderedVector":
        return spaces.ordered(kinds.real(*kinds.MODEST_REAL), SIZE)
    if hasattr(constraint, "base_constraint") and constraint.event_dim == 1:
        return spaces.vector(_domain(class_name, name, constraint.base_constraint), SIZE)
    bounds = _bounds(constraint)
    if bounds == LINE:
        return kinds.real(*kinds.MODEST_REAL)
    if bounds == HALF_LINE:
        return kinds.positive(*(kinds.MODEST_SCALE if name in SCALES else kinds.MODEST_SHAPE))
    if bounds == UNIT_INTERVAL:
        return kinds.probability(*kinds.MODEST_PROBABILITY)
    if bounds in (COUNTS, POSITIVE_COUNTS):
        return kinds.count(*kinds.MODEST_COUNT)
    if bounds and not bounds.discrete and math.isfinite(bounds.high - bounds.low):
        # Any other finite interval gets the margins that a probability has within 0 and 1.
        margin = (bounds.high - bounds.low) * kinds.MODEST_PROBABILITY[0]
        return kinds.real(float(f"{bounds.low + margin:.3g}"), float(f"{bounds.high - margin:.3g}"))
    raise UsageError(
        f"{class_name}: no range follows from the constraint on {name} ({constraint}): give every parameter, "
        f'as in @distcheck.distribution(params={{"{name}": distcheck.positive(1, 100)}})'
    )


def vectors(entry: Bounds | str, size: int) -> Support | None:
    """A support of vectors. `entry` is the name of a surface, or the bounds of each entry."""
    if isinstance(entry, str):
        surface = {"Simplex": spaces.simplex, "Sphere": spaces.sphere}.get(entry)
        return spaces.as_support(surface(size)) if surface else None
    lows, highs = (np.broadcast_to(end, size).astype(float).tolist() for end in (entry.low, entry.high))
    return spaces.as_support(
        spaces.vector([Support(a, b, entry.discrete) for a, b in zip(lows, highs, strict=True)])
    )


def support(built: Any) -> Support | None:
    """The support of a distribution, or None if its values are matrices or lie on a surface that we lack."""
    constraint, event = built.support, tuple(built.event_shape)
    if len(event) > 1:
        return None
    # A constraint that holds for each entry of a vector wraps the one on single numbers.
    bounds = _bounds(getattr(constraint, "base_constraint", constraint))
    if event:
        return vectors(bounds or _name(constraint), event[0])
    if bounds is None:
        return None
    return Support(float(bounds.low), float(bounds.high), bounds.discrete)
