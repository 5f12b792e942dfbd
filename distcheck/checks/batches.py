"""A batch of parameters gives what its members give. These checks belong to the topic `arrays`."""

import functools
import itertools
from collections.abc import Iterator

import numpy as np

from distcheck.calling.sampler import Sampler, Statistic
from distcheck.calling.subject import Subject
from distcheck.checks.registry import check
from distcheck.compare import batches
from distcheck.compare.batches import COLUMN, GRID, ROW, Batch
from distcheck.compare.case import Case
from distcheck.compare.dependence import FEATURES, Pairing, judge_pairings
from distcheck.compare.fit import interval_test, nulls_of
from distcheck.model.ledger import Evidence
from distcheck.model.methods import POINTWISE, STATISTICS
from distcheck.model.source import column
from distcheck.model.words import entry

# Libraries keep a covariance as it was given, and do not broadcast it.
BATCHED = (*POINTWISE, *(method for method in STATISTICS if method != "covariance"))


def _is_batched(subject: Subject) -> bool:
    return subject.implementation.batched and subject.is_distribution


def _expands(subject: Subject) -> bool:
    return subject.implementation.expands and subject.is_distribution


def _unlike(case: Case, *wanted: Case) -> Iterator[Batch]:
    """A library broadcasts all of its inputs in one way, and may compile for each shape, so it gets fewer."""
    implementation = case.subject.implementation
    most = None if implementation.declared else 1 if implementation.compiles else 2
    return itertools.islice(batches.unlike(case, *wanted), most)


@check("arrays.batch", needs=[BATCHED], when=_is_batched, cases=1)
def batch_gives_what_its_members_give(case: Case) -> Iterator[Evidence]:
    """Parameters broadcast against each other and the points, and give what each member gives alone."""
    edges = list(batches.on_boundaries(case))
    if case.subject.implementation.compiles:  # so one set of shapes serves for all
        first, more = [*_unlike(case), *(batch for edge in edges for batch in _unlike(case, edge))], []
    else:
        row = batches.row(case)
        first, more = (
            [row, *(batches.stacked([case, edge, row.members[-1]]) for edge in edges)],
            [*_unlike(case)],
        )
    for batch in first:
        yield from case.each(BATCHED, functools.partial(batches.compare, batch))
    for batch in more:  # these have twice the members, so a slow method is spared them
        quick = filter(case.subject.pacer.is_quick, BATCHED)
        yield from case.each(quick, functools.partial(batches.compare, batch))


def _draws(batch: Batch, method: str = "sample") -> Iterator[Evidence]:
    case, members = batch.first, dict(np.ndenumerate(batch.members))
    for member in members.values():
        member.require(method)
    sampler = Sampler(case, batch.call(method))
    count = sampler.affordable(2**12)
    columns = {index: column("x", (*index, *(0 for _ in case.event))) for index in members}
    # The first member, with its neighbour along each axis.
    first, *neighbours = (source for index, source in columns.items() if sum(index) <= 1)
    pairs = [Statistic({"a": first, "b": neighbour}, size=count) for neighbour in neighbours]
    pairings = [Pairing("draws of two members of a batch", p, f, 0.0) for p in pairs for f in FEATURES]
    yield from judge_pairings(case, sampler, pairings, next(sampler.chunks(count, pairs[0])))
    if not case.event and (case.reference or (case.stated.fixes_the_law and not case.stated.is_slow)):
        nulls = []
        for index, member in members.items():
            own = Statistic({"y": columns[index]}, size=count)
            nulls += nulls_of(member.expected, case.rng, own, f"member {entry(index)}")
        yield from interval_test(case, sampler, nulls, count)


@check("arrays.batch_draws", needs="sample", when=_is_batched, cases=1, draws=True)
def members_of_a_batch_are_independent(case: Case) -> Iterator[Evidence]:
    """The members of a batch draw independently of each other, each from its own law."""
    if not case.subject.implementation.compiles:
        yield from _draws(batches.row(case))
    for batch in _unlike(case):
        yield from _draws(batch)


@check("arrays.expand", needs=[(*BATCHED, "sample")], when=_expands, cases=1, draws=True)
def expand_gives_independent_copies(case: Case) -> Iterator[Evidence]:
    """After `expand`, each member of the batch is the law that it copies, and draws independently."""
    implementation, starts = case.subject.implementation, []
    if implementation.batched:
        starts.append(batches.shaped(case, dict.fromkeys(case.inputs, COLUMN)))
    if not (starts and implementation.compiles):
        starts.append(batches.single(case))
    for batch in (start.expand(GRID) for start in starts):
        yield from case.each(BATCHED, functools.partial(batches.compare, batch))
        if not (implementation.compiles and implementation.effort < 1):  # which take seconds to compile
            yield from case.each(["sample"], functools.partial(_draws, batch))


@check(
    "arrays.divergence",
    needs="kl",
    when=lambda subject: "kl" in subject.methods and (_is_batched(subject) or _expands(subject)),
    cases=1,
)
def divergence_broadcasts(case: Case) -> Iterator[Evidence]:
    """KL between batches has their broadcast shape, and each entry is that between their members."""
    yield from batches.divergences(case, batches.real_inputs(case, ROW).members.flat[-1])
