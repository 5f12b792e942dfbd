"""Batches of parameters, and their values against those of their members."""

import contextlib
import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from distcheck.calling.caller import Misshapen
from distcheck.compare.case import Case
from distcheck.compare.divergence import call_between
from distcheck.compare.elements import Index, mismatches, points
from distcheck.domains import Params
from distcheck.evidence.precision import Array
from distcheck.model.calls import Call, CallFailed, Claim, Raised
from distcheck.model.ledger import Details, Evidence, Fault, Invalid, NoVerdict
from distcheck.model.methods import POINTWISE
from distcheck.model.words import assignments
from distcheck.search import sweep

Shape = tuple[int, ...]
ROW, COLUMN, GRID = (3,), (2, 1), (2, 3)
"""The first two broadcast to the third, though they differ in rank and neither has all of it."""


class Batch(NamedTuple):
    members: Array
    """A Case at each place."""
    inputs: Params
    expanded: bool = False
    """Whether `expand` brings the inputs to the shape of the members."""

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
    return not case.subject.beyond_limits("", case.params)[0]


def _nearby(case: Case) -> Iterator[Case]:
    """Other cases near the example, each with its own inputs."""
    space, seen = case.subject.space, [case.inputs]
    for point in reversed(sweep.ordinary_sweep(space)):
        with contextlib.suppress(Invalid):
            other = Case.of(case.trial, case.subject, space.exact(point))
            if (
                _shapes(other) == _shapes(case)
                and other.region == "ordinary"
                and max(map(abs, other.position), default=0) < 0.9
                and all(np.isfinite(value).all() for value in other.inputs.values())
                and other.inputs not in seen
                and _is_within_limits(other)
            ):
                seen.append(other.inputs)
                yield other


def on_boundaries(case: Case) -> Iterator[Case]:
    """The example with one parameter at a boundary value, such as p = 0, which takes another branch."""
    space = case.subject.space
    for point in sweep.on_boundaries(space):
        with contextlib.suppress(Invalid):
            other = Case.of(case.trial, case.subject, space.exact(point))
            if _shapes(other) == _shapes(case) and _is_within_limits(other):
                yield other


def single(case: Case) -> Batch:
    return Batch(np.array(case, dtype=object), case.inputs)


def stacked(members: list[Case]) -> Batch:
    """Every input has an entry for each member."""
    inputs = {name: [member.inputs[name] for member in members] for name in members[0].inputs}
    return Batch(np.array(members, dtype=object), inputs)


def row(case: Case) -> Batch:
    members = [case, *itertools.islice(_nearby(case), ROW[0] - 1)]
    if len(members) < ROW[0]:
        raise NoVerdict("inconclusive", "no batch could be formed")
    return stacked(members)


def _crossed(case: Case, shapes: dict[str, Shape], values: dict[str, list[object]]) -> Batch:
    """Raises Invalid unless every combination is an ordinary case. Too few values are repeated."""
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
    """Each named input has a shape of its own, with values that differ as far as all members stay valid.

    The values of the `wanted` cases are tried first.
    """
    values: dict[str, list[object]] = {name: [case.inputs[name]] for name in shapes}
    batch = _crossed(case, shapes, values)
    for other in itertools.chain(wanted, _nearby(case)):
        short = [name for name, shape in shapes.items() if len(values[name]) < math.prod(shape)]
        if not short:
            break
        for name in short:
            if other.inputs[name] not in values[name]:
                with contextlib.suppress(Invalid):
                    more = values | {name: [*values[name], other.inputs[name]]}
                    batch, values = _crossed(case, shapes, more), more
    return batch


def unlike(case: Case, *wanted: Case) -> Iterator[Batch]:
    """Each input in turn as a column, against the others as rows; then each as a row, beside numbers."""
    for name in case.inputs:
        yield shaped(case, dict.fromkeys(case.inputs, ROW) | {name: COLUMN}, *wanted)
    if len(case.inputs) > 1:
        for name in case.inputs:
            yield shaped(case, {name: ROW}, *wanted)


def _how(batch: Batch) -> str:
    return f"at {batch}" if batch.expanded else f"in the batch {batch}"


