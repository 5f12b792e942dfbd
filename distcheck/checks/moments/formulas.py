"""Judges formulas, such as the methods `mean` and `variance`, by draws alone, where no integral can.

Draws can prove a mean wrong and a variance too small. A covariance is proved wrong by the variance of a sum
or a difference. `disproved` runs those tests. Draws cannot prove a moment too large, since a rare and far
value could make it so. `borne_out` therefore counts a formula as judged if it agrees with an estimate, and
leaves it unjudged if it does not. Both serve draws.py and joint/moments.py.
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
"""A value agrees with an estimate if it lies within this many standard errors of it."""
HEAVY = 0.2
"""If one draw makes up this share of an estimate's variance, the draws say little about that moment."""
NOT_BORNE_OUT = "the {} another value, though a rare far draw could explain that"


def formulas_of(case: Case, methods: Sequence[str]) -> list[Reading]:
    """Call each of these statistics, and keep the readings of those that gave an answer or raised."""
    orders = {method: ORDERS if method == "moment" else [0] for method in methods}
    readings = [
        case.statistic(method, refusable=True, order=order) for method in methods for order in orders[method]
    ]
    return [reading for reading in readings if reading.answered.all() or reading.refused]


def _terms(reading: Reading, index: Index, x: Array, weights: Array, logs: Array) -> tuple[Array, Array]:
    """The values whose weighted mean estimates one entry of a statistic, and that mean, for each batch.

    Batches lie on axis 0 of `x`, and their points on axis 1. `logs` is the log density at each point.
    """

    def mean(values: Array) -> Array:
        return np.asarray(
            np.sum(weights * values, axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True)
        )

    if index:
        t, other = x[..., index[0]], x[..., index[-1]]
    else:
        t = other = x if x.ndim == 2 else x[..., 0]
    order = 0 if reading.call.x is None else int(reading.x[0])
    # An integrand is written in terms of the variable t, its deviation d from the mean, the deviation e of a
    # covariance's other entry, the standard score z and the log density f.
    source = METHODS[reading.call.method].integrand.format(t="t", d="d", e="e", z="z", power=f"t ** {order}")
    d = t - mean(t)
    values = evaluate(source, t=t, d=d, e=other - mean(other), z=d / np.sqrt(mean(d * d)), f=logs)
    return values, mean(values)[:, 0]


def _agrees(case: Case, reading: Reading, index: Index, cloud: Cloud, logs: Array) -> bool | None:
    """Whether one entry of a formula agrees with its estimate. None if the tails are too heavy to tell."""
    row, got, arrays = METHODS[reading.call.method], float(reading.got[index]), (cloud.x, cloud.weights, logs)
    (values,), (estimate,) = _terms(reading, index, *(each[None] for each in arrays))
    squares = (cloud.weights * (values - estimate)) ** 2
    if not (squares.max() < HEAVY * squares.sum() or (row.name == "entropy" and not squares.any())):
        return None
    used = len(logs) // BATCHES * BATCHES
    batches = (each[:used].reshape(-1, BATCHES, *each.shape[1:]).swapaxes(0, 1) for each in arrays)
    _, batch_estimates = _terms(reading, index, *batches)
    error = batch_estimates.std(ddof=1) / math.sqrt(BATCHES)
    # The textbook's E[x**2] - E[x]**2 loses digits in proportion to the squared mean.
    floor = 1 if row.unitless else case.precision.sqrt_eps * np.max(np.square(cloud.x.mean(axis=0)))
    size = np.average(np.abs(values), weights=cloud.weights) + floor
    # A standard deviation is squared, keeping its sign, since the estimate is that of the variance.
    gap = abs((got * abs(got) if row.root else got) - estimate)
    return bool(
        gap <= STANDARD_ERRORS * error + 4 * case.subject.precision_of(row.name).error_tolerance * size
    )


def borne_out(
    case: Case, cloud: Cloud, formulas: list[Reading], logs: Array | None = None
) -> Iterator[Evidence]:
    """Compare each formula with an estimate from a cloud of weighted points, such as the draws.

    Agreement is evidence, but disagreement proves nothing. An entropy needs the log densities, `logs`.
    """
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


def _variance_test(
    reading: Reading, words: str, variable: str, stated: str, slack: Callable[[float], float]
) -> list[Moment]:
    """The test that could prove a stated variance too small, or none if that is not finite and positive.

    Half the squared gap between two draws has the variance as its mean, whatever their centre. `variable` is
    source for the values, and `stated` for their variance from the formula's answer.
    """
    variance = float(evaluate(stated, stated=reading.got))
    if not 0 < variance < math.inf:
        return []
    moment = Moment(
        method="variance",
        index=(),
        source=f"np.minimum((({variable})[0::2] - ({variable})[1::2]) ** 2 / 2, {CLIP * variance!r})",
        value=variance,
        sd=math.sqrt(CLIP) * variance,
        slack=slack(variance),
        clipped=True,
        words=words,
        stated=stated,
    )
    return [moment]


