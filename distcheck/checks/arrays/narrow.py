"""Checks what a library that computes in float64 makes of arguments in float32.

Such a library may fairly answer in float32, so only an error that is too large for that type counts. As with
32-bit integers, no law of probability is at stake, and every fault is only a warning.

Whether rounding does harm varies from one set of parameters to the next. So each call is on a batch of sets
near the case's own, and is compared with the same call on the same numbers in float64.
"""

import contextlib
import functools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from distcheck.checks.registry import check
from distcheck.domains import Params
from distcheck.model.calls import Call, CallFailed, Claim
from distcheck.model.ledger import Details, Evidence, Judged, NoVerdict
from distcheck.model.methods import METHODS, POINTWISE, QUANTILES
from distcheck.model.precision import Array, Precision
from distcheck.model.source import evaluate
from distcheck.model.words import apart, assignments
from distcheck.results import Kind
from distcheck.table.pace import MEASURABLE
from distcheck.table.subject import Subject
from distcheck.verdicts.arguments import mixed_points
from distcheck.verdicts.batches import boundary_cases
from distcheck.verdicts.case import Case

FLOAT32 = Precision.of("float32")
FACTORS = np.linspace(1, 0.75, 24, endpoint=False)
"""The multiples of each real input that make up a batch."""
FAR_LEVELS = (1e-8, 1 - 1e-8)
"""Levels in float64 that a long run of a sampler by inversion meets, and that float32 cannot tell from 0 or 1
in a sum."""
ERROR = "np.where(got == wide, 0, np.abs(got - wide) / np.maximum(np.abs(wide), floor))"
"""NumPy source for the error of the answer `got`, against the answer `wide` in float64."""


def _computes_only_in_float64(subject: Subject) -> bool:
    """Whether float32 reaches the library as it is. With a choice of dtypes, its arguments are cast."""
    implementation = subject.implementation
    is_array_library = implementation.batched and not implementation.declared and subject.is_univariate
    casts = implementation.compiles or implementation.runtime.double
    return is_array_library and implementation.dtype == "float64" and not casts


def _in_float32(case: Case) -> Params:
    """The inputs of a batch near the case. Counts stay as they are, and so do values on a boundary."""
    space, inputs = case.subject.space, dict(case.inputs)
    for name, value in case.inputs.items():
        if not (space.is_whole(name) or np.ndim(value)):
            on_boundary = name in space.axes and value in space.axes[name].boundary
            inputs[name] = (value * (np.ones_like(FACTORS) if on_boundary else FACTORS)).astype(np.float32)
    return inputs


def _widened(call: Call) -> Call:
    def wide(value: Array) -> Array:
        return value.astype(float)[()] if getattr(value, "dtype", None) == np.float32 else value

    assert call.x is not None
    return replace(call, inputs={name: wide(value) for name, value in call.inputs.items()}, x=wide(call.x))


def _details(
    case: Case, call: Call, got: Array, wide: Array, index: tuple[int, ...], floor: float
) -> Details:
    """The message and the claim, on one set of parameters if that is enough to show the fault."""
    assert call.x is not None
    point, member = index
    inputs = {name: v[member] if isinstance(v, np.ndarray) else v for name, v in call.inputs.items()}
    # They stay arrays, since NumPy may promote a scalar to float64 where it would not promote an array.
    one_each = {name: v[[member]] if isinstance(v, np.ndarray) else v for name, v in call.inputs.items()}
    alone = replace(call, inputs=one_each, x=call.x[point], batch=())
    shown, measure = call, f"({ERROR})[{point}, {member}]"
    with contextlib.suppress(CallFailed):
        if np.allclose(case.ask(alone, (1,)), got[index], rtol=FLOAT32.sqrt_eps, equal_nan=True):
            shown, measure = alone, f"np.max({ERROR})"
    seen, right = apart(got[index], wide[index])
    x = float(call.x[point, 0])
    what = "the parameters and the point" if call.x.dtype == np.float32 else "the parameters"
    message = (
        f"{case.label(call.method, x)} is {seen} at {assignments(inputs)} with {what} in float32, but with "
        f"the same numbers in float64 it is {right}."
    )
    calls = {"got": shown, "wide": _widened(shown)}
    claim = Claim(calls, measure, high=FLOAT32.error_tolerance, constants={"floor": floor})
    return Details(message, claim, x=x, got=got[index], expected=wide[index])


def _compare(case: Case, call: Call) -> Iterator[Evidence]:
    assert call.x is not None
    row, shape = METHODS[call.method], (len(call.x), *call.batch)
    try:
        wide, got = case.ask(_widened(call), shape), case.ask(call, shape)
    except CallFailed:  # It may refuse the type, or a member that the factors took out of its domain.
        return
    floor = 1.0 if row.log or row.role == "tail" else case.width if row.located else 1 / case.width
    errors = np.where(np.isfinite(wide), evaluate(ERROR, got=got, wide=wide, floor=floor), 0)
    if row.located and case.discrete:  # Rounding may move a quantile of counts to its neighbour.
        errors[np.abs(got - wide) <= 1] = 0
    yield Judged(call.method, int(np.isfinite(wide).sum()))
    worst = np.unravel_index(np.argmax(errors), shape)  # This is the first NaN, if there is one.
    if not errors[worst] <= FLOAT32.error_tolerance:
        details = functools.partial(_details, case, call, got, wide, tuple(map(int, worst)), floor)
        kind: Kind = "nan" if np.isnan(got[worst]) else "inconsistent"
        yield case.fault(call.method, kind, details, min(errors[worst], 1), region="tail")


def _is_quick(case: Case, call: Call) -> bool:
    """Whether the call would still take no noticeable time on a whole batch."""
    if not case.subject.pace.is_quick(call.method):
        return False
    case.answer(call, (call.count,))
    return case.seconds * len(FACTORS) < MEASURABLE


def _judge_method(case: Case, method: str) -> Iterator[Evidence]:
    """Give the parameters in float32, first with points in float64, and then with those in float32 too."""
    inputs, x = _in_float32(case), mixed_points(case, method)[0]
    has_real_input = any(isinstance(value, np.ndarray) for value in inputs.values())
    reading = case.values(method, x, refusable=True)
    if not (has_real_input and len(x) and reading.answered.all()):
        return
    if not _is_quick(case, reading.call):
        raise NoVerdict("slow", "it is too slow to be called on a batch")
    call = replace(reading.call, inputs=inputs, batch=FACTORS.shape)
    wide_x = np.append(x, FAR_LEVELS) if method in QUANTILES else reading.x
    yield from _compare(case, replace(call, x=wide_x[:, None]))
    yield from _compare(case, replace(call, x=x.astype(np.float32)[:, None]))


@check("arrays.float32", needs=[POINTWISE], when=_computes_only_in_float64, cases=1)
def float32_gives_what_float64_gives(case: Case) -> Iterator[Evidence]:
    """Parameters and points in float32 give what they give in float64, to the digits of float32."""
    if case.is_example:
        for each in (case, *boundary_cases(case)):
            yield from each.each(POINTWISE, functools.partial(_judge_method, each))
