"""Checks the derivatives of reparameterized draws, which `rsample` gives.

Under one seed, such a draw is a function of the parameters. One parameter is moved along a short path of
three nodes, and the derivatives, summed by Simpson's rule, must add up to how far the draws move.

A sampler may give derivatives that are right only on average. The comparison is therefore between averages,
of a smooth step (tanh) of the draws. A gap is reported only if the single draws show its cause: their
derivatives are all 0, or they move smoothly and not as their derivatives say.

The NumPy source here also goes into reproducers. In it, d0 to d2 are the sampler's answers at the nodes, t0
to t2 the smooth steps of the draws, and s0 to s2 the slopes of those.
"""

import math
from collections.abc import Iterator

import numpy as np

from distcheck.checks.gradients.slopes import SIMPSON, STEPS, movable, path_from
from distcheck.checks.registry import check, share_for_own_code
from distcheck.diagnose import plots
from distcheck.laws.quadrature import SAFETY
from distcheck.model.calls import Call, Claim
from distcheck.model.ledger import Details, Evidence, Judged, NoVerdict
from distcheck.model.precision import Array
from distcheck.model.source import evaluate
from distcheck.model.words import apart, exactly
from distcheck.stats.bounds import STANDARD_ERRORS
from distcheck.table.sampler import Sampler
from distcheck.verdicts.case import Case

DRAWS = 2**13
PLOTTED = 200
SMOOTH = 0.99
"""The share of the draws that must move steadily for them to count as a function of the parameter."""
NAN_SHARE = 0.01
"""Derivatives that are NaN are a fault once they pass this share of the draws."""
CALL_SECONDS = 30
"""The time limit for one call of the sampler."""


def _draws_with_derivatives(case: Case, call: Call, width: int) -> Array:
    """A row for each draw: a weighted sum of its entries, and then the derivatives of that sum."""
    case.require("sample")
    return case.drawn(call, (call.size, width), timeout=CALL_SECONDS)


def _nan_details(middle: Case, call: Call, wrt: str, share: float) -> Details:
    message = f"The derivative by {wrt} is NaN for {100 * share:.2g}% of the draws {middle.where}."
    claim = Claim({"d1": call}, "np.mean(np.isnan(d1[:, 1:]).any(axis=1))", low=0, high=share / 2)
    return Details(message, claim)


def _smooth_steps(centre: float, width: float) -> dict[str, str]:
    """Source for a smooth step of the draws at each node, and for its slope by the chain rule."""
    values = {f"t{k}": f"np.tanh((d{k}[:, 0] - {centre!r}) / {width!r})" for k in range(3)}
    slopes = {f"s{k}": f"np.nan_to_num((1 - t{k} ** 2) / {width!r} * (d{k}[:, 1:] @ step))" for k in range(3)}
    return values | slopes


def _moves_smoothly(scope: dict[str, Array], change: Array) -> bool:
    """Whether nearly every draw is about halfway at the middle node, which a draw that jumps is not."""
    kink = np.abs(scope["t0"] - 2 * scope["t1"] + scope["t2"])
    return bool(np.mean(kink <= np.abs(change) / 2 + np.mean(np.abs(change)) / 4) >= SMOOTH)


def _gap_details(
    case: Case, end: Case, wrt: str, scope: dict[str, Array], slopes: Array, claim: Claim
) -> Details:
    """The message and the plot, which set how far the draws moved beside their summed derivatives."""
    moved, summed = np.subtract(scope["d2"], scope["d0"])[:, 0], slopes.T @ [1, 4, 1] / 6
    seen, right = apart(np.median(np.abs(summed)), np.median(np.abs(moved)))
    what = f"has wrong derivatives by {wrt}" if slopes.any() else f"has a derivative of 0 by {wrt}"
    message = (
        f"rsample {what} {case.where}: as {wrt} goes to {exactly(end.inputs[wrt])} under one seed, "
        f"the draws typically move by {right}, and their derivatives add up to {seen}."
    )
    curves = {"change": moved[:PLOTTED], "by the derivative": summed[:PLOTTED]}
    plot = plots.comparison(f"Draws as {wrt} moves", "draw", "change", scope["d1"][:PLOTTED, 0], curves)
    return Details(message, claim, plot=plot)


