"""Derivatives from automatic differentiation against the exact ones."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from distcheck.calling.instance import Reading
from distcheck.catalog.derivatives import derivative
from distcheck.compare.case import Case
from distcheck.compare.deviations import Deviation, deviations
from distcheck.diagnose import plots
from distcheck.evidence.precision import INPUT_ULPS, Array
from distcheck.model.ledger import Accuracy, Details, Evidence, Judged
from distcheck.model.words import apart, short


def variables(case: Case) -> list[str]:
    """The real, scalar inputs. At a boundary value a derivative is one-sided, and nothing is promised."""
    space = case.subject.space
    coordinates = space.coordinates(case.params)
    if any(value in space.axes[name].boundary for name in space.axes for value in coordinates[name]):
        return []
    names = [name for name, value in case.inputs.items() if np.ndim(value) == 0 and not space.is_whole(name)]
    return names if case.discrete or case.event else [*names, "x"]


def _details(case: Case, reading: Reading, kept: Array, exact: Array, deviation: Deviation) -> Details:
    call, index = reading.call, int(kept[deviation.index])
    seen, right = apart(reading.got[index], exact[deviation.index])
    x, curves = reading.x[index], {"exact": exact, "observed": reading.got[kept]}
    by = call.wrt if call.wrt in (*case.params, "x") else f"{call.wrt} (at {short(case.inputs[call.wrt])})"
    return Details(
        f"The derivative of {case.label(call.of, x)} by {by} is {seen} {case.where}, "
        f"but the exact value is {right}.",
        case.claim(reading, (index,), deviation.low, deviation.high),
        x=x,
        got=reading.got[index],
        expected=exact[deviation.index],
        plot=plots.comparison(f"Derivative by {call.wrt}", "x", "derivative", reading.x[kept], curves)
        if reading.x.ndim == 1
        else None,
    )


def compare(case: Case, method: str, wrt: str, x: list[Any]) -> Iterator[Evidence]:
    reading, reference = case.values("grad", x, of=method, wrt=wrt), case.exact.reference
    asked = np.flatnonzero(reading.answered)
    slopes = np.array([derivative(reference, method, x[i], wrt) for i in asked])
    kept, slopes = asked[np.isfinite(slopes)], slopes[np.isfinite(slopes)]
    if not len(kept):
        return

    def excuse(index: int) -> float:
        point = x[kept[index]]
        swing = float(case.exact.swing(lambda moved: derivative(moved, method, point, wrt)))
        if case.discrete or case.event:
            return swing
        moved = derivative(reference, method, point + INPUT_ULPS * float(case.precision.ulp(point)), wrt)
        return swing + float(np.nan_to_num(abs(moved - slopes[index]), nan=np.inf))

    # A derivative passes through 0. So errors are measured against its size over the bulk or, as for a log
    # value, against a change of 1 when the variable changes by its own size.
    floor = max(
        np.median(np.abs(slopes)), 1 / max(np.abs(x).max() if wrt == "x" else abs(case.inputs[wrt]), 1)
    )
    found = deviations(case.precision, reading.got[kept], slopes, excuse, floor)
    yield Judged("grad", found.judged, accuracy=Accuracy(found.errors, np.zeros(len(kept))))
    for each in found.worst:
        details = functools.partial(_details, case, reading, kept, slopes, each)
        yield case.fault("grad", each.kind, details, each.error, values=each.values)
