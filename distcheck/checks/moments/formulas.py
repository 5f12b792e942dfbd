"""Formulas against draws alone, for numbers and for vectors, where no integral can judge them.

Draws can prove a mean wrong and a variance too small. A covariance is proved wrong by the variance of a sum
or a difference. They cannot prove a moment too large, since a rare and far value could make it so. A formula
that they plainly do not bear out is therefore left unjudged.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from distcheck.checks.moments.means import Component, Moment, confirmed_on_fresh_draws
from distcheck.laws.by_integrals import Index, judged_entries
from distcheck.laws.joint import Cloud
from distcheck.laws.quadrature import Estimate
from distcheck.model.ledger import Evidence, Judged, Unjudged
from distcheck.model.methods import DENSITIES, METHODS, ORDERS
from distcheck.model.precision import Array
from distcheck.model.source import column, evaluate
from distcheck.model.words import entry
from distcheck.stats.bounds import SUSPICIOUS
from distcheck.table.instance import Reading
from distcheck.table.sampler import Sampler
from distcheck.verdicts.case import Case

CLIP = 25
"""A statistic is cut off at this many times its stated mean, which bounds its deviation."""
BATCHES = 32
"""The spread of an estimate over so many parts of the draws gives its standard error."""
STANDARD_ERRORS = 8
HEAVY = 0.2
"""If one draw makes up this share of an estimate's variance, the draws say little about that moment."""
NOT_BORNE_OUT = "the {} another value, though a rare far draw could explain that"


def formulas_of(case: Case, methods: Sequence[str]) -> list[Reading]:
    """Those that answer or raise."""
    orders = {method: ORDERS if method == "moment" else [0] for method in methods}
    readings = [case.statistic(method, True, order) for method in methods for order in orders[method]]
    return [reading for reading in readings if reading.answered.all() or reading.refused]


def _terms(reading: Reading, index: Index, x: Array, weights: Array, logs: Array) -> tuple[Array, Array]:
    """For each row of points, the values whose mean is one entry of a statistic, and that mean."""

    def mean(values: Array) -> Array:
        return np.asarray(
            np.sum(weights * values, axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True)
        )

    t, other = (x[..., index[0]], x[..., index[-1]]) if index else (x if x.ndim == 2 else x[..., 0],) * 2
    order = 0 if reading.call.x is None else int(reading.x[0])
    source = METHODS[reading.call.method].integrand.format(t="t", d="d", e="e", z="z", power=f"t ** {order}")
    d = t - mean(t)
    values = evaluate(source, t=t, d=d, e=other - mean(other), z=d / np.sqrt(mean(d * d)), f=logs)
    return values, mean(values)[:, 0]


def _agrees(case: Case, reading: Reading, index: Index, cloud: Cloud, logs: Array) -> bool | None:
    """Whether one entry is within the estimate's standard error. None if the tails are too heavy to tell."""
    row, got, arrays = METHODS[reading.call.method], float(reading.got[index]), (cloud.x, cloud.weights, logs)
    (values,), (estimate,) = _terms(reading, index, *(each[None] for each in arrays))
    squares = (cloud.weights * (values - estimate)) ** 2
    if not (squares.max() < HEAVY * squares.sum() or (row.name == "entropy" and not squares.any())):
        return None
    whole = len(logs) // BATCHES * BATCHES
    parts = (each[:whole].reshape(-1, BATCHES, *each.shape[1:]).swapaxes(0, 1) for each in arrays)
    error = _terms(reading, index, *parts)[1].std(ddof=1) / math.sqrt(BATCHES)
    # The textbook's E[x**2] - E[x]**2 loses digits in proportion to the squared mean.
    floor = 1 if row.unitless else case.precision.sqrt_eps * np.max(np.square(cloud.x.mean(axis=0)))
    size = np.average(np.abs(values), weights=cloud.weights) + floor
    gap = abs((got * abs(got) if row.root else got) - estimate)
    return bool(
        gap <= STANDARD_ERRORS * error + 4 * case.subject.precision_of(row.name).error_tolerance * size
    )


def borne_out(
    case: Case, cloud: Cloud, formulas: list[Reading], logs: Array | None = None
) -> Iterator[Evidence]:
    """Agreement with an estimate is evidence, but disagreement proves nothing. Entropy needs the `logs`."""
    has_density = bool(case.subject.offered(*DENSITIES))
    for reading in formulas:
        method, heights = reading.call.method, np.zeros(len(cloud.x)) if logs is None else logs
        agreements = [
            _agrees(case, reading, index, cloud, heights) for index in judged_entries(reading.got.shape)
        ]
        if False in agreements:
            detail = NOT_BORNE_OUT.format("draws give" if case.subject.offered("sample") else "density gives")
            yield Unjudged(method, "inconclusive", detail + ("" if case.event else ": a cdf would settle it"))
        elif True in agreements:
            # Beside a density, the draws have sharper checks than this one.
            yield Judged(method, agreements.count(True), () if has_density else ("sample",))
        else:
            yield Unjudged(
                method, "unopposed", "only an estimate could judge it, and the tails are too heavy for that"
            )


