"""An array gives what its elements give, and a batch what its members give."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from distcheck.calls import POINTWISE, Call, CallFailed, Claim, Raised
from distcheck.cases import values
from distcheck.cases.asking import ask, record
from distcheck.cases.case import Case
from distcheck.cases.dependence import FEATURES, Pairing, judge_pairings
from distcheck.cases.draws import Sampler, Statistic
from distcheck.cases.fault import Details, Fault, LeftOut
from distcheck.cases.fit import interval_test
from distcheck.cases.rulers import ExactRuler
from distcheck.cases.subject import Subject
from distcheck.cases.tally import Gauge
from distcheck.cases.updates import Update
from distcheck.checks.registry import check
from distcheck.evidence.numbers import error
from distcheck.evidence.precision import Array
from distcheck.search.sweep import ordinary_sweep
from distcheck.words import apart, short

BATCH = 3
LONG = 1100


def _points(case: Case, method: str) -> tuple[Array, Array]:
    """A few interior points, out of order; and points that take other branches: edges, and outside."""
    if method in ("ppf", "isf"):
        return case.precision.snapped([0.9, 0.25, 0.5, 0.01]), np.array([1.0, 0.0])
    if case.subject.is_vector:
        bulk, outside = values.placed(case)[0].x[:4], case.oracle.reference.spec().outside()[:2]
        return bulk.reshape(-1, *case.event), case.precision.snapped(outside).reshape(-1, *case.event)
    x = np.sort(values.placed(case)[0].x[:8] if case.has_reference else _middle(case.survey.rungs))
    low, high = case.support.low, case.support.high
    whole = np.ceil(x[-1:]).clip(low, high)
    others = case.precision.snapped([v for v in (low - 2, high, low, high + 2, *whole) if math.isfinite(v)])
    return (x[[-1, 0, len(x) // 2, len(x) // 4]] if len(x) else x), others


def _middle(rungs: Array) -> Array:
    return rungs[len(rungs) // 3 : 2 * len(rungs) // 3 + 1]


def _differs(case: Case, method: str, got: Array, alone: Array) -> Array:
    floor = float(method.startswith("log") or method in ("cdf", "sf", "entropy"))
    return np.asarray(
        ~(error(got, alone, case.precision, floor) <= case.precision.wrong)
        & np.isfinite(np.nan_to_num(alone, nan=np.inf, posinf=0, neginf=0))
    )


def _mismatch(
    case: Case, call: Call, got: Array, index: tuple[int, ...], alone: Call, value: float, how: str
) -> Fault:
    seen, right = apart(got[index], value)
    x = None if alone.x is None else alone.x[0]
    entry, reach = (
        f"got[{', '.join(map(str, index))}]",
        float(np.nan_to_num(abs(got[index] - value) / 2, nan=1, posinf=1)),
    )
    single = f"alone.ravel()[{index[-1] if x is None and len(index) > 1 else 0}]"
    claim = Claim(
        {"got": call, "alone": alone},
        f"({entry} == {single}) | (np.abs({entry} - {single}) < {reach!r})",
        1,
        1,
    )
    details = Details(
        f"{case.label(call.method, x)} is {right} on its own {case.where}, but {seen} {how}.",
        claim,
        x=x,
        got=got[index],
        expected=value,
    )
    return case.fault(call.method, "inconsistent", details)


def _arrangements(case: Case, method: str, x: Array, inner: int) -> Iterator[tuple[str, Array, Array, bool]]:
    """The points rearranged: words, where each came from, the argument, and whether it may be refused."""
    order = np.arange(inner)
    yield "in an array", order, x[order], False
    yield "in the reversed array", order[::-1], x[order[::-1]], False
    mixed = np.argsort(np.r_[order, 0.5 + np.arange(len(x) - inner)], kind="stable")
    yield "in an array that mixes edges with interior points", mixed, x[mixed], False
    if len(x) and case.subject.implementation.declared:
        yield "in a long array", np.resize(order, LONG), x[np.resize(order, LONG)], False
    if inner == 4:
        yield "in a 2-d array", order.reshape(2, 2), x[order.reshape(2, 2)], True
    if x.dtype.kind == "i" and np.abs(x).max() < 2**31:
        yield "as a float", order, x[order].astype(float), True
        yield "as an int32", order, x[order].astype(np.int32), True
    elif x.ndim == 1 and (whole := np.flatnonzero((x == np.round(x)) & (np.abs(x) < 1000))).size:
        yield "as an integer", whole, x[whole].astype(np.int64), True


@check("arrays.elements", needs=" ".join(POINTWISE), cases=2)
def array_gives_what_its_elements_give(case: Case) -> Iterator[Fault]:
    """An array gives what its elements give: in any order, shape or type, and whatever else is in it."""
    for method in case.offered(*case.subject.pointwise):
        inner, others = _points(case, method)
        if (
            len(inner) < 2
            or not case.values(method, inner).answered.all()
            or not case.subject.takes_arrays.get(method, True)
        ):
            continue
        x = np.concatenate([inner, others])
        singles = [case.values(method, x[[i]], refusable=True) for i in range(len(x))]
        kept = [i for i, single in enumerate(singles) if single.answered[0]]
        if kept[: len(inner)] != list(range(len(inner))):
            continue
        singles, x = [singles[i] for i in kept], x[kept] if method in ("ppf", "isf") else case.typed(x[kept])
        alone = np.array([single.got[0] for single in singles])
        for how, origin, argument, refusable in _arrangements(case, method, x, len(inner)):
            call = case.call(method, argument)
            try:
                got = ask(case, call, origin.shape)
            except CallFailed as failure:
                if not (refusable and (isinstance(failure, Raised) or case.subject.is_vector)):
                    record(case, call, failure)
                continue
            case.trial.points += origin.size
            for index in map(tuple, np.argwhere(_differs(case, method, got, alone[origin]))[:1].tolist()):
                yield _mismatch(
                    case, call, got, index, singles[origin[index]].call, alone[origin[index]], how
                )


def _modified(case: Case, call: Call, arguments: dict[str, Array]) -> Iterator[Fault]:
    for name, before in arguments.items():
        observed = replace(call, observe=name)
        after = np.asarray(case.answer(observed, shape=None, refusable=True))
        case.trial.points += 1
        if not np.array_equal(after, before):
            change = f"{short(before)[:80]} becomes {short(after)[:80]}"
            message = f"{case.label(call.method)} changes its argument {name} {case.where}: {change}."
            claim = Claim(
                {"after": observed}, "np.array_equal(after, before)", 1, 1, {"before": before.tolist()}
            )
            yield case.fault(call.method, "inconsistent", Details(message, claim))


@check(
    "arrays.unmodified",
    needs=f"{' '.join(POINTWISE)} update sample",
    when=lambda subject: subject.implementation.declared or subject.in_catalog,
    cases=2,
)
def arguments_are_left_alone(case: Case) -> Iterator[Fault]:
    """No call changes the arrays that it is given."""
    vectors = {name: np.array(value) for name, value in case.inputs.items() if isinstance(value, list)}
    if case.subject.pair:
        update = Update.simulated(case, 5)
        yield from _modified(case, update.call, {"x": update.data, **vectors})
        return
    for method in case.offered(*case.subject.pointwise):
        x = np.concatenate(_points(case, method))
        reading = case.values(method, x, refusable=True)
        x = reading.x[reading.answered]
        if len(x) and not reading.call.each:
            yield from _modified(case, replace(reading.call, x=x), {"x": x, **vectors})
    for method in case.offered("sample"):
        yield from _modified(case, case.call(method, size=64, seeds=(0,)), vectors)
    if not case.trial.points:
        raise LeftOut


@check("arrays.sizes", needs="sample", cases=4)
def sample_has_the_size_asked_for(case: Case) -> Iterator[Fault]:
    """A sample of any size, odd or even, has one row per draw."""
    sampler = Sampler(case)
    for size in (1, 3, 7):
        sampler.take(
            case.call("sample", size=size, seeds=(next(case.seeds),))
        )  # a wrong shape is recorded there
        case.trial.points += 1
    yield from ()


def _members(case: Case) -> tuple[list[Case], dict[str, list[float]]]:
    """This case and others near the example, and their inputs stacked."""
    space, members = case.subject.space, [case]
    shape = {name: np.shape(value) for name, value in case.inputs.items()}
    for point in ordinary_sweep(space)[::-1]:
        try:
            other = Case.of(case.trial, case.subject, space.exact(point))
        except LeftOut:
            continue
        alike = all(
            np.shape(other.inputs[name]) == shape[name] and np.isfinite(other.inputs[name]).all()
            for name in shape
        )
        if (
            alike
            and other.region == "ordinary"
            and max(map(abs, other.position)) < 0.9
            and all(other.inputs != m.inputs for m in members)
            and not other.subject.beyond_limits("", other.params)[0]
        ):
            members.append(other)
        if len(members) == BATCH:
            return members, {name: [member.inputs[name] for member in members] for name in shape}
    raise LeftOut("no batch could be formed")


def _is_batched(subject: Subject) -> bool:
    return subject.implementation.batched and subject.in_catalog


@check("arrays.batch", needs=f"{' '.join(POINTWISE)} mean variance entropy", when=_is_batched, cases=1)
def batch_gives_what_its_members_give(case: Case) -> Iterator[Fault]:
    """Batched parameters broadcast against the points, and give what each member of the batch gives."""
    members, inputs = _members(case)
    for method in case.offered(*case.subject.pointwise, "mean", "variance", "entropy"):
        if method in POINTWISE:
            inner, others = _points(case, method)
            readings = [
                m.values(
                    method,
                    np.concatenate([inner, others]) if method in ("ppf", "isf") else inner,
                    refusable=True,
                )
                for m in members
            ]
            rows = np.all([reading.answered for reading in readings], axis=0)
            x, alone = readings[0].x[rows], np.stack([reading.got[rows] for reading in readings], axis=1)
            call = replace(case.call(method, x[:, None]), inputs=inputs, batch=True)
        else:
            readings = [member.statistic(method, refusable=True) for member in members]
            alone = np.stack([reading.got for reading in readings])[
                : BATCH * all(r.answered.all() for r in readings)
            ]
            call = replace(case.call(method), inputs=inputs, batch=True)
        if not alone.size:
            continue
        try:
            got = case.answer(call, alone.shape)
        except LeftOut:
            continue
        case.trial.points += got.size
        for index in map(tuple, np.argwhere(_differs(case, method, got, alone))[:1].tolist()):
            single = (
                readings[index[0]].call
                if call.x is None
                else replace(readings[index[1]].call, x=call.x[index[0]])
            )
            yield _mismatch(
                members[index[call.x is not None]], call, got, index, single, alone[index], "in a batch"
            )


@check("arrays.batch_draws", needs="sample", when=_is_batched, cases=1, draws=True)
def members_of_a_batch_are_independent(case: Case) -> Iterator[Fault]:
    """The members of a batch draw independently of each other, each from its own law."""
    members, inputs = _members(case)
    for member in members:
        member.require("sample")
    sampler = Sampler(case, batch=inputs)
    first = ", 0" * (len(sampler.event) - 1)
    count = sampler.affordable(2**12)
    pairs = Statistic({"a": f"x[:, 0{first}]", "b": f"x[:, 1{first}]"}, size=count)
    x = next(sampler.chunks(count, pairs))
    yield from judge_pairings(
        sampler, [Pairing("draws of two members of a batch", pairs, f, 0.0) for f in FEATURES], x
    )
    if case.subject.is_univariate:
        gauges = [
            Gauge(f"member {i} of a batch", Statistic({"y": f"x[:, {i}]"}, size=count), ExactRuler(m.oracle))
            for i, m in enumerate(members)
        ]
        yield from interval_test(sampler, gauges, count)
