"""Checks the derivatives of a log density where no exact ones are known.

One variable, a parameter or the point x, is moved along a short straight path. The derivatives at the path's
nodes are summed by Simpson's rule, and must add up to the change in the log density itself. This is done for
each half of the path. A slope here is a derivative times the length of one half.
"""

import contextlib
import functools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from distcheck.checks.gradients.variables import is_on_boundary
from distcheck.checks.registry import COSTLY, check
from distcheck.diagnose import plots
from distcheck.domains import Probability, Real
from distcheck.laws.law import Points
from distcheck.laws.quadrature import SAFETY
from distcheck.laws.twin import Twin
from distcheck.model.calls import Call, Claim
from distcheck.model.ledger import Details, Evidence, Fault, Invalid, Judged, NoVerdict
from distcheck.model.precision import Array
from distcheck.model.words import apart, short
from distcheck.search.space import dimension_of
from distcheck.search.sweep import irregular
from distcheck.table.subject import Subject
from distcheck.verdicts.against import against
from distcheck.verdicts.case import Case
from distcheck.verdicts.mismatch import Mismatch

STEPS = (0.25, 0.02)
"""Lengths of paths, relative to the variable. A long path outweighs rounding, and a short one curves less."""
MOST_POINTS = 6
NODES = 5
"""Each half of a path has the three nodes of Simpson's rule, and the halves share the middle one."""
SIMPSON = "(s0 + 4 * s1 + s2) / 6"
"""NumPy source for Simpson's rule, from the slopes at three nodes."""


def movable(case: Case) -> list[str]:
    """The parameters that can move along a straight path. There are none if any is at an end of its range."""
    space = case.subject.space
    if is_on_boundary(case):
        return []
    whole = [name for name in case.inputs if space.is_whole(name) or space.is_whole_array(name)]
    return [n for n in case.inputs if n not in whole and not space.is_on_sphere(n)]


def _full_step(case: Case, name: str, start: Array) -> Array:
    """A move of a parameter by about its own size, which keeps it valid."""
    space = case.subject.space
    if start.ndim:  # An array moves toward another valid one, whose entries are scattered.
        other = space.exact(irregular(space) | {"dim": dimension_of(case.params), "pattern": 2})
        return np.asarray(np.array(other[name], float) - start)
    axis, (low, high) = space.axes[name], space.typical(name)
    size: Any = start
    if isinstance(axis, Real):
        size = 1
    elif isinstance(axis, Probability):
        size = min(start, 1 - start)
    if high - start > start - low:  # It moves toward the side that has more room.
        return np.array(min(size, high - start))
    return np.array(-min(size, start - low))


def path_from(case: Case, name: str, share: float) -> list[Case]:
    """The cases at the nodes of a path along one parameter, which goes `share` of a full step.

    The list is empty if the path is too short to stand out from rounding, or if any node is invalid.
    """
    start = np.array(case.params[name], dtype=float)
    step = _full_step(case, name, start)
    if np.abs(share * step).max() > 1e3 * case.precision.eps * np.abs(start).max():
        with contextlib.suppress(Invalid):
            values = (start + part * share * step for part in np.linspace(0, 1, NODES))
            return [Case.of(case.trial, case.subject, case.params | {name: v.tolist()}) for v in values]
    return []


def _density_details(
    case: Case, calls: dict[str, Call], i: int, step: Array, values: Array, slopes: Array, slack: float
) -> Details:
    """The message, reproducer and plot for point i, whose `values` and `slopes` at the nodes are given.

    In `calls`, f0 and f2 give the log density at the ends of the path's first half, and g0 to g2 its
    gradient.
    """
    x, change, summed = np.asarray(calls["f0"].x)[i], values[2] - values[0], slopes[:3] @ [1, 4, 1] / 6
    steps = {f"s{k}": f"np.sum(g{k}[{i}] * step)" for k in range(3)}
    # The reproducer allows at most half of the gap that was seen, so that it fails on the code as it stands.
    allowed = float(np.fmin(np.nan_to_num(abs(change - summed) / 2, nan=1, posinf=1), 2 * slack))
    measure = f"f2[{i}] - f0[{i}] - {SIMPSON}"
    claim = Claim(calls, measure, low=-allowed, high=allowed, constants={"step": step}, steps=steps)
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
    return Details(message, claim, call=calls["g0"], x=x, got=summed, expected=change, plot=plot)


