"""Checks that the KL divergence between two batches is, at each place, that between their members.

A `Batch` is one distribution object that is built from arrays of parameters, and its members are the single
cases that it stands for. The shapes ROW and COLUMN broadcast to GRID.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from distcheck.checks.divergence.pairs import call_between
from distcheck.checks.registry import check
from distcheck.model.calls import Call, CallFailed, Claim, Raised
from distcheck.model.ledger import Details, Evidence, Fault, NoVerdict
from distcheck.table.caller import Misshapen
from distcheck.table.instance import Reading
from distcheck.verdicts.batches import COLUMN, GRID, ROW, Batch, boundary_cases, real_inputs, single, stacked
from distcheck.verdicts.case import Case
from distcheck.verdicts.judging import same_answers
from distcheck.verdicts.mismatch import Wording


def _not_broadcast(case: Case, call: Call, failure: CallFailed, how: str) -> Fault:
    """The fault of not broadcasting. It is only a warning, since libraries do not promise it for KL."""
    if isinstance(failure, Misshapen):
        claim = Claim({"got": call}, f"np.shape(got) == {call.batch}", low=1, high=1)
        return case.fault("kl", "shape", Details(f"KL {failure}, {how}.", claim), region="tail")
    message = f"KL raises {how}: {str(failure)[:300]}"
    return case.fault("kl", "exception", Details(message, Claim({"got": call})), region="tail")


def _judge_pair(first: Batch, second: Batch) -> Iterator[Evidence]:
    case, (ps, qs) = first.first, np.broadcast_arrays(first.members, second.members)
    pairs = list(zip(ps.ravel().tolist(), qs.ravel().tolist(), strict=True))
    for member in second.members.flat:
        member.require("kl")
    alone = np.reshape([p.answer(call_between(p, q), refusable=True) for p, q in pairs], ps.shape)
    expanded = tuple(role for role, batch in (("dist", first), ("other", second)) if batch.expanded)
    call = call_between(case, second.first)
    call = replace(call, inputs=first.inputs, other=second.inputs, batch=ps.shape, expanded=expanded)
    other_class = f"{call.against} " if call.against else ""
    how = f"in the batch from ({first}) to {other_class}({second})"
    if first.members.shape == second.members.shape:
        got = case.answer(call, ps.shape)
    else:
        try:
            got = case.ask(call, ps.shape)
        except (Raised, Misshapen) as failure:
            yield _not_broadcast(case, call, failure, how)
            return
    yield from same_answers(
        case, Reading.of(call, got), alone, lambda i: (call_between(*pairs[i]), 0), Wording(how)
    )


def _pairs(first: Case, second: Case) -> Iterator[tuple[Batch, Batch]]:
    """Pairs of batches around two cases. A library that compiles for each shape gets one of each kind."""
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
        for edge in boundary_cases(first):
            yield stacked([first, edge, edge]), stacked([edge, second, edge])


def divergences(first: Case, second: Case) -> Iterator[Evidence]:
    """Judge KL between batches that are built around the two cases."""
    for one, other in _pairs(first, second):
        try:
            yield from _judge_pair(one, other)
        except NoVerdict as why:
            yield why.of("kl")


@check(
    "arrays.divergence",
    needs="kl",
    when=lambda subject: (
        "kl" in subject.methods and (subject.implementation.batched or subject.implementation.expands)
    ),
    cases=1,
)
def divergence_broadcasts(case: Case) -> Iterator[Evidence]:
    """KL between batches has their broadcast shape, and each entry is that between their members."""
    yield from divergences(case, real_inputs(case, ROW).members.flat[-1])