def _judge_along_path(case: Case, wrt: str) -> Iterator[Evidence]:
    """Compare the summed derivatives by one parameter with how far the draws move under one seed."""
    path = path_from(case, wrt, STEPS[0])[::2]
    if not path:
        return
    _, middle, end = path
    size = Sampler(case).affordable(DRAWS if case.trial.thorough else DRAWS / 4)
    seeds = (next(case.trial.seeds),)
    step = np.ravel(np.subtract(end.inputs[wrt], case.inputs[wrt]))
    calls = {
        f"d{k}": each.call("sample", of="rsample", wrt=wrt, size=size, seeds=seeds)
        for k, each in enumerate(path)
    }
    scope = {
        name: _draws_with_derivatives(each, call, 1 + len(step))
        for each, (name, call) in zip(path, calls.items(), strict=True)
    }
    draws, slopes = scope["d1"][:, 0], np.array([rows[:, 1:] @ step for rows in scope.values()])
    nan_share = np.mean(np.isfinite(draws) & np.isnan(slopes[1]))
    if nan_share > NAN_SHARE:
        yield Judged("rsample")
        yield case.fault("rsample", "nan", _nan_details(middle, calls["d1"], wrt, nan_share))
        return
    quartiles = np.nanquantile(draws, [0.25, 0.5, 0.75])
    width = float(quartiles[2] - quartiles[0])
    if not 1e3 * case.precision.eps * abs(quartiles[1]) < width < math.inf:
        raise NoVerdict("unopposed", "the draws have no spread there")

    for centre in quartiles.tolist():
        steps = _smooth_steps(centre, width)
        for name, source in steps.items():
            scope[name] = evaluate(source, step=step, **scope)
        change, summed = scope["t2"] - scope["t0"], evaluate(SIMPSON, **scope)
        # The error of Simpson's rule is estimated by its gap from the trapezoid rule.
        rule_error = SAFETY * abs(np.mean(summed - (scope["s0"] + scope["s2"]) / 2))
        gap, standard_error = abs(np.mean(change - summed)), np.std(change - summed) / math.sqrt(size)
        mean_change = np.mean(np.abs(change))
        could_fail = rule_error < mean_change + case.precision.error_tolerance
        yield Judged("rsample", 1 if could_fail else 0)
        if not gap > STANDARD_ERRORS * standard_error + rule_error + case.precision.error_tolerance:
            continue
        if slopes.any() and not _moves_smoothly(scope, change):
            detail = (
                f"its derivatives by {wrt} look wrong on average, though a rare large one could explain that"
            )
            raise NoVerdict("inconclusive", detail, voids=True)
        measure = f"np.mean(t2 - t0 - {SIMPSON})"
        claim = Claim(calls, measure, low=-gap / 2, high=gap / 2, constants={"step": step}, steps=steps)
        details = _gap_details(case, end, wrt, scope, slopes, claim)
        yield case.fault("rsample", "inconsistent", details, size=gap / mean_change)
        return


@check(
    "gradients.draws",
    needs="rsample",
    when=lambda subject: "rsample" in subject.methods,
    cases=14,
    thorough=2,
    decisive=True,
    screens=share_for_own_code,
)
def draws_carry_their_gradients(case: Case) -> Iterator[Evidence]:
    """The derivatives of reparameterized draws add up, on average, to how far the draws move."""
    for wrt in movable(case):
        if wrt in case.subject.implementation.reparameterized:
            try:
                yield from _judge_along_path(case, wrt)
            except NoVerdict as why:
                yield why.of("rsample")
