"""Moments, entropy and mode against the reference."""

import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from distcheck.calling.instance import Reading
from distcheck.catalog import Undefined
from distcheck.compare import quantiles
from distcheck.compare.case import Case
from distcheck.compare.deviations import Deviation, deviations
from distcheck.compare.values import NO_REFERENCE, rules_out
from distcheck.diagnose import mixups, plots
from distcheck.evidence.precision import Array
from distcheck.expected.interface import Points
from distcheck.model.calls import Call, Claim
from distcheck.model.ledger import Accuracy, Details, Evidence, Judged, Unjudged
from distcheck.model.methods import METHODS, ORDERS, STATISTICS
from distcheck.model.words import apart, entry, short
from distcheck.results import Kind

MEDIAN = Points(np.array([0.5]), "ordinary", np.zeros(1))


def name_of(reading: Reading, index: tuple[int, ...] = ()) -> str:
    call = reading.call
    return call.method + entry(index) if call.x is None else f"{call.method}({call.x[0]})"


def _floor(case: Case, method: str, exact: Array, order: int) -> Any:
    row = METHODS[method]
    if row.unitless:
        return 1.0
    if row.event_axes == 2:
        return np.where(exact == 0, np.sqrt(np.outer(np.diag(exact), np.diag(exact))), 0).ravel()
    if case.exact.univariate and (row.located or order % 2) and case.support.low < 0 < case.support.high:
        return np.float64(case.exact.bulk.width) ** max(order, 1)  # it passes through 0
    return np.where(exact.ravel() == 0, float(case.discrete), 0)


def nonexistent(
    case: Case, reading: Reading, exact: float | None, basis: tuple[str, ...] = ()
) -> Iterator[Evidence]:
    """A moment that is infinite, or undefined if `exact` is NaN, or one of the two if it is None.

    A finite value is wrong. Taking the one for the other is only imprecise: libraries differ on it.
    """
    method, got = reading.call.method, float(reading.got)
    yield Judged(method, int(reading.answered or reading.refused), basis)
    if not reading.answered or (exact is None and not math.isfinite(got)):
        return
    if exact is None:
        claim, truth = Claim({"got": reading.call}, "np.all(np.isfinite(got))"), "does not exist"
    elif got == exact or (math.isnan(exact) and math.isnan(got)):
        return
    elif math.isnan(exact):
        claim, truth = Claim({"got": reading.call}, "np.isnan(got)", 1, 1), "is undefined"
    else:
        claim, truth = case.claim(reading, (), exact, exact), "is infinite" if exact > 0 else "is -inf"
    message = f"{name_of(reading)} is {short(got)} {case.where}, but that moment {truth}."
    kind: Kind = "wrong" if math.isfinite(got) or -got == exact else "imprecise"
    yield case.fault(method, kind, Details(message, claim, got=got, expected=exact))


def _details(case: Case, reading: Reading, exact: Array, deviation: Deviation) -> Details:
    method, index = reading.call.method, tuple(map(int, np.unravel_index(deviation.index, exact.shape)))
    seen, right = apart(reading.got[index], exact[index])
    curves = {"exact": exact.ravel(), "observed": reading.got.ravel()}
    entries = plots.comparison(f"{method} {case.where}", "entry", method, np.arange(exact.size), curves)
    explicable = deviation.kind == "wrong" and case.region == "ordinary"
    return Details(
        f"{name_of(reading, index)} is {seen} {case.where}, but the exact value is {right}.",
        case.claim(reading, index, deviation.low, deviation.high),
        got=reading.got[index],
        expected=exact[index],
        plot=entries if index else None,
        mix_up=mixups.of_statistic(case.exact, reading, exact) if explicable else None,
    )


def _is_a_mode(case: Case, got: Array, exact: Array) -> bool:
    if not case.exact.univariate:
        return False
    if not case.discrete:  # many texts define no mode where the density peaks on an edge
        return bool(np.isnan(got)) and float(exact) in (case.support.low, case.support.high)
    if not np.isfinite(got):
        return False
    # Two counts can be equally likely, and rounding may favour either.
    at_got, at_exact = case.exact.log_density(np.array([got, exact]))
    return bool(at_got > at_exact - case.precision.imprecise)


def _compare_finite(case: Case, reading: Reading, exact: Array, *order: int) -> Iterator[Evidence]:
    method = reading.call.method
    if method == "mode" and _is_a_mode(case, reading.got, exact):
        yield Judged(method)
        return
    swings: list[float] = []

    def excuse(index: int) -> float:
        if not swings:
            swings.extend(case.exact.swing(lambda moved: moved.statistic(method, *order)).flat)
        return swings[index]

    floor = _floor(case, method, exact, sum(order))
    relative = method == "entropy" and case.discrete and bool(exact)
    precision = case.subject.precision_of(method)
    found = deviations(precision, reading.got.ravel(), exact.ravel(), excuse, floor, relative)
    accuracy = Accuracy(found.errors, np.zeros(exact.size), None if order else (exact, reading.got))
    yield Judged(method, found.judged, rules_out=rules_out(precision), accuracy=accuracy, score=found.score)
    for each in found.worst:
        details = functools.partial(_details, case, reading, exact, each)
        yield case.fault(method, each.kind, details, each.error, values=each.values)


def _compare(case: Case, method: str, *order: int) -> Iterator[Evidence]:
    reference = case.exact.reference

    def read(refusable: bool = False) -> Reading:
        return case.statistic(method, refusable, *order)

    try:
        exact = reference.statistic(method, *order)
    except Undefined:
        if case.exact.univariate and case.support.low < case.support.high:
            yield from nonexistent(case, read(refusable=True), None if order else math.nan)
        else:  # a point mass may be given any shape
            yield Unjudged(method, "unopposed", "it has no value there")
        return
    if exact is None:
        yield Unjudged(method, "unopposed", "the catalog has no single value for it")
    elif np.isnan(exact).any():
        yield Unjudged(method, "inconclusive", NO_REFERENCE, 1)
    elif (
        not exact.ndim and np.isinf(exact) and getattr(reference.spec(), method)(*order).is_exact()
    ):  # no overflow
        yield from nonexistent(case, read(refusable=True), None if order else float(exact))
    elif (reading := read()).answered.all():
        yield from _compare_finite(case, reading, exact, *order)


def planned(case: Case) -> Iterator[Call]:
    for method in case.offered(*STATISTICS):
        yield from case.planned(method)
    if case.offered("moment"):
        for order in ORDERS:
            yield from case.planned("moment", [order])


def compare(case: Case, method: str) -> Iterator[Evidence]:
    """One method that takes no point, or the raw moments."""
    if method == "median" and case.exact.univariate:
        yield from quantiles.compare(case, method, MEDIAN)
    elif method == "moment":
        for order in ORDERS:
            yield from _compare(case, method, order)
    else:
        yield from _compare(case, method)
