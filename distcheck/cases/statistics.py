"""Moments, entropy and mode against the reference."""

import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from distcheck.calls import Claim
from distcheck.cases import mixups, plots, quantiles
from distcheck.cases.case import Case, Reading
from distcheck.cases.fault import Details, Fault
from distcheck.cases.misses import Miss, misses
from distcheck.cases.values import Points
from distcheck.catalog import Undefined
from distcheck.evidence.precision import Array
from distcheck.results import Plot
from distcheck.words import apart, short

STANDARDISED = ("entropy", "skewness", "kurtosis")
"""These are judged against max(1, |exact|): their zero is not a special value."""
MEDIAN = Points(np.array([0.5]), "ordinary", np.zeros(1))


def _floor(case: Case, method: str, exact: Array) -> Any:
    if method in STANDARDISED:
        return 1.0
    if method == "covariance":
        return np.where(exact == 0, np.sqrt(np.outer(np.diag(exact), np.diag(exact))), 0).ravel()
    if case.oracle.univariate and method != "variance" and case.support.low < 0 < case.support.high:
        return case.oracle.terrain.width
    return np.where(exact.ravel() == 0, float(case.discrete), 0)


def nonexistent(case: Case, reading: Reading, exact: float) -> Iterator[Fault]:
    """Faults of a moment that is infinite, or undefined if `exact` is NaN.

    A finite value is wrong. Taking the one for the other is only imprecise: libraries differ on it.
    """
    method, got = reading.call.method, float(reading.got)
    if not reading.answered:
        return
    case.trial.points += 1
    if got == exact or (got != got and exact != exact):
        return
    grave = math.isfinite(got) or got == -exact
    truth = "undefined" if exact != exact else "infinite"
    claim = (
        Claim({"got": reading.call}, "np.isnan(got)", 1, 1)
        if exact != exact
        else case.claim(reading, (), exact, exact)
    )
    details = Details(
        f"{method} is {short(got)} {case.where}, but that moment is {truth}.", claim, got=got, expected=exact
    )
    yield case.fault(method, "wrong" if grave else "imprecise", details)


def _trend(case: Case, method: str) -> Plot | None:
    """The statistic along the parameter that has the most cases in line with this one."""
    lines = [
        (
            name,
            [
                (params[name], *pair)
                for params, *pair in case.trial.history[method]
                if params | {name: 0} == case.params | {name: 0}
            ],
        )
        for name, value in case.params.items()
        if not isinstance(value, list)
    ]
    far = dict(zip(case.params, np.abs(case.position), strict=True))
    name, rows = max(lines, key=lambda line: (len(line[1]) > 2, far[line[0]]), default=("", []))
    here = abs(case.params.get(name, 0))
    rows = [
        row
        for row in rows
        if math.isfinite(row[0]) and (not here or here / 1e6 <= abs(row[0]) <= max(here * 100, 10))
    ]
    if not rows:
        return None
    x, exact, got = np.array(rows, dtype=float).T
    return plots.comparison(f"{method} against {name}", name, method, x, {"exact": exact, "observed": got})


def _details(case: Case, reading: Reading, exact: Array, miss: Miss) -> Details:
    method, index = reading.call.method, tuple(map(int, np.unravel_index(miss.index, exact.shape)))
    seen, right = apart(reading.got[index], exact[index])
    curves = {"exact": exact.ravel(), "observed": reading.got.ravel()}
    entries = plots.comparison(f"{method} {case.where}", "entry", method, np.arange(exact.size), curves)
    return Details(
        f"{method}{list(index) or ''} is {seen} {case.where}, but the exact value is {right}.",
        case.claim(reading, index, miss.low, miss.high),
        got=reading.got[index],
        expected=exact[index],
        plot=entries if index else _trend(case, method) or entries,
        mix_up=mixups.of_statistic(case, reading, exact)
        if miss.kind == "wrong" and case.region == "ordinary"
        else None,
    )


def _is_a_mode(case: Case, got: Array, exact: Array) -> bool:
    if not case.oracle.univariate:
        return False
    if not case.discrete:  # many texts define no mode where the density peaks on an edge
        return bool(np.isnan(got)) and float(exact) in (case.support.low, case.support.high)
    if not np.isfinite(got):
        return False
    # Two counts can be equally likely, and rounding may favour either.
    at_got, at_exact = case.oracle.reference.at("logpdf", [float(got), float(exact)])
    return bool(at_got > at_exact - case.precision.imprecise)


def compare(case: Case, method: str) -> Iterator[Fault]:
    """Faults of one method that takes no point."""
    oracle = case.oracle
    if method == "median" and oracle.univariate:
        yield from quantiles.compare(case, method, MEDIAN)
        return
    try:
        exact = oracle.reference.statistic(method)
    except Undefined:
        if oracle.univariate and case.support.low < case.support.high:
            yield from nonexistent(case, case.statistic(method, refusable=True), math.nan)
        return
    if exact is None:
        return
    if np.isnan(exact).any():
        case.trial.unanswered += 1
        return
    if (
        not exact.ndim and np.isinf(exact) and getattr(oracle.reference.spec(), method)().is_exact()
    ):  # not an overflow
        yield from nonexistent(case, case.statistic(method, refusable=True), float(exact))
        return
    reading = case.statistic(method)
    if not reading.answered.all():
        return
    case.trial.points += exact.size
    if not exact.ndim:
        case.trial.history[method].append((case.params, exact, reading.got))
    if method == "mode" and _is_a_mode(case, reading.got, exact):
        return
    swing = functools.cache(lambda: oracle.swing(lambda reference: reference.statistic(method)).ravel())
    relative = method == "entropy" and case.discrete and exact != 0
    found, errors = misses(
        case,
        reading.got.ravel(),
        exact.ravel(),
        lambda i: swing()[i],
        _floor(case, method, exact),
        bool(relative),
    )
    plots.note_digits(case, method, errors, np.zeros(len(errors)), "ordinary")
    for miss in found:
        yield case.fault(
            method,
            miss.kind,
            functools.partial(_details, case, reading, exact, miss),
            miss.error,
        )
