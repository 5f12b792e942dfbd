"""Automatic derivatives with no reference: along a short path, they must add up to the change in value."""

import contextlib
import functools
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from distcheck.calling.sampler import Sampler
from distcheck.compare.case import Case
from distcheck.compare.formulas import STANDARD_ERRORS
from distcheck.diagnose import plots
from distcheck.domains import Probability, Real
from distcheck.evidence.precision import Array
from distcheck.evidence.quadrature import SAFETY
from distcheck.model.calls import Call, CallFailed, Claim
from distcheck.model.ledger import Details, Evidence, Invalid, Judged, NoVerdict
from distcheck.model.source import evaluate
from distcheck.model.words import apart, exactly, short
from distcheck.search.sweep import irregular

STEPS = (0.25, 0.02)
"""Of a path, as shares of the variable's size. A long one outweighs rounding, and a short one bends less."""
NODES = 5
DRAWS = 2**13
SMOOTH = 0.99
"""The share of the draws that must move steadily for them to count as a function of the parameter."""
NAN_SHARE = 0.01
SIMPSON = "(s0 + 4 * s1 + s2) / 6"


def parameters(case: Case) -> list[str]:
    """Those along which a straight path stays valid. At a boundary value, nothing is promised."""
    space = case.subject.space
    at = space.coordinates(case.params)
    if any(value in space.axes[name].boundary for name in space.axes for value in at[name]):
        return []
    whole = [
        name for name, value in case.inputs.items() if space.is_whole(name) or space.is_whole_array(name)
    ]
    return [n for n in case.inputs if n not in whole and getattr(space.domains[n], "form", "") != "sphere"]


def _path(case: Case, name: str, share: float) -> list[Case]:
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
    case: Case, calls: dict[str, Call], i: int, step: Array, values: Array, slopes: Array
) -> Details:
    """`values` and `slopes` are those of point i along the path, the latter for the length of `step`."""
    x, change, summed = np.asarray(calls["f0"].x)[i], values[2] - values[0], slopes[:3] @ [1, 4, 1] / 6
    steps = {f"s{k}": f"np.sum(g{k}[{i}] * step)" for k in range(3)}
    reach = float(np.nan_to_num(abs(change - summed) / 2, nan=1, posinf=1))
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


