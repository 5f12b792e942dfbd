"""Derivatives of a log density with no reference: along a short path, they add up to its change."""

import contextlib
import functools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from distcheck.checks.gradients.variables import is_on_boundary
from distcheck.checks.registry import COSTLY, check
from distcheck.diagnose import plots
from distcheck.domains import Probability, Real
from distcheck.laws.quadrature import SAFETY
from distcheck.model.calls import Call, Claim
from distcheck.model.ledger import Details, Evidence, Invalid, Judged
from distcheck.model.precision import Array
from distcheck.model.words import apart, short
from distcheck.search.sweep import irregular
from distcheck.table.subject import Subject
from distcheck.verdicts.case import Case

STEPS = (0.25, 0.02)
"""Of a path, as shares of the variable's size. A long one outweighs rounding, and a short one bends less."""
NODES = 5
SIMPSON = "(s0 + 4 * s1 + s2) / 6"


def movable(case: Case) -> list[str]:
    """Those along which a straight path stays valid. At a boundary value, nothing is promised."""
    space = case.subject.space
    if is_on_boundary(case):
        return []
    whole = [name for name in case.inputs if space.is_whole(name) or space.is_whole_array(name)]
    return [n for n in case.inputs if n not in whole and getattr(space.domains[n], "form", "") != "sphere"]


def path_from(case: Case, name: str, share: float) -> list[Case]:
    """Cases at even steps of one parameter. Empty if they are not all valid."""
    space, start = case.subject.space, np.array(case.params[name], dtype=float)
    if start.ndim:
        step = (
            np.array(space.exact(irregular(space) | {"dim": len(start), "pattern": 2})[name], float) - start
        )
    else:
        axis, (low, high) = space.axes[name], space.typical(name)
        size = (
            1 if isinstance(axis, Real) else min(start, 1 - start) if isinstance(axis, Probability) else start
        )
        step = np.array(min(size, high - start) if high - start > start - low else -min(size, start - low))
    if np.abs(share * step).max() > 1e3 * case.precision.eps * np.abs(start).max():
        with contextlib.suppress(Invalid):
            values = (start + part * share * step for part in np.linspace(0, 1, NODES))
            return [Case.of(case.trial, case.subject, case.params | {name: v.tolist()}) for v in values]
    return []


def _density_details(
    case: Case, calls: dict[str, Call], i: int, step: Array, values: Array, slopes: Array, slack: float
) -> Details:
    """`values` and `slopes` are those of point i along the path, the latter for the length of `step`."""
    x, change, summed = np.asarray(calls["f0"].x)[i], values[2] - values[0], slopes[:3] @ [1, 4, 1] / 6
    steps = {f"s{k}": f"np.sum(g{k}[{i}] * step)" for k in range(3)}
    reach = float(np.fmin(np.nan_to_num(abs(change - summed) / 2, nan=1, posinf=1), 2 * slack))
    claim = Claim(calls, f"f2[{i}] - f0[{i}] - {SIMPSON}", -reach, reach, {"step": step}, steps)
    name, (seen, right) = f"{case.label('logpdf', x)} by {calls['g0'].wrt}", apart(summed, change)
    message = (
        f"The derivative of {name} is wrong {case.where}: over a step of {short(step, 3)} it adds up "
        f"to {seen}, but the value changes by {right}."
    )
    curves = {
        "value": values,
        "by the derivative": values[0] + np.append(0, np.cumsum(slopes[1:] + slopes[:-1]) / 4),
    }
    plot = plots.comparison(name, "steps", "log density", np.arange(NODES) / 2, curves)
    return Details(message, claim, calls["g0"], x, summed, change, plot)


def _add_up(case: Case, wrt: str, share: float) -> Iterator[Evidence]:
    """Both halves of the path must object alike, which a kink or a jump in one does not bring about."""
    x = case.points[0].x
    x = x[:: len(x) // 6 + 1]
    if wrt == "x":
        room = np.minimum(np.minimum(x - case.support.low, case.support.high - x), case.law.bulk.width)
        x, room = (values[room > 1e3 * case.precision.eps * np.abs(x) / share] for values in (x, room))
        nodes = [(case, case.precision.snapped(x + part * share * room)) for part in np.linspace(0, 1, NODES)]
        step = (nodes[-1][1] - x) / 2
    else:
        nodes = [(each, x) for each in path_from(case, wrt, share)]
        half = np.subtract(nodes[-1][0].inputs[wrt], case.inputs[wrt]) / 2 if nodes else 0
        step = np.broadcast_to(half, (len(x), *np.shape(half)))
    if not nodes:
        return
    readings = [each.values("logpdf", at, refusable=True) for each, at in nodes]
    kept = np.isfinite([reading.got for reading in readings]).all(axis=0)
    if not kept.any():
        return
    values, step = np.array([reading.got[kept] for reading in readings]), step[kept]
    calls = [each.call("grad", each.typed(at[kept]), of="logpdf", wrt=wrt) for each, at in nodes]
    answers = [each.answer(call, step.shape) for (each, _), call in zip(nodes, calls, strict=True)]
    slopes = (np.array(answers) * step).reshape(NODES, len(step), -1).sum(axis=-1)
    summed = (slopes[:-1:2] + 4 * slopes[1::2] + slopes[2::2]) / 6
    bend = (
        SAFETY * np.abs(summed - (slopes[:-1:2] + slopes[2::2]) / 2).max(axis=0)
        + np.ptp(slopes, axis=0) / SAFETY
    )
    tolerance = bend + case.precision.error_tolerance * (
        2 * np.abs(values).max(axis=0).clip(1) + np.abs(summed).max(axis=0)
    )
    changes = values[2::2] - values[:-1:2]
    gaps, size = changes - summed, np.abs(changes).max(axis=0).clip(share / 4)
    nan = np.sum(~np.isfinite(slopes[:3]), axis=0) > 1
    wrong = (gaps > tolerance).all(axis=0) | (gaps < -tolerance).all(axis=0)
    yield Judged("grad", int(np.sum(nan | wrong | (tolerance < size))))
    if (nan | wrong).any():
        errors = np.where(nan, 1, np.where(wrong, np.abs(gaps[0]) / size, 0))
        i = int(np.argmax(errors))
        shown = {f"f{k}": replace(readings[k].call, x=readings[k].x[kept]) for k in (0, 2)}
        shown |= {f"g{k}": calls[k] for k in range(3)}
        details = functools.partial(
            _density_details, case, shown, i, step[i], values[:, i], slopes[:, i], tolerance[i]
        )
        yield case.fault("grad", "nan" if nan[i] else "inconsistent", details, errors[i])


def _has_other_gradients(subject: Subject) -> bool:
    """Exact ones are had in one dimension only. A library would compile for each of the others."""
    if subject.in_catalog and not (subject.space.dimensions and subject.implementation.declared):
        return False
    return "grad" in subject.methods


@check("gradients.density", needs="grad", when=_has_other_gradients, cases=14, decisive=True, screens=COSTLY)
def gradients_add_up_to_the_change(case: Case) -> Iterator[Evidence]:
    """Along a short path, the derivatives of the log density add up to the change in its value."""
    by_point = [] if case.discrete or case.event or case.support.atoms else ["x"]
    for wrt in (*movable(case), *by_point):
        for share in STEPS:
            yield from _add_up(case, wrt, share)
