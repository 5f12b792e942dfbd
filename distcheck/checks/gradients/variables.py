"""Chooses the directions in which the derivatives at a case are taken.

An input is a parameter as the implementation receives it. A `Variable` is one direction in which an input can
move: a single number, or some entries of a vector or a matrix together.
"""

import math
from collections.abc import Iterator

import numpy as np

from distcheck.catalog.derivatives import Variable
from distcheck.domains import Direction, Simplex
from distcheck.laws.exact import Exact
from distcheck.verdicts.case import Case

PROBE = 1e-3
"""A relative step that no conversion of parameters rounds away."""


def is_on_boundary(case: Case) -> bool:
    """Whether any parameter is at an end of its range, as a probability of 0 is."""
    space = case.subject.space
    at = space.coordinates(case.params)
    return any(value in space.axes[name].boundary for name in space.axes for value in at[name])


def _side(case: Case, name: str) -> int:
    """1 if an input can only rise and -1 if it can only fall. Otherwise it is 0."""
    if not is_on_boundary(case):
        return 0
    exact, value = case.exact, case.inputs[name]
    moved = {side: case.inputs | {name: value + side * PROBE * (abs(value) or 1)} for side in (-1, 1)}
    return sum(
        side
        for side in moved
        if Exact(exact.family, moved[side], exact.conversion, case.precision.dtype).valid
    )


def _within_array(case: Case, name: str) -> list[Variable]:
    """The directions in which an array can move, keeping a matrix symmetric and probabilities totalling 1.

    Off those constraints, each library extends a law as it likes, so no derivative there is right or wrong.
    """
    value = np.array(case.inputs[name], dtype=float)
    # Each of a variable's entries is an index into the array, with the sign of that entry's move.
    if value.ndim == 2:
        on_diagonal = Variable(name, entries=(((0, 0), 1),))
        off_diagonal = Variable(name, entries=(((0, 1), 1), ((1, 0), 1)))
        return [on_diagonal, off_diagonal]
    domain = case.subject.space.domains.get(name)
    if isinstance(domain, Direction):  # Every straight move leaves the sphere.
        return []
    if isinstance(domain, Simplex):
        # The first positive entry rises, and one other falls by as much.
        free = np.flatnonzero(value > 0).tolist()
        return [Variable(name, (((free[0],), 1), ((index,), -1))) for index in free[1:]]
    return [Variable(name, (((index,), 1),)) for index in np.flatnonzero(np.isfinite(value)).tolist()]


def by_input(case: Case) -> Iterator[list[Variable]]:
    """For each input that is not a count, the directions that one gradient call is checked in.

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
