"""Guesses why a value is wrong, such as a rate that was read as a scale, for a hint in the report.

The usual slips are applied to the exact reference one by one, until one reproduces what the implementation
gave. Each public function returns the words for that slip, or None. No verdict depends on them.
"""

import itertools
import math
from collections.abc import Callable, Iterator

import numpy as np

from distcheck import catalog
from distcheck.catalog import Undefined
from distcheck.domains import Params, Positive, Probability
from distcheck.laws.exact import Exact
from distcheck.model.methods import METHODS, QUANTILES, TAILS
from distcheck.model.precision import Array
from distcheck.model.words import short
from distcheck.table.instance import Reading

SHIFTED = "the values are shifted by one"
SWAPPED = "the two tails are swapped"
COMPLEMENTS = {a: b for a in TAILS for b in TAILS if a != b and METHODS[a].log == METHODS[b].log}
"""For each tail method, the one for the other side, such as `sf` for `cdf`."""
QUANTILES_TRIED = 4


def _misreadings(exact: Exact) -> Iterator[tuple[str, Params]]:
    """Each way to misread the parameters: its words, and the values that would take effect instead."""
    params, axes = exact.params, exact.space.axes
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


def misread_parameters(exact: Exact, explains: Callable[[Exact], bool]) -> str | None:
    """The first misreading of the parameters whose law `explains` what was observed."""
    if explains(exact):  # Then the values at hand cannot tell one law from another.
        return None
    for words, changes in _misreadings(exact):
        other = Exact.of(catalog.Law(exact.family, exact.params | changes), exact.precision.dtype)
        try:
            if other.params != exact.params and other.valid and explains(other):
                return words
        except Undefined:
            continue
    return None


def _same(exact: Exact, got: Array, other: Array | None) -> bool:
    return other is not None and bool(np.allclose(got, other, rtol=exact.precision.sqrt_eps, atol=0))


def of_statistic(exact: Exact, reading: Reading, right: Array) -> str | None:
    """The slip behind a wrong statistic, whose true value is `right`."""
    method, got = reading.call.method, reading.got
    order = [] if reading.call.x is None else reading.x.tolist()
    if not np.all(np.isfinite(got) & (got != 0)):
        return None
    slips = {
        "variance": ("this is the sd, not the variance", np.sqrt(np.abs(right))),
        "std": ("this is the variance, not the sd", right * right),
        "entropy": ("the entropy is in bits, not nats", right / math.log(2)),
        "kurtosis": ("this is the kurtosis, not the excess kurtosis", right + 3),
    }
    if method in slips:
        words, slipped = slips[method]
        if _same(exact, got, slipped):
            return words
    return misread_parameters(
        exact, lambda other: _same(exact, got, other.reference.statistic(method, *order))
    )


def _of_quantiles(exact: Exact, upper: bool, levels: Array, got: Array) -> str | None:
    def are_quantiles(law: Exact, upper: bool, x: Array) -> bool:
        reach = law.precision.sqrt_eps * np.abs(x)
        ends = (x - 1, x) if law.support.discrete else (x - reach, x + reach)
        side = 1 if upper else 0  # The reference gives the cdf in its first row, and the sf in its second.
        tails = [law.reference.tails(end)[side] for end in ends]
        return bool(np.all((np.min(tails, axis=0) <= levels) & (levels <= np.max(tails, axis=0))))

    levels, got = levels[:QUANTILES_TRIED], got[:QUANTILES_TRIED]
    if are_quantiles(exact, upper, got):  # Then the fault is at other levels.
        return None
    if are_quantiles(exact, not upper, got):
        return SWAPPED
    if any(are_quantiles(exact, upper, got + step) for step in (1, -1)):
        return SHIFTED
    return misread_parameters(exact, lambda other: are_quantiles(other, upper, got))


def of_points(exact: Exact, reading: Reading) -> str | None:
    """The slip behind wrong values of a density, a tail or a quantile function."""
    method, reference = reading.call.method, exact.reference
    usable = reading.answered & np.isfinite(reading.got) & (reading.got != 0)
    x, got = reading.x[usable], reading.got[usable]
    if len(x) < 2:
        return None
    if method in QUANTILES:
        return _of_quantiles(exact, METHODS[method].upper, x, got)
    right = reference.at(method, x)
    if _same(exact, got, right):
        return None
    if method in COMPLEMENTS and _same(exact, got, reference.at(COMPLEMENTS[method], x)):
        return SWAPPED
    if x.ndim == 1 and any(_same(exact, got, reference.at(method, x + step)) for step in (1, -1)):
        return SHIFTED
    factor = np.exp(got - right) if METHODS[method].log else got / right
    if np.isfinite(factor[0]) and factor[0] > 0 and _same(exact, factor, factor[:1]):
        return f"a constant factor is missing: every value is {short(factor[0])} times the right one"
    return misread_parameters(exact, lambda other: _same(exact, got, other.reference.at(method, x)))
