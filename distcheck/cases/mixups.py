"""The usual slips, tried one by one until one explains what an implementation gave."""

import itertools
import math
from collections.abc import Callable, Iterator

import numpy as np

from distcheck.cases.case import Case, Reading
from distcheck.cases.oracle import Oracle
from distcheck.catalog import Law, Undefined
from distcheck.domains import Params, Positive, Probability
from distcheck.evidence.precision import Array
from distcheck.model.words import short

SHIFTED = "the values are shifted by one"
SWAPPED = "the two tails are swapped"
COMPLEMENTS = {"cdf": "sf", "sf": "cdf", "logcdf": "logsf", "logsf": "logcdf"}


def _misreadings(case: Case) -> Iterator[tuple[str, Params]]:
    params, axes = case.params, case.subject.space.axes
    scalars = {name: value for name, value in params.items() if not isinstance(value, list)}
    for name, value in scalars.items():
        if isinstance(axes[name], Probability):
            yield f"{name} is read as 1 - {name}", {name: 1 - value}
        if isinstance(axes[name], Positive) and value > 0:
            inverse = {"rate": "a scale", "scale": "a rate"}.get(name, f"1 / {name}")
            yield f"{name} is read as {inverse}", {name: 1 / value}
            yield f"{name} is read as a variance: its square root takes effect", {name: math.sqrt(value)}
            yield f"a variance stands in for the sd: the square of {name} takes effect", {name: value * value}
    for first, second in itertools.combinations(scalars, 2):
        yield f"{first} and {second} are swapped", {first: params[second], second: params[first]}
    for name, value in scalars.items():
        yield from ((f"{name} is off by one", {name: value + step}) for step in (1, -1))


def misread_parameters(case: Case, explains: Callable[[Oracle], bool]) -> str | None:
    if explains(case.oracle):  # then the values at hand cannot tell one law from another
        return None
    for words, changes in _misreadings(case):
        oracle = Oracle.of(Law(case.oracle.family, case.params | changes), case.precision.dtype)
        try:
            if oracle.params != case.params and oracle.valid and explains(oracle):
                return words
        except Undefined:
            continue
    return None


def _same(case: Case, got: Array, other: Array | None) -> bool:
    return other is not None and bool(np.allclose(got, other, rtol=case.precision.imprecise, atol=0))


def of_statistic(case: Case, reading: Reading, exact: Array) -> str | None:
    method, got = reading.call.method, reading.got
    if not np.all(np.isfinite(got) & (got != 0)):
        return None
    slips = {
        "variance": ("this is the sd, not the variance", np.sqrt(np.abs(exact))),
        "entropy": ("the entropy is in bits, not nats", exact / math.log(2)),
        "kurtosis": ("this is the kurtosis, not the excess kurtosis", exact + 3),
    }
    if method in slips and _same(case, got, slips[method][1]):
        return slips[method][0]
    return misread_parameters(case, lambda oracle: _same(case, got, oracle.reference.statistic(method)))


def of_points(case: Case, reading: Reading) -> str | None:
    method, reference = reading.call.method, case.oracle.reference
    usable = reading.answered & np.isfinite(reading.got) & (reading.got != 0)
    x, got = reading.x[usable], reading.got[usable]
    if len(x) < 2:
        return None
    if method in ("ppf", "isf"):
        upper, x, got = method == "isf", x[:4], got[:4]

        def quantiles(oracle: Oracle, upper: bool) -> Array:
            return np.array([oracle.quantile(q, upper) for q in x])

        if _same(case, got, quantiles(case.oracle, upper)):  # the fault is at other points
            return None
        if _same(case, got, quantiles(case.oracle, not upper)):
            return SWAPPED
        if any(_same(case, got, quantiles(case.oracle, upper) + step) for step in (1, -1)):
            return SHIFTED
        return misread_parameters(case, lambda oracle: _same(case, got, quantiles(oracle, upper)))
    exact = reference.at(method, x)
    if _same(case, got, exact):
        return None
    if method in COMPLEMENTS and _same(case, got, reference.at(COMPLEMENTS[method], x)):
        return SWAPPED
    if x.ndim == 1 and any(_same(case, got, reference.at(method, x + step)) for step in (1, -1)):
        return SHIFTED
    factor = np.exp(got - exact) if method.startswith("log") else got / exact
    if np.isfinite(factor[0]) and factor[0] > 0 and _same(case, factor, factor[:1]):
        return f"a constant factor is missing: every value is {short(factor[0])} times the right one"
    return misread_parameters(case, lambda oracle: _same(case, got, oracle.reference.at(method, x)))
