"""Checks that arrays of parameters give what each set of parameters gives alone.

A `Batch` is one distribution object that is built from arrays of parameters. Its members are the ordinary
cases that it stands for, one at each place of the broadcast shape. An implementation that `compiles` pays for
each new shape, so it is given fewer batches.
"""

import functools
import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from distcheck.checks.registry import check
from distcheck.model.calls import Call
from distcheck.model.ledger import Evidence, NoVerdict
from distcheck.model.methods import POINTWISE, STATISTICS
from distcheck.model.source import column
from distcheck.model.words import entry
from distcheck.table.instance import Reading
from distcheck.table.sampler import Sampler
from distcheck.table.statistic import Statistic
from distcheck.table.subject import Subject
from distcheck.verdicts.arguments import mixed_points
from distcheck.verdicts.batches import (
    COLUMN,
    GRID,
    Batch,
    boundary_cases,
    in_a_row,
    shaped,
    single,
    stacked,
    unlike,
)
from distcheck.verdicts.case import Case
from distcheck.verdicts.dependence import FEATURES, Pairing, judge_pairings
from distcheck.verdicts.intervals import interval_test, nulls_of
from distcheck.verdicts.judging import same_answers
from distcheck.verdicts.mismatch import Wording

# Libraries keep a covariance as it was given, and do not broadcast it.
BATCHED = (*POINTWISE, *(method for method in STATISTICS if method != "covariance"))


def _is_batched(subject: Subject) -> bool:
    return subject.implementation.batched and subject.is_distribution


def _expands(subject: Subject) -> bool:
    return subject.implementation.expands and subject.is_distribution


def _of_unlike_shapes(case: Case, *wanted: Case) -> Iterator[Batch]:
    """Batches whose parameters have different shapes, and so must be broadcast against each other.

    A user's code gets all of them. A library broadcasts all of its inputs in one way, so it gets fewer.
    """
    implementation = case.subject.implementation
    most = None
    if not implementation.declared:
        most = 1 if implementation.compiles else 2
    return itertools.islice(unlike(case, *wanted), most)


def _where(batch: Batch) -> str:
    return f"at {batch}" if batch.expanded else f"in the batch {batch}"


def _judge_at_points(batch: Batch, method: str) -> Iterator[Evidence]:
    """Call the batch at points that broadcast against it, and compare with each member at each point."""
    case, shape = batch.first, batch.members.shape
    inner, others = mixed_points(case, method)
    x = inner if case.event else np.append(inner, others[np.isfinite(others)])
    readings = [member.values(method, x, refusable=True) for member in batch.members.flat]
    rows = np.all([reading.answered for reading in readings], axis=0)
    if not rows.any():
        return
    x = readings[0].x[rows]
    alone = np.stack([reading.got[rows] for reading in readings], axis=1).reshape(-1, *shape)

    def call_alone(index: int) -> tuple[Call, int]:
        point, member = divmod(index, batch.members.size)
        return replace(readings[member].call, x=x[[point]]), 0

    wording = Wording(_where(batch), x=np.repeat(x, batch.members.size, axis=0), plot=lambda: None)
    forms = [(x.reshape(len(x), *(1 for _ in shape), *case.event), alone)]
    if not case.subject.implementation.compiles:  # Also try one point, which is smaller than the batch.
        forms.append((x[:1], alone[0]))
    for points, expected in forms:
        call = replace(batch.call(method), x=points)
        try:
            reading = Reading.of(call, case.answer(call, expected.shape))
        except NoVerdict as why:  # Code that raises at many points may give a wrong shape, silently, at one.
            yield why.of(method)
        else:
            yield from same_answers(case, reading, expected, call_alone, wording)


def _judge_statistic(batch: Batch, method: str) -> Iterator[Evidence]:
    case, shape, call = batch.first, batch.members.shape, batch.call(method)
    readings = [member.statistic(method, refusable=True) for member in batch.members.flat]
    if not all(reading.answered.all() for reading in readings):
        return
    alone = np.reshape([reading.got for reading in readings], (*shape, *readings[0].got.shape))

    def call_alone(index: int) -> tuple[Call, int]:
        member, place = divmod(index, readings[0].got.size)
        return readings[member].call, place

    reading = Reading.of(call, case.answer(call, alone.shape))
    yield from same_answers(case, reading, alone, call_alone, Wording(_where(batch)))


