"""The derivatives of reparameterized draws."""

import math
from collections.abc import Iterator

import numpy as np

from distcheck.checks.gradients.slopes import SIMPSON, STEPS, movable, path_from
from distcheck.checks.moments.formulas import STANDARD_ERRORS
from distcheck.checks.registry import COSTLY, check
from distcheck.diagnose import plots
from distcheck.laws.quadrature import SAFETY
from distcheck.model.calls import Call, Claim
from distcheck.model.ledger import Details, Evidence, Judged, NoVerdict
from distcheck.model.precision import Array
from distcheck.model.source import evaluate
from distcheck.model.words import apart, exactly
from distcheck.table.sampler import Sampler
from distcheck.verdicts.case import Case

DRAWS = 2**13
SMOOTH = 0.99
"""The share of the draws that must move steadily for them to count as a function of the parameter."""
NAN_SHARE = 0.01


def _pathwise(case: Case, call: Call, width: int) -> Array:
    """For each draw, a weighted sum of its entries, and the derivatives of that."""
    case.require("sample")
    return case.drawn(call, (call.size, width), 30)


def _add_up(case: Case, wrt: str) -> Iterator[Evidence]:
    """The derivatives of the draws, under one seed, against how far the draws move.

    A sampler may give derivatives that are right only on average, so each is asked only for that: for the
    change in the mean of a smooth step. Where it fails, the single draws must show why.
    """
    path = path_from(case, wrt, STEPS[0])[::2]
    if not path:
        return
    size = Sampler(case).affordable(DRAWS if case.trial.thorough else DRAWS / 4)
    seeds = (next(case.trial.seeds),)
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
        yield Judged("rsample", int(bend < np.mean(np.abs(change)) + case.precision.error_tolerance))
        if not gap > STANDARD_ERRORS * error + bend + case.precision.error_tolerance:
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


@check(
    "gradients.draws",
    needs="rsample",
    when=lambda subject: "rsample" in subject.methods,
    cases=14,
    thorough=2,
    decisive=True,
    screens=COSTLY,
)
def draws_carry_their_gradients(case: Case) -> Iterator[Evidence]:
    """The derivatives of reparameterized draws add up, on average, to how far the draws move."""
    for wrt in movable(case):
        if wrt in case.subject.implementation.reparameterized:
            try:
                yield from _add_up(case, wrt)
            except NoVerdict as why:
                yield why.of("rsample")
