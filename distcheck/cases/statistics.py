"""Moments, entropy and mode against the reference."""

import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from distcheck.cases import mixups, plots, quantiles
from distcheck.cases.case import Case, Reading
from distcheck.cases.fault import Details, Fault
from distcheck.cases.misses import Miss, misses
from distcheck.cases.values import Points
from distcheck.catalog import Undefined
from distcheck.evidence.precision import Array
from distcheck.model.calls import Claim
from distcheck.model.words import apart, entry, short
from distcheck.results import Kind, Plot

STANDARDISED = ("entropy", "skewness", "kurtosis")
"""These are judged against max(1, |exact|): their zero is not a special value."""
MEDIAN = Points(np.array([0.5]), "ordinary", np.zeros(1))


def _floor(case: Case, method: str, exact: Array) -> Any:
    if method in STANDARDISED:
        return 1.0
    if method == "covariance":
        return np.where(exact == 0, np.sqrt(np.outer(np.diag(exact), np.diag(exact))), 0).ravel()
    if case.oracle.univariate and method != "variance" and case.support.low < 0 < case.support.high:
        return case.oracle.bulk.width
    return np.where(exact.ravel() == 0, float(case.discrete), 0)


def nonexistent(case: Case, reading: Reading, exact: float) -> Iterator[Fault]:
    """Faults of a moment that is infinite, or undefined if `exact` is NaN.

    A finite value is wrong. Taking the one for the other is only imprecise: libraries differ on it.
    """
    method, got = reading.call.method, float(reading.got)
    if not reading.answered:
        return
    case.trial.points += 1
    undefined = math.isnan(exact)
    if got == exact or (undefined and math.isnan(got)):
        return
    claim = (
        Claim({"got": reading.call}, "np.isnan(got)", 1, 1)
        if undefined
        else case.claim(reading, (), exact, exact)
    )
    truth = "undefined" if undefined else "infinite"
    message = f"{method} is {short(got)} {case.where}, but that moment is {truth}."
    kind: Kind = "wrong" if math.isfinite(got) or got == -exact else "imprecise"
    yield case.fault(method, kind, Details(message, claim, got=got, expected=exact))


def _trend(case: Case, method: str) -> Plot | None:
    """The statistic along one parameter, from the cases seen that differ in nothing else."""
    distances = dict(zip(case.params, map(abs, case.position), strict=True))
    for name in sorted(distances, key=lambda name: -distances[name]):
        if case.event or isinstance(value := case.params[name], list):
            continue
        rows = [
            (params[name], exact, got)
            for params, exact, got in case.trial.history[method]
            if params | {name: value} == case.params
            and abs(value) / 1e6 <= abs(params[name]) <= max(100 * abs(value), 10)
        ]
        if len(rows) > 2:
            x, exact, got = np.array(rows, dtype=float).T
            return plots.comparison(
                f"{method} against {name}", name, method, x, {"exact": exact, "observed": got}
            )
    return None


def _details(case: Case, reading: Reading, exact: Array, miss: Miss) -> Details:
    method, index = reading.call.method, tuple(map(int, np.unravel_index(miss.index, exact.shape)))
    seen, right = apart(reading.got[index], exact[index])
    curves = {"exact": exact.ravel(), "observed": reading.got.ravel()}
    entries = plots.comparison(f"{method} {case.where}", "entry", method, np.arange(exact.size), curves)
    explicable = miss.kind == "wrong" and case.region == "ordinary"
    return Details(
        f"{method}{entry(index)} is {seen} {case.where}, but the exact value is {right}.",
        case.claim(reading, index, miss.low, miss.high),
        got=reading.got[index],
        expected=exact[index],
        plot=entries if index else _trend(case, method),
        mix_up=mixups.of_statistic(case, reading, exact) if explicable else None,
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


def _compare_finite(case: Case, reading: Reading, exact: Array) -> Iterator[Fault]:
    method = reading.call.method
    case.trial.points += exact.size
    case.trial.history[method].append((case.params, exact, reading.got))
    if method == "mode" and _is_a_mode(case, reading.got, exact):
        return
    swing = functools.cache(lambda: case.oracle.swing(lambda reference: reference.statistic(method)).ravel())
    floor, relative = _floor(case, method, exact), method == "entropy" and case.discrete and bool(exact)
    found, errors = misses(case, reading.got.ravel(), exact.ravel(), lambda i: swing()[i], floor, relative)
    plots.note_digits(case, method, errors, np.zeros(len(errors)), "ordinary")
    for miss in found:
        yield case.fault(
            method, miss.kind, functools.partial(_details, case, reading, exact, miss), miss.error
        )


def compare(case: Case, method: str) -> Iterator[Fault]:
    """Faults of one method that takes no point."""
    reference, univariate = case.oracle.reference, case.oracle.univariate
    if method == "median" and univariate:
        yield from quantiles.compare(case, method, MEDIAN)
        return
    try:
        exact = reference.statistic(method)
    except Undefined:
        if univariate and case.support.low < case.support.high:  # a point mass may be given any shape
            yield from nonexistent(case, case.statistic(method, refusable=True), math.nan)
        return
    if exact is None:
        return
    if np.isnan(exact).any():
        case.trial.unanswered += 1
    elif not exact.ndim and np.isinf(exact) and getattr(reference.spec(), method)().is_exact():  # no overflow
        yield from nonexistent(case, case.statistic(method, refusable=True), float(exact))
    elif (reading := case.statistic(method)).answered.all():
        yield from _compare_finite(case, reading, exact)