def _judge_method(batch: Batch, method: str) -> Iterator[Evidence]:
    if method in POINTWISE:
        yield from _judge_at_points(batch, method)
    else:
        yield from _judge_statistic(batch, method)


@check("arrays.batch", needs=[BATCHED], when=_is_batched, cases=1)
def batch_gives_what_its_members_give(case: Case) -> Iterator[Evidence]:
    """Parameters broadcast against each other and the points, and give what each member gives alone."""
    edges = list(boundary_cases(case))
    larger: list[Batch] = []
    if case.subject.implementation.compiles:  # Then one set of shapes has to serve for all.
        batches = list(_of_unlike_shapes(case))
        for edge in edges:
            batches += _of_unlike_shapes(case, edge)
    else:
        row = in_a_row(case)
        batches = [row, *(stacked([case, edge, row.members[-1]]) for edge in edges)]
        larger = list(_of_unlike_shapes(case))
    for batch in batches:
        yield from case.each(BATCHED, functools.partial(_judge_method, batch))
    for batch in larger:  # These have twice the members, so a slow method is spared them.
        quick = filter(case.subject.pace.is_quick, BATCHED)
        yield from case.each(quick, functools.partial(_judge_method, batch))


def _judge_draws(batch: Batch, method: str = "sample") -> Iterator[Evidence]:
    """Test that neighbouring members draw independently and, where its law is known, that each follows it."""
    case, members = batch.first, dict(np.ndenumerate(batch.members))
    for member in members.values():
        member.require(method)
    sampler = Sampler(case, batch.call(method))
    count = sampler.affordable(2**12)
    columns = {index: column("x", (*index, *(0 for _ in case.event))) for index in members}
    # The first member, with its neighbour along each axis.
    first, *neighbours = (source for index, source in columns.items() if sum(index) <= 1)
    pairs = [Statistic({"a": first, "b": neighbour}, size=count) for neighbour in neighbours]
    words = "draws of two members of a batch"
    pairings = [Pairing(words, pair, feature, centre=0.0) for pair in pairs for feature in FEATURES]
    yield from judge_pairings(case, sampler, pairings, next(sampler.chunks(count, pairs[0])))
    if not case.event and (case.reference or (case.stated.determines_the_law and not case.stated.is_slow)):
        nulls = []
        for index, member in members.items():
            own = Statistic({"y": columns[index]}, size=count)
            nulls += nulls_of(member.law, case.trial, own, f"member {entry(index)}")
        yield from interval_test(case, sampler, nulls, count)


@check("arrays.batch_draws", needs="sample", when=_is_batched, cases=1, draws=True)
def members_of_a_batch_are_independent(case: Case) -> Iterator[Evidence]:
    """The members of a batch draw independently of each other, each from its own law."""
    if not case.subject.implementation.compiles:
        yield from _judge_draws(in_a_row(case))
    for batch in _of_unlike_shapes(case):
        yield from _judge_draws(batch)


@check("arrays.expand", needs=[(*BATCHED, "sample")], when=_expands, cases=1, draws=True)
def expand_gives_independent_copies(case: Case) -> Iterator[Evidence]:
    """After `expand`, each member of the batch is the law that it copies, and draws independently."""
    implementation, starts = case.subject.implementation, []
    if implementation.batched:
        starts.append(shaped(case, dict.fromkeys(case.inputs, COLUMN)))
    if not (starts and implementation.compiles):
        starts.append(single(case))
    for batch in (start.expand(GRID) for start in starts):
        yield from case.each(BATCHED, functools.partial(_judge_method, batch))
        # A slow sampler takes seconds to compile for each shape.
        if not (implementation.compiles and implementation.effort < 1):
            yield from case.each(["sample"], functools.partial(_judge_draws, batch))
