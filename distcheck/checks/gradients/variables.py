"""What the derivatives at a case are taken by."""

import math
from collections.abc import Iterator

import numpy as np

from distcheck.catalog.derivatives import Variable
from distcheck.domains import Simplex
from distcheck.laws.exact import Exact
from distcheck.verdicts.case import Case

PROBE = 1e-3
"""A relative step that no conversion of parameters rounds away."""


def is_on_boundary(case: Case) -> bool:
    space = case.subject.space
    at = space.coordinates(case.params)
    return any(value in space.axes[name].boundary for name in space.axes for value in at[name])


def _side(case: Case, name: str) -> int:
    """The one way in which an input can move, or 0 if it can move both ways."""
    if not is_on_boundary(case):
        return 0
    exact, value = case.exact, case.inputs[name]
    moved = {side: case.inputs | {name: value + side * PROBE * (abs(value) or 1)} for side in (-1, 1)}
    return sum(
        s for s in moved if Exact(exact.family, moved[s], exact.conversion, case.precision.dtype).valid
    )


def _within_array(case: Case, name: str) -> list[Variable]:
    """Moves that keep a matrix symmetric and a total of 1. Off those, libraries extend a law as they like."""
    value = np.array(case.inputs[name], dtype=float)
    if value.ndim == 2:
        return [Variable(name, (((0, 0), 1),)), Variable(name, (((0, 1), 1), ((1, 0), 1)))]
    if isinstance(case.subject.space.domains.get(name), Simplex):
        free = np.flatnonzero(value > 0).tolist()
        return [Variable(name, (((free[0],), 1), ((index,), -1))) for index in free[1:]]
    return [Variable(name, (((index,), 1),)) for index in np.flatnonzero(np.isfinite(value)).tolist()]


def by_input(case: Case) -> Iterator[list[Variable]]:
    """For each real input, the moves that one derivative by it answers for.

    Vectors count only in the example's dimension, since a library may compile for each.
    """
    space = case.subject.space
    if space.dimensions and any(np.shape(case.params[n]) != np.shape(v) for n, v in space.example().items()):
        return
    for name, value in case.inputs.items():
        if np.ndim(value):
            if moves := _within_array(case, name):
                yield moves
        elif math.isfinite(value) and not space.is_whole(name):
            yield [Variable(name, side=_side(case, name))]
