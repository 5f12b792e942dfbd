"""Builds batches: arrays of parameters that a library broadcasts to many distributions at once.

Each distribution of a batch is a member, and is a `Case` of its own. The checks of arrays and of divergences
call a method on the whole batch, and compare that with what each member gives alone. The members are built
around the case that the check was given, and have the same shapes of inputs.
"""

import contextlib
import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from distcheck.domains import Params
from distcheck.model.calls import Call
from distcheck.model.ledger import Invalid, NoVerdict
from distcheck.model.precision import Array
from distcheck.model.words import assignments
from distcheck.search.sweep import on_boundaries, ordinary_sweep
from distcheck.verdicts.case import Case

Shape = tuple[int, ...]
ROW, COLUMN, GRID = (3,), (2, 1), (2, 3)
"""Shapes of batches. ROW and COLUMN broadcast to GRID, though they differ in rank and each lacks an axis."""

NEARBY_DECADES = 0.9
"""A nearby case has every parameter within this many decades of the family's example."""


class Batch(NamedTuple):
    """The inputs of one call on arrays of parameters, and the cases that they stand for."""

    members: Array
    """An array with the shape of the batch, which holds a Case at each place."""
    inputs: Params
    expanded: bool = False
    """Whether the library's own `expand` is to bring the inputs to the shape of the members."""

    @property
    def first(self) -> Case:
        first: Case = self.members.flat[0]
        return first

    def call(self, method: str) -> Call:
        expanded = ("dist",) if self.expanded else ()
        return replace(
            self.first.call(method), inputs=self.inputs, batch=self.members.shape, expanded=expanded
        )

    def expand(self, shape: Shape) -> "Batch":
        return Batch(np.broadcast_to(self.members, shape), self.inputs, expanded=True)

    def __str__(self) -> str:
        return assignments(self.inputs) + (f" expanded to {self.members.shape}" if self.expanded else "")


def _shapes(case: Case) -> list[Shape]:
    return [np.shape(value) for value in case.inputs.values()]


def _is_within_limits(case: Case) -> bool:
    """Whether no limit that the library documents for all of its methods excludes the case."""
    return not any(case.subject.limits_met("", case.params))


def _nearby(case: Case) -> Iterator[Case]:
    """Other ordinary cases with moderate parameters, which can share a batch with this one."""
    space, seen = case.subject.space, [case.inputs]
    for point in reversed(ordinary_sweep(space)):
        with contextlib.suppress(Invalid):
            other = Case.of(case.trial, case.subject, space.exact(point))
            if (
                _shapes(other) == _shapes(case)
                and other.region == "ordinary"
                and max(map(abs, other.position), default=0) < NEARBY_DECADES
                and all(np.isfinite(value).all() for value in other.inputs.values())
                and other.inputs not in seen
                and _is_within_limits(other)
            ):
                seen.append(other.inputs)
                yield other


def boundary_cases(case: Case) -> Iterator[Case]:
    """Cases with one parameter at a boundary value, such as p = 0, where code takes another branch."""
    space = case.subject.space
    for point in on_boundaries(space):
        with contextlib.suppress(Invalid):
            other = Case.of(case.trial, case.subject, space.exact(point))
            if _shapes(other) == _shapes(case) and _is_within_limits(other):
                yield other


def single(case: Case) -> Batch:
    """One case as a batch with no axes."""
    return Batch(np.array(case, dtype=object), case.inputs)


def stacked(members: list[Case]) -> Batch:
    """A batch with one axis, in which every input has an entry for each member."""
    inputs = {name: [member.inputs[name] for member in members] for name in members[0].inputs}
    return Batch(np.array(members, dtype=object), inputs)


def in_a_row(case: Case) -> Batch:
    """A batch of the shape ROW, of this case and nearby ones."""
    members = [case, *itertools.islice(_nearby(case), ROW[0] - 1)]
    if len(members) < ROW[0]:
        raise NoVerdict("inconclusive", "no batch could be formed")
    return stacked(members)


def _crossed(case: Case, shapes: dict[str, Shape], values: dict[str, list[object]]) -> Batch:
    """The batch in which each named input is an array of its `values`, repeated to fill its shape.

    Raises Invalid unless every combination that broadcasting makes of them is an ordinary case.
    """
    picks = {name: np.resize(np.arange(len(values[name])), shape) for name, shape in shapes.items()}
    members = np.empty(np.broadcast_shapes(*shapes.values()), dtype=object)
    for index in np.ndindex(members.shape):
        own = {name: values[name][np.broadcast_to(picks[name], members.shape)[index]] for name in shapes}
        members[index] = member = Case(case.trial, case.subject, case.inputs | own)
        if member.region != "ordinary" or not _is_within_limits(member):
            raise Invalid
    return Batch(
        members, case.inputs | {name: np.array(values[name])[picks[name]].tolist() for name in shapes}
    )


def shaped(case: Case, shapes: dict[str, Shape], *wanted: Case) -> Batch:
    """A batch in which each named input has the given shape, with as many different values as are valid.

    It starts from the case's own values, and takes others one at a time from the `wanted` cases and then from
    nearby ones. A value that would make any member invalid is passed over.
    """
    values: dict[str, list[object]] = {name: [case.inputs[name]] for name in shapes}
    batch = _crossed(case, shapes, values)
    for other in itertools.chain(wanted, _nearby(case)):
        unfilled = [name for name, shape in shapes.items() if len(values[name]) < math.prod(shape)]
        if not unfilled:
            break
        for name in unfilled:
            if other.inputs[name] not in values[name]:
                with contextlib.suppress(Invalid):
                    more = values | {name: [*values[name], other.inputs[name]]}
                    batch, values = _crossed(case, shapes, more), more
    return batch


def unlike(case: Case, *wanted: Case) -> Iterator[Batch]:
    """Batches whose inputs differ in shape, so that the library has to broadcast them.

    Each input in turn is a column while the others are rows. Then each is a row while the others are scalars.
    """
    for name in case.inputs:
        yield shaped(case, dict.fromkeys(case.inputs, ROW) | {name: COLUMN}, *wanted)
    if len(case.inputs) > 1:
        for name in case.inputs:
            yield shaped(case, {name: ROW}, *wanted)


def real_inputs(case: Case, shape: Shape) -> Batch:
    """A batch in which the real inputs vary. Counts stay fixed, since few libraries compare across them."""
    return shaped(case, {name: shape for name in case.inputs if not case.subject.space.is_whole(name)})
