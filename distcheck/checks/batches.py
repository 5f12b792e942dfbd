"""A batch of parameters gives what its members give. These checks belong to the topic `arrays`."""

import contextlib
import functools
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from distcheck.calling.sampler import Sampler, Statistic
from distcheck.calling.subject import Subject
from distcheck.checks.registry import check
from distcheck.compare.case import Case
from distcheck.compare.dependence import FEATURES, Pairing, judge_pairings
from distcheck.compare.elements import Index, mismatches, points
from distcheck.compare.fit import interval_test, nulls_of
from distcheck.model.calls import Call
from distcheck.model.ledger import Evidence, Invalid, NoVerdict
from distcheck.model.methods import POINTWISE
from distcheck.model.source import column
from distcheck.model.words import assignments
from distcheck.search.space import number
from distcheck.search.sweep import ordinary_sweep

SIZE = 3
BATCHED = (*POINTWISE, "mean", "variance", "entropy")


def _is_batched(subject: Subject) -> bool:
    return subject.implementation.batched and subject.is_distribution


def _shapes(case: Case) -> list[tuple[int, ...]]:
    return [np.shape(value) for value in case.inputs.values()]


def _can_join(other: Case, members: list[Case]) -> bool:
    return (
        _shapes(other) == _shapes(members[0])
        and other.region == "ordinary"
        and max(map(abs, other.position)) < 0.9
        and all(np.isfinite(value).all() for value in other.inputs.values())
        and all(other.inputs != member.inputs for member in members)
        and not other.subject.beyond_limits("", other.params)[0]
    )


def _members(case: Case) -> list[Case]:
    """This case, and others near the example."""
    space, members = case.subject.space, [case]
    for point in reversed(ordinary_sweep(space)):
        with contextlib.suppress(Invalid):
            other = Case.of(case.trial, case.subject, space.exact(point))
            if _can_join(other, members):
                members.append(other)
        if len(members) == SIZE:
            return members
    raise NoVerdict("inconclusive", "no batch could be formed")


def _on_boundaries(case: Case) -> Iterator[Case]:
    """The case with one parameter at a boundary value, such as p = 0, which code takes another branch for."""
    space = case.subject.space
    for name, axis in space.axes.items():
        for value in axis.boundary:
            with contextlib.suppress(Invalid):
                other = Case.of(case.trial, case.subject, space.exact(space.start() | {name: number(value)}))
                if _shapes(other) == _shapes(case) and not case.subject.beyond_limits("", other.params)[0]:
                    yield other


class Batch(NamedTuple):
    members: list[Case]
    stacked: tuple[str, ...]
    """The inputs that have an entry for each member. With none, the batch comes from `expand`."""

    def call(self, method: str) -> Call:
        case = self.members[0]
        inputs = case.inputs | {name: [each.inputs[name] for each in self.members] for name in self.stacked}
        return replace(case.call(method), inputs=inputs, batch=SIZE, expanded=not self.stacked)


def _batches(case: Case) -> Iterator[Batch]:
    """Every parameter stacked. For a user's class also each one alone, which the others must broadcast to."""
    members = _members(case)
    yield Batch(members, (*case.inputs,))
    for name in case.inputs if case.subject.implementation.declared and len(case.inputs) > 1 else ():
        with contextlib.suppress(Invalid):
            alike = [Case(case.trial, case.subject, case.inputs | {name: m.inputs[name]}) for m in members]
            yield Batch(alike, (name,))


def _compare(batch: Batch, method: str) -> Iterator[Evidence]:
    members, case, call = batch.members, batch.members[0], batch.call(method)
    if method in POINTWISE:
        inner, others = points(case, method)
        x = inner if case.event else np.append(inner, others[np.isfinite(others)])
        readings = [member.values(method, x, refusable=True) for member in members]
        rows = np.all([reading.answered for reading in readings], axis=0)
        call = replace(call, x=readings[0].x[rows, None])
        alone = np.stack([reading.got[rows] for reading in readings], axis=1)
    else:
        readings = [member.statistic(method, refusable=True) for member in members]
        alone = np.stack([reading.got for reading in readings if reading.answered.all()] or [np.zeros(0)])

    def single(index: Index) -> tuple[Call, int]:
        if call.x is not None:
            return replace(readings[index[1]].call, x=call.x[index[0]]), 0
        return readings[index[0]].call, int(np.ravel_multi_index(index, alone.shape)) % alone[0].size

    if alone.size and (call.x is not None or len(alone) == SIZE):
        how = f"{'after expand at' if call.expanded else 'in the batch'} {assignments(call.inputs)}"
        yield from mismatches(case, call, case.answer(call, alone.shape), alone, single, how)


@check("arrays.batch", needs=[BATCHED], when=_is_batched, cases=1)
def batch_gives_what_its_members_give(case: Case) -> Iterator[Evidence]:
    """Batched parameters broadcast against the points, and give what each member of the batch gives."""
    batches = list(_batches(case))
    last = batches[0].members[-1]
    for batch in (*batches, *(Batch([case, edge, last], (*case.inputs,)) for edge in _on_boundaries(case))):
        yield from case.each(BATCHED, functools.partial(_compare, batch))


def _draws(batch: Batch) -> Iterator[Evidence]:
    case = batch.members[0]
    for member in batch.members:
        member.require("sample")
    sampler = Sampler(case, batch.call("sample"))
    count = sampler.affordable(2**12)
    columns = [column("x", (index, *(0 for _ in case.event))) for index in range(SIZE)]
    pairs = Statistic({"a": columns[0], "b": columns[1]}, size=count)
    pairings = [Pairing("draws of two members of a batch", pairs, feature, 0.0) for feature in FEATURES]
    yield from judge_pairings(case, sampler, pairings, next(sampler.chunks(count, pairs)))
    if not case.event and (case.reference or case.stated.fixes_the_law):
        nulls = []
        for index, (member, source) in enumerate(zip(batch.members, columns, strict=True)):
            own = Statistic({"y": source}, size=count)
            nulls += nulls_of(member.expected, case.rng, own, f"member {index} of a batch")
        yield from interval_test(case, sampler, nulls, count)


@check("arrays.batch_draws", needs="sample", when=_is_batched, cases=1, draws=True)
def members_of_a_batch_are_independent(case: Case) -> Iterator[Evidence]:
    """The members of a batch draw independently of each other, each from its own law."""
    for batch in _batches(case):
        yield from _draws(batch)


def _expands(subject: Subject) -> bool:
    return _is_batched(subject) and subject.implementation.declared


@check("arrays.expand", needs=[(*BATCHED, "sample")], when=_expands, cases=1, draws=True)
def expand_gives_independent_copies(case: Case) -> Iterator[Evidence]:
    """After `expand`, each member of the batch is the same law, and draws independently of the others."""
    batch = Batch([case] * SIZE, ())
    yield from case.each(BATCHED, functools.partial(_compare, batch))
    yield from case.each(["sample"], lambda _: _draws(batch))