def _too_small(
    reading: Reading, words: str, variable: str, stated: str, slack: Callable[[float], float]
) -> list[Moment]:
    """Half the squared gap between two draws has the variance as its mean, whatever their centre."""
    variance = float(evaluate(stated, stated=reading.got))
    if not 0 < variance < math.inf:
        return []
    source = f"np.minimum((({variable})[0::2] - ({variable})[1::2]) ** 2 / 2, {CLIP * variance!r})"
    return [
        Moment(
            "variance",
            (),
            source,
            variance,
            math.sqrt(CLIP) * variance,
            slack(variance),
            True,
            0,
            words,
            stated,
        )
    ]


class _Provable:
    """The moments of the draws whose tests could prove a formula wrong."""

    def __init__(self, case: Case, formulas: dict[str, Reading], centre: Array) -> None:
        self.formulas, self.centre = formulas, centre
        self.precision = case.subject.precision_of(*formulas, "std")
        self.ends: dict[Index, tuple[float, float]] = {
            (i,): side for i, side in enumerate(case.support.sides)
        } or {(): (case.support.low, case.support.high)}

    def __iter__(self) -> Iterator[tuple[Moment, Reading]]:
        """The tests of the means come last, since they lean on the stated variances."""
        for index in self.ends:
            yield from self._spreads(index)
        if reading := self.formulas.get("covariance"):
            for i, j in judged_entries(reading.got.shape):
                yield from self._sums(reading, i, j) if i < j else ()
        if "mean" in self.formulas:
            for index in self.ends:
                yield from self._means(index)

    def _variances(self, index: Index) -> Iterator[tuple[Reading, str]]:
        """Each formula that states the variance of an entry, and source for that from its answer."""
        sources = {"variance": entry(index), "std": f"{entry(index)} ** 2", "covariance": entry(index * 2)}
        return (
            (self.formulas[name], f"stated{source}")
            for name, source in sources.items()
            if name in self.formulas
        )

    def _slack(self, size: float, errors: int) -> Callable[[float], float]:
        """For a variance that has so many errors of a formula, of a variable that is about `size` from 0."""
        return lambda variance: (
            errors * variance * self.precision.error_tolerance + size * size * self.precision.sqrt_eps
        )

    def _spreads(self, index: Index) -> Iterator[tuple[Moment, Reading]]:
        words = f"variance of entry {index[0]}" if index else "variance"
        for reading, stated in self._variances(index):
            slack = self._slack(float(self.centre[index]), 1 + METHODS[reading.call.method].root)
            yield from (
                (moment, reading) for moment in _too_small(reading, words, column("x", index), stated, slack)
            )

    def _sums(self, reading: Reading, i: int, j: int) -> Iterator[tuple[Moment, Reading]]:
        if not 0 < (ratio := reading.got[i, i] / reading.got[j, j]) < math.inf:
            return
        k = float(f"{math.sqrt(ratio):.2g}")
        # Where the sum is constant, as on a simplex, its stated variance is only rounding.
        size = abs(self.centre[i]) + k * abs(self.centre[j])
        size += math.sqrt(
            abs(reading.got[i, i]) * 8 * self.precision.error_tolerance / self.precision.sqrt_eps
        )
        for sign in "+-":
            stated = f"(stated[{i}, {i}] + {k * k!r} * stated[{j}, {j}] {sign} {2 * k!r} * stated[{i}, {j}])"
            words, variable = f"variance of x[{i}] {sign} {k:g} x[{j}]", f"x[:, {i}] {sign} {k!r} * x[:, {j}]"
            yield from (
                (m, reading) for m in _too_small(reading, words, variable, stated, self._slack(size, 4))
            )

    def _means(self, index: Index) -> Iterator[tuple[Moment, Reading]]:
        formula, (low, high) = self.formulas["mean"], self.ends[index]
        mean, wrong = float(formula.got[index]), self.precision.error_tolerance
        if not math.isfinite(mean):
            return
        if 0 < (room := mean - low) < math.inf:
            source = f"np.minimum({column('x', index)} - {low!r}, {CLIP * room!r})"
            yield (
                Moment(
                    "mean", index, source, room, math.sqrt(CLIP) * room, wrong * (room + abs(mean)), True, low
                ),
                formula,
            )
        spread, stated = next(self._variances(index), (None, "0"))
        variance = float(evaluate(stated, stated=spread.got if spread else 0))
        # A bounded support bounds the variance and the kurtosis.
        known = {"mean": mean, "variance": variance if variance > 0 else (high - low) * (high - low) / 4}
        if variance > 0:
            farthest, kurtosis = max(mean - low, high - mean), self.formulas.get("kurtosis")
            known["kurtosis"] = float(kurtosis.got) if kurtosis else farthest * farthest / variance - 3
        estimates = {name: Estimate(value, wrong * abs(value)) for name, value in known.items()}
        for moment in Component(index, estimates, self.precision).moments():
            if moment.method == "mean":
                yield moment, formula
            elif spread:
                yield replace(moment, stated=stated), spread


def disproved(case: Case, sampler: Sampler, x: Array, formulas: list[Reading]) -> Iterator[Evidence]:
    """Screen each provable moment on the draws x, and test the first suspect one on fresh draws."""
    by_method = {reading.call.method: reading for reading in formulas}
    for moment, formula in _Provable(case, by_method, np.median(x, axis=0)):
        screen = moment.screen(len(x))
        screen.add(moment.statistic.evaluator()(x))
        if screen.suspicion > SUSPICIOUS:
            yield from confirmed_on_fresh_draws(case, sampler, moment, len(x), formula)
            return