class _Provable:
    """Iterates over the moments whose tests could prove a formula wrong, each with that formula's reading."""

    def __init__(self, case: Case, formulas: dict[str, Reading], centre: Array) -> None:
        self.formulas, self.centre = formulas, centre
        self.precision = case.subject.precision_of(*formulas, "std")
        self.ends: dict[Index, tuple[float, float]] = {(): (case.support.low, case.support.high)}
        """The ends of the support, for each entry of a draw."""
        if case.support.sides:
            self.ends = {(i,): side for i, side in enumerate(case.support.sides)}

    def __iter__(self) -> Iterator[tuple[Moment, Reading]]:
        """The tests of the means come last, since they lean on the stated variances."""
        for index in self.ends:
            yield from self._spreads(index)
        if reading := self.formulas.get("covariance"):
            for i, j in judged_entries(reading.got.shape):
                if i < j:
                    yield from self._sums(reading, i, j)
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
        """A function for the rounding error that a stated variance may have.

        It allows the tolerance `errors` times over, and for cancellation in a variable about `size` from 0.
        """
        return lambda variance: (
            errors * variance * self.precision.error_tolerance + size * size * self.precision.sqrt_eps
        )

    def _spreads(self, index: Index) -> Iterator[tuple[Moment, Reading]]:
        words = f"variance of entry {index[0]}" if index else "variance"
        for reading, stated in self._variances(index):
            errors = 2 if METHODS[reading.call.method].root else 1  # Squaring doubles a relative error.
            slack = self._slack(float(self.centre[index]), errors)
            for moment in _variance_test(reading, words, column("x", index), stated, slack):
                yield moment, reading

    def _sums(self, reading: Reading, i: int, j: int) -> Iterator[tuple[Moment, Reading]]:
        """Test a covariance by the variances of x[i] ± k x[j], where k gives both terms the same spread."""
        ratio = reading.got[i, i] / reading.got[j, j]
        if not 0 < ratio < math.inf:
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
            for moment in _variance_test(reading, words, variable, stated, self._slack(size, errors=4)):
                yield moment, reading

    def _means(self, index: Index) -> Iterator[tuple[Moment, Reading]]:
        """The tests of one entry's mean, and a two-sided test of its variance if the kurtosis has a bound."""
        formula, (low, high) = self.formulas["mean"], self.ends[index]
        mean, tolerance = float(formula.got[index]), self.precision.error_tolerance
        if not math.isfinite(mean):
            return
        room = mean - low
        if 0 < room < math.inf:  # A lower end lets a mean be proved too small, with no need of a variance.
            above_low = Moment(
                method="mean",
                index=index,
                source=f"np.minimum({column('x', index)} - {low!r}, {CLIP * room!r})",
                value=room,
                sd=math.sqrt(CLIP) * room,
                slack=tolerance * (room + abs(mean)),
                clipped=True,
                origin=low,
            )
            yield above_low, formula
        spread, stated = next(self._variances(index), (None, "0"))
        variance = float(evaluate(stated, stated=spread.got if spread else 0))
        # Where no formula states them, a bounded support bounds the variance and the kurtosis.
        known = {"mean": mean, "variance": variance if variance > 0 else (high - low) * (high - low) / 4}
        if variance > 0:
            farthest, kurtosis = max(mean - low, high - mean), self.formulas.get("kurtosis")
            known["kurtosis"] = float(kurtosis.got) if kurtosis else farthest * farthest / variance - 3
        estimates = {name: Estimate(value, tolerance * abs(value)) for name, value in known.items()}
        for moment in Component(index, estimates, self.precision).moments():
            if moment.method == "mean":
                yield moment, formula
            elif spread:
                yield replace(moment, stated=stated), spread


def disproved(case: Case, sampler: Sampler, x: Array, formulas: list[Reading]) -> Iterator[Evidence]:
    """Try each test on the draws x, and repeat the first that objects on fresh draws, which alone decide."""
    by_method = {reading.call.method: reading for reading in formulas}
    for moment, formula in _Provable(case, by_method, np.median(x, axis=0)):
        screen = moment.screen(len(x))
        screen.add(moment.statistic.evaluator()(x))
        if screen.suspicion > SUSPICIOUS:
            yield from confirmed_on_fresh_draws(case, sampler, moment, len(x), formula)
            return
