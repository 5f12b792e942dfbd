"""Automatic differentiation gives the exact derivatives."""

import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from flint import arb, ctx

from distcheck.cases import plots
from distcheck.cases.case import Case, Reading
from distcheck.cases.fault import Details, Fault
from distcheck.cases.misses import Miss, misses
from distcheck.cases.values import placed
from distcheck.catalog import Unanswerable
from distcheck.catalog.reference import Reference, to_balls
from distcheck.checks.registry import check
from distcheck.evidence.precision import INPUT_ULPS, Array
from distcheck.model.words import apart, short

BITS = 384
STEP = arb(2) ** -60


def _value(reference: Reference, method: str, x: Any, wrt: str, shift: arb) -> arb:
    balls = {name: to_balls(value) for name, value in reference.inputs.items()} | {"x": to_balls(x)}
    balls[wrt] += shift
    point = balls.pop("x")
    spec: Any = reference.family(**reference.convert(balls))
    if not isinstance(x, list) and not spec.support()[0] <= point < spec.support()[1] + (
        method == "logpdf" and spec.discrete
    ):
        return arb.nan()
    return spec.logpdf(point) if method == "logpdf" else spec.tails(point)[0]


def derivative(reference: Reference, method: str, x: Any, wrt: str) -> float:
    """By differences of the exact formula, with a step far below what floats resolve. NaN at a kink."""
    with ctx.workprec(BITS):
        step = STEP * (abs(x if wrt == "x" else reference.inputs[wrt]) or 1)
        try:
            before, here, after = (_value(reference, method, x, wrt, sign * step) for sign in (-1, 0, 1))
        except Unanswerable:
            return math.nan
        slope, bend = (after - before) / (2 * step), (after - 2 * here + before) / step
        smooth = bend.abs_upper() + slope.rad() < 1e-10 * (slope.abs_lower() + 1e-3 * STEP / step)
        return float(slope) if smooth else math.nan


def _variables(case: Case) -> list[str]:
    """The real, scalar inputs. At a boundary value a derivative is one-sided, and nothing is promised."""
    space = case.subject.space
    coordinates = space.coordinates(case.params)
    if any(value in space.axes[name].boundary for name in space.axes for value in coordinates[name]):
        return []
    names = [name for name, value in case.inputs.items() if np.ndim(value) == 0 and not space.is_whole(name)]
    return names if case.discrete or case.event else [*names, "x"]


def _details(case: Case, reading: Reading, kept: Array, exact: Array, miss: Miss) -> Details:
    call, index = reading.call, int(kept[miss.index])
    seen, right = apart(reading.got[index], exact[miss.index])
    x, curves = reading.x[index], {"exact": exact, "observed": reading.got[kept]}
    by = call.wrt if call.wrt in (*case.params, "x") else f"{call.wrt} (at {short(case.inputs[call.wrt])})"
    return Details(
        f"The derivative of {case.label(call.of, x)} by {by} is {seen} {case.where}, "
        f"but the exact value is {right}.",
        case.claim(reading, (index,), miss.low, miss.high),
        x=x,
        got=reading.got[index],
        expected=exact[miss.index],
        plot=plots.comparison(f"Derivative by {call.wrt}", "x", "derivative", reading.x[kept], curves)
        if reading.x.ndim == 1
        else None,
    )


def _compare(case: Case, method: str, wrt: str, x: list[Any]) -> Iterator[Fault]:
    reading, reference = case.values("grad", x, of=method, wrt=wrt), case.oracle.reference
    asked = np.flatnonzero(reading.answered)
    slopes = np.array([derivative(reference, method, x[i], wrt) for i in asked])
    kept, slopes = asked[np.isfinite(slopes)], slopes[np.isfinite(slopes)]
    case.trial.points += len(kept)
    if not len(kept):
        return

    def excuse(index: int) -> float:
        point = x[kept[index]]
        swing = float(case.oracle.swing(lambda moved: derivative(moved, method, point, wrt)))
        if case.discrete or case.event:
            return swing
        moved = derivative(reference, method, point + INPUT_ULPS * float(case.precision.ulp(point)), wrt)
        return swing + float(np.nan_to_num(abs(moved - slopes[index]), nan=np.inf))

    # A derivative passes through 0. So errors are measured against its size over the bulk or, as for a log
    # value, against a change of 1 when the variable changes by its own size.
    floor = max(
        np.median(np.abs(slopes)), 1 / max(np.abs(x).max() if wrt == "x" else abs(case.inputs[wrt]), 1)
    )
    for miss in misses(case, reading.got[kept], slopes, excuse, floor)[0]:
        yield case.fault(
            "grad", miss.kind, functools.partial(_details, case, reading, kept, slopes, miss), miss.error
        )


@check("gradients", when=lambda subject: subject.in_catalog and "grad" in subject.methods, cases=14)
def gradients_are_exact(case: Case) -> Iterator[Fault]:
    """The derivatives of the log density and the cdf match the exact ones, and are finite where those are."""
    x = placed(case)[0].x[:6].tolist()
    for method in case.subject.offered("logpdf", "cdf") if x else ():
        for wrt in _variables(case) if method in case.subject.pointwise else ():
            yield from _compare(case, method, wrt, x)