def _nodes(case: Case, wrt: str, share: float) -> tuple[list[tuple[Case, Array]], Array]:
    """The case and the points at each node of a path, and for each point the length of half of the path."""
    x = case.points[0].x
    x = x[:: len(x) // MOST_POINTS + 1]
    if wrt == "x":
        room = np.minimum(np.minimum(x - case.support.low, case.support.high - x), case.law.bulk.width)
        outweighs_rounding = room > 1e3 * case.precision.eps * np.abs(x) / share
        x, room = x[outweighs_rounding], room[outweighs_rounding]
        nodes = [(case, case.precision.snapped(x + part * share * room)) for part in np.linspace(0, 1, NODES)]
        _, last_x = nodes[-1]
        return nodes, (last_x - x) / 2
    path = path_from(case, wrt, share)
    half = np.subtract(path[-1].inputs[wrt], case.inputs[wrt]) / 2 if path else 0
    return [(each, x) for each in path], np.broadcast_to(half, (len(x), *np.shape(half)))


def _lost_digits(nodes: list[tuple[Case, Array]], gap: float) -> Fault | None:
    """A fault of the log density, if it is so far from its own float64 value as to explain the gap.

    Each node has the one point at which the derivatives and the values disagree over the path's first half.
    """
    for case, x in (nodes[0], nodes[2]):
        if not case.subject.implementation.runs_in_double:
            return None
        with contextlib.suppress(NoVerdict):
            for found in against(case, "logpdf", Twin(case), Points(x, "ordinary", np.zeros(1))):
                if isinstance(found, Mismatch) and abs(found.got - (found.expected or 0)) > abs(gap) / 4:
                    return found.fault()
    return None


def _judge_along_path(case: Case, wrt: str, share: float) -> Iterator[Evidence]:
    """Compare the summed derivatives by `wrt` with the change in the log density, at a few points."""
    nodes, step = _nodes(case, wrt, share)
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

    # These arrays have a row for each half of the path, and a column for each point.
    first, middle, last = slopes[:-1:2], slopes[1::2], slopes[2::2]
    summed = (first + 4 * middle + last) / 6
    # The error of Simpson's rule is estimated by its gap from the trapezoid rule, and by how slopes vary.
    rule_error = SAFETY * np.abs(summed - (first + last) / 2).max(axis=0) + np.ptp(slopes, axis=0) / SAFETY
    magnitude = 2 * np.abs(values).max(axis=0).clip(1) + np.abs(summed).max(axis=0)
    tolerance = rule_error + case.precision.error_tolerance * magnitude
    changes = values[2::2] - values[:-1:2]
    gaps, size = changes - summed, np.abs(changes).max(axis=0).clip(share / 4)

    nan = np.sum(~np.isfinite(slopes[:3]), axis=0) > 1
    # Both halves must be off in the same direction, which a kink or a jump in one of them would not cause.
    wrong = (gaps > tolerance).all(axis=0) | (gaps < -tolerance).all(axis=0)
    yield Judged("grad", int(np.sum(nan | wrong | (tolerance < size))))
    errors = np.where(nan, 1, np.where(wrong, np.abs(gaps[0]) / size, 0))
    for i in np.argsort(-errors, kind="stable")[: np.count_nonzero(errors)].tolist():
        if wrong[i] and (fault := _lost_digits([(each, at[kept][[i]]) for each, at in nodes], gaps[0, i])):
            yield fault
            continue
        shown = {f"f{k}": replace(readings[k].call, x=readings[k].x[kept]) for k in (0, 2)}
        shown |= {f"g{k}": calls[k] for k in range(3)}
        details = functools.partial(
            _density_details, case, shown, i, step[i], values[:, i], slopes[:, i], tolerance[i]
        )
        yield case.fault("grad", "nan" if nan[i] else "inconsistent", details, errors[i])
        return


def _has_other_gradients(subject: Subject) -> bool:
    """Whether it has gradients that exact.py does not cover.

    That module covers the catalog, but vectors in only one size. A user's code has its other sizes checked
    here. A library's does not, since it would compile anew for each.
    """
    if subject.in_catalog and not (subject.space.dimensions and subject.implementation.declared):
        return False
    return "grad" in subject.methods


@check("gradients.density", needs="grad", when=_has_other_gradients, cases=14, decisive=True, screens=COSTLY)
def gradients_add_up_to_the_change(case: Case) -> Iterator[Evidence]:
    """Along a short path, the derivatives of the log density add up to the change in its value."""
    by_point = [] if case.discrete or case.event or case.support.atoms else ["x"]
    for wrt in (*movable(case), *by_point):
        for share in STEPS:
            yield from _judge_along_path(case, wrt, share)