def _at_points(batch: Batch, method: str) -> Iterator[Evidence]:
    case, shape = batch.first, batch.members.shape
    inner, others = points(case, method)
    x = inner if case.event else np.append(inner, others[np.isfinite(others)])
    readings = [member.values(method, x, refusable=True) for member in batch.members.flat]
    rows = np.all([reading.answered for reading in readings], axis=0)
    if not rows.any():
        return
    x = readings[0].x[rows]
    alone = np.stack([reading.got[rows] for reading in readings], axis=1).reshape(-1, *shape)

    def one(index: Index) -> tuple[Call, int]:
        member = int(np.ravel_multi_index(index[1:], shape))
        return replace(readings[member].call, x=x[index[:1], ...]), 0

    call = replace(batch.call(method), x=x.reshape(len(x), *(1 for _ in shape), *case.event))
    yield from mismatches(case, call, case.answer(call, alone.shape), alone, one, _how(batch))
    if not case.subject.implementation.compiles:  # one point, which has fewer entries than the batch
        call = replace(call, x=x[:1])
        yield from mismatches(
            case, call, case.answer(call, shape), alone[0], lambda i: one((0, *i)), _how(batch)
        )


def _statistic(batch: Batch, method: str) -> Iterator[Evidence]:
    case, shape, call = batch.first, batch.members.shape, batch.call(method)
    readings = [member.statistic(method, refusable=True) for member in batch.members.flat]
    if not all(reading.answered.all() for reading in readings):
        return
    alone = np.reshape([reading.got for reading in readings], (*shape, *readings[0].got.shape))

    def one(index: Index) -> tuple[Call, int]:
        member, place = divmod(int(np.ravel_multi_index(index, alone.shape)), readings[0].got.size)
        return readings[member].call, place

    yield from mismatches(case, call, case.answer(call, alone.shape), alone, one, _how(batch))


def compare(batch: Batch, method: str) -> Iterator[Evidence]:
    yield from (_at_points if method in POINTWISE else _statistic)(batch, method)


def _not_broadcast(case: Case, call: Call, failure: CallFailed, how: str) -> Fault:
    """Only a warning: libraries broadcast most divergences, but do not say that they do."""
    if isinstance(failure, Misshapen):
        claim = Claim({"got": call}, f"np.shape(got) == {call.batch}", 1, 1)
        return case.fault("kl", "shape", Details(f"KL {failure}, {how}.", claim), region="tail")
    message = f"KL raises {how}: {str(failure)[:300]}"
    return case.fault("kl", "exception", Details(message, Claim({"got": call})), region="tail")


def _divergence(first: Batch, second: Batch) -> Iterator[Evidence]:
    case, (ps, qs) = first.first, np.broadcast_arrays(first.members, second.members)
    pairs = list(zip(ps.ravel().tolist(), qs.ravel().tolist(), strict=True))
    singles = {index: call_between(*pair) for index, pair in zip(np.ndindex(ps.shape), pairs, strict=True)}
    for member in second.members.flat:
        member.require("kl")
    alone = np.reshape([p.answer(call_between(p, q), refusable=True) for p, q in pairs], ps.shape)
    expanded = tuple(role for role, batch in (("dist", first), ("other", second)) if batch.expanded)
    call = call_between(case, second.first)
    call = replace(call, inputs=first.inputs, other=second.inputs, batch=ps.shape, expanded=expanded)
    how = f"in the batch from ({first}) to {call.against and call.against + ' '}({second})"
    if first.members.shape == second.members.shape:
        got = case.answer(call, ps.shape)
    else:
        try:
            got = case.ask(call, ps.shape, case.place())
        except (Raised, Misshapen) as failure:
            yield _not_broadcast(case, call, failure, how)
            return
    yield from mismatches(case, call, got, alone, lambda i: (singles[i], 0), how)


def real_inputs(case: Case, shape: Shape) -> Batch:
    """Counts stay, since few libraries compare across them."""
    return shaped(case, {name: shape for name in case.inputs if not case.subject.space.is_whole(name)})


def _pairs(first: Case, second: Case) -> Iterator[tuple[Batch, Batch]]:
    """A library that compiles for each shape gets only the most telling of each kind."""
    implementation, alike = first.subject.implementation, first.subject is second.subject
    if implementation.batched:
        yield real_inputs(first, COLUMN), real_inputs(second, ROW)
    if implementation.expands and alike:
        yield single(first).expand(GRID), single(second)
    if implementation.compiles:
        return
    if implementation.expands and alike:
        yield single(first), single(second).expand(GRID)
    if implementation.batched:
        ps, qs = real_inputs(first, ROW), real_inputs(second, ROW)
        yield from ((ps, qs), (single(first), qs), (ps, single(second)), (ps, real_inputs(second, COLUMN)))
    if implementation.batched and alike:
        for edge in on_boundaries(first):
            yield stacked([first, edge, edge]), stacked([edge, second, edge])


def divergences(first: Case, second: Case) -> Iterator[Evidence]:
    """KL between batches about the two cases."""
    for one, other in _pairs(first, second):
        try:
            yield from _divergence(one, other)
        except NoVerdict as why:
            yield why.of("kl")