def compare_density(case: Case, wrt: str, share: float) -> Iterator[Evidence]:
    """Both halves of the path must object alike, which a kink or a jump in one does not bring about."""
    x = case.points[0].x
    x = x[:: len(x) // 6 + 1]
    if wrt == "x":
        room = np.minimum(np.minimum(x - case.support.low, case.support.high - x), case.expected.bulk.width)
        x, room = (values[room > 1e3 * case.precision.eps * np.abs(x) / share] for values in (x, room))
        nodes = [(case, case.precision.snapped(x + part * share * room)) for part in np.linspace(0, 1, NODES)]
        step = (nodes[-1][1] - x) / 2
    else:
        nodes = [(each, x) for each in _path(case, wrt, share)]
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
    tolerance = bend + case.precision.wrong * (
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
        details = functools.partial(_density_details, case, shown, i, step[i], values[:, i], slopes[:, i])
        yield case.fault("grad", "nan" if nan[i] else "inconsistent", details, errors[i])


def _pathwise(case: Case, call: Call, width: int) -> Array:
    """For each draw, a weighted sum of its entries, and the derivatives of that."""
    case.require("sample")
    try:
        return np.asarray(case.ask(call, (call.size, width), case.place(), 30))
    except CallFailed as failure:
        raise case.report(call, failure, "ordinary") from None


def compare_draws(case: Case, wrt: str) -> Iterator[Evidence]:
    """The derivatives of the draws, under one seed, against how far the draws move.

    A sampler may give derivatives that are right only on average, so each is asked only for that: for the
    change in the mean of a smooth step. Where it fails, the single draws must show why.
    """
    path = _path(case, wrt, STEPS[0])[::2]
    if not path:
        return
    size, seeds = (
        Sampler(case).affordable(DRAWS if case.trial.thorough else DRAWS / 4),
        (next(case.trial.seeds),),
    )
    step = np.ravel(np.subtract(path[2].inputs[wrt], case.inputs[wrt]))
    calls = {
        f"d{k}": each.call("sample", of="rsample", wrt=wrt, size=size, seeds=seeds)
        for k, each in enumerate(path)
    }
    scope = {
        name: _pathwise(each, call, 1 + len(step))
        for each, (name, call) in zip(path, calls.items(), strict=True)
    }
    y, slopes = scope["d1"][:, 0], np.array([rows[:, 1:] @ step for rows in scope.values()])
    if (nans := np.mean(np.isfinite(y) & np.isnan(slopes[1]))) > NAN_SHARE:
        message = f"The derivative by {wrt} is NaN for {100 * nans:.2g}% of the draws {path[1].where}."
        claim = Claim({"d1": calls["d1"]}, "np.mean(np.isnan(d1[:, 1:]).any(axis=1))", 0, nans / 2)
        yield Judged("rsample")
        yield case.fault("rsample", "nan", Details(message, claim))
        return
    quartiles = np.nanquantile(y, [0.25, 0.5, 0.75])
    width = float(quartiles[2] - quartiles[0])
    if not 1e3 * case.precision.eps * abs(quartiles[1]) < width < math.inf:
        raise NoVerdict("unopposed", "the draws have no spread there")
    for centre in quartiles.tolist():
        steps = {f"t{k}": f"np.tanh((d{k}[:, 0] - {centre!r}) / {width!r})" for k in range(3)}
        steps |= {
            f"s{k}": f"np.nan_to_num((1 - t{k} ** 2) / {width!r} * (d{k}[:, 1:] @ step))" for k in range(3)
        }
        for name, source in steps.items():
            scope[name] = evaluate(source, step=step, **scope)
        change, summed = scope["t2"] - scope["t0"], evaluate(SIMPSON, **scope)
        bend = SAFETY * abs(np.mean(summed - (scope["s0"] + scope["s2"]) / 2))
        gap, error = abs(np.mean(change - summed)), np.std(change - summed) / math.sqrt(size)
        yield Judged("rsample", int(bend < np.mean(np.abs(change)) + case.precision.wrong))
        if not gap > STANDARD_ERRORS * error + bend + case.precision.wrong:
            continue
        kink = np.abs(scope["t0"] - 2 * scope["t1"] + scope["t2"])
        smooth = np.mean(kink <= np.abs(change) / 2 + np.mean(np.abs(change)) / 4) >= SMOOTH
        if slopes.any() and not smooth:
            detail = (
                f"its derivatives by {wrt} look wrong on average, though a rare large one could explain that"
            )
            raise NoVerdict("inconclusive", detail, voids=True)
        claim = Claim(calls, f"np.mean(t2 - t0 - {SIMPSON})", -gap / 2, gap / 2, {"step": step}, steps)
        moved, told = (np.subtract(scope["d2"], scope["d0"])[:, 0], slopes.T @ [1, 4, 1] / 6)
        seen, right = apart(np.median(np.abs(told)), np.median(np.abs(moved)))
        what = f"has a derivative of 0 by {wrt}" if not slopes.any() else f"has wrong derivatives by {wrt}"
        message = (
            f"rsample {what} {case.where}: as {wrt} goes to {exactly(path[2].inputs[wrt])} under one seed, "
            f"the draws typically move by {right}, and their derivatives add up to {seen}."
        )
        plot = plots.comparison(
            f"Draws as {wrt} moves",
            "draw",
            "change",
            y[:200],
            {"change": moved[:200], "by the derivative": told[:200]},
        )
        yield case.fault(
            "rsample", "inconsistent", Details(message, claim, plot=plot), gap / np.mean(np.abs(change))
        )
        return
