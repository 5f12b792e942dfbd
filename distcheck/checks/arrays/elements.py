"""Checks how methods handle arrays: of points, as arguments that must not be modified, and of draws.

For the first check, each of a few points is passed alone. The same points are then passed together in several
arrangements, such as reversed or as integers, and must give the same values.
"""

import functools
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from distcheck.checks.conjugacy.updates import Update
from distcheck.checks.registry import check
from distcheck.model.calls import Call, CallFailed, Claim, Raised
from distcheck.model.ledger import Details, Evidence, Judged
from distcheck.model.methods import POINTWISE
from distcheck.model.precision import Array
from distcheck.model.words import short
from distcheck.table.instance import Reading
from distcheck.table.pace import LIMIT
from distcheck.table.sampler import Sampler
from distcheck.verdicts.arguments import mixed_points
from distcheck.verdicts.case import Case
from distcheck.verdicts.judging import same_answers
from distcheck.verdicts.mismatch import Wording

LONG_ARRAY = 1100


class Arrangement(NamedTuple):
    """One way to put the points into an array."""

    words: str
    indices: Array
    """Which point stands at each place."""
    dtype: type | None = None
    refusable: bool = False
    """Whether a method is free to raise on such an array."""


def _arrangements(case: Case, method: str, x: Array, inner: int) -> Iterator[Arrangement]:
    """The ways to arrange x. Its first `inner` points are inside the support, and the rest are edge cases."""
    order = np.arange(inner)
    # These sort keys make interior points and edge cases alternate.
    mixed = np.argsort(np.append(order, 0.5 + np.arange(len(x) - inner)), kind="stable")
    yield Arrangement("in an array", order)
    yield Arrangement("in the reversed array", order[::-1])
    yield Arrangement("in an array that mixes edges with interior points", mixed)
    for edge in range(inner, len(x)):  # Code may look only at the first element, or at the least or greatest.
        yield Arrangement(f"in an array that starts with {short(x[edge])}", np.append(edge, order))
    # Only a user's code gets a long array, since a library might compile anew for that length.
    if (
        case.subject.implementation.declared
        and case.subject.pace.expected_seconds(method, LONG_ARRAY) < LIMIT
    ):
        yield Arrangement("in a long array", np.resize(order, LONG_ARRAY))
    # Code for vectors may fairly use x[:, 0], unless it promises batches.
    takes_more_axes = case.subject.implementation.batched or not case.subject.is_joint
    if inner == 4 and takes_more_axes:
        yield Arrangement("in a 2-d array", order.reshape(2, 2), refusable=True)
    if x.dtype.kind == "i" and np.abs(x).max() < 2**31:
        yield Arrangement("as a float", order, float, refusable=True)
        yield Arrangement("as an int32", order, np.int32, refusable=True)
    elif x.ndim == 1:
        whole = np.flatnonzero((x == np.round(x)) & (np.abs(x) < 1000))
        if whole.size:
            kind = np.int32 if case.precision.dtype == "float32" else np.int64
            yield Arrangement("as an integer", whole, kind, refusable=True)


def _judge_arrangement(
    case: Case, singles: list[Call], alone: Array, x: Array, way: Arrangement
) -> Iterator[Evidence]:
    """Compare one arrangement of x with the values `alone`, which the calls `singles` gave point by point."""
    call = case.call(singles[0].method, x[way.indices].astype(way.dtype or x.dtype))
    try:
        got = case.ask(call, way.indices.shape)
    except CallFailed as failure:
        if not (way.refusable and (isinstance(failure, Raised) or case.subject.is_vector)):
            case.report(call, failure, "ordinary")
        return
    indices = way.indices.ravel()
    wording = Wording(f"{way.words}, {case.where}", x=x[indices], plot=lambda: None)
    yield from same_answers(
        case, Reading.of(call, got), alone[indices], lambda i: (singles[indices[i]], 0), wording
    )


def _judge_elements(case: Case, method: str) -> Iterator[Evidence]:
    inner, others = mixed_points(case, method)
    together = case.values(method, inner)
    if len(inner) < 2 or not together.answered.all() or together.call.each:
        return
    singles = [
        case.values(method, point[None], "ordinary" if np.isfinite(point).all() else "tail", refusable=True)
        for point in (*inner, *others)
    ]
    if not all(single.answered[0] for single in singles[: len(inner)]):
        return
    singles = [single for single in singles if single.answered[0]]
    x, alone = np.concatenate([s.x for s in singles]), np.concatenate([s.got for s in singles])
    for way in _arrangements(case, method, x, len(inner)):
        yield from _judge_arrangement(case, [single.call for single in singles], alone, x, way)


@check("arrays.elements", needs=[POINTWISE], cases=3)
def array_gives_what_its_elements_give(case: Case) -> Iterator[Evidence]:
    """An array gives what its elements give: in any order, shape or type, and whatever else is in it."""
    yield from case.each(POINTWISE, functools.partial(_judge_elements, case))


def _judge_unmodified(case: Case, call: Call, arguments: dict[str, Array]) -> Iterator[Evidence]:
    """Repeat a call for each of its arguments, and compare that argument afterwards with what was passed."""
    for name, before in arguments.items():
        observed = replace(call, observe=name)
        after = np.asarray(case.answer(observed, shape=None, refusable=True))
        yield Judged(call.method)
        if not np.array_equal(after, before):
            change = f"{short(before)[:80]} becomes {short(after)[:80]}"
            message = f"{case.label(call.method)} changes its argument {name} {case.where}: {change}."
            claim = Claim(
                calls={"after": observed},
                measure="np.array_equal(after, before)",
                low=1,
                high=1,
                constants={"before": before.tolist()},
            )
            yield case.fault(call.method, "inconsistent", Details(message, claim))


@check("arrays.unmodified", needs=[(*POINTWISE, "update", "sample")], when=lambda subject: True, cases=2)
def arguments_are_left_alone(case: Case) -> Iterator[Evidence]:
    """No call changes the arrays that it is given."""
    vectors = {name: np.array(value) for name, value in case.inputs.items() if isinstance(value, list)}

    def judge_method(method: str) -> Iterator[Evidence]:
        if method == "update" and case.subject.implementation.posterior:  # It gets a copy of its data.
            return
        if method == "update":
            update = Update.simulated(case, size=5)
            yield from _judge_unmodified(case, update.call, {"x": update.experiment.data, **vectors})
        elif method == "sample":
            yield from _judge_unmodified(case, case.call(method, size=64, seeds=(0,)), vectors)
        else:
            x = np.concatenate(mixed_points(case, method))
            reading = case.values(method, x[np.isfinite(x)] if x.ndim == 1 else x, refusable=True)
            x = reading.x[reading.answered]
            if len(x) and not reading.call.each:
                yield from _judge_unmodified(case, replace(reading.call, x=x), {"x": x, **vectors})

    yield from case.each((*POINTWISE, "update", "sample"), judge_method)


@check("arrays.sizes", needs="sample", cases=4)
def sample_has_the_size_asked_for(case: Case) -> Iterator[Evidence]:
    """A sample of any size, odd or even, has one row per draw."""
    sampler = Sampler(case)
    for size in (1, 3, 7):  # The sampler reports a wrong shape.
        sampler.take(case.call("sample", size=size, seeds=(next(case.trial.seeds),)))
        yield Judged("sample")
